"""Serving many viewers with gunicorn."""

import os
import socket
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication

from graybox.play.parallel import cores
from graybox.settings.verbs import ServerSettings

_MAX_PROCESSES = 8
_SPARE_THREADS = 100
"""These threads serve pages, pictures and the tabs that have no session."""


def run_gunicorn(
    app: WSGIApplication, listener: socket.socket, server_settings: ServerSettings
) -> None:
    """Each socket takes a thread of the process that holds its session."""
    threads = 2 * server_settings.max_sessions + _SPARE_THREADS
    settings = {
        "bind": f"fd://{os.dup(listener.fileno())}",
        # The Lab's jobs belong to one process. Two for each core spread the tabs more evenly.
        "workers": min(2 * cores(), _MAX_PROCESSES) if server_settings.read_only else 1,
        "worker_class": "gthread",
        "threads": threads,
        "worker_connections": 2 * threads,
        "graceful_timeout": 1,
        "timeout": 180,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                if name in self.cfg.settings:  # Gunicorn has a control socket only since 25.1.
                    self.cfg.set(name, value)

        def load(self) -> WSGIApplication:
            return app

    Server().run()
