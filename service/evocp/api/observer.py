"""The one middleware: a request id, metrics and a log line for every request."""

import logging
import os
import re
from itertools import count
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evocp.api.logs import write_log
from evocp.api.metrics import Metrics
from evocp.api.problems import ERROR_KEY, problem_response
from evocp.errors import ErrorCode, EvocpError

_HEADER = b"x-request-id"
_CALLERS_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"}

logger = logging.getLogger(__name__)


class Observer:
    """Plain ASGI, since `@app.middleware` would cut throughput to a third."""

    def __init__(self, app: ASGIApp, metrics: Metrics, access_log: bool) -> None:
        self._app = app
        self._metrics = metrics
        self._access_log = access_log
        self._ids = count(int.from_bytes(os.urandom(8)) << 32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, request_id = perf_counter(), 0, self._request_id(scope)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (_HEADER, request_id)]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception:
            logger.exception("Unhandled error", extra={"request_id": request_id.decode()})
            if not status:
                error = EvocpError(ErrorCode.INTERNAL_ERROR, "A fault in evocp. Its log has more.")
                await problem_response(scope, error)(scope, receive, send_with_id)
        return self._record(scope, request_id, status, perf_counter() - started)

    def _request_id(self, scope: Scope) -> bytes:
        for name, value in scope["headers"]:
            if name == _HEADER and _CALLERS_ID.fullmatch(value):
                return bytes(value)
        return b"%024x" % next(self._ids)

    def _record(self, scope: Scope, request_id: bytes, status: int, seconds: float) -> None:
        route = scope["route"].path if "route" in scope else "other"
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.count_request(route, method, status, seconds)
        if error := scope.get(ERROR_KEY):
            self._metrics.count_error(error.code)
        if self._access_log:
            fields = {
                "request_id": request_id.decode(),
                "method": method,
                "path": scope["path"][:200],
                "status": status,
                "ms": int(seconds * 1e5) / 100,
            }
            if error:
                fields["code"] = error.code
            write_log("info", "request", fields)
