"""Structured logs: one JSON object a line, on standard error."""

import logging
import sys
from contextlib import suppress
from datetime import UTC, datetime

import orjson

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z


def write_log(level: str, message: str, fields: dict[str, object]) -> None:
    """The access log calls this directly: `logging` would cost a fifth of a request's time."""
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    with suppress(OSError):  # A full or closed log must not fail the request.
        sys.stderr.buffer.write(orjson.dumps(entry, option=_OPTIONS))
        sys.stderr.buffer.flush()


class _JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, object] = {"logger": record.name}
        if request_id := getattr(record, "request_id", None):
            fields["request_id"] = request_id
        if record.exc_info:
            fields["traceback"] = logging.Formatter().formatException(record.exc_info)
        write_log(
            record.levelname.lower(), record.getMessage().encode(errors="replace").decode(), fields
        )


def configure_logs(level: str) -> None:
    logging.basicConfig(level=level.upper(), handlers=[_JsonHandler()], force=True)
