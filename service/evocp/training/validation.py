"""Fitting a learner, and calibrating and scoring it on rows that it was not fitted to.

A starter has fresh simulated evolutions for that. A model of own data is cross-validated.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold

from evocp.arrays import Arrays, Floats
from evocp.datasets.examples import Examples
from evocp.datasets.simulation import FIELD_SETS, Purpose, hide_at_random, simulate
from evocp.datasets.verdicts import Verdicts
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.scores import Answers, multiplier_answers
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference.learned.feature_sets import StatFeatures, plain_arrays
from evocp.inference.learned.features import COMBINATIONS
from evocp.store.manifest import DataOrigin, HeldOut
from evocp.training.learning import (
    FEWEST_FOR_INTERVALS,
    FittedLearner,
    Outputs,
    fit_learner,
    join_outputs,
)
from evocp.training.own_data import fit_own_data
from evocp.training.recipe import Progress, Recipe

_CALIBRATION_ROWS = 100_000
_SCORING_ROWS = 5_000
_FOLDS = 5
_ONE_FOLD_FROM = 5_000
_FEWER_FIELDS = [
    ("hp",),
    ("level",),
    ("hp", "level"),
    ("stardust", "level"),
    ("hp", "stardust", "level"),
]


@dataclass(frozen=True)
class ValidatedLearner:
    fitted: FittedLearner
    quantiles: Floats
    data: DataOrigin
    scores: list[HeldOut]
    held_out: Answers
    """For own data, by its rows."""
    notes: list[str]


def train_starter(
    recipe: Recipe, rules: Rules, own: Arrays, progress: Progress
) -> ValidatedLearner:
    """`own` has the arrays of `StatFeatures` that hold what outcomes have shown."""
    feature_set = StatFeatures(rules, plain_arrays() | own)
    rules, seed = feature_set.rules, recipe.seed
    chains = np.arange(rules.chains.staying)
    progress(0, f"Simulating {recipe.simulated_rows:,} evolutions")
    examples = simulate(rules, chains, recipe.simulated_rows, seed, Purpose.FIT, statuses=True)
    progress(0.2, "Tuning and fitting" if recipe.tune else "Fitting")
    fitted = fit_learner(recipe, feature_set, hide_at_random(examples, seed))

    progress(0.7, "Calibrating intervals")
    # Next stages are what most requests ask for, and need the widest intervals for their size.
    next_stages = chains[rules.chains.stage[chains] == Stage.NEXT]
    fresh = simulate(rules, next_stages, _CALIBRATION_ROWS, seed, Purpose.CALIBRATE, statuses=True)
    quantiles = fitted.outputs(hide_at_random(fresh, seed)).calibrate()

    progress(0.8, "Scoring")
    test = simulate(rules, chains, _SCORING_ROWS, seed, Purpose.SCORE)
    baseline = multiplier_answers(rules, test).scores()
    answers = {
        name: fitted.outputs(test.showing(fields)).answers(quantiles)
        for name, fields in FIELD_SETS.items()
    }
    scores = [
        HeldOut(name=name, model=own.scores(), baseline=baseline) for name, own in answers.items()
    ]
    data = _origin(examples, "simulated", rules.edition)
    return ValidatedLearner(fitted, quantiles, data, scores, answers["cp+hp"], [])


def train_on_own_data(
    recipe: Recipe, rules: Rules, examples: Examples, verdicts: Verdicts, progress: Progress
) -> ValidatedLearner:
    splitter = KFold(min(_FOLDS, len(examples)), shuffle=True, random_state=recipe.seed)
    folds = list(splitter.split(examples.evolved_cp))[
        : 1 if len(examples) >= _ONE_FOLD_FROM else None
    ]
    as_given, with_less, baseline = [], [], np.full(len(examples), np.nan)
    for number, (train, test) in enumerate(folds):
        progress(0.6 * number / len(folds), f"Cross-validating, fold {number + 1} of {len(folds)}")
        rest, held_out = examples.take(train), examples.take(test)
        fitted = fit_own_data(recipe, rules, rest, verdicts.take(train))
        views = [held_out, *(held_out.hiding(**dict.fromkeys(way, True)) for way in _FEWER_FIELDS)]
        outputs = [one._replace(rows=test[one.rows]) for one in map(fitted.outputs, views)]
        as_given.append(outputs[0])
        with_less += outputs
        baseline[test] = _by_own_multiplier(rest, held_out)
    if len((scored := join_outputs(as_given)).rows) < 2:
        detail = "Too few species have more than one row, so no model could be scored. Add rows."
        raise EvocpError(ErrorCode.INVALID_FILE, detail)

    progress(0.7, f"Fitting all {len(examples):,} rows")
    calibration = _once_each(join_outputs(with_less))
    answers = _with_honest_intervals(scored, calibration)
    simple = Answers(
        scored.rows, scored.actual, np.rint(baseline[scored.rows]).astype(np.int64), None
    )
    method = f"{'nested ' * recipe.tune}{len(folds)}-fold" if folds[1:] else "a fifth held out"
    few = f"With only {len(scored.rows)} held-out rows, intervals cover less than 90%."
    share, game = 1 - verdicts.ruled_out.mean(), rules.edition
    if share < 0.95:
        game = f"another edition of the game ({share:.0%} of the rows fit today's rules)"
    return ValidatedLearner(
        fit_own_data(recipe, rules, examples, verdicts),
        calibration.calibrate(),
        _origin(examples, "observed", game),
        [HeldOut(name=method, model=answers.scores(), baseline=simple.scores())],
        answers,
        [few] * (len(scored.rows) < FEWEST_FOR_INTERVALS),
    )


def _once_each(outputs: Outputs) -> Outputs:
    """Hiding a field that a row lacks changes nothing, and must not make the row count twice."""
    view = outputs.rows * COMBINATIONS + outputs.design.scales["combination"]
    return outputs.take(np.unique(view, return_index=True)[1])


def _with_honest_intervals(scored: Outputs, calibration: Outputs) -> Answers:
    """Each half's intervals are calibrated on the other half, so that their coverage can fail."""
    is_odd = np.arange(len(scored.rows)) % 2 == 1
    in_odd_half = np.isin(calibration.rows, scored.rows[is_odd])
    by_even, by_odd = (
        scored.answers(calibration.take(half).calibrate()) for half in (~in_odd_half, in_odd_half)
    )
    low, high = np.where(is_odd, np.array(by_even.interval), np.array(by_odd.interval))
    return Answers(scored.rows, scored.actual, by_even.cp, (low, high))


def _by_own_multiplier(train: Examples, test: Examples) -> Floats:
    """The baseline: CP times the median multiplier of the evolution's other rows."""
    medians = {pair: np.median(train.log_ratio[rows]) for pair, rows in train.by_evolution.items()}
    multiplier = np.exp([medians.get(pair, np.nan) for pair in test.pairs()])
    predicted: Floats = (test.batch.numbers["cp"] + 0.5) * multiplier - 0.5
    return predicted


def _origin(examples: Examples, origin: str, game: str) -> DataOrigin:
    counts = {"rows": len(examples), "species": len(set(examples.batch.species))}
    return DataOrigin.model_validate(
        {"origin": origin, "game": game, "sha256": examples.sha256(), **counts}
    )
