"""Serving many viewers with gunicorn."""

import os
import socket
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication

_SPARE_THREADS = 100
"""For pages and pictures, and for tabs that have no session."""


def run_gunicorn(app: WSGIApplication, listener: socket.socket, sessions: int) -> None:
    """One process holds all sessions, and each socket takes a thread of it."""
    settings = {
        "bind": f"fd://{os.dup(listener.fileno())}",
        "workers": 1,
        "worker_class": "gthread",
        "threads": 2 * sessions + _SPARE_THREADS,
        "worker_connections": 2 * (2 * sessions + _SPARE_THREADS),
        "graceful_timeout": 1,
        "timeout": 180,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> WSGIApplication:
            return app

    Server().run()
