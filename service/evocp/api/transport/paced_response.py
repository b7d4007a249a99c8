"""A reply that is handed to the server no faster than its client reads."""

import asyncio
from collections import deque
from collections.abc import Iterable, Mapping

from fastapi import Response
from starlette.types import Receive, Scope, Send

from evocp.api.transport.budget import NEGLIGIBLE_BYTES

_SLICES_A_TURN = 16


def sliced(piece: bytes) -> list[bytes]:
    """A connection keeps a buffer as large as the most that it was ever given at once."""
    return [piece[at : at + NEGLIGIBLE_BYTES] for at in range(0, len(piece), NEGLIGIBLE_BYTES)]


class PacedResponse(Response):
    """A plain Response would return at once, and leave its body where no budget counts it.

    A StreamingResponse would start tasks, which take longer than a small batch does.
    """

    def __init__(
        self, slices: Iterable[bytes], media_type: str, headers: Mapping[str, str]
    ) -> None:
        self._slices = deque(slices)
        self.size = sum(map(len, self._slices))
        super().__init__(None, 200, {**headers, "Content-Length": str(self.size)}, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        for left in reversed(range(len(self._slices))):
            body = self._slices.popleft()
            await send({"type": "http.response.body", "body": body, "more_body": left > 0})
            if left and not left % _SLICES_A_TURN:  # `send` never waits for a quick client.
                await asyncio.sleep(0)
        if self.background:
            await self.background()
