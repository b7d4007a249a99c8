"""Prometheus metrics. Every label's values come from the app or the store, never from a request."""

import os
from functools import cache
from tempfile import TemporaryFile

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

from evocp.errors import ErrorCode, EvocpError
from evocp.inference.model_id import ModelId

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)

RequestKind = tuple[str, str, int, ErrorCode | None]
"""A route, a method, a status and any error's code."""


def check_shared_folder() -> None:
    """prometheus-client would find out only on the first request."""
    if (folder := os.environ.get(SHARED_FOLDER_VARIABLE)) is not None:
        try:
            os.listdir(folder)  # noqa: PTH208  # A Path would take "" for ".".
            TemporaryFile(dir=folder).close()
        except OSError as error:
            detail = f"Bad setting ({SHARED_FOLDER_VARIABLE}). '{folder}': {error.strerror}."
            raise EvocpError(ErrorCode.INVALID_REQUEST, detail) from None


class Metrics:
    def __init__(self) -> None:
        check_shared_folder()
        own = self._registry = CollectorRegistry()
        self._requests = Counter(
            "evocp_requests", "Requests answered.", ["route", "method", "status"], registry=own
        )
        self._seconds = Histogram(
            "evocp_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=own
        )
        self._errors = Counter(
            "evocp_errors", "Requests refused or failed.", ["code"], registry=own
        )
        rows = Counter("evocp_rows", "Pokémon put to a model.", ["model", "version"], registry=own)
        failed = Counter(
            "evocp_rows_failed", "Those that got an error.", ["model", "version"], registry=own
        )
        self._dropped_lines = Counter(
            "evocp_log_lines_dropped", "Log lines that could not be written.", registry=own
        )
        # Finding a labelled series costs more than updating it.
        self._rows = cache(lambda model: (rows.labels(*model), failed.labels(*model)))

    def count_requests(self, kind: RequestKind, durations: list[float]) -> None:
        route, method, status, code = kind
        self._requests.labels(route, method, status).inc(len(durations))
        if code:
            self._errors.labels(code).inc(len(durations))
        observe = self._seconds.labels(route).observe
        for seconds in durations:
            observe(seconds)

    def count_rows(self, model: ModelId, rows: int, failed: int) -> None:
        all_rows, failed_rows = self._rows(model)
        all_rows.inc(rows)
        if failed:
            failed_rows.inc(failed)

    def count_dropped_lines(self, lines: int) -> None:
        self._dropped_lines.inc(lines)

    def render(self) -> bytes:
        """This worker's metrics or, where there are several, the sum of all, dead ones included."""
        if SHARED_FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        merged = CollectorRegistry()
        multiprocess.MultiProcessCollector(merged)  # type: ignore[no-untyped-call]
        return generate_latest(merged)
