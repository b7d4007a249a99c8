"""From a reference to a loaded model, following the store as it changes."""

import logging
import threading
from time import monotonic
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, is_out_of_descriptors
from evocp.game.rules import Rules
from evocp.inference.formula import Formula, formula_of
from evocp.inference.learned import Learned
from evocp.inference.model_id import FORMULA, ModelId, parse_reference
from evocp.inference.prediction import Model
from evocp.settings import Settings
from evocp.store.artifact import MANIFEST, Artifact
from evocp.store.versions import Store

_FRESH_SECONDS = 0.5
_MOST_REFERENCES = 256
_MOST_BYTES = 96 * 2**20

logger = logging.getLogger(__name__)


class _Loaded(NamedTuple):
    model: Learned
    stamp: int
    size: int
    """About what it takes in memory, in bytes."""


class Registry:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._lock = threading.RLock()
        self._current: dict[str, tuple[Model, float]] = {}
        self._loaded: dict[ModelId, _Loaded] = {}
        self._reported: dict[str, str] = {}

    @property
    def rules(self) -> Rules:
        """The live tables, with any disputes, as they were at most half a second ago."""
        return self.get(FORMULA).domain.rules

    def fresh_rules(self) -> Rules:
        self.refresh(FORMULA)
        return self.rules

    def get(self, reference: str) -> Model:
        """The model that `reference` meant at most half a second ago."""
        current = self._current.get(reference)
        if current and monotonic() < current[1]:
            return current[0]
        with self._lock:
            try:
                model = self._resolve(*parse_reference(reference), current[0] if current else None)
            except (OSError, EvocpError) as error:
                if not (current and is_out_of_descriptors(error)):
                    raise
                model = current[0]
            if len(self._current) >= _MOST_REFERENCES:
                self._current.clear()
            self._current[reference] = (model, monotonic() + _FRESH_SECONDS)
            return model

    def live_id(self, name: str) -> ModelId:
        return self.store.artifact(name).id

    def refresh(self, *names: str) -> None:
        """Have the next request for these models, or for any, look at the store."""
        with self._lock:
            for name in self._current.keys() & (names or self._current):
                self._current[name] = (self._current[name][0], 0)

    def load(self, name: str, version: int) -> Model:
        """One version. A learned one follows the live tables, and fixed tables know no dispute."""
        if name == FORMULA:
            return formula_of(self.store.tables.rules(self.store.artifact(name, version).version))
        with self._lock:
            return self._load(self.store.artifact(name, version))

    def load_or_refuse(self, name: str, version: int) -> Model:
        """A version that is about to go live, read afresh."""
        artifact = self.store.artifact(name, version)
        try:
            if name == FORMULA:
                return self.load(name, version)
            return artifact.load(self.fresh_rules())
        except EvocpError as error:
            raise EvocpError(ErrorCode.CONFLICT, f"{error} Nothing was changed.") from error

    def rollback(self, name: str) -> None:
        self.store.rollback(name, self.load_or_refuse)
        self.refresh()

    def _resolve(self, name: str, version: int | None, serving: Model | None) -> Model:
        if version is not None:
            return self.load(name, version)
        try:
            model = self._load_live(name)
        except EvocpError as error:
            # Whatever becomes of the store, there are tables to answer from.
            fallback = serving or (formula_of(self.store.tables.base) if name == FORMULA else None)
            if fallback is None or error.code != ErrorCode.MODEL_UNAVAILABLE:
                raise
            model = fallback
            self._report(name, f"{error} Still answering with {model.id}.")
        return self._with_disputes(model, serving) if name == FORMULA else model

    def _with_disputes(self, formula: Model, serving: Model | None) -> Model:
        rules = formula.domain.rules.undisputed
        disputes = self.store.tables.disputes(rules)
        if serving and (serving.id, serving.domain.rules.disputes) == (formula.id, disputes):
            return serving
        return Formula(rules.disputed(disputes)) if disputes else formula_of(rules)

    def _load_live(self, name: str) -> Model:
        """The live version or, while that is damaged, the last one before it that works."""
        failures, lineage = [], self.store.lineage(name)
        if (promoted := self.store.pointer(name).promoted[-1]) != lineage[0]:
            failures.append(EvocpError(ErrorCode.MODEL_UNAVAILABLE, f"{name}:{promoted} is gone."))
        for version in dict.fromkeys(lineage):
            try:
                model = self.load(name, version)
            except EvocpError as error:
                failures.append(error)
            else:
                self._report(name, f"{failures[0]} Answering with {model.id}." if failures else "")
                return model
        raise failures[0]

    def _load(self, artifact: Artifact) -> Model:
        # A version never changes, but a whole store can be swapped for another.
        with artifact.reading(MANIFEST):
            stamp = (artifact.folder / MANIFEST).stat().st_mtime_ns
        rules, loaded = self.fresh_rules(), self._loaded.pop(artifact.id, None)
        if loaded is None or (loaded.stamp, loaded.model.rules) != (stamp, rules):
            model = artifact.load(rules)
            stored = [*model.arrays.regression.values(), *model.arrays.features.values()]
            # Besides its arrays, a model holds rearranged copies and its features' tables.
            loaded = _Loaded(model, stamp, 3 * sum(array.nbytes for array in stored) + 2**19)
            self._make_room(loaded.size)
        self._loaded[artifact.id] = loaded
        return loaded.model

    def _make_room(self, size: int) -> None:
        """Forget the models that have gone longest without a request."""
        while self._loaded and size + sum(one.size for one in self._loaded.values()) > _MOST_BYTES:
            oldest = self._loaded.pop(next(iter(self._loaded))).model
            self._current = {key: one for key, one in self._current.items() if one[0] is not oldest}

    def _report(self, name: str, trouble: str) -> None:
        if trouble and self._reported.get(name) != trouble:
            logger.warning(trouble)
        self._reported[name] = trouble


def open_registry(settings: Settings) -> Registry:
    return Registry(Store(settings.store, settings.rules, settings.outcomes))
