"""Structured logs: one JSON object a line, on standard error, which no request waits for."""

import atexit
import logging
import os
import sys
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from threading import Condition, Thread

import orjson

_MOST_LINES = 10_000
_ATOMIC_BYTES = 4096  # A pipe never mixes a write this short with another worker's.
_FLUSH_SECONDS = 1
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
# uvicorn warns of each request that offers HTTP/2, and every one from Java's client does.
_UPGRADE_WARNINGS = ("Unsupported upgrade request", "No supported WebSocket library")


class LogWriter:
    """A thread does the writing, so a pipe that nobody reads costs lines, and stops no request."""

    def __init__(self) -> None:
        self.on_drop: Callable[[int], None] = lambda lines: None
        self._waiting: list[bytes] = []
        self._changed = Condition()
        Thread(target=self._run, name="log", daemon=True).start()
        atexit.register(self.flush)

    def write(self, entries: Iterable[dict[str, object]]) -> None:
        lines = [orjson.dumps(entry, option=_OPTIONS) for entry in entries]
        with self._changed:
            room = _MOST_LINES - len(self._waiting)
            self._waiting += lines[:room]
            self._changed.notify_all()
        if len(lines) > room:
            self.on_drop(len(lines) - room)

    def flush(self) -> None:
        """Wait, briefly, for the lines so far to be written."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, _FLUSH_SECONDS)

    def _run(self) -> None:
        while True:
            with self._changed:
                lines = self._changed.wait_for(self._waiting.copy)
            self._put_out(b"".join(lines))
            with self._changed:
                del self._waiting[: len(lines)]
                self._changed.notify_all()

    def _put_out(self, text: bytes) -> None:
        """Not through sys.stderr, whose lock a blocked write would keep."""
        at = 0
        try:
            while at < len(text):
                end = text.rfind(b"\n", at, at + _ATOMIC_BYTES) + 1 or text.find(b"\n", at) + 1
                at += os.write(sys.stderr.fileno(), text[at:end])
        except (OSError, ValueError):  # A full disk, or a closed stream.
            self.on_drop(text.count(b"\n", at))


@cache
def log_writer() -> LogWriter:
    """The process's one writer."""
    return LogWriter()


class _JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().encode(errors="replace").decode()
        if message.startswith(_UPGRADE_WARNINGS):
            return
        entry: dict[str, object] = {
            "time": datetime.now(UTC),
            "level": record.levelname.lower(),
            "message": message,
            "logger": record.name,
        }
        if request_id := getattr(record, "request_id", None):
            entry["request_id"] = request_id
        if record.exc_info:
            entry["traceback"] = logging.Formatter().formatException(record.exc_info)
        log_writer().write([entry])


def configure_logs(level: str) -> None:
    logging.basicConfig(level=level.upper(), handlers=[_JsonHandler()], force=True)
    logging.captureWarnings(True)
