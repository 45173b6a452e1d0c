"""Serving the application on loopback."""

import os
import socket
import webbrowser
from collections.abc import Callable, Iterable
from html import escape
from threading import Thread
from urllib.parse import urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from threadpoolctl import threadpool_limits
from werkzeug.exceptions import Forbidden
from werkzeug.sansio.utils import host_is_trusted
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from graybox.errors import GrayboxError
from graybox.store.storage import Storage
from graybox.web.app import create_app
from graybox.web.pictures import draw_offscreen

_LOOPBACK = "127.0.0.1"


class _Handler(WSGIRequestHandler):
    # A frame is several small packets, and waiting to join them costs 40 ms a step.
    disable_nagle_algorithm = True

    def run_wsgi(self) -> None:
        super().run_wsgi()
        # What a closed WebSocket leaves unread is no next request.
        self.close_connection = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are logged."""


class Viewer:
    """A server that runs beside the program that started it. A notebook shows it inline."""

    def __init__(self, storage: Storage, port: int, ref: str | None) -> None:
        self._server = make_viewer(storage, port)
        self.url = _address(self._server, ref)
        Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __repr__(self) -> str:
        return f"<Graybox at {self.url}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{escape(self.url)}" title="Graybox" width="100%" height="780" '
            'style="border: 0" allow="clipboard-write; fullscreen"></iframe>'
        )


def serve(
    storage: Storage, port: int, ref: str | None, *, browser: bool, tell: Callable[[str], None]
) -> None:
    """Until Ctrl-C. The address that is told and opened shows `ref`, or else the gallery."""
    server = make_viewer(storage, port)
    url = _address(server, ref)
    tell(f"Graybox is at {url} (Ctrl-C stops it)")
    if browser:
        open_browser(url)
    # A step's sums are small, and idle helper threads spin on the cores that the browser needs.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # For PyTorch, which loads later.
    with threadpool_limits(1):
        server.serve_forever()


def open_browser(url: str) -> None:
    # Some browsers block until they close.
    Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _address(server: BaseWSGIServer, ref: str | None) -> str:
    page = f"viewer?{urlencode({'model': ref}, safe='/')}" if ref else ""
    return f"http://{server.host}:{server.port}/{page}"


def make_viewer(storage: Storage, port: int) -> BaseWSGIServer:
    """A server that is bound, and waits for `serve_forever`."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise GrayboxError(
            f"Port {port} is in use, or is not yours to use. "
            "Pass another --port, or --port 0 for any free one."
        ) from error
    draw_offscreen()
    with listener:
        app = _for_local_names(create_app(storage))
        return make_server(
            _LOOPBACK, port, app, threaded=True, request_handler=_Handler, fd=listener.fileno()
        )


def _for_local_names(app: WSGIApplication) -> WSGIApplication:
    """Another site could point its own name at loopback. Flask's check would miss the socket."""

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        local = host_is_trusted(environ.get("HTTP_HOST"), [_LOOPBACK, "localhost"])
        chosen = app if local else Forbidden(f"Open Graybox as localhost or {_LOOPBACK}.")
        return chosen(environ, start_response)

    return guarded
