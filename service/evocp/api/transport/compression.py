"""Decoding a compressed request body."""

import zlib
from collections.abc import Iterator

from evocp.errors import ErrorCode, EvocpError, shorten

ENCODINGS = "gzip, deflate"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_MOST_IN, _MOST_OUT = 2**16, 2**20


def is_compressed(content_encoding: bytes) -> bool:
    encoding = content_encoding.decode("latin-1").lower()
    if encoding in ("", "identity"):
        return False
    if encoding.removeprefix("x-") in ENCODINGS.split(", "):
        return True
    detail = f"Unknown Content-Encoding '{shorten(encoding)}'. Send none, or one of {ENCODINGS}."
    raise EvocpError(ErrorCode.UNSUPPORTED_ENCODING, detail)


def decompress(body: bytes) -> Iterator[bytes]:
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
                raise _undecodable("is not compressed as its Content-Encoding says") from None
            rest = stream.unused_data if stream.eof else stream.unconsumed_tail
    if not stream.eof:
        raise _undecodable("ends before its compressed data does")


def _undecodable(fault: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_REQUEST, f"The body {fault}.")
