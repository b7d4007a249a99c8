"""Polynomial terms, fitted by gradient descent."""

import numpy as np
from sklearn.pipeline import Pipeline

from evocp.arrays import Arrays, Floats
from evocp.errors import ErrorCode, EvocpError
from evocp.store.manifest import Parameter
from evocp.training.algorithms.learner import Learner
from evocp.training.descent import GradientDescentRegressor
from evocp.training.parameters import LinearParameters
from evocp.training.terms import PolynomialTerms

_OF_TERMS = {"degree", "interactions", "interaction_only", "per_species"}
_MOST_TERMS = 3_000
_MOST_CELLS = 60_000_000


class Linear(Learner[LinearParameters]):
    def pipeline(self, features: Floats) -> Pipeline:
        terms = PolynomialTerms(
            species=self.species, **self.parameters.model_dump(include=_OF_TERMS)
        )
        count = terms.fit(features[:1]).n_terms_
        if count > _MOST_TERMS or count * len(features) > _MOST_CELLS:
            detail = (
                f"{count:,} terms on {len(features):,} rows is past the limit of {_MOST_TERMS:,} "
                f"terms and {_MOST_CELLS:,} values. Lower degree, or drop interactions "
                "or per_species."
            )
            raise EvocpError(ErrorCode.INVALID_RECIPE, detail, "parameters")
        descent = GradientDescentRegressor(**self.parameters.model_dump(exclude=_OF_TERMS))
        return Pipeline([("terms", terms), ("descent", descent)])

    def grid(self) -> dict[str, list[Parameter]]:
        grid: dict[str, list[Parameter]] = {"degree": [1, 2, 3], "l2": [0.1, 1.0, 10.0, 100.0]}
        if not self.species:
            grid["interactions"] = [False, True]
        elif self.species <= 50:
            grid["per_species"] = [False, True]
        return grid

    @staticmethod
    def weights(fitted: Pipeline) -> Arrays:
        factors = fitted["terms"].factors_
        return {
            "factors": factors,
            "coefficients": fitted["descent"].coef_.reshape(-1, len(factors)),
            "intercept": np.array(fitted["descent"].intercept_),
        }

    def explain(
        self, fitted: Pipeline, features: Floats, target: Floats
    ) -> tuple[dict[str, float], Arrays]:
        descent = fitted["descent"]
        losses = descent.loss_history_
        steps = np.unique(np.geomspace(1, len(losses), 500).round().astype(np.int64)) - 1
        figures = {
            "steps": descent.n_iter_,
            "learning_rate": descent.learning_rate_,
            "loss": losses[-1],
        }
        return figures, {"steps": steps, "losses": losses[steps]}
