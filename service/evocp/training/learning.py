"""Fitting a learner to examples, with or without a search for its parameters."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold, ParameterGrid
from sklearn.pipeline import Pipeline

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.examples import Examples
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.scores import Answers
from evocp.game.chains import NO_TARGET
from evocp.inference.learned.design import Design, join_designs
from evocp.inference.learned.feature_sets import StatFeatures
from evocp.inference.learned.features import COMBINATIONS
from evocp.inference.learned.regression import REGRESSION_FUNCTIONS, RegressionFunction
from evocp.inference.outputs import CONFIDENCE
from evocp.inference.prediction import check_batch
from evocp.inference.records import NO_SUCH_CHAIN
from evocp.inference.request.row_errors import RowErrors
from evocp.training.algorithms import LEARNERS
from evocp.training.algorithms.learner import Learner
from evocp.training.recipe import Recipe

FEWEST_FOR_INTERVALS = 9
_SEARCH_ROWS = 20_000
_SEARCH_FOLDS = 4
# A slip in the data counts as a large miss, and no larger.
_WIDEST_TARGET = 6.0


class LearnerOutputs(NamedTuple):
    """A learner's outputs for some rows of some examples."""

    rows: Ints
    evolved_cp: Floats
    design: Design
    output: Floats

    def take(self, at: Ints | Mask) -> "LearnerOutputs":
        return LearnerOutputs(
            self.rows[at], self.evolved_cp[at], self.design.take(at), self.output[at]
        )

    def answers(self, quantiles: Floats) -> Answers:
        found = self.design.estimates(self.output, quantiles)
        return Answers(self.rows, self.evolved_cp, found["cp"], (found["low"], found["high"]))

    def calibrate(self) -> Floats:
        """For each combination of fields, the miss that a new one stays within, in spreads.

        This is split conformal prediction, so the learner must not have been fitted to these rows.
        """
        scales = self.design.scales
        log_ratios = (self.design.target(self.evolved_cp) - self.output) * scales["deviation"]
        misses = np.abs(log_ratios) / scales["spread"]
        quantiles = np.full(COMBINATIONS, np.nan)
        for combination in range(COMBINATIONS):
            if len(own := misses[scales["combination"] == combination]) >= FEWEST_FOR_INTERVALS:
                quantiles[combination] = _quantile(own)
        # A combination that the data hardly has gets the widest.
        quantiles[np.isnan(quantiles)] = np.nanmax([_quantile(misses), *quantiles])
        return quantiles


def join_outputs(parts: list[LearnerOutputs]) -> LearnerOutputs:
    rows, cps, designs, outputs = zip(*parts, strict=True)
    return LearnerOutputs(
        np.concatenate(rows), np.concatenate(cps), join_designs(designs), np.concatenate(outputs)
    )


@dataclass(frozen=True)
class FittedLearner:
    feature_set: StatFeatures
    learner: Learner[Any]
    pipeline: Pipeline
    regression: RegressionFunction
    """The pipeline as serving runs it, from its weights."""
    features: Floats
    target: Floats
    """What the pipeline was fitted to."""
    tuned: list[str]
    notes: list[str]

    def outputs(self, examples: Examples) -> LearnerOutputs:
        """For the examples within its domain."""
        rows, design = _design_of(self.feature_set, examples)
        output = self.regression(design.features)
        return LearnerOutputs(rows, examples.evolved_cp[rows], design, output)


def fit_learner(recipe: Recipe, feature_set: StatFeatures, examples: Examples) -> FittedLearner:
    species = len(feature_set.pairs) if feature_set.is_own_game else 0
    learner = LEARNERS[recipe.algorithm](recipe.full_parameters(), recipe.seed, species)
    rows, design = _design_of(feature_set, examples)
    features = design.features
    target = design.target(examples.evolved_cp[rows]).clip(-_WIDEST_TARGET, _WIDEST_TARGET)
    notes = []
    if (limit := learner.row_limit()) and len(target) > limit:
        notes.append(
            f"An exact {recipe.algorithm} is slow on many rows, so it was fitted to a random "
            f"{limit:,} of the {len(target):,} (max_rows)."
        )
        features, target = _sample(features, target, limit, recipe.seed)

    tuned = [name for name in learner.grid() if recipe.tune and name not in recipe.parameters]
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            if tuned:
                some = _sample(features, target, _SEARCH_ROWS, recipe.seed)
                learner = _search(learner, tuned, *some)
                caught.clear()  # Only the final fit's warnings matter.
            pipeline = learner.pipeline(features).fit(features, target)
        except ValueError as error:  # How scikit-learn and the descent both refuse a fit.
            raise EvocpError(ErrorCode.TRAINING_FAILED, str(error)) from error
    notes += [str(found.message) for found in caught if found.category is ConvergenceWarning]
    weights = learner.weights(pipeline)
    regression = REGRESSION_FUNCTIONS[recipe.algorithm](weights, features.shape[1])
    return FittedLearner(feature_set, learner, pipeline, regression, features, target, tuned, notes)


def _design_of(feature_set: StatFeatures, examples: Examples) -> tuple[Ints, Design]:
    """The rows within the feature set's domain, and their design, as serving builds it."""
    batch, index = examples.batch, feature_set.rules.names.index
    ends = [(index[species], index.get(target, NO_TARGET)) for species, target in examples.pairs()]
    forms = [source for source, _ in ends]
    chains = [feature_set.chains.between.get(pair, NO_SUCH_CHAIN) for pair in ends]
    checked = check_batch(feature_set, batch, forms, chains, RowErrors(batch))
    return checked.estimates["row"], feature_set.design(checked)


def _search(
    learner: Learner[Any], names: list[str], features: Floats, target: Floats
) -> Learner[Any]:
    """The learner with the values of `names` that have the lowest cross-validated error."""
    grid = ParameterGrid({name: learner.grid()[name] for name in names})
    tried = [replace(learner, parameters=learner.parameters.model_copy(update=one)) for one in grid]
    pipelines = [one.pipeline(features) for one in tried]
    search = GridSearchCV(
        Pipeline([("candidate", pipelines[0])]),
        {"candidate": pipelines},
        scoring="neg_mean_absolute_error",
        cv=KFold(min(_SEARCH_FOLDS, len(target)), shuffle=True, random_state=learner.seed),
        n_jobs=-1,
        refit=False,
        error_score="raise",
    )
    best: int = search.fit(features, target).best_index_
    return tried[best]


def _sample(features: Floats, target: Floats, rows: int, seed: int) -> tuple[Floats, Floats]:
    chosen = np.sort(np.random.default_rng(seed).permutation(len(target))[:rows])
    return features[chosen], target[chosen]


def _quantile(misses: Floats) -> float:
    """With too few misses for the promised chance, this is the largest."""
    rank = min(int(np.ceil((len(misses) + 1) * CONFIDENCE)), len(misses))
    return float(np.sort(misses)[rank - 1])
