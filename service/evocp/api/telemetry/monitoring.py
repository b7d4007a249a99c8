"""The monitor's latest report, for its route and as Prometheus gauges."""

import threading
from collections.abc import Iterator
from time import monotonic

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily

from evocp.errors import EvocpError
from evocp.evaluation.monitor import MonitorReport, monitor
from evocp.inference.model_id import parse_reference
from evocp.store.registry import Registry

_FRESH_SECONDS = 2
_MOST_SERIES = 50


class Monitor:
    """Computed when asked for, on the asking thread. The store is shared, so any worker will do."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._lock = threading.Lock()
        self._latest: tuple[MonitorReport, float] | None = None

    def report(self) -> MonitorReport:
        with self._lock:
            if self._latest is None or monotonic() > self._latest[1]:
                stale_at = monotonic() + _FRESH_SECONDS
                self._latest = monitor(self._registry), stale_at
            return self._latest[0]

    def render(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """As a Prometheus collector. Damaged outcomes must not cost the other metrics."""
        try:
            report = self.report()
        except EvocpError:
            report = None
        yield GaugeMetricFamily("evocp_monitor_up", "Whether outcomes can be read.", bool(report))
        if report:
            yield from _gauges(report)


def _gauges(report: MonitorReport) -> Iterator[GaugeMetricFamily]:
    yield GaugeMetricFamily("evocp_outcomes", "Outcomes stored.", report.outcomes)
    yield GaugeMetricFamily("evocp_drifted_evolutions", "Evolutions in drift.", len(report.drift))

    models = [one for one in report.models if one.rows or one.unanswered][:_MOST_SERIES]
    for name, figure, text in (
        ("outcome_rows", "rows", "Recent outcomes that a live model answers."),
        ("outcome_unanswered", "unanswered", "Recent outcomes that it refuses."),
        ("outcome_mae", "mae", "Its mean absolute error on them, in CP."),
        ("outcome_coverage", "coverage", "The share of them that its intervals hold."),
    ):
        family = GaugeMetricFamily(f"evocp_{name}", text, labels=["model", "version"])
        for model in models:
            if (value := getattr(model, figure)) is not None:
                family.add_metric(list(map(str, parse_reference(model.model))), value)
        yield family

    labels = ["species", "evolution"]
    ratio = GaugeMetricFamily("evocp_drift_ratio", "True CP over the tables'.", labels=labels)
    since = GaugeMetricFamily("evocp_drift_start_time_seconds", "When it began.", labels=labels)
    for drift in sorted(report.drift, key=lambda one: -one.rows)[:_MOST_SERIES]:
        ratio.add_metric([drift.species, drift.evolution], drift.ratio)
        since.add_metric([drift.species, drift.evolution], drift.since.timestamp())
    yield from (ratio, since)
