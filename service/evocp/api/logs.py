"""Structured logs: one JSON object a line, on standard error."""

import asyncio
import logging
import sys
from contextlib import suppress
from datetime import UTC, datetime

import orjson

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
_ATOMIC_BYTES = 4096  # A pipe never mixes a write this short with another worker's.


class AccessLog:
    """Writes once per turn of the event loop, since `logging` costs as much as a prediction."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def add(self, entry: dict[str, object]) -> None:
        line = orjson.dumps(entry, option=_OPTIONS)
        if not self._pending:
            asyncio.get_running_loop().call_soon(self._flush)
        elif len(self._pending) + len(line) > _ATOMIC_BYTES:
            self._flush()
        self._pending += line

    def _flush(self) -> None:
        _write(self._pending)
        self._pending = bytearray()


class _JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        entry = {
            "time": datetime.now(UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
            "logger": record.name,
        }
        if request_id := getattr(record, "request_id", None):
            entry["request_id"] = request_id
        if record.exc_info:
            entry["traceback"] = logging.Formatter().formatException(record.exc_info)
        _write(orjson.dumps(entry, option=_OPTIONS))


def configure_logs(level: str) -> None:
    logging.basicConfig(level=level.upper(), handlers=[_JsonHandler()], force=True)


def _write(lines: bytes | bytearray) -> None:
    with suppress(OSError):  # A full or closed log must not fail a request.
        sys.stderr.buffer.write(lines)
        sys.stderr.buffer.flush()
