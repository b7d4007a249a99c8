"""Watching the outcome log: marking what is in dispute, and having the tables refitted."""

import logging
import threading
from time import monotonic

from filelock import FileLock, Timeout

from evocp.arrays import Floats
from evocp.datasets.review import Review
from evocp.errors import EvocpError
from evocp.evaluation.disputes import update_disputes
from evocp.inference.model_id import FORMULA
from evocp.jobs.child import TrainingRequest, start_child
from evocp.settings import Settings
from evocp.store.registry import Registry

_POLL_SECONDS = 0.25
_IDLE_SHARE = 4  # After a review it rests this many times as long, so predictions keep the worker.
_NEWS_SHARE = 0.1  # A fit is tried again once this share of the outcomes in question is new.
_FIRST_RETRY_SECONDS = 2.0

logger = logging.getLogger(__name__)


class Watcher:
    """Of all the workers that share a store, the one that holds its lock does the watching."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._registry, self._settings = registry, settings
        self._lock = FileLock(registry.store.root / ".watcher.lock", timeout=0)
        self._closing = threading.Event()
        self._fitting = threading.Thread()
        self._reviewed: object = None
        """The state of the store at the last review."""
        self._tried: object = None
        self._tried_until = 0.0
        """The situation at the last fit, and the time of its latest outcome."""
        self._last_said = ""

    def start(self) -> None:
        if self._settings.stores_outcomes:
            threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        if self._fitting.is_alive():
            self._fitting.join()

    def _watch(self) -> None:
        rest = 0.0
        while not self._closing.wait(_POLL_SECONDS + rest):
            started, rest = monotonic(), 1.0
            try:
                self._review_changes()
                rest = _IDLE_SHARE * (monotonic() - started)
            except (EvocpError, OSError) as error:
                self._say(f"The outcomes are not being watched. {error}")
            except Exception:  # The watch must outlive a fault in evocp itself.
                logger.exception("The outcomes could not be reviewed.")
                rest = 30
        self._lock.release()

    def _review_changes(self) -> None:
        store = self._registry.store
        if not ((log := store.log.stamp()) and self._takes_lock()):
            return
        is_free = not (self._fitting.is_alive() or store.is_auto_fit_paused())
        state = log, store.versions(FORMULA), self._registry.rules, is_free
        if state == self._reviewed:
            return
        review, self._reviewed = update_disputes(self._registry), state
        if is_free and self._settings.auto_fit:
            self._consider_fitting(review)

    def _takes_lock(self) -> bool:
        with self._registry.store.writable():
            try:
                return self._lock.is_locked or bool(self._lock.acquire())
            except Timeout:  # Another worker is watching.
                return False

    def _consider_fitting(self, review: Review) -> None:
        store, rules = self._registry.store, review.rules
        times = _times_in_question(review)
        if not (len(times) or rules.tables.margins):
            return
        waiting = store.tables.waiting(store.pointer(FORMULA))
        situation = {*review.drifts}, review.general_start is None, waiting, review.contradicted
        news = (times > max(self._tried_until, rules.tables.fitted_until)).sum()
        if situation != self._tried or news > _NEWS_SHARE * len(times):
            self._tried, self._tried_until = situation, times.max(initial=0)
            self._fitting = threading.Thread(target=self._fit, name="fitting", daemon=True)
            self._fitting.start()

    def _fit(self) -> None:
        """A fit that fails, as when its process is killed, is tried again ever more seldom."""
        pause = _FIRST_RETRY_SECONDS
        while (error := self._try_fit()) and not self._closing.is_set():
            self._say(f"The tables were not refitted. {error}")
            if self._closing.wait(pause):
                break
            pause = min(2 * pause, self._settings.job_seconds)
        self._registry.refresh()

    def _try_fit(self) -> str | None:
        """Returns why it failed, if it did."""
        request = TrainingRequest.under(self._settings, heal=True)
        deadline = monotonic() + self._settings.job_seconds

        def should_stop() -> bool:
            return self._closing.is_set() or monotonic() > deadline

        try:
            with start_child(request, should_stop) as reports:
                report = next(reports)
        except OSError as error:
            return error.strerror
        self._say(" ".join(report.notes))
        return report.error[1] if report.error else None

    def _say(self, news: str) -> None:
        if news not in ("", self._last_said):
            logger.warning(news)
            self._last_said = news


def _times_in_question(review: Review) -> Floats:
    """Of the outcomes that have drifted, and of those of forms whose stats are only estimates."""
    estimated = {name for name, margins in review.rules.tables.margins.items() if margins.margin}
    is_chosen = review.has_drifted | review.examples.rows_of(estimated)
    times: Floats = review.examples.batch.numbers["time"][is_chosen & review.is_credible]
    return times
