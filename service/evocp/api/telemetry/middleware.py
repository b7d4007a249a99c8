"""Giving each request an id, timing it, and answering for any fault in it."""

import logging
import os
import re
from itertools import count
from time import perf_counter

from fastapi import Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evocp.api.problems import problem_response
from evocp.api.telemetry.request_log import RequestLog
from evocp.errors import is_out_of_descriptors

_HUNG_UP = 499  # As nginx logs it.
_HEADER = b"x-request-id"
_CALLERS_ID = re.compile(rb"[\w.:=-]{1,128}")

logger = logging.getLogger(__name__)


class TelemetryMiddleware:
    """Plain ASGI, since `@app.middleware` would cut throughput to a third."""

    def __init__(self, app: ASGIApp, requests: RequestLog) -> None:
        self.app = app
        self._requests = requests
        self._ids = count(int.from_bytes(os.urandom(8)) << 32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = perf_counter(), 0
        request_id = dict(scope["headers"]).get(_HEADER)
        if not (request_id and _CALLERS_ID.fullmatch(request_id)):
            request_id = b"%024x" % next(self._ids)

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
        except Exception as error:
            if not is_out_of_descriptors(error):
                logger.exception("Unhandled error", extra={"request_id": request_id.decode()})
            if not status:
                await problem_response(scope, error)(scope, receive, send_with_id)
        return self._requests.add(scope, request_id, status, perf_counter() - started)
