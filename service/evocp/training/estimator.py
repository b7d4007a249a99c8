"""What model.joblib holds: a scikit-learn estimator from Pokémon to evolved CP.

Stored files name this module and class, so both stay where they are. Their state is plain data and
scikit-learn's own objects, so the rest of evocp is free to change.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from evocp.arrays import Ints
from evocp.datasets.observations import observe
from evocp.errors import ErrorCode, EvocpError
from evocp.game.rules import Rules, load_rules
from evocp.game.stats import LOWEST
from evocp.game.tables import from_texts, to_texts
from evocp.inference.learned.feature_sets import FEATURE_SETS
from evocp.inference.prediction import note_faults, prepare
from evocp.inference.request.frames import ManyPokemon, read_pokemon
from evocp.training.learning import FittedLearner
from evocp.training.own_data import fit_own_data, screen
from evocp.training.recipe import read_recipe


class EvolutionRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts one evolved CP for each Pokémon, the same that the service gives.

    `X` is a request's fields, as dicts or a DataFrame, with NaN for not given. A Pokémon with a
    choice of evolutions needs `evolves_to`.

    Parameters
    ----------
    algorithm, parameters, features, tune, seed : as `evocp train` takes them.
    rules : a folder of game tables to fit under; by default the built-in ones.

    Attributes
    ----------
    pipeline_ : the fitted scikit-learn pipeline, from features to a scaled log ratio.
    left_out_ : a sentence for each row that `fit` did not use.
    """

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

    def fit(self, X: ManyPokemon, y: ArrayLike) -> Self:
        """As `evocp train --data` does: it then knows these evolutions, and no others."""
        settings = self.get_params()
        rules = load_rules(Path(folder) if (folder := settings.pop("rules")) else None)
        recipe = read_recipe(name="unnamed", **settings)
        batch, evolved_cp = read_pokemon(X), np.asarray(y, dtype=np.float64).ravel()
        if len(evolved_cp) != len(batch):
            raise ValueError(f"X has {len(batch)} Pokémon, and y has {len(evolved_cp)} CPs.")
        batch = replace(batch, numbers=batch.numbers | {"cp_new": evolved_cp})
        found, _ = screen(rules, observe(rules, batch, recipe.features), recipe.features)
        kept, verdicts = found.kept(), found.verdicts.take(found.is_kept)
        self.left_out_ = kept.omissions
        return self.adopt(fit_own_data(recipe, rules, kept.examples, verdicts))

    def adopt(self, fitted: FittedLearner) -> Self:
        """Become a model that has already been fitted."""
        self.pipeline_ = fitted.pipeline
        self.feature_set_, self.feature_arrays_ = fitted.feature_set.name, fitted.feature_set.arrays
        self.tables_ = to_texts(fitted.feature_set.rules.tables)
        return self

    def predict(self, X: ManyPokemon) -> Ints:
        """Raises EvocpError for the first row that has no answer, or more than one."""
        check_is_fitted(self)
        rules = _rules(tuple(self.tables_.items()))
        features = FEATURE_SETS[self.feature_set_](rules, self.feature_arrays_)
        checked = prepare(features, read_pokemon(X))
        errors, row, form = (
            note_faults(features, checked),
            checked.estimates["row"],
            checked.rows["form"],
        )
        counts = np.bincount(row, minlength=len(form))
        errors.flag(
            counts != 1,
            "evolves_to",
            lambda at: (
                f"{rules.display[form[at]]} has {counts[at]} evolutions open to it. "
                "One CP a row needs exactly one, so name it in evolves_to."
            ),
            ErrorCode.INVALID_EVOLUTION,
        )
        for at, error in errors.items():
            raise EvocpError(error.code, f"Row {at}: {error}", error.field)
        design = features.design(checked)
        cp = design.to_cp(self.pipeline_.predict(design.features)) if len(row) else row
        return np.maximum(np.rint(cp), LOWEST).astype(np.int64)


@lru_cache(maxsize=2)
def _rules(texts: tuple[tuple[str, str], ...]) -> Rules:
    return Rules(from_texts(dict(texts)))
