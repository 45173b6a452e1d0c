"""Building the Flask application from its routes and its socket."""

import mimetypes

from flask import Flask, Response, request

from graybox import bundled_files
from graybox.settings.verbs import ServerSettings
from graybox.store.catalogue import Catalogue
from graybox.store.storage import Storage
from graybox.web.gallery_routes import gallery_routes
from graybox.web.lab.routes import lab_routes
from graybox.web.report_routes import report_routes
from graybox.web.services import Services, services_for
from graybox.web.socket_server import add_socket
from graybox.web.viewer_routes import viewer_routes

# Plotly writes styles into the page.
_CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; object-src 'none'"
)


def create_app(storage: Storage, server_settings: ServerSettings) -> Flask:
    return whole_app(services_for(storage, server_settings))


def whole_app(services: Services, *, upgrades: bool = True) -> Flask:
    app, storage = socket_app(services, upgrades=upgrades), services.storage
    catalogue = Catalogue(storage)
    app.jinja_env.globals["read_only"] = read_only = services.settings.read_only
    app.register_blueprint(gallery_routes(storage, catalogue, services.turns))
    app.register_blueprint(viewer_routes(services, catalogue))
    app.register_blueprint(report_routes(storage))
    app.register_blueprint(lab_routes(storage, catalogue, read_only=read_only))

    @app.after_request
    def keep_discreet(response: Response) -> Response:
        is_text = response.mimetype in ("text/html", "application/json")
        if services.token and is_text and not (response.is_streamed or response.content_encoding):
            response.set_data(services.discretion(response.get_data(as_text=True)))
        return response

    return app


def socket_app(services: Services, *, upgrades: bool = True) -> Flask:
    """This serves only the socket and the static files."""
    # Windows may say text/plain, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(
        "graybox", static_folder=bundled_files.STATIC, template_folder=bundled_files.TEMPLATES
    )
    app.after_request(_add_security_headers)
    add_socket(app, services, upgrades=upgrades)
    return app


def _add_security_headers(response: Response) -> Response:
    # A notebook frames the viewer. A framed Lab could be clicked unawares.
    framing = "; frame-ancestors 'self'" if request.blueprint == "lab" else ""
    response.headers["Content-Security-Policy"] = _CONTENT_POLICY + framing
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
