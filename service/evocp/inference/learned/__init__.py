"""A trained model, rebuilt from its arrays."""

from typing import Any, NamedTuple

import numpy as np

from evocp.arrays import Arrays, Floats, Records
from evocp.game.rules import BUILT_IN_VERSION, Rules
from evocp.inference.learned.design import fill_estimates
from evocp.inference.learned.feature_sets import FEATURE_SETS
from evocp.inference.learned.features import COMBINATIONS
from evocp.inference.learned.regression import REGRESSION_FUNCTIONS
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.prediction import CheckedBatch, Options


class LearnedArrays(NamedTuple):
    """All that a trained model needs, besides the game's tables."""

    algorithm: str
    regression: Arrays
    feature_set: str
    features: Arrays
    quantiles: Floats
    """For each combination of fields, the interval's half-width, in spreads."""


class Learned:
    quick_rows = 1024

    def __init__(self, id: ModelId, rules: Rules, arrays: LearnedArrays) -> None:
        self.id = id
        self.rules = rules
        self.arrays = arrays
        self.domain = FEATURE_SETS[arrays.feature_set](rules, arrays.features)
        self.signature = {"model": str(id)}
        if rules.version != BUILT_IN_VERSION and not self.domain.is_own_game:
            self.signature["tables"] = str(ModelId(FORMULA, rules.version))
        width = len(self.domain.feature_names)
        self.regression = REGRESSION_FUNCTIONS[arrays.algorithm](arrays.regression, width)
        self._quantiles = np.resize(arrays.quantiles, COMBINATIONS).astype(np.float64)

    def __reduce__(self) -> tuple[Any, ...]:
        return Learned, (self.id, self.rules, self.arrays)

    def estimate(self, checked: CheckedBatch, options: Options) -> tuple[Records, None]:
        features, scales = self.domain.design(checked)
        fill_estimates(checked.estimates, scales, self.regression(features), self._quantiles)
        return checked.estimates, None
