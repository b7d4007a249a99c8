"""Reading a request's body, within its limit and the server's memory."""

import asyncio
import io
import zlib
from collections.abc import Iterator

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from evocp.api.transport.budget import Budget
from evocp.errors import ErrorCode, EvocpError, shorten

ENCODINGS = "gzip, deflate"
_QUICK_BYTES = 2**12  # Parsed and answered in well under a millisecond.
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_MOST_IN, _MOST_OUT = 2**16, 2**20


class Intake:
    """Takes in one kind of body. Each of its bytes will hold `weight` bytes of `budget`."""

    def __init__(self, limit: int, budget: Budget, weight: int = 1) -> None:
        self._limit = limit
        self._budget = budget
        self._weight = weight
        self._turn = asyncio.Lock()

    async def read(self, scope: Scope, receive: Receive) -> bytes:
        """The body as it was sent. It is refused by its stated length, before any of it is read."""
        body, size = io.BytesIO(), int(dict(scope["headers"]).get(b"content-length", 0))
        self._admit(scope, size)
        while True:
            message = await receive()
            if message["type"] != "http.request":
                raise ClientDisconnect
            body.write(message.get("body", b""))
            if body.tell() > size:  # It is chunked, and states no length.
                self._admit(scope, size := body.tell())
            if not message.get("more_body"):
                return body.getvalue()

    async def decode(self, scope: Scope, sent: bytes) -> bytes:
        """The body without its Content-Encoding, once it is this request's turn to be parsed."""
        encoding = dict(scope["headers"]).get(b"content-encoding")
        if len(sent) <= _QUICK_BYTES and not encoding:
            return sent
        # Parsing holds the event loop. Large bodies that have arrived together go on one at a
        # time, so that small requests are answered in between.
        async with self._turn:
            await asyncio.sleep(0)
            if not encoding or not _is_compressed(encoding.decode("latin-1").lower()):
                return sent
            body = io.BytesIO()
            for piece in _decompress(sent):
                body.write(piece)
                self._admit(scope, body.tell(), besides=len(sent))
                await asyncio.sleep(0)
            return body.getvalue()

    def _admit(self, scope: Scope, size: int, besides: int = 0) -> None:
        if size > self._limit:
            detail = f"The body is over this route's limit of {self._limit:,} bytes."
            raise EvocpError(ErrorCode.TOO_LARGE, detail)
        self._budget.hold(scope, size * self._weight + besides)


def _is_compressed(encoding: str) -> bool:
    if encoding == "identity":
        return False
    if encoding.removeprefix("x-") in ENCODINGS.split(", "):
        return True
    detail = f"Unknown Content-Encoding '{shorten(encoding)}'. Send none, or one of {ENCODINGS}."
    raise EvocpError(ErrorCode.UNSUPPORTED_ENCODING, detail)


def _decompress(body: bytes) -> Iterator[bytes]:
    """A piece at a time, since a body can decode to a thousand times its size."""
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    for start in range(0, len(body), _MOST_IN):
        rest = body[start : start + _MOST_IN]
        while rest:
            if stream.eof:  # A gzip file may be several, end to end.
                stream = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                yield stream.decompress(rest, _MOST_OUT)
            except zlib.error:
                detail = "The body is not compressed as its Content-Encoding says."
                raise EvocpError(ErrorCode.INVALID_REQUEST, detail) from None
            rest = stream.unused_data if stream.eof else stream.unconsumed_tail
    if not stream.eof:
        detail = "The body ends before its compressed data does."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail)
