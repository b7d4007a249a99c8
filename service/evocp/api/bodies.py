"""Reading request bodies within their limits."""

from fastapi import Request

from evocp.errors import ErrorCode, EvocpError

MAX_JSON_BYTES = 4 * 2**20
MAX_JSON_VALUES = 250_000
MAX_BATCH = 10_000


async def read_json(request: Request) -> bytes:
    """A JSON body. Parsed, a value takes many times its two bytes, so values are counted first."""
    body = await read_body(request, MAX_JSON_BYTES)
    if len(body) > MAX_JSON_VALUES and sum(map(body.count, b",[{")) > MAX_JSON_VALUES:
        detail = (
            f"The body is over the limit of {MAX_JSON_VALUES:,} JSON values. "
            f"A batch may have {MAX_BATCH:,} Pokémon."
        )
        raise EvocpError(ErrorCode.TOO_LARGE, detail)
    return body


async def read_body(request: Request, limit: int) -> bytes:
    """The body, refused as soon as its stated or its actual length passes `limit`."""
    stated = int(dict(request.scope["headers"]).get(b"content-length", 0))
    chunks, size = [], 0
    while stated <= limit:
        message = await request.receive()
        if message["type"] != "http.request":
            raise EvocpError(ErrorCode.INVALID_REQUEST, "The body was cut off.")
        chunks.append(message.get("body", b""))
        size += len(chunks[-1])
        if size > limit:
            break
        if not message.get("more_body"):
            return b"".join(chunks)
    detail = f"The body is over this route's limit of {limit:,} bytes."
    raise EvocpError(ErrorCode.TOO_LARGE, detail)
