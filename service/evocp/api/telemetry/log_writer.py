"""Writing to standard error without ever waiting for it."""

import atexit
import os
import sys
import time
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from threading import Event, Thread

_MOST_LINES = 10_000
_ATOMIC_BYTES = 4096  # A pipe never mixes a write this short with another worker's.
_GATHER_SECONDS = 0.02  # Waking the thread for each line would cost more than a prediction.
_FLUSH_SECONDS = 1


class LogWriter:
    """A thread does the writing, so a pipe that nobody reads costs lines, and stops no request."""

    def __init__(self) -> None:
        self.on_drop: Callable[[int], None] = lambda lines: None
        self._queue: SimpleQueue[bytes | Event] = SimpleQueue()
        Thread(target=self._run, name="log", daemon=True).start()
        atexit.register(self.flush)

    def write(self, line: bytes) -> None:
        if self._queue.qsize() < _MOST_LINES:
            self._queue.put(line)
        else:
            self.on_drop(1)

    def flush(self) -> None:
        """Wait, briefly, for the lines so far to be written."""
        self._queue.put(written := Event())
        written.wait(_FLUSH_SECONDS)

    def _run(self) -> None:
        while True:
            item, lines = self._queue.get(), b""
            time.sleep(_GATHER_SECONDS)
            while isinstance(item, bytes):
                if len(lines) + len(item) > _ATOMIC_BYTES:
                    self._put_out(lines)
                    lines = b""
                lines += item
                if self._queue.empty():
                    break
                item = self._queue.get()
            self._put_out(lines)
            if isinstance(item, Event):
                item.set()

    def _put_out(self, lines: bytes) -> None:
        try:
            while lines:  # Not through sys.stderr, whose lock a blocked write would keep.
                lines = lines[os.write(sys.stderr.fileno(), lines) :]
        except (OSError, ValueError):  # A full disk, or a closed stream.
            self.on_drop(lines.count(b"\n"))


@cache
def log_writer() -> LogWriter:
    """The process's one writer."""
    return LogWriter()
