"""Building the Flask application from its routes and its socket."""

import mimetypes

from flask import Flask, Response, request

from graybox import bundled_files
from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.lab.routes import lab_routes
from graybox.web.report_routes import report_routes
from graybox.web.socket_server import add_socket
from graybox.web.viewer_routes import viewer_routes

# Plotly writes styles into the page.
_CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; object-src 'none'"
)


def create_app(storage: Storage, server_settings: ServerSettings) -> Flask:
    # Windows may say text/plain, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(
        "graybox", static_folder=bundled_files.STATIC, template_folder=bundled_files.TEMPLATES
    )
    app.jinja_env.globals["read_only"] = server_settings.read_only
    app.register_blueprint(viewer_routes(storage))
    app.register_blueprint(report_routes(storage))
    app.register_blueprint(lab_routes(storage, read_only=server_settings.read_only))
    app.after_request(_add_security_headers)
    add_socket(app, storage, server_settings)
    return app


def _add_security_headers(response: Response) -> Response:
    # A notebook frames the viewer. A framed Lab could be clicked unawares.
    framing = "; frame-ancestors 'self'" if request.blueprint == "lab" else ""
    response.headers["Content-Security-Policy"] = _CONTENT_POLICY + framing
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
