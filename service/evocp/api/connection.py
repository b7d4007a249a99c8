"""A client's connection: uvicorn's own, but closed if the client stalls.

uvicorn times only the idle spell between requests, and no middleware sees half-sent headers or
can close a socket. Its zttp parser is used since httptools drops the body of a request that offers
to upgrade to HTTP/2, as Java's client does.
"""

import asyncio
import sys
from functools import cache

from uvicorn.protocols.http.zttp_impl import ZttpProtocol

from evocp.settings import read_settings

if sys.platform == "linux":
    from fcntl import ioctl
    from termios import TIOCOUTQ

_LEAST_BYTES = 2**12  # Less than this is no progress, or a byte now and then could hold memory.
_CHECKS = 10


class Connection(ZttpProtocol):
    """One slow timer watches it, so that a request needs none."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._received = self._drains = self._stalled_checks = 0
        self._progress: object = None
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        # After a reset uvicorn leaves its own timer running, which would keep these buffers.
        if self.timeout_keep_alive_task:
            self.timeout_keep_alive_task.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        cycle = self.cycle
        was_refused_early = cycle and cycle.response_complete and cycle.more_body
        super().data_received(data)
        # The end of a refused body leaves the connection idle, which uvicorn does not notice.
        if was_refused_early and self.cycle is cycle and not cycle.more_body:
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )

    def resume_writing(self) -> None:
        self._drains += 1
        super().resume_writing()

    def _check(self) -> None:
        unsent = self._unsent()
        progress = (self.cycle, self._received // _LEAST_BYTES, self._drains, unsent)
        is_stalled = progress == self._progress and (unsent or self._awaits_request())
        self._progress = progress
        self._stalled_checks = self._stalled_checks + 1 if is_stalled else 0
        self._timer = self.loop.call_later(_stall_seconds() / _CHECKS, self._check)
        if self._stalled_checks > _CHECKS:
            self.transport.abort()

    def _unsent(self) -> int:
        """The bytes that wait for the client, or 0 once the system has taken them all.

        Linux takes megabytes, and no more until a third have gone, so its own count is added.
        """
        unsent = self.transport.get_write_buffer_size()
        if unsent and sys.platform == "linux":
            count = ioctl(self.transport.get_extra_info("socket"), TIOCOUTQ, bytes(4))
            unsent += int.from_bytes(count, sys.byteorder)
        return unsent

    def _awaits_request(self) -> bool:
        """Whether the client owes the rest of a request, or its first."""
        if self.cycle is None or self.cycle.response_complete:
            return self.timeout_keep_alive_task is None
        return self.cycle.more_body and not self.flow.read_paused


@cache
def _stall_seconds() -> float:
    return read_settings().stall_seconds
