"""Predicting each observed row with a model that was fitted without it."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold

from evocp.arrays import Floats, Ints
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.agreement import Agreement
from evocp.evaluation.examples import Examples
from evocp.evaluation.scores import Answers
from evocp.inference.learned.design import Design, join_designs
from evocp.training.fitting import design_of
from evocp.training.learning import Lesson, learn
from evocp.training.trained import Progress

_FOLDS = 5
_ONE_FOLD_FROM = 5_000


class HeldOutRows(NamedTuple):
    rows: Ints
    design: Design
    output: Floats

    def answers(self, examples: Examples, quantiles: Floats) -> Answers:
        found = self.design.estimates(self.output, quantiles)
        actual = examples.evolved_cp[self.rows]
        return Answers(self.rows, actual, found["cp"], (found["low"], found["high"]))


class CrossValidation(NamedTuple):
    method: str
    as_given: HeldOutRows
    with_less: list[HeldOutRows]
    """The same rows, for each way in which a request may give fewer fields."""
    baseline: Answers
    """CP times the median multiplier of the evolution's other rows."""


def cross_validate(
    lesson: Lesson, examples: Examples, agreement: Agreement, progress: Progress
) -> CrossValidation:
    splitter = KFold(min(_FOLDS, len(examples)), shuffle=True, random_state=lesson.recipe.seed)
    folds = list(splitter.split(examples.evolved_cp))
    # Every outcome needs a held-out answer, for the monitor and the gate to score it by.
    folds = folds[:1] if len(examples) >= _ONE_FOLD_FROM and not lesson.simulated else folds
    views = [examples, *([] if lesson.simulated else _with_less(examples))]

    held: list[list[HeldOutRows]] = [[] for _ in views]
    baseline = np.full(len(examples), np.nan)
    for number, (train, test) in enumerate(folds):
        progress(0.6 * number / len(folds), f"Cross-validating, fold {number + 1} of {len(folds)}")
        fitted = learn(lesson, examples.take(train), agreement.take(train))
        for view, parts in zip(views, held, strict=True):
            rows, design = design_of(fitted.features, view.take(test))
            parts.append(HeldOutRows(test[rows], design, fitted.fit.regression(design.features)))
        baseline[test] = _by_own_multiplier(examples.take(train), examples.take(test))

    as_given, *with_less = map(_join, held)
    rows = as_given.rows[~np.isnan(baseline[as_given.rows])]
    if len(rows) < 2:
        detail = "Too few species have more than one row, so no model could be scored. Add rows."
        raise EvocpError(ErrorCode.INVALID_FILE, detail)
    method = (
        f"{'nested ' * lesson.recipe.tune}{len(folds)}-fold" if folds[1:] else "a fifth held out"
    )
    simple = Answers(
        rows, examples.evolved_cp[rows], np.rint(baseline[rows]).astype(np.int64), None
    )
    return CrossValidation(method, as_given, with_less, simple)


def _with_less(examples: Examples) -> list[Examples]:
    given = [name for name in ("hp", "stardust", "level") if examples.batch.rows_giving(name).any()]
    ways = [{"hp"}, {"level"}, {"hp", "level"}, {"stardust", "level"}, {"hp", "stardust", "level"}]
    distinct = {frozenset(way.intersection(given)) for way in ways} - {frozenset()}
    return [examples.hiding(**dict.fromkeys(way, True)) for way in sorted(distinct, key=sorted)]


def _by_own_multiplier(train: Examples, test: Examples) -> Floats:
    ratio = (train.evolved_cp + 0.5) / (train.batch.numbers["cp"] + 0.5)
    medians = {pair: np.median(ratio[rows]) for pair, rows in train.by_evolution().items()}
    multiplier = np.array([medians.get(pair, np.nan) for pair in test.pairs()])
    predicted: Floats = (test.batch.numbers["cp"] + 0.5) * multiplier - 0.5
    return predicted


def _join(parts: list[HeldOutRows]) -> HeldOutRows:
    rows, designs, predicted = zip(*parts, strict=True)
    return HeldOutRows(np.concatenate(rows), join_designs(designs), np.concatenate(predicted))
