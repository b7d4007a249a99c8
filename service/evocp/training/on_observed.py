"""Training on observed evolutions alone: cross-validate for scores and intervals, then fit all."""

import numpy as np

from evocp.arrays import Floats, Mask
from evocp.evaluation.agreement import Agreement, judge
from evocp.evaluation.examples import Examples
from evocp.evaluation.scores import Answers
from evocp.game.rules import Rules
from evocp.inference.learned.design import join_designs
from evocp.inference.learned.features import COMBINATIONS
from evocp.store.manifest import DataOrigin, HeldOut
from evocp.training.calibration import FEWEST_FOR_INTERVALS, calibrate
from evocp.training.cross_validation import CrossValidation, cross_validate
from evocp.training.learning import Lesson, learn
from evocp.training.recipe import Recipe
from evocp.training.trained import Progress, TrainedModel


def observed_lesson(recipe: Recipe, rules: Rules, examples: Examples) -> Lesson:
    batch, ignored = examples.batch, []
    if not batch.rows_giving("hp").any():
        ignored += ["hp"]
    if not (batch.rows_giving("stardust") | batch.rows_giving("level")).any():
        ignored += ["stardust", "level", "level_max"]
    return Lesson(recipe, recipe.check(observed=True), rules, None, ignored)


def train_on_observed(
    recipe: Recipe, rules: Rules, examples: Examples, progress: Progress
) -> TrainedModel:
    lesson, agreement = observed_lesson(recipe, rules, examples), judge(rules, examples)
    folds = cross_validate(lesson, examples, agreement, progress)
    progress(0.7, f"Fitting all {len(examples):,} rows")
    fitted = learn(lesson, examples, agreement)

    answers, notes = _honest_answers(folds, examples), []
    if len(answers.rows) < FEWEST_FOR_INTERVALS:
        notes.append(f"With only {len(answers.rows)} held-out rows, intervals cover less than 90%.")
    return TrainedModel(
        fitted=fitted,
        quantiles=_quantiles(folds, examples, np.ones(len(examples), dtype=np.bool_)),
        probes=examples,
        data=DataOrigin(
            origin="observed",
            game=_edition(rules, agreement),
            rows=len(examples),
            species=len(set(examples.batch.species)),
            sha256=examples.sha256(),
        ),
        scores=[
            HeldOut(name=folds.method, model=answers.scores(), baseline=folds.baseline.scores())
        ],
        drawn=answers,
        cross_validated=answers,
        notes=notes,
    )


def _quantiles(folds: CrossValidation, examples: Examples, counted: Mask) -> Floats:
    """From the `counted` rows. One that two views show alike counts once."""
    rows, designs, predicted = zip(folds.as_given, *folds.with_less, strict=True)
    row, design = np.concatenate(rows), join_designs(designs)
    _, at = np.unique(row * COMBINATIONS + design.scales["combination"], return_index=True)
    at = at[counted[row[at]]]
    some = design.take(at)
    return calibrate(some, np.concatenate(predicted)[at], examples.evolved_cp[row[at]])


def _honest_answers(folds: CrossValidation, examples: Examples) -> Answers:
    """So that the reported coverage is honest, each half's intervals come from the other half."""
    held = folds.as_given
    half = np.zeros(len(examples), dtype=np.int64)
    half[held.rows[1::2]] = 1
    one, other = (
        held.answers(examples, _quantiles(folds, examples, half != own)) for own in (0, 1)
    )
    assert one.interval
    assert other.interval
    low, high = np.where(half[held.rows], other.interval, one.interval)
    return Answers(one.rows, one.actual, one.cp, (low, high))


def _edition(rules: Rules, agreement: Agreement) -> str:
    if (share := 1 - agreement.ruled_out.mean()) >= 0.95:
        return rules.edition
    return f"another edition of the game ({share:.0%} of the rows fit today's rules)"
