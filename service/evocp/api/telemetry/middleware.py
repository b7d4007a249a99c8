"""A request id, metrics and a log line for every request."""

import logging
import os
import re
from datetime import UTC, datetime
from itertools import count
from time import perf_counter

from fastapi import Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evocp.api.problems import ERROR_KEY, FAULT, problem_response
from evocp.api.telemetry.log_writer import log_writer
from evocp.api.telemetry.logs import log_entry
from evocp.api.telemetry.metrics import Metrics

MODEL_KEY = "evocp.model"
"""Where in the ASGI scope the id of the model that answers is left for the log."""

_HUNG_UP = 499  # As nginx logs it.
_HEADER = b"x-request-id"
_CALLERS_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"}

logger = logging.getLogger(__name__)


class TelemetryMiddleware:
    """Plain ASGI, since `@app.middleware` would cut throughput to a third."""

    def __init__(self, app: ASGIApp, metrics: Metrics, access_log: bool) -> None:
        self.app = app
        self._metrics = metrics
        self._access_log = access_log
        log_writer().on_drop = metrics.count_dropped_lines
        self._ids = count(int.from_bytes(os.urandom(8)) << 32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status, request_id = perf_counter(), 0, self._request_id(scope)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (_HEADER, request_id)]
            await send(message)

        try:
            await self.app(scope, receive, send_with_id)
        except ClientDisconnect:
            await Response(status_code=_HUNG_UP)(scope, receive, send_with_id)
        except Exception:
            logger.exception("Unhandled error", extra={"request_id": request_id.decode()})
            if not status:
                await problem_response(scope, FAULT)(scope, receive, send_with_id)
        return self._record(scope, request_id, status, perf_counter() - started)

    def _request_id(self, scope: Scope) -> bytes:
        given: bytes = dict(scope["headers"]).get(_HEADER, b"")
        return given if given and _CALLERS_ID.fullmatch(given) else b"%024x" % next(self._ids)

    def _record(self, scope: Scope, request_id: bytes, status: int, seconds: float) -> None:
        route = scope["route"].path if "route" in scope else "other"
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.count_request(route, method, status, seconds)
        if code := scope.get(ERROR_KEY):
            self._metrics.count_error(code)
        if self._access_log:
            entry = {
                "time": datetime.now(UTC),
                "level": "info",
                "message": "request",
                "request_id": request_id.decode(),
                "method": method,
                "path": scope["path"][:200],
                "status": status,
                "ms": int(seconds * 1e5) / 100,
            }
            if model := scope.get(MODEL_KEY):
                entry["model"] = str(model)
            if code:
                entry["code"] = code
            log_entry(entry)
