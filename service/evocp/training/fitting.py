"""Fitting a learner to examples, with or without a search for its parameters."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold, ParameterGrid
from sklearn.pipeline import Pipeline

from evocp.arrays import Arrays, Floats, Ints
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.examples import Examples
from evocp.game.chains import NO_TARGET
from evocp.inference.learned.design import Design
from evocp.inference.learned.feature_sets import FeatureSet
from evocp.inference.learned.regression import REGRESSION_FUNCTIONS, RegressionFunction
from evocp.inference.prediction import check_batch
from evocp.inference.records import NO_SUCH_CHAIN
from evocp.inference.request.row_errors import RowErrors
from evocp.training.algorithms import learner_class
from evocp.training.algorithms.learner import Learner
from evocp.training.parameters import Parameters
from evocp.training.recipe import Recipe

_SEARCH_ROWS = 20_000
_SEARCH_FOLDS = 4
# A slip in the data counts as a large miss, and no larger.
_WIDEST_TARGET = 6.0


@dataclass(frozen=True)
class Fit:
    learner: Learner[Any]
    pipeline: Pipeline
    weights: Arrays
    regression: RegressionFunction
    features: Floats
    target: Floats
    tuned: list[str]
    notes: list[str]


def design_of(features: FeatureSet, examples: Examples) -> tuple[Ints, Design]:
    """The rows within the feature set's domain, and their design, as serving builds it."""
    batch, index = examples.batch, features.rules.names.index
    ends = [(index[species], index.get(target, NO_TARGET)) for species, target in examples.pairs()]
    chains = [features.chains.between.get(pair, NO_SUCH_CHAIN) for pair in ends]
    checked = check_batch(features, batch, [pair[0] for pair in ends], chains, RowErrors(batch))
    return checked.estimates["row"], features.design(checked)


def fit(
    recipe: Recipe, parameters: Parameters, design: Design, actual: Floats, species: int
) -> Fit:
    learner = learner_class(recipe.algorithm)(parameters, recipe.seed, species)
    features, target = design.features, design.target(actual).clip(-_WIDEST_TARGET, _WIDEST_TARGET)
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
                learner = _search(
                    learner, tuned, *_sample(features, target, _SEARCH_ROWS, recipe.seed)
                )
                caught.clear()
            pipeline = learner.pipeline(features).fit(features, target)
        except ValueError as error:  # How scikit-learn and the descent both refuse a fit.
            raise EvocpError(ErrorCode.TRAINING_FAILED, str(error)) from error
    notes += [str(found.message) for found in caught if found.category is ConvergenceWarning]
    weights = learner.weights(pipeline)
    regression = REGRESSION_FUNCTIONS[recipe.algorithm](weights, features.shape[1])
    return Fit(learner, pipeline, weights, regression, features, target, tuned, notes)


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
