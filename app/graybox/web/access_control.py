"""Access control decides who may reach the server.

It wraps the whole application, as Flask's own checks do not cover the socket.
"""

import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from secrets import compare_digest
from urllib.parse import quote, urlencode, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, HTTPException
from werkzeug.utils import redirect

from graybox.replay.messages import Refusal
from graybox.settings.verbs import ServerSettings
from graybox.web.json_response import as_json
from graybox.web.room_token import RoomToken
from graybox.web.services import Services

_COOKIE = "graybox-token"


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def allowed_hosts(server_settings: ServerSettings) -> tuple[str, ...]:
    return tuple(server_settings.allow_host.replace(",", " ").split())


def is_shared(server_settings: ServerSettings) -> bool:
    """Tell whether other people may reach the server.

    An extra host name on loopback means that they come through a proxy.
    """
    return not is_loopback(server_settings.host) or bool(allowed_hosts(server_settings))


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def guarded(app: WSGIApplication, services: Services) -> WSGIApplication:
    return _AccessControl(app, services.token, allowed_hosts(services.settings))


@dataclass(frozen=True)
class _AccessControl:
    app: WSGIApplication
    token: RoomToken | None
    """The token that requests must carry, or None if the server is not shared."""
    names: tuple[str, ...]

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Pictures are compressed already, and a compressed message has no bound on its size.
        environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
        app = self._intercept(Request(environ, shallow=True)) or self.app
        return app(environ, start_response)

    def _intercept(self, request: Request) -> Response | HTTPException | None:
        """Return a refusal or a redirect, or None if the request may go on to the application."""
        if not self._is_own_host(request.headers.get("Host", "")):
            return _refusal(
                request, "Open Graybox by the address that it printed, or pass --allow-host."
            )
        if self.token is None or request.path == "/healthz":
            return None
        token, bearer = self.token.current(), request.headers.get("Authorization", "")
        has_link_token, *has_other = (
            compare_digest(given.encode(), token.encode())
            for given in (
                request.args.get("token", ""),
                bearer.removeprefix("Bearer "),
                request.cookies.get(_COOKIE, ""),
            )
        )
        if not (has_link_token or any(has_other)):
            return _refusal(
                request, "This server needs its token. Open the link that `gray web` last printed."
            )
        if not (has_link_token and "text/html" in request.headers.get("Accept", "")):
            return None
        # A browser keeps the token as a cookie, so that it stays out of the links that people copy.
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = redirect(f"{quote(request.path)}?{rest}".removesuffix("?"))
        response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax", secure=request.is_secure)
        return response

    def _is_own_host(self, host: str) -> bool:
        """Tell whether a Host header names this server.

        Another site could point its own name at this machine, but it cannot do so with an IP
        address.
        """
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or name in map(str.lower, self.names):
            return True
        own = socket.gethostname().lower()
        return self.token is not None and (_is_address(name) or name in (own, f"{own}.local"))


def _refusal(request: Request, reason: str) -> Response | HTTPException:
    if not request.path.startswith("/api/"):
        return Forbidden(reason)
    (response := as_json(Refusal(reason))).status_code = Forbidden.code
    return response
