"""Serving a room with gunicorn.

Several processes take the tabs' sockets. They pass every request for a page on to one more, which
holds the Lab's jobs, and works at a lower priority.
"""

import os
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.app.base import BaseApplication
from werkzeug.middleware.http_proxy import ProxyMiddleware

from graybox.play.parallel import cores
from graybox.web.access_control import guarded
from graybox.web.app import socket_app, whole_app
from graybox.web.services import Services

_MAX_PROCESSES = 8
_SPARE_THREADS = 100
"""These threads serve pages, pictures and the tabs that have no session."""
_PAGES_NICENESS = 3
_PAGE_SECONDS = 600


def run_gunicorn(
    new_services: Callable[[], Services], listener: socket.socket, max_sessions: int
) -> None:
    """Each socket takes a thread of the process that holds its session."""
    threads = 2 * max_sessions + _SPARE_THREADS
    inner = socket.create_server(("127.0.0.1", 0))
    pages_url = f"http://127.0.0.1:{inner.getsockname()[1]}"

    class Server(BaseApplication):  # type: ignore[misc]
        serves_pages = False

        def load_config(self) -> None:
            settings = {
                "bind": [f"fd://{os.dup(listener.fileno())}", f"fd://{inner.detach()}"],
                # Two for each core spread the tabs more evenly.
                "workers": min(2 * cores(), _MAX_PROCESSES) + 1,
                "worker_class": "gthread",
                "threads": threads,
                "worker_connections": 2 * threads,
                "graceful_timeout": 1,
                "timeout": 180,
                "loglevel": "warning",
                "control_socket_disable": True,
                "pre_fork": _give_role,
                "worker_int": _end_at_once,
                "worker_exit": lambda _, worker: _end_at_once(worker),
            }
            for name, value in settings.items():
                if name in self.cfg.settings:  # Gunicorn has a control socket only since 25.1.
                    self.cfg.set(name, value)

        def load(self) -> WSGIApplication:
            services = new_services()
            if self.serves_pages:
                os.nice(_PAGES_NICENESS)
                # A WebSocket cannot be passed on, so a program that polls here goes on polling.
                return guarded(whole_app(services, upgrades=False), services)
            if sys.platform == "linux":
                # A step that another process interrupts has lost its caches when it goes on.
                with suppress(OSError):  # Some sandboxes allow only the usual policy.
                    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            return guarded(_passing_pages_on(socket_app(services), pages_url), services)

    Server().run()


def _give_role(arbiter: Any, worker: Any) -> None:
    """The first process serves the pages, and so does the one that replaces it if it dies."""
    worker.serves_pages = not any(other.serves_pages for other in arbiter.WORKERS.values())
    worker.app.serves_pages = worker.serves_pages
    worker.sockets = [arbiter.LISTENERS[int(worker.serves_pages)]]


def _end_at_once(worker: Any) -> None:
    """Python would wait for the threads of open sockets, which outlive even a killed server."""
    if worker.booted and worker.pid == os.getpid():
        os._exit(0)


def _passing_pages_on(app: WSGIApplication, url: str) -> WSGIApplication:
    target = {"target": url, "host": None}
    proxy = ProxyMiddleware(app, {"/": target}, timeout=_PAGE_SECONDS)

    def route(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path.startswith("/static/") or environ.get("HTTP_UPGRADE", "").lower() == "websocket":
            return app(environ, start_response)
        # WSGI gives a path's bytes as Latin-1, and the proxy would encode those as UTF-8.
        path = path.encode("latin-1").decode(errors="replace")
        return proxy.proxy_to(target, path, "/")(environ, start_response)

    return route
