"""Access control decides who may reach the server.

It wraps the whole application, as Flask's own checks do not cover the socket.
"""

import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from secrets import compare_digest, token_urlsafe
from urllib.parse import quote, urlencode, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, HTTPException
from werkzeug.utils import redirect

from graybox.settings.verbs import ServerSettings
from graybox.store.safe_files import draft_in, publish
from graybox.store.storage import Storage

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


def token_of(storage: Storage) -> str:
    """Return the server's token. It is stored, so that links and open tabs outlive a restart."""
    if given := os.environ.get("GRAYBOX_TOKEN"):
        return given
    path = storage.root / ".token"
    if not (path.exists() and path.read_text("utf-8").strip()):
        with draft_in(storage.root) as draft:
            draft.touch(0o600)
            draft.write_text(token_urlsafe(24), "utf-8")
            publish(draft, path)
    return path.read_text("utf-8").strip()


@dataclass(frozen=True)
class AccessControl:
    app: WSGIApplication
    token: str | None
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
            return Forbidden("Open Graybox by the address that it printed, or pass --allow-host.")
        if self.token is None or request.path == "/healthz":
            return None
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        has_link_token = self._is_token(request.args.get("token"))
        cookie = request.cookies.get(_COOKIE)
        if not (has_link_token or self._is_token(bearer) or self._is_token(cookie)):
            return Forbidden("This server needs its token. Open the link that `gray web` printed.")
        if not (has_link_token and "text/html" in request.headers.get("Accept", "")):
            return None
        # A browser keeps the token as a cookie, so that it stays out of the links that people copy.
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = redirect(f"{quote(request.path)}?{rest}".removesuffix("?"))
        response.set_cookie(_COOKIE, self.token, httponly=True, samesite="Lax")
        return response

    def _is_token(self, given: str | None) -> bool:
        return compare_digest((given or "").encode(), (self.token or "").encode())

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
