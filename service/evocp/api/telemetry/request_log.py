"""Counting and logging the requests that have been answered."""

import asyncio
from collections import defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from time import time

from starlette.types import Scope

from evocp.api.problems import ERROR_KEY
from evocp.api.telemetry.logs import log_writer
from evocp.api.telemetry.metrics import Metrics, RequestKind
from evocp.inference.model_id import ModelId

MODEL_KEY = "evocp.model"
"""Where in the ASGI scope the id of the model that answers is left for the log."""

_GATHER_SECONDS = 0.02
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"}
_model_name = lru_cache(str)

# Its kind, its seconds, when it ended, its id, its path and its model.
_Finished = tuple[RequestKind, float, float, bytes, str, ModelId | None]


class RequestLog:
    """A request only adds itself to a list. The rest is done in bulk, which costs much less."""

    def __init__(self, metrics: Metrics, access_log: bool) -> None:
        self._metrics = metrics
        self._access_log = access_log
        self._finished: list[_Finished] = []

    def add(self, scope: Scope, request_id: bytes, status: int, seconds: float) -> None:
        if not self._finished:
            # Unlike a timer's, a task's callback runs even if the event loop closes first.
            self._gathering = asyncio.create_task(asyncio.sleep(_GATHER_SECONDS))
            self._gathering.add_done_callback(lambda _: self.flush())
        route = scope["route"].path if "route" in scope else "other"
        method = scope["method"] if scope["method"] in _METHODS else "other"
        kind = route, method, status, scope.get(ERROR_KEY)
        self._finished.append(
            (kind, seconds, time(), request_id, scope["path"], scope.get(MODEL_KEY))
        )

    def flush(self) -> None:
        """Only the event loop may call this."""
        finished, self._finished = self._finished, []
        durations = defaultdict(list)
        for request in finished:
            durations[request[0]].append(request[1])
        for kind, seconds in durations.items():
            self._metrics.count_requests(kind, seconds)
        if self._access_log:
            log_writer().write(map(_entry, finished))


def _entry(request: _Finished) -> dict[str, object]:
    """A request's line. It does not go through `logging`, which costs more than a prediction."""
    (_, method, status, code), seconds, ended, request_id, path, model = request
    entry = {
        "time": datetime.fromtimestamp(ended, UTC),
        "level": "info",
        "message": "request",
        "request_id": request_id.decode(),
        "method": method,
        "path": path[:200],
        "status": status,
        "ms": int(seconds * 1e5) / 100,
    }
    if model:
        entry["model"] = _model_name(model)
    if code:
        entry["code"] = code
    return entry
