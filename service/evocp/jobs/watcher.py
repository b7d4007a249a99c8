"""Watching the outcome log: marking what is in dispute, and having the tables refitted."""

import logging
import threading
import time
from contextlib import suppress

import numpy as np
from filelock import FileLock

from evocp.arrays import Mask
from evocp.datasets.review import Review
from evocp.errors import EvocpError
from evocp.game.rules import Rules
from evocp.inference.model_id import FORMULA
from evocp.jobs.child import Child, TrainingRequest, start_child
from evocp.outcomes.disputes import update_disputes
from evocp.settings import Settings
from evocp.store.registry import Registry

_POLL_SECONDS = 0.25
_IDLE_SHARE = 4  # After a review it rests this many times as long, so predictions keep the worker.
_NEWS_SHARE = 0.1

logger = logging.getLogger(__name__)


class Watcher:
    """Of all the workers that share a store, the one that holds its lock does the watching."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._registry, self._settings = registry, settings
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._fitting: threading.Thread | None = None
        self._child: Child | None = None
        self._tried: object = None
        self._tried_until = 0.0
        self._trouble = ""

    def start(self) -> None:
        if self._settings.stores_outcomes:
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._child:
            self._child.stop()
        if self._fitting:
            self._fitting.join()

    def _watch(self) -> None:
        store = self._registry.store
        lock, seen, rest = FileLock(store.root / ".watcher.lock", timeout=0), None, 0.0
        review = None
        while not self._closing.wait(_POLL_SECONDS + rest):
            started, rest = time.monotonic(), 0.0
            try:
                state = store.log.stamp(), store.versions(FORMULA), store.pointer(FORMULA)
                if not state[0]:
                    continue
                if state != seen:
                    with store.writable():
                        lock.is_locked or lock.acquire()
                    review, seen = update_disputes(self._registry), state
                    rest = _IDLE_SHARE * (time.monotonic() - started)
                if review and self._settings.auto_fit:
                    self._consider_fitting(review)
            except (EvocpError, OSError) as error:
                rest = 1
                if not isinstance(error.__cause__, TimeoutError):  # Another worker is watching.
                    self._report(f"The outcomes are not being watched. {error}")
            except Exception:  # The watch must outlive a fault in evocp itself.
                logger.exception("The outcomes could not be reviewed.")
                rest = 30
        with suppress(OSError):
            lock.release()

    def _consider_fitting(self, review: Review) -> None:
        store, rules = self._registry.store, self._registry.rules
        if (self._fitting and self._fitting.is_alive()) or store.is_auto_fit_paused():
            return
        time = review.examples.batch.numbers["time"][_in_question(rules, review)]
        situation = (
            {*review.drifts},
            review.general_start is None,
            store.waiting_tables(),
            review.contradicted,
        )
        is_in_doubt = len(time) or rules.tables.margins
        news = (time > max(self._tried_until, rules.tables.fitted_until)).sum()
        if is_in_doubt and (situation != self._tried or news > _NEWS_SHARE * len(time)):
            self._tried, self._tried_until = situation, time.max(initial=0)
            self._fitting = threading.Thread(target=self._fit, name="fitting", daemon=True)
            self._fitting.start()

    def _fit(self) -> None:
        request = TrainingRequest.under(self._settings, heal=True)
        with start_child(request) as self._child:
            deadline = threading.Timer(self._settings.job_seconds, self._child.stop)
            deadline.start()
            for report in self._child.reports():
                if not self._closing.is_set():
                    self._report(" ".join([*report.notes, *(report.error or ())[1:]]))
            deadline.cancel()
        self._registry.refresh()

    def _report(self, news: str) -> None:
        if news and news != self._trouble:
            logger.warning(news)
        self._trouble = news or self._trouble


def _in_question(rules: Rules, review: Review) -> Mask:
    """The outcomes of the drifts, and those of the forms whose stats are only estimates."""
    estimated = {name for name, margins in rules.tables.margins.items() if margins.margin}
    is_chosen = np.zeros(len(review.examples), dtype=np.bool_)
    for pair, rows in review.examples.by_evolution.items():
        is_chosen[rows if estimated.intersection(pair) else review.drifts.get(pair, rows[:0])] = (
            True
        )
    if review.general_start is not None:
        is_chosen[review.general_start :] = True
    return is_chosen & review.is_credible
