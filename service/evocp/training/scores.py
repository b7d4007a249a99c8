"""Measuring a model on evolutions whose outcome is known."""

from dataclasses import dataclass, replace

import numpy as np

from evocp.arrays import Floats, Ints
from evocp.game.rules import Rules
from evocp.game.stats import evolution_multiplier
from evocp.inference.batch import Batch
from evocp.inference.checks import Seen
from evocp.inference.model import CONFIDENCE, Estimates, Model, Today
from evocp.inference.predict import predict
from evocp.inference.problems import Problems
from evocp.store.manifest import Scores
from evocp.training.examples import Examples


class _CpAlone(Today):
    def check(self, batch: Batch, form: Ints, problems: Problems) -> Seen:
        numbers = {name: batch.numbers[name] for name in batch.numbers.keys() & {"cp", "gender"}}
        return super().check(replace(batch, numbers=numbers), form, problems)


class Multiplier:
    """The baseline, which web calculators use: CP times the species' multiplier at middle IVs."""

    id = "multiplier"
    quick_rows = 1024

    def __init__(self, rules: Rules) -> None:
        self.scope = _CpAlone(rules)

    def estimate(self, seen: Seen, row: Ints, path: Ints, problems: Problems) -> Estimates:
        base, paths = self.scope.rules.base, self.scope.paths
        multiplier = evolution_multiplier(base[:, paths.source[path]], base[:, paths.target[path]])
        cp = np.rint(seen.cp[row] * multiplier).astype(np.int64)
        return Estimates(row, path, cp, cp, cp)


@dataclass(frozen=True)
class Answers:
    """A model's answers for the rows of some examples that it could answer."""

    rows: Ints
    actual: Floats
    cp: Ints
    interval: tuple[Ints, Ints] | None

    def scores(self) -> Scores:
        error = np.abs(self.cp - self.actual)
        coverage = width = None
        if self.interval:
            low, high = self.interval
            coverage = float(np.mean((low <= self.actual) & (self.actual <= high)))
            width = float(np.mean(high - low))
        return Scores(
            rows=len(error),
            mae=error.mean(),
            rmse=np.sqrt(np.mean(error**2)),
            relative_error=np.mean(error / self.actual),
            coverage=coverage,
            width=width,
        )


def answer(model: Model, examples: Examples) -> Answers:
    """A row counts as answered if the model names exactly one evolution for it."""
    found = predict(model, examples.batch).estimates
    single = np.bincount(found.row, minlength=len(examples))[found.row] == 1
    rows = found.row[single]
    interval = None if isinstance(model, Multiplier) else (found.low[single], found.high[single])
    return Answers(rows, examples.evolved_cp[rows], found.cp[single], interval)


def misses(predicted: Floats, actual: Floats, spread: Floats) -> Floats:
    """How many spreads each prediction lies from the truth."""
    distance: Floats = np.abs(np.log((actual + 0.5) / (predicted + 0.5))) / spread
    return distance


def conformal_quantile(held_out_misses: Floats) -> float:
    """The miss that a new one stays within, with the promised chance; or the largest, if few."""
    rank = min(int(np.ceil((len(held_out_misses) + 1) * CONFIDENCE)), len(held_out_misses))
    return float(np.sort(held_out_misses)[rank - 1])
