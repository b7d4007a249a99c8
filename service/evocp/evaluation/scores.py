"""Measuring a model on evolutions whose outcome is known."""

from dataclasses import dataclass

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.examples import Examples
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import evolution_multiplier
from evocp.inference.domain import Domain
from evocp.inference.formula import formula_of
from evocp.inference.learned.feature_sets import StatFeatures, plain_arrays
from evocp.inference.prediction import CheckedBatch, Model, predict, prepare, sole_evolutions
from evocp.store.manifest import HeldOut, Scores

FEWEST_ROWS = 20
"""For a score of their own."""


@dataclass(frozen=True)
class Answers:
    """A model's answers for the rows of some examples that it could answer."""

    rows: Ints
    actual: Floats
    cp: Ints
    interval: tuple[Ints, Ints] | None

    def among(self, rows: Ints | Mask) -> "Answers":
        """Only those for these rows of the examples."""
        kept = rows[self.rows] if rows.dtype == np.bool_ else np.isin(self.rows, rows)
        interval = self.interval and (self.interval[0][kept], self.interval[1][kept])
        return Answers(self.rows[kept], self.actual[kept], self.cp[kept], interval)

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
    found = sole_evolutions(model.domain, predict(model, examples.batch).estimates)
    rows = found["row"]
    return Answers(rows, examples.evolved_cp[rows], found["cp"], (found["low"], found["high"]))


def multiplier_answers(rules: Rules, examples: Examples) -> Answers:
    """The baseline, which web calculators use: CP times the species' multiplier at middle IVs."""
    checked = _sole_pairs(formula_of(rules).domain, examples.showing(["cp", "gender"]))
    row, chain = checked.estimates["row"], checked.estimates["chain"]
    source, target = rules.chains.source[chain], rules.chains.target[chain]
    multiplier = evolution_multiplier(rules.base[:, source], rules.base[:, target])
    cp = np.rint(checked.rows["cp"][row] * multiplier).astype(np.int64)
    return Answers(row, examples.evolved_cp[row], cp, None)


def untrained_answers(rules: Rules, examples: Examples) -> Answers:
    """What the learners' features do without a learner: the first of them, taken as the output."""
    features = StatFeatures(rules, plain_arrays())
    checked = _sole_pairs(features, examples)
    design, row = features.design(checked), checked.estimates["row"]
    cp = np.rint(design.to_cp(design.features[:, 0])).astype(np.int64)
    return Answers(row, examples.evolved_cp[row], cp, None)


def _sole_pairs(domain: Domain, examples: Examples) -> CheckedBatch:
    checked = prepare(domain, examples.batch)
    return checked._replace(estimates=sole_evolutions(domain, checked.estimates))


def held_out_scores(
    rules: Rules, examples: Examples, own: Answers, other: Answers
) -> list[HeldOut]:
    """Both on the next stages, on the other stages, and on each evolution that has many rows."""
    is_next, index = np.zeros(len(examples), dtype=np.bool_), rules.names.index
    groups = {}
    for (species, target), rows in examples.by_evolution.items():
        chain = rules.chains.between.get((index[species], index.get(target, -1)))
        is_next[rows] = chain is None or rules.chains.stage[chain] == Stage.NEXT
        if len(rows) >= FEWEST_ROWS:
            groups[f"{species} to {target}"] = rows
    stages = {"next stages": np.flatnonzero(is_next), "other stages": np.flatnonzero(~is_next)}
    return [
        HeldOut(name=name, model=scores[0], baseline=scores[1])
        for name, rows in (stages | groups).items()
        if (scores := on_common_rows(own.among(rows), other))
    ]


def on_common_rows(one: Answers, other: Answers) -> tuple[Scores, Scores] | None:
    """Both models' scores on the rows that both answered, if there are any."""
    if len(rows := np.intersect1d(one.rows, other.rows)):
        return one.among(rows).scores(), other.among(rows).scores()
    return None
