"""Fitting a learner, and calibrating and scoring it on rows that it was not fitted to.

A starter has fresh simulated evolutions for that. A model of own data is cross-validated.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from sklearn.model_selection import KFold

from evocp.arrays import Arrays, Floats, Ints
from evocp.datasets.examples import Examples
from evocp.datasets.review import Review
from evocp.datasets.simulation import FIELD_SETS, Purpose, hide_at_random, simulate
from evocp.datasets.verdicts import Verdict
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.fitted_rows import record_rows
from evocp.evaluation.scores import Answers, multiplier_answers
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference.learned.feature_sets import StatFeatures, fitted_arrays, plain_arrays
from evocp.inference.learned.features import COMBINATIONS
from evocp.outcomes.fitting.table_fit import FitResult
from evocp.store.manifest import DataOrigin, HeldOut
from evocp.training.learning import (
    FEWEST_FOR_INTERVALS,
    FittedLearner,
    LearnerOutputs,
    fit_learner,
    join_outputs,
)
from evocp.training.own_data import OwnEvolution, evolution_arrays, fit_own_data
from evocp.training.recipe import Progress, Recipe

_CALIBRATION_ROWS = 100_000
_SCORING_ROWS = 5_000
_FOLDS = 5
_ONE_FOLD_FROM = 5_000
_TODAYS_GAME_FROM = 0.95  # This share of the rows, that agree with the tables.
# The ways in which a request can give less than a row does.
_HIDDEN = [("hp",), ("level",), ("hp", "level"), ("stardust", "level"), ("hp", "stardust", "level")]


@dataclass(frozen=True)
class ValidatedLearner:
    fitted: FittedLearner
    quantiles: Floats
    data: DataOrigin
    scores: list[HeldOut]
    held_out: Answers
    notes: list[str] = field(default_factory=list)
    fitted_rows: Arrays = field(default_factory=dict)
    """The record by which it knows its observed rows again."""


def train_starter(
    recipe: Recipe, rules: Rules, from_outcomes: Arrays, progress: Progress
) -> ValidatedLearner:
    """`from_outcomes` has any arrays of `StatFeatures` that overrule the tables."""
    feature_set = StatFeatures(rules, plain_arrays() | from_outcomes)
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
    return ValidatedLearner(fitted, quantiles, data, scores, answers["cp+hp"])


def train_on_outcomes(
    recipe: Recipe, rules: Rules, refit: FitResult, outcomes: Review, progress: Progress
) -> ValidatedLearner:
    """A starter under the stats of `refit`, with any evolutions that only the outcomes show."""
    stats, index = Rules(refit.tables).base.T, rules.names.index
    new_evolutions = [
        OwnEvolution(species, target, stats[index[species]], stats[index[target]])
        for (species, target), rows in outcomes.drifts.items()
        if outcomes.verdicts.kind[rows[0]] == Verdict.NO_SUCH_EVOLUTION
    ]
    arrays = fitted_arrays(rules, refit.tables) | evolution_arrays(new_evolutions)
    starter = train_starter(recipe, rules, arrays, progress)
    scores = [
        one.model_copy(update={"name": f"outcomes of {one.name}"}) for one in refit.fit.scores
    ]
    return replace(
        starter,
        data=starter.data.model_copy(update={"outcomes": int(outcomes.is_kept.sum())}),
        scores=starter.scores + scores,
        notes=[*map(str, refit.news), *refit.unexplained],
    )


def train_on_own_data(
    recipe: Recipe, rules: Rules, found: Review, notes: list[str], progress: Progress
) -> ValidatedLearner:
    """`found` and `notes` come from `screen`. The result knows rows by their place in `found`."""
    examples, kept = found.examples, np.flatnonzero(found.is_kept)
    folds = list(KFold(min(_FOLDS, len(kept)), shuffle=True, random_state=recipe.seed).split(kept))
    method = f"nested {len(folds)}-fold" if recipe.tune else f"{len(folds)}-fold"
    if len(kept) >= _ONE_FOLD_FROM:
        folds, method = folds[:1], "a fifth held out"

    as_given, with_less, baseline = [], [], np.zeros(len(examples), dtype=np.int64)
    for number, (train, test) in enumerate(folds):
        progress(0.6 * number / len(folds), f"Cross-validating, fold {number + 1} of {len(folds)}")
        fitted, rows = fit_own_data(recipe, rules, found, kept[train]), kept[test]
        as_given.append(_outputs(fitted, examples, rows))
        with_less += [_outputs(fitted, examples, rows, hidden) for hidden in _HIDDEN]
        baseline[rows] = _by_own_multiplier(examples.take(kept[train]), examples.take(rows))
    scored = join_outputs(as_given)
    if len(scored.rows) < 2:
        detail = "Too few species have more than one row, so no model could be scored. Add rows."
        raise EvocpError(ErrorCode.INVALID_FILE, detail)
    if (count := len(scored.rows)) < FEWEST_FOR_INTERVALS:
        notes = [*notes, f"With only {count} held-out rows, intervals cover less than 90%."]
    calibration = _once_each(join_outputs(as_given + with_less))
    answers = _with_cross_calibrated_intervals(scored, calibration)
    by_multiplier = replace(answers, cp=baseline[answers.rows], interval=None)

    progress(0.7, f"Fitting all {len(kept):,} rows")
    fitted, game = fit_own_data(recipe, rules, found, kept), rules.edition
    if (share := 1 - found.verdicts.ruled_out[kept].mean()) < _TODAYS_GAME_FROM:
        game = f"another edition of the game ({share:.0%} of the rows fit today's rules)"
    return ValidatedLearner(
        fitted,
        calibration.calibrate(),
        _origin(examples.take(kept), "observed", game),
        [HeldOut(name=method, model=answers.scores(), baseline=by_multiplier.scores())],
        answers,
        notes,
        # Slips count as seen too, or they would be all that is left to score on in this data.
        record_rows(examples, answers, "hp" in fitted.feature_set.fields),
    )


def _outputs(
    fitted: FittedLearner, examples: Examples, rows: Ints, hidden: tuple[str, ...] = ()
) -> LearnerOutputs:
    """For these rows of the examples, without the `hidden` fields."""
    outputs = fitted.outputs(examples.take(rows).hiding(**dict.fromkeys(hidden, True)))
    return outputs._replace(rows=rows[outputs.rows])


def _once_each(outputs: LearnerOutputs) -> LearnerOutputs:
    """Hiding a field that a row lacks changes nothing, and must not make the row count twice."""
    row_and_fields = outputs.rows * COMBINATIONS + outputs.design.scales["combination"]
    return outputs.take(np.unique(row_and_fields, return_index=True)[1])


def _with_cross_calibrated_intervals(scored: LearnerOutputs, pool: LearnerOutputs) -> Answers:
    """Each half's intervals are calibrated on the other half, so that their coverage can fail."""
    is_odd = np.arange(len(scored.rows)) % 2 == 1
    in_odd_half = np.isin(pool.rows, scored.rows[is_odd])
    by_even = scored.answers(pool.take(~in_odd_half).calibrate())
    by_odd = scored.answers(pool.take(in_odd_half).calibrate())
    low, high = np.where(is_odd, np.array(by_even.interval), np.array(by_odd.interval))
    return replace(by_even, interval=(low, high))


def _by_own_multiplier(train: Examples, test: Examples) -> Floats:
    """The baseline: CP times the median multiplier of the evolution's other rows, if it has any."""
    medians = {pair: np.median(train.log_ratio[rows]) for pair, rows in train.by_evolution.items()}
    multiplier = np.exp([medians.get(pair, 0) for pair in test.pairs()])
    predicted: Floats = np.rint((test.batch.numbers["cp"] + 0.5) * multiplier - 0.5)
    return predicted


def _origin(examples: Examples, origin: Literal["simulated", "observed"], game: str) -> DataOrigin:
    species, sha256 = len(set(examples.batch.species)), examples.sha256()
    return DataOrigin(origin=origin, game=game, rows=len(examples), species=species, sha256=sha256)
