"""Structured logs: one JSON object a line, on standard error."""

import logging
from datetime import UTC, datetime

import orjson

from evocp.api.telemetry.log_writer import log_writer

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
# uvicorn warns of each request that offers HTTP/2, and every one from Java's client does.
_UPGRADE_WARNINGS = ("Unsupported upgrade request", "No supported WebSocket library")


def log_entry(entry: dict[str, object]) -> None:
    """The access log calls this directly, since `logging` costs as much as a prediction."""
    log_writer().write(orjson.dumps(entry, option=_OPTIONS))


class _JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().encode(errors="replace").decode()
        if message.startswith(_UPGRADE_WARNINGS):
            return
        entry = {
            "time": datetime.now(UTC),
            "level": record.levelname.lower(),
            "message": message,
            "logger": record.name,
        }
        if request_id := getattr(record, "request_id", None):
            entry["request_id"] = request_id
        if record.exc_info:
            entry["traceback"] = logging.Formatter().formatException(record.exc_info)
        log_entry(entry)


def configure_logs(level: str) -> None:
    logging.basicConfig(level=level.upper(), handlers=[_JsonHandler()], force=True)
    logging.captureWarnings(True)
