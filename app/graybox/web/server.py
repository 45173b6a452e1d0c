"""Serving the application: to one user on loopback, or to others who hold a token."""

import errno
import os
import socket
import sys
import webbrowser
from collections.abc import Callable
from functools import partial
from html import escape
from ipaddress import ip_address
from threading import Thread
from urllib.parse import urlencode

from threadpoolctl import threadpool_limits
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from graybox.errors import GrayboxError
from graybox.replay.pictures import draw_offscreen
from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.access_control import allowed_hosts, guarded, is_shared
from graybox.web.app import whole_app
from graybox.web.room_token import RoomToken
from graybox.web.services import Services, services_for
from graybox.web.session_limit import SessionLimit

_LOCAL = ServerSettings()


class _RequestHandler(WSGIRequestHandler):
    # A frame is several small packets, and waiting to join them costs 40 ms a step.
    disable_nagle_algorithm = True

    def run_wsgi(self) -> None:
        super().run_wsgi()
        # The bytes that a closed WebSocket leaves unread must not be parsed as another request.
        self.close_connection = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are logged."""


class Viewer:
    """A server that runs beside the program that started it. A notebook shows it inline."""

    def __init__(self, storage: Storage, port: int, ref: str | None) -> None:
        draw_offscreen()
        with _listen(_LOCAL.host, port) as listener:
            self._services = services_for(storage)
            self._server = _werkzeug_server(self._services, listener)
        self.url = _url(_LOCAL.host, self._server.port, ref, None)
        self._thread = Thread(target=self._server.serve_forever, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._server.shutdown()
        self._thread.join()  # It closes the socket as it ends.
        self._services.turns.close()

    def __repr__(self) -> str:
        return f"<Graybox at {self.url}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{escape(self.url)}" title="Graybox" width="100%" height="780" '
            'style="border: 0" allow="clipboard-write; fullscreen"></iframe>'
        )


def serve(
    storage: Storage,
    port: int,
    ref: str | None,
    *,
    browser: bool,
    tell: Callable[[str], None],
    server_settings: ServerSettings = _LOCAL,
    rule: str | None = None,
    has_workers: bool = True,
) -> None:
    """Serve until Ctrl-C. The URL that is printed and opened shows `ref`, or else the gallery."""
    draw_offscreen()
    with _listen(server_settings.host, port) as listener:
        address, port = listener.getsockname()[:2]
        on_all_interfaces = ip_address(address).is_unspecified

        def announce(token: str | None) -> str:
            host = _LOCAL.host if on_all_interfaces else server_settings.host
            tell(f"Graybox is at {(url := _url(host, port, ref, token, rule))} (Ctrl-C stops it)")
            if on_all_interfaces:
                name = (*allowed_hosts(server_settings), socket.gethostname())[0]
                tell(f"Others reach it at {_url(name, port, ref, token, rule)}")
            return url

        def announce_change(token: str) -> None:
            tell("The token was deleted, so the old link no longer works.")
            announce(token)

        token = RoomToken(storage, announce_change) if is_shared(server_settings) else None
        limit = SessionLimit(server_settings.max_sessions)
        new_services = partial(
            services_for, storage, server_settings, token, limit, has_workers=has_workers
        )
        url = announce(token.first if token else None)
        if browser:
            open_browser(url)
        # A step's sums are small, and idle helper threads spin on the cores that the browser needs.
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch reads this when it loads, later.
        with threadpool_limits(1):
            if token is None or sys.platform == "win32":
                _werkzeug_server(services := new_services(), listener).serve_forever()
                services.turns.close()
            else:
                from graybox.web.gunicorn_server import run_gunicorn

                run_gunicorn(new_services, listener, server_settings.max_sessions)


def open_browser(url: str) -> None:
    # Some browsers block until they close.
    Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _url(host: str, port: int, ref: str | None, token: str | None, rule: str | None = None) -> str:
    parts = {"model": ref, "rule": rule, "token": token}
    query = {key: value for key, value in parts.items() if value}
    page = f"{'viewer' if ref else ''}?{urlencode(query, safe='/')}".removesuffix("?")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{page}"


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise GrayboxError(
                f"{host} is no address of this machine. Pass --host 0.0.0.0 for all of them."
            ) from error
        raise GrayboxError(
            f"Port {port} is in use, or is not yours to use. "
            "Pass another --port, or --port 0 for any free one."
        ) from error


def _werkzeug_server(services: Services, listener: socket.socket) -> BaseWSGIServer:
    app = guarded(whole_app(services), services)
    host, port = listener.getsockname()[:2]
    return make_server(
        host, port, app, threaded=True, request_handler=_RequestHandler, fd=listener.fileno()
    )
