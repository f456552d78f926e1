"""What holds for every request and every answer."""

import asyncio
import re
from contextlib import AsyncExitStack
from tempfile import SpooledTemporaryFile

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from canary.server.auth import STATIC_PATH
from canary.server.settings import MAX_BODY_BYTES, MAX_UPLOAD_BYTES

_UPLOAD_PATH = re.compile(r"/api/(results|runs/\d+/steps|baselines/[^/]+/versions)")

SMALL_BODY_BYTES = 256 * 2**10
LARGE_UPLOADS = 1
"""Storing one keeps the interpreter busy, so more at once would only take more memory."""
LARGE_POSTS = 4
TURN_SECONDS = 300

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # Not `no-referrer`, under which browsers send `Origin: null` with our own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # So that Back shows nothing after signing out.
    "Cache-Control": "no-store",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith(f"{STATIC_PATH}/"):
                    headers.setdefault("Cache-Control", "private, no-cache")
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_with_headers)


class BodyLimit:
    """Counts the bytes as they come, since a body need not state its length.

    A body takes many times its size once it is parsed, so a large one waits on disk until it is its turn. It does so
    only when all of it is there, and a slow sender holds up nobody.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._uploads, self._posts = asyncio.Semaphore(LARGE_UPLOADS), asyncio.Semaphore(LARGE_POSTS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        is_upload = _UPLOAD_PATH.fullmatch(scope["path"])
        limit, turns = (MAX_UPLOAD_BYTES, self._uploads) if is_upload else (MAX_BODY_BYTES, self._posts)
        too_large = HTTPException(413, f"the body is larger than the limit of {limit // 2**20} MiB")
        stated = Headers(scope=scope).get("content-length", "")

        async def receive_whole() -> Message:
            if stated.isdecimal() and int(stated) > limit:
                raise too_large
            with SpooledTemporaryFile(SMALL_BODY_BYTES) as body:
                while (message := await receive())["type"] == "http.request":
                    body.write(message.get("body", b""))
                    if body.tell() > limit:
                        raise too_large
                    if not message.get("more_body"):
                        # Steps come compressed, so their size says little.
                        if body.tell() > SMALL_BODY_BYTES or scope["path"].endswith("/steps"):
                            await asyncio.wait_for(turns.acquire(), TURN_SECONDS)
                            held.callback(turns.release)
                        body.seek(0)
                        return {"type": "http.request", "body": body.read()}
            return message

        async def receive_or_refuse() -> Message:
            try:
                return await receive_whole()
            except TimeoutError:
                raise HTTPException(429, "the server is busy with other large requests") from None
            except OSError as error:
                raise HTTPException(
                    503, f"the server cannot hold this body: {error.strerror}; check its free space"
                ) from None

        async with AsyncExitStack() as held:
            await self._app(scope, receive_or_refuse, send)
