"""The Flask application."""

from flask import Flask
from flask_socketio import SocketIO

from graybox import bundled
from graybox.store.storage import Storage
from graybox.web.lab.routes import lab_routes
from graybox.web.reports import report_routes
from graybox.web.routes import make_routes
from graybox.web.sockets import add_events


def create_app(storage: Storage) -> Flask:
    app = Flask("graybox", static_folder=bundled.STATIC, template_folder=bundled.TEMPLATES)
    for routes in (make_routes, lab_routes, report_routes):
        app.register_blueprint(routes(storage))
    # Handlers that ran concurrently would answer a tab's steps out of order.
    # A handler also keeps its tab's pings unread, for as long as replaying a long game takes.
    socket = SocketIO(app, async_mode="threading", async_handlers=False, ping_timeout=180)
    add_events(socket, storage)
    return app
