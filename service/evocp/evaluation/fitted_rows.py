"""Knowing the rows that a model was fitted to, without keeping them.

A version stores a salted digest of each. Beside it lies how far off the model was for that row
when cross-validation held it out, which is the only honest answer that it has for the row.
Fitted stats keep only the time of their last outcome, and have no answer for the rows up to it.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from evocp.arrays import Arrays, Ints, Mask
from evocp.datasets.examples import Examples
from evocp.evaluation.scores import Answers, answer
from evocp.inference.model_id import FORMULA
from evocp.inference.prediction import Model
from evocp.store.versions import Store

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def record_rows(examples: Examples, held_out: Answers, uses_hp: bool) -> Arrays:
    """For a version's weights. Each row is recorded with its HP and without."""
    assert held_out.interval
    misses = np.full((3, len(examples)), np.nan, dtype=np.float32)
    misses[:, held_out.rows] = np.array([held_out.cp, *held_out.interval]) - held_out.actual
    salt = np.array(int(examples.sha256()[:16], 16), dtype=np.uint64)
    digests = np.concatenate([_digests(examples, salt, with_hp) for with_hp in (uses_hp, False)])
    # Of equal rows, one that was held out stands for all.
    order = np.isnan(np.tile(misses[0], 2)).argsort(kind="stable")
    digests, first = np.unique(digests[order], return_index=True)
    misses = misses[:, order[first] % len(examples)]
    return {"salt": salt, "uses_hp": np.array(uses_hp), "digests": digests, "misses": misses}


class FittedRows:
    """Which of some examples a model was fitted to."""

    def __init__(self, store: Store, model: Model, examples: Examples) -> None:
        self._model, self._examples = model, examples
        tables = model.domain.rules.tables
        is_fitted = examples.rows_of(tables.margins)
        self.mask: Mask = is_fitted & (examples.batch.column("time") <= tables.fitted_until)
        self._misses = np.full((3, len(examples)), np.nan)
        record = {} if model.id.name == FORMULA else store.artifact(*model.id).weights().training
        if "digests" in record:
            own = _digests(examples, record["salt"], bool(record["uses_hp"]))
            at = record["digests"].searchsorted(own) % len(record["digests"])
            self.mask = record["digests"][at] == own
            self._misses = record["misses"][:, at]

    @property
    def unscored(self) -> Mask:
        """Those of them that it has no held-out answer for, which is no refusal."""
        unscored: Mask = self.mask & np.isnan(self._misses[0])
        return unscored

    def unseen_answers(self) -> Answers:
        """Its answers, with the held-out one, or none, for each row that it was fitted to."""
        found = answer(self._model, self._examples)
        assert found.interval
        values = np.full((3, len(self._examples)), np.nan)
        values[:, found.rows] = found.cp, *found.interval
        actual = self._examples.evolved_cp
        values[:, self.mask] = (actual + self._misses)[:, self.mask]
        rows: Ints = np.flatnonzero(~np.isnan(values[0]))
        cp, low, high = values[:, rows].astype(np.int64)
        return Answers(rows, actual[rows], cp, (low, high))


def _digests(examples: Examples, salt: NDArray[np.uint64], with_hp: bool) -> NDArray[np.uint64]:
    batch = examples.batch
    names = {name: zlib.crc32(name.encode()) for name in set(batch.species)}
    species = np.array([names[name] for name in batch.species])
    hp = batch.column("hp", 0) * with_hp
    digests = np.full(len(examples), salt)
    for column in (species, batch.numbers["cp"], examples.evolved_cp, hp):
        digests = (digests ^ np.abs(column).astype(np.uint64)) * _MIXER
        digests ^= digests >> np.uint64(29)
    return digests
