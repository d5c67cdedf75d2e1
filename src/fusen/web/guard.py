"""What every request must pass: a host and origin of ours, a bounded body, and its turn if it is large."""

import asyncio
from collections.abc import Collection
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fusen.core import limits

LOOPBACK = frozenset(["localhost", "127.0.0.1", "::1"])
UPLOAD_PATHS = ("/api/import", "/api/uploads/file", "/api/sources/terms/file")
# Large requests wait for one another, so that they cannot take all the threads, or the memory, from the small ones.
_LARGE_BYTES, _LARGE_AT_ONCE = 2**16, 2

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def host_name(authority: str) -> str | None:
    try:
        return urlsplit(f"//{authority}").hostname
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)

    def _refusal(self, headers: Headers) -> str | None:
        # Checking the host stops DNS rebinding; checking the origin stops other sites, and other local ports.
        host, origin = headers.get("host", ""), headers.get("origin")
        if host_name(host) not in self._hosts:
            return "This server does not answer to that host name. Start it with --allow-host NAME."
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return "Requests from other sites are refused."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = limits.UPLOAD_BYTES if scope["path"] in UPLOAD_PATHS else limits.REQUEST_BYTES
        declared = int(headers.get("content-length", 0))
        received = 0

        async def receive_bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if max(received, declared) > limit:
                raise HTTPException(413, f"A request may have {limit // 2**20:,} MB at most.")
            # The turn is taken once the body is there: a slow sender holds up nobody.
            if received > _LARGE_BYTES and message["type"] == "http.request" and not message.get("more_body"):
                await turn.enter_async_context(self._large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.update(_HEADERS)
                sent["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        refusal = self._refusal(headers)
        app = JSONResponse({"detail": refusal}, 403) if refusal else self._app
        async with AsyncExitStack() as turn:
            return await app(scope, receive_bounded, send_with_headers)
