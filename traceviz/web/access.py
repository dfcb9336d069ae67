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


def _host_name(authority: str) -> str:
    """Return the name in `name:port` or in a whole URL."""
    try:
        return urlsplit(authority if "//" in authority else f"//{authority}").hostname or ""
    except ValueError:
        return ""


class AccessChecks:
    """Middleware that checks the host, the origin and the token, and adds security headers."""

    def __init__(self, app: ASGIApp, allow_hosts: Iterable[str], token: str | None) -> None:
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
        refusal = self._refusal(connection)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._is_token(connection.query_params.get("token")):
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

    def _refusal(self, connection: HTTPConnection) -> tuple[int, str] | None:
        host = connection.headers.get("host", "")
        name = _host_name(host)
        # An address cannot be pointed elsewhere as a name can, so with a token any will do.
        if not (is_loopback(name) or name in self._hosts or (self._token and _address(name))):
            return 400, "This host name is not allowed; start traceviz with --allow-host NAME"
        origin = connection.headers.get("origin")
        if origin is not None and connection.scope["type"] == "websocket":
            is_ours = origin.partition("://")[2].lower() == host.lower()
            if not is_ours and _host_name(origin) not in self._hosts:
                return 403, "This origin is not allowed"
        # Servers differ on whether the path includes the root path.
        path = connection.scope["path"].removeprefix(connection.scope.get("root_path", ""))
        if self._token is None or path == "/health":
            return None
        offered = (
            connection.query_params.get("token"),
            unquote(connection.cookies.get(self._cookie, "")),
            _BEARER.sub("", connection.headers.get("authorization", "")),
        )
        if not any(map(self._is_token, offered)):
            return 401, "An access token is needed; open the link that traceviz printed"
        return None

    def _is_token(self, offered: str | None) -> bool:
        if not (self._token and offered):
            return False
        return secrets.compare_digest(offered.encode(errors="replace"), self._token.encode())
