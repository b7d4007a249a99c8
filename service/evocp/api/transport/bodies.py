"""JSON bodies: their limits, and parsing and writing them."""

import orjson
from fastapi import Response
from pydantic_core import from_json

from evocp.errors import ErrorCode, EvocpError

JSON = "application/json"
_CONTENT_TYPE = (b"content-type", JSON.encode())
MAX_JSON_BYTES = 4 * 2**20
MAX_JSON_VALUES = 250_000
MAX_BATCH = 10_000
PARSED_WEIGHT = 16
"""About the most bytes that a byte of a batch takes, once it is parsed and validated."""


def parse_json(body: bytes) -> object:
    """Parsed, a value takes many times its two bytes, so values are counted first."""
    if len(body) > MAX_JSON_VALUES and sum(map(body.count, b",[{")) > MAX_JSON_VALUES:
        detail = (
            f"The body is over the limit of {MAX_JSON_VALUES:,} JSON values. "
            f"A batch may have {MAX_BATCH:,} Pokémon."
        )
        raise EvocpError(ErrorCode.TOO_LARGE, detail)
    try:
        return orjson.loads(body)
    except ValueError:
        pass
    try:
        return from_json(body)  # Slower, but it takes the NaN that Python's encoders write.
    except ValueError as error:
        raise EvocpError(ErrorCode.INVALID_JSON, f"Invalid JSON: {error}.") from None


class JsonResponse(Response):
    """For replies too large or too frequent to put through a response model."""

    status_code = 200
    background = None

    def __init__(self, content: object) -> None:
        # Response's own is slower, since it allows for any headers.
        self.body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
        self.raw_headers = [(b"content-length", b"%d" % len(self.body)), _CONTENT_TYPE]
