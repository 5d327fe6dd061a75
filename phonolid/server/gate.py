"""What each request passes first: who may ask, how many at once, how much and how slowly."""

import asyncio
import ipaddress
import secrets
import time
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from phonolid.server.limits import Limits
from phonolid.server.metrics import Metrics

# These tell nothing of the model or of its use, and a browser or a probe cannot add a token to them.
_OPEN = ("/", "/page.js", "/microphone.js", "/health")
_WORK = ("/identify", "/phones", "/listen")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


class Gate:
    """ASGI middleware that refuses before any of a request's body is read."""

    def __init__(self, app: ASGIApp, token: str | None, limits: Limits, metrics: Metrics) -> None:
        self._app, self._token, self._limits, self._metrics = app, token, limits, metrics
        self._at_work = 0
        metrics.connections.set_function(lambda: self._at_work)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        is_work, started = scope["path"] in _WORK, time.monotonic()
        route = scope["path"] if is_work else "other"

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.latency.labels(route).observe(time.monotonic() - started)
            await send(message)

        if refusal := self._refusal(HTTPConnection(scope), is_work):
            return await _refuse(*refusal, scope, receive, counting)
        self._at_work += is_work
        try:
            await self._app(scope, self._limited(receive) if scope["type"] == "http" else receive, counting)
        finally:
            self._at_work -= is_work

    def _refusal(self, connection: HTTPConnection, is_work: bool) -> tuple[int, str] | None:
        headers = connection.headers
        if self._token and connection.scope["path"] not in _OPEN:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            # A browser cannot set the headers of a WebSocket.
            if scheme.lower() != "bearer" and connection.scope["type"] == "websocket":
                given = connection.query_params.get("token", "")
            if not secrets.compare_digest(given.encode(), self._token.encode()):
                return 401, "Send the service's token, as `Authorization: Bearer TOKEN`."
        # With no token, any site that the user visits could otherwise have their browser call the service.
        if not self._token and not _is_from_this_machine(headers.get("host", ""), headers.get("origin")):
            return 403, "With no token, this service answers only under a loopback name, and to no other site's page."
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._limits.bytes:
            return 413, self._too_large
        if is_work and self._at_work >= self._limits.connections:
            return 503, f"All {self._limits.connections} connections are at work. Try again shortly."
        return None

    @property
    def _too_large(self) -> str:
        return f"An upload may have {self._limits.megabytes:g} MB at most."

    def _limited(self, receive: Receive) -> Receive:
        received, deadline = 0, time.monotonic() + self._limits.upload_seconds

        async def limited() -> Message:
            nonlocal received
            try:
                async with asyncio.timeout(min(self._limits.idle_seconds, deadline - time.monotonic())):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The upload is too slow.", {"Connection": "close"}) from None
            received += len(message.get("body", b""))
            if received > self._limits.bytes:
                raise HTTPException(413, self._too_large, {"Connection": "close"})
            return message

        return limited


def _is_from_this_machine(host: str, origin: str | None) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(f"//{host}").hostname or "") and (origin is None or urlsplit(origin).netloc == host)
    return False


async def _refuse(status: int, message: str, scope: Scope, receive: Receive, send: Send) -> None:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    await JSONResponse({"detail": message}, status, headers)(scope, receive, send)
