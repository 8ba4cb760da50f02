"""Who may reach the server: the checks of Host, Origin and the token."""

from __future__ import annotations

import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    """Keeps out other sites' pages, and without the token, everyone who is not on this machine."""

    def __init__(self, app: ASGIApp, listens_on: str, port: int, token: str | None) -> None:
        self._app, self._token = app, token
        self._is_local = is_loopback(listens_on)
        own = socket.gethostname().lower()
        self._names = (listens_on.lower(), own, own.partition(".")[0])
        self._cookie = f"om2rt-{port}"

    def _knows(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        is_own = _is_address(name) or name in self._names or name.partition(".")[0] in self._names
        return is_loopback(name) or (not self._is_local and is_own)

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest(
            (given or "").encode(errors="replace"), (self._token or "").encode()
        )

    def _answer(self, request: HTTPConnection) -> Response | None:
        """Return a refusal or a redirection, or None to let a request through."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._knows(host):
            return PlainTextResponse("This is not the rig's name. Use the address it printed.", 403)
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return PlainTextResponse("Pages of other sites cannot use the rig.", 403)
        if self._token is None:
            return None
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("/", 303)  # which takes the token out of the address bar
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(self._cookie)):
            return None
        return PlainTextResponse("The rig needs its token. Use the whole address it printed.", 401)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (answer or self._app)(scope, receive, send_with_headers)
