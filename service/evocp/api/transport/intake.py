"""Reading a request's body, within its limit and the server's memory."""

import asyncio
import io

from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import Scope

from evocp.api.transport.budget import Budget
from evocp.api.transport.compression import decompress, is_compressed
from evocp.errors import ErrorCode, EvocpError

_QUICK_BYTES = 2**12  # Parsed and answered in well under a millisecond.


class Intake:
    """Takes in one kind of body. Each of its bytes will hold `weight` bytes of `budget`."""

    def __init__(self, limit: int, budget: Budget, weight: int = 1) -> None:
        self._limit = limit
        self._budget = budget
        self._weight = weight
        self._turn = asyncio.Lock()

    async def read(self, request: Request) -> bytes:
        """The decoded body. It is refused by its stated length, before any of it is read."""
        scope, body = request.scope, io.BytesIO()
        headers = dict(scope["headers"])
        compressed = b"content-encoding" in headers and is_compressed(headers[b"content-encoding"])
        size = int(headers.get(b"content-length", 0))
        self._admit(scope, size)
        while True:
            message = await request.receive()
            if message["type"] != "http.request":
                raise ClientDisconnect
            body.write(message.get("body", b""))
            if body.tell() > size:  # It is chunked, and states no length.
                self._admit(scope, size := body.tell())
            if not message.get("more_body"):
                break
        if size <= _QUICK_BYTES and not compressed:
            return body.getvalue()
        # Parsing comes next, and holds the event loop. Large bodies that have arrived together
        # go on one at a time, so that small requests are answered in between.
        async with self._turn:
            await asyncio.sleep(0)
            return await self._decoded(scope, body.getvalue()) if compressed else body.getvalue()

    async def _decoded(self, scope: Scope, compressed: bytes) -> bytes:
        body = io.BytesIO()
        for piece in decompress(compressed):
            body.write(piece)
            self._admit(scope, body.tell(), besides=len(compressed))
            await asyncio.sleep(0)
        return body.getvalue()

    def _admit(self, scope: Scope, size: int, besides: int = 0) -> None:
        if size > self._limit:
            detail = f"The body is over this route's limit of {self._limit:,} bytes."
            raise EvocpError(ErrorCode.TOO_LARGE, detail)
        self._budget.hold(scope, size * self._weight + besides)
