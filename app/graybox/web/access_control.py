"""Who may reach the server. It wraps the whole application, as Flask's checks miss the socket."""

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


def other_names(server_settings: ServerSettings) -> tuple[str, ...]:
    return tuple(server_settings.allow_host.replace(",", " ").split())


def is_shared(server_settings: ServerSettings) -> bool:
    """Another name for loopback means a proxy, through which others come."""
    return not is_loopback(server_settings.host) or bool(other_names(server_settings))


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def token_of(storage: Storage) -> str:
    """It is kept, so that links and open tabs outlive a restart."""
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
    """None on loopback."""
    names: tuple[str, ...]

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Pictures are compressed already, and a compressed message has no bound on its size.
        environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
        return (self._instead(Request(environ, shallow=True)) or self.app)(environ, start_response)

    def _instead(self, request: Request) -> Response | HTTPException | None:
        if not self._is_own(request.headers.get("Host", "")):
            return Forbidden("Open Graybox by the address that it printed, or pass --allow-host.")
        if self.token is None or request.path == "/healthz":
            return None
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        linked = self._is_token(request.args.get("token"))
        if not (linked or self._is_token(bearer) or self._is_token(request.cookies.get(_COOKIE))):
            return Forbidden("This server needs its token. Open the link that `gray web` printed.")
        if not (linked and "text/html" in request.headers.get("Accept", "")):
            return None
        # A browser keeps it as a cookie, so that it stays out of the links that people copy.
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        onward = redirect(f"{quote(request.path)}?{rest}".removesuffix("?"))
        onward.set_cookie(_COOKIE, self.token, httponly=True, samesite="Lax")
        return onward

    def _is_token(self, given: str | None) -> bool:
        return compare_digest((given or "").encode(), (self.token or "").encode())

    def _is_own(self, host: str) -> bool:
        """Another site could point its own name at this machine, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or name in map(str.lower, self.names):
            return True
        own = socket.gethostname().lower()
        return self.token is not None and (_is_address(name) or name in (own, f"{own}.local"))
