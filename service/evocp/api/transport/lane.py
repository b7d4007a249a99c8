"""Long work, off the event loop."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from fastapi import Request
from starlette.requests import ClientDisconnect

from evocp.api.transport.budget import Budget
from evocp.api.transport.paced_response import sliced
from evocp.errors import ErrorCode, EvocpError
from evocp.sheets.results.csv_result import MAX_RESULT_BYTES


class Lane:
    """One thread, which works for one request at a time. That bounds the work's own memory."""

    def __init__(self, name: str, results: Budget) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._turn = asyncio.Lock()
        self._results = results

    async def collect(self, request: Request, pieces: Iterator[bytes]) -> list[bytes]:
        """A reply in slices. Its work stops between pieces if the client hangs up, or room ends."""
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
                    slices += sliced(piece)
        finally:
            received.cancel()
        raise ClientDisconnect

    def close(self) -> None:
        self._thread.shutdown()
