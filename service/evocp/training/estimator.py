"""What model.joblib holds: a scikit-learn estimator from Pokémon to evolved CP.

Stored files name this module and class, so both stay where they are. Their state is plain data,
so they open under any release of scikit-learn, and the rest of evocp is free to change.
"""

import logging
import os
import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from evocp.arrays import Ints
from evocp.datasets.observations import any_game, observe
from evocp.errors import ErrorCode, EvocpError, listing_some
from evocp.game.rules import Rules, load_rules
from evocp.game.stats import evolution_multiplier
from evocp.game.tables import from_texts, to_texts
from evocp.inference.learned import Learned, LearnedArrays
from evocp.inference.model_id import ModelId
from evocp.inference.prediction import Predictions, predict, prepare
from evocp.inference.request.batch import Batch
from evocp.inference.request.frames import ManyPokemon, read_pokemon
from evocp.training.algorithms import LEARNERS
from evocp.training.learning import FittedLearner
from evocp.training.own_data import fit_own_data, screen
from evocp.training.recipe import read_recipe

_UNNAMED = ModelId("unnamed", 1)
_NOT_IN_ITS_DATA = (ErrorCode.UNSUPPORTED_SPECIES, ErrorCode.INVALID_EVOLUTION)

logger = logging.getLogger(__name__)


class EvolutionRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts one evolved CP for each Pokémon.

    `X` is a request's fields, as dicts or a DataFrame, with NaN for not given. A Pokémon with a
    choice of evolutions needs `evolves_to`.

    Parameters
    ----------
    algorithm, parameters, features, tune, seed : as `evocp train` takes them. A search may set
        one of `parameters` by a name such as `parameters__max_depth`.
    rules : a folder of game tables to fit under; by default the built-in ones.

    Attributes
    ----------
    pipeline_ : the fitted scikit-learn pipeline, from features to a scaled log ratio. It is
        unpickled each time that it is read.
    left_out_ : a sentence for each row that `fit` did not use.
    """

    # A stored version refuses what the service does. After `fit`, a fold must be scored whole.
    _answers_unseen = False

    def __init__(
        self,
        algorithm: str = "linear",
        parameters: dict[str, Any] | None = None,
        *,
        features: Sequence[str] = (),
        tune: bool = False,
        seed: int = 0,
        rules: str | os.PathLike[str] | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.parameters = parameters
        self.features = features
        self.tune = tune
        self.seed = seed
        self.rules = rules

    def set_params(self, **params: Any) -> Self:
        nested = [name for name in params if name.startswith("parameters__")]
        values = {name.removeprefix("parameters__"): params.pop(name) for name in nested}
        super().set_params(**params)
        if values:
            self.parameters = (self.parameters or {}) | values
        return self

    def fit(self, X: ManyPokemon, y: ArrayLike) -> Self:
        """Train as `evocp train --data` does."""
        settings = self.get_params()
        rules = load_rules(Path(folder) if (folder := settings.pop("rules")) else None)
        settings["parameters"] = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in (self.parameters or {}).items()
        }
        recipe = read_recipe(name=_UNNAMED.name, **settings)
        recipe.check(observed=True)
        batch, evolved_cp = read_pokemon(X), np.asarray(y, dtype=np.float64).ravel()
        if len(evolved_cp) != len(batch):
            raise ValueError(f"X has {len(batch)} Pokémon, and y has {len(evolved_cp)} CPs.")
        batch = replace(batch, numbers=batch.numbers | {"cp_new": evolved_cp})
        found, _ = screen(rules, observe(rules, batch, recipe.features), recipe.features)
        self.left_out_, self._answers_unseen = found.kept().omissions, True
        return self.adopt(fit_own_data(recipe, rules, found, np.flatnonzero(found.is_kept)))

    def adopt(self, fitted: FittedLearner) -> Self:
        """Become a model that has already been fitted."""
        self.feature_set_, self.feature_arrays_ = fitted.feature_set.name, fitted.feature_set.arrays
        self.tables_ = to_texts(fitted.feature_set.rules.tables)
        self._keep_pipeline(fitted.pipeline)
        return self

    def predict(self, X: ManyPokemon) -> Ints:
        """Raises EvocpError for the first row that has no answer, or more than one."""
        check_is_fitted(self)
        rules, batch = _rules(tuple(self.tables_.items())), read_pokemon(X)
        no_intervals = np.zeros(1)
        arrays = LearnedArrays(
            self.algorithm_, self.weights_, self.feature_set_, self.feature_arrays_, no_intervals
        )
        found = predict(Learned(_UNNAMED, rules, arrays), batch)
        unseen = _by_multiplier(rules, batch, found) if self._answers_unseen else {}
        _refuse_choices(rules, found)
        for row, error in found.errors.items():
            if row not in unseen:
                raise EvocpError(error.code, f"Row {row}: {error}", error.field)
        cps = np.empty(len(batch), dtype=np.int64)
        cps[found.estimates["row"]] = found.estimates["cp"]
        cps[list(unseen)] = list(unseen.values())
        return cps

    def _keep_pipeline(self, pipeline: Pipeline) -> None:
        self.algorithm_ = str(self.algorithm)
        self.weights_ = LEARNERS[self.algorithm].weights(pipeline)
        self._pickled_pipeline = pickle.dumps(pipeline)

    def __getattr__(self, name: str) -> Any:
        # As a property, it would be unpickled whenever a notebook displays the estimator.
        if name != "pipeline_":
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        check_is_fitted(self)
        try:
            return pickle.loads(self._pickled_pipeline)
        except Exception as error:
            error.add_note("pipeline_ may need the libraries that saved it. predict does not.")
            raise

    def __setstate__(self, state: dict[str, Any]) -> None:
        pipeline = state.pop("pipeline_", None)
        super().__setstate__(state)
        if pipeline is not None:  # Format 2 holds the pipeline itself, and no weights.
            self._keep_pipeline(pipeline)


def _by_multiplier(rules: Rules, batch: Batch, found: Predictions) -> dict[int, int]:
    """By row, CP times the tables' multiplier, for real evolutions that the training rows lack."""
    rows = [row for row, error in found.errors.items() if error.code in _NOT_IN_ITS_DATA]
    checked, chains = prepare(any_game(rules), batch.take(rows)), rules.chains
    open_cps = defaultdict(list)
    for at, chain in checked.estimates[["row", "chain"]].tolist():
        if chain < chains.staying and (cp := batch.numbers["cp"][rows[at]]) > 0:
            source, target = rules.base.T[[chains.source[chain], chains.target[chain]]]
            open_cps[rows[at]].append(cp * evolution_multiplier(source, target))
    if open_cps:
        names = listing_some(sorted({batch.species[row] for row in open_cps}), 5)
        logger.warning("The training rows lack an evolution of %s: the multiplier answers.", names)
    return {row: round(np.mean(cps)) for row, cps in open_cps.items()}


def _refuse_choices(rules: Rules, found: Predictions) -> None:
    counts = np.bincount(found.estimates["row"], minlength=len(found.rows))

    def detail(row: int) -> str:
        return (
            f"{rules.display[found.rows['form'][row]]} has {counts[row]} evolutions open to it. "
            "One CP a row needs exactly one, so name it in evolves_to."
        )

    found.errors.flag(counts != 1, "evolves_to", detail, ErrorCode.INVALID_EVOLUTION)


@lru_cache(maxsize=2)
def _rules(texts: tuple[tuple[str, str], ...]) -> Rules:
    return Rules(from_texts(dict(texts)))
