"""Replies that are long to make or to send. Neither holds up the event loop."""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from evocp.api.transport.budget import NEGLIGIBLE_BYTES, Budget, release
from evocp.errors import ErrorCode, EvocpError
from evocp.sheets.results.csv_result import MAX_RESULT_BYTES

_SLICES_A_TURN = 16


class Lane:
    """One thread, which works for one request at a time. That bounds the work's own memory."""

    def __init__(self, name: str, results: Budget) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._turn = asyncio.Lock()
        self._results = results

    async def reply(
        self,
        request: Request,
        pieces: Iterator[bytes],
        headers: Mapping[str, str],
        *,
        is_quick: bool = False,
    ) -> Response:
        """The body that `pieces` yields. Quick work is not worth the trip to the thread.

        The reply starts after the last piece, so a fault in a file's last line is still a 4xx.
        `headers` is read only then, so `pieces` may add to it.
        """
        slices = _sliced(b"".join(pieces)) if is_quick else await self._collect(request, pieces)
        size = sum(map(len, slices))
        # From now until its client has read it, the result is all that the request holds.
        release(request.scope)
        self._results.hold(request.scope, size)
        return _PacedResponse(slices, {**headers, "Content-Length": str(size)})

    def close(self) -> None:
        self._thread.shutdown()

    async def _collect(self, request: Request, pieces: Iterator[bytes]) -> list[bytes]:
        """The work stops between pieces if the client hangs up, or there is no more room."""
        loop, slices, size = asyncio.get_running_loop(), list[bytes](), 0
        # The body has been read, so a hang-up is all that is left to receive.
        received = asyncio.ensure_future(request.receive())
        try:
            async with self._turn:
                while not (received.done() and received.result()["type"] == "http.disconnect"):
                    piece = await loop.run_in_executor(self._thread, next, pieces, None)
                    if piece is None:
                        return slices
                    if (size := size + len(piece)) > MAX_RESULT_BYTES:
                        detail = f"A reply's limit is {MAX_RESULT_BYTES:,} bytes. Send fewer rows."
                        raise EvocpError(ErrorCode.TOO_LARGE, detail)
                    self._results.hold(request.scope, size)
                    # Copied here, since glibc would keep each thread's freed results apart.
                    slices += _sliced(piece)
        finally:
            received.cancel()
        raise ClientDisconnect


def _sliced(piece: bytes) -> list[bytes]:
    """A connection keeps a buffer as large as the most that it was ever given at once."""
    return [piece[at : at + NEGLIGIBLE_BYTES] for at in range(0, len(piece), NEGLIGIBLE_BYTES)]


class _PacedResponse(Response):
    """Hands its slices to the server no faster than the client reads them.

    A plain Response would return at once, and leave its body where no budget counts it. A
    StreamingResponse would start tasks, which take longer than a small batch does.
    """

    def __init__(self, slices: Iterable[bytes], headers: Mapping[str, str]) -> None:
        super().__init__(headers=headers)
        self._slices = deque(slices)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        for left in reversed(range(len(self._slices))):
            body = self._slices.popleft()
            await send({"type": "http.response.body", "body": body, "more_body": left > 0})
            if left and not left % _SLICES_A_TURN:  # `send` never waits for a quick client.
                await asyncio.sleep(0)
        if self.background:
            await self.background()
