"""Fitting a learner to examples, with or without a search for its parameters."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold, ParameterGrid
from sklearn.pipeline import Pipeline

from evocp.arrays import Arrays, Floats, Ints, Mask
from evocp.datasets.examples import Examples
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.scores import Answers
from evocp.game.chains import NO_TARGET
from evocp.inference.learned.design import Design, join_designs
from evocp.inference.learned.feature_sets import StatFeatures
from evocp.inference.learned.features import COMBINATIONS
from evocp.inference.learned.regression import REGRESSION_FUNCTIONS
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


class Outputs(NamedTuple):
    """A learner's outputs for some rows of some examples."""

    rows: Ints
    actual: Floats
    design: Design
    output: Floats

    def take(self, at: Ints | Mask) -> "Outputs":
        return Outputs(self.rows[at], self.actual[at], self.design.take(at), self.output[at])

    def answers(self, quantiles: Floats) -> Answers:
        found = self.design.estimates(self.output, quantiles)
        return Answers(self.rows, self.actual, found["cp"], (found["low"], found["high"]))

    def calibrate(self) -> Floats:
        """For each combination of fields, the miss that a new one stays within, in spreads.

        This is split conformal prediction, so the learner must not have been fitted to these rows.
        """
        scales, predicted = self.design.scales, self.design.to_cp(self.output)
        misses = np.abs(np.log((self.actual + 0.5) / (predicted + 0.5))) / scales["spread"]
        own = [misses[scales["combination"] == at] for at in range(COMBINATIONS)]
        quantiles = [
            _quantile(some) if len(some) >= FEWEST_FOR_INTERVALS else np.nan for some in own
        ]
        # A combination that the data hardly has gets the widest.
        return np.nan_to_num(quantiles, nan=np.nanmax([_quantile(misses), *quantiles]))


def join_outputs(parts: list[Outputs]) -> Outputs:
    rows, actual, designs, output = zip(*parts, strict=True)
    return Outputs(
        np.concatenate(rows), np.concatenate(actual), join_designs(designs), np.concatenate(output)
    )


@dataclass(frozen=True)
class FittedLearner:
    feature_set: StatFeatures
    learner: Learner[Any]
    pipeline: Pipeline
    weights: Arrays
    features: Floats
    target: Floats
    """What the pipeline was fitted to."""
    tuned: list[str]
    notes: list[str]

    def outputs(self, examples: Examples) -> Outputs:
        """For the examples within its domain, from its weights, as serving gives them."""
        rows, design = design_of(self.feature_set, examples)
        return Outputs(rows, examples.evolved_cp[rows], design, self.regress(design.features))

    def regress(self, features: Floats) -> Floats:
        return REGRESSION_FUNCTIONS[self.learner.algorithm](self.weights, features.shape[1])(
            features
        )


def design_of(feature_set: StatFeatures, examples: Examples) -> tuple[Ints, Design]:
    """The rows within the feature set's domain, and their design, as serving builds it."""
    batch, index = examples.batch, feature_set.rules.names.index
    ends = [(index[species], index.get(target, NO_TARGET)) for species, target in examples.pairs()]
    chains = [feature_set.chains.between.get(pair, NO_SUCH_CHAIN) for pair in ends]
    checked = check_batch(feature_set, batch, [pair[0] for pair in ends], chains, RowErrors(batch))
    return checked.estimates["row"], feature_set.design(checked)


def fit_learner(recipe: Recipe, feature_set: StatFeatures, examples: Examples) -> FittedLearner:
    is_own_game = feature_set.is_own_game
    parameters, numbered = recipe.check(observed=is_own_game), len(feature_set.pairs) * is_own_game
    learner = LEARNERS[recipe.algorithm](parameters, recipe.seed, numbered)
    rows, design = design_of(feature_set, examples)
    features = design.features
    target = design.target(examples.evolved_cp[rows]).clip(-_WIDEST_TARGET, _WIDEST_TARGET)
    notes = []
    if len(target) > (limit := learner.row_limit() or len(target)):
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
                caught.clear()
            pipeline = learner.pipeline(features).fit(features, target)
        except ValueError as error:  # How scikit-learn and the descent both refuse a fit.
            raise EvocpError(ErrorCode.TRAINING_FAILED, str(error)) from error
    notes += [str(found.message) for found in caught if found.category is ConvergenceWarning]
    weights = learner.weights(pipeline)
    return FittedLearner(feature_set, learner, pipeline, weights, features, target, tuned, notes)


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
