"""Who may read the traces.

Any site that the user visits can send requests to a local port, and can point its own name at
127.0.0.1. So the Host header must be a name that we expect, and a socket's Origin must be us.
"""

import hashlib
import ipaddress
import re
import secrets
from collections.abc import Iterable
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from traceviz.web.tokens import LaunchCode

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", re.IGNORECASE)
_BEARER = re.compile("^bearer +", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _name_in_header(authority: str) -> str:
    """Return the name in `name` or `name:port`, and nothing if it has any other form."""
    found = _AUTHORITY.fullmatch(authority)
    return (found[1] or found[2]).lower() if found else ""


def _host_name(authority: str) -> str:
    """Return the name in an allowed host, which may be given with a port or as a whole URL."""
    try:
        return urlsplit(authority if "//" in authority else f"//{authority}").hostname or ""
    except ValueError:
        return ""


class AccessChecks:
    """Middleware that checks the host, the origin and the token, and adds security headers."""

    def __init__(
        self,
        app: ASGIApp,
        allow_hosts: Iterable[str],
        token: str | None,
        launch_code: LaunchCode | None,
    ) -> None:
        self._launch_code = launch_code
        self._app = app
        self._hosts = {host if _address(host) else _host_name(host) for host in allow_hosts} - {""}
        self._token = token
        # Cookies ignore ports, so each server's needs its own name.
        self._cookie = f"traceviz-{hashlib.sha256((token or '').encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        refusal = self._foreign_refusal(connection)
        has_link = refusal is None and self._has_link(connection)
        if not (refusal or has_link or self._may_enter(connection)):
            refusal = 401, "An access token is needed; open the link that traceviz printed"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if has_link:
                    headers.append("Set-Cookie", self._cookie_for(scope))
            await send(message)

        app = self._app
        if refusal and scope["type"] == "websocket":
            app = WebSocketClose(code=1008)
        elif refusal:
            status, cause = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            app = JSONResponse({"error": cause}, status, challenge)
        await app(scope, receive, send_with_headers)

    def _cookie_for(self, scope: Scope) -> str:
        """Return the token's cookie. Under a prefix, the host's other apps are not sent it."""
        value, path = quote(self._token or "", safe=""), quote(scope.get("root_path") or "/")
        secure = "Secure; " if scope.get("scheme") == "https" else ""
        return f"{self._cookie}={value}; Path={path}; {secure}HttpOnly; SameSite=Strict"

    def _foreign_refusal(self, connection: HTTPConnection) -> tuple[int, str] | None:
        """Return the status and cause for a request to another host, or from another site."""
        host = connection.headers.get("host", "")
        name = _name_in_header(host)
        # An address cannot be pointed elsewhere as a name can, so with a token any will do.
        if not (is_loopback(name) or name in self._hosts or (self._token and _address(name))):
            return 400, "This host name is not allowed; start traceviz with --allow-host NAME"
        origin = connection.headers.get("origin")
        if origin is not None and connection.scope["type"] == "websocket":
            authority = origin.partition("://")[2]
            if authority.lower() != host.lower() and _name_in_header(authority) not in self._hosts:
                return 403, "This origin is not allowed"
        return None

    def _has_link(self, connection: HTTPConnection) -> bool:
        """Return whether its address has the token or the launch code, which earns the cookie."""
        offered, code = connection.query_params.get("token", ""), self._launch_code
        return self._is_token(offered) or bool(self._token and code and code.redeem(offered))

    def _may_enter(self, connection: HTTPConnection) -> bool:
        # Servers differ on whether the path includes the root path.
        path = connection.scope["path"].removeprefix(connection.scope.get("root_path", ""))
        if self._token is None or path == "/health":
            return True
        offered = (
            unquote(connection.cookies.get(self._cookie, "")),
            _BEARER.sub("", connection.headers.get("authorization", "")),
        )
        return any(map(self._is_token, offered))

    def _is_token(self, offered: str | None) -> bool:
        if not (self._token and offered):
            return False
        return secrets.compare_digest(offered.encode(errors="replace"), self._token.encode())
