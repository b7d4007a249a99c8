"""The monitor's latest report, for its route and as Prometheus gauges."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from time import monotonic

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily

from evocp.errors import EvocpError
from evocp.inference.model_id import parse_reference
from evocp.outcomes.monitor import MonitorReport, monitor
from evocp.store.registry import Registry

_FRESH_SECONDS = 2
_IDLE_SHARE = 4  # A report stays fresh for at least this many times as long as it took.
_SCRAPE_SECONDS = 2
_MOST_SERIES = 50


class Monitor:
    """One thread computes a report when it is asked for, and all who ask meanwhile share it."""

    def __init__(self, registry: Registry, stores_outcomes: bool) -> None:
        self._registry, self._is_writer = registry, stores_outcomes
        self._thread = ThreadPoolExecutor(1, "monitor")
        self._pending: Future[MonitorReport] | None = None
        self._stale_at = 0.0
        self._latest: MonitorReport | None = None

    async def report(self) -> MonitorReport:
        if self._pending is None or (self._pending.done() and monotonic() > self._stale_at):
            self._pending = self._thread.submit(self._compute)
        return await asyncio.shield(asyncio.wrap_future(self._pending))

    async def render(self) -> bytes:
        """A slow log gives the last report, and a damaged one must not cost the other metrics."""
        with suppress(EvocpError, TimeoutError):
            await asyncio.wait_for(self.report(), _SCRAPE_SECONDS)
        return generate_latest(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """As a Prometheus collector."""
        fitted, is_up = self._registry.rules.tables.margins, self._latest is not None
        yield GaugeMetricFamily("evocp_fitted_forms", "Forms with fitted stats.", len(fitted))
        yield GaugeMetricFamily("evocp_stores_outcomes", "Whether it takes them.", self._is_writer)
        yield GaugeMetricFamily("evocp_monitor_up", "Whether outcomes can be read.", is_up)
        if self._latest:
            yield from _gauges(self._latest)

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _compute(self) -> MonitorReport:
        started = monotonic()
        try:
            self._latest = report = monitor(self._registry)
        except EvocpError:
            self._latest = None
            raise
        finally:
            took = monotonic() - started
            self._stale_at = monotonic() + max(_FRESH_SECONDS, _IDLE_SHARE * took)
        return report


def _gauges(report: MonitorReport) -> Iterator[GaugeMetricFamily]:
    for name, text, value in (
        ("outcomes", "Outcomes stored.", report.outcomes),
        ("outcomes_outside_bounds", "The share that the tables rule out.", report.outside_bounds),
        ("outcomes_unknown", "Those of unknown species.", sum(report.unknown_species.values())),
        ("outcomes_damaged", "Recent ones that cannot be read.", report.damaged),
        ("drifted_evolutions", "Evolutions in unexplained drift.", len(report.drift)),
        ("contradicted_reporters", "Reporters whom others contradict.", len(report.contradicted)),
    ):
        yield GaugeMetricFamily(f"evocp_{name}", text, value)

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
