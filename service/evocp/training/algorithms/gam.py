"""An additive model: one cubic spline for each feature, ridge-penalised."""

from math import factorial

import numpy as np
from scipy.interpolate import BSpline
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, SplineTransformer

from evocp.arrays import Arrays, Floats
from evocp.store.manifest import Parameter
from evocp.training.algorithms.learner import Learner
from evocp.training.parameters import GamParameters


class Gam(Learner[GamParameters]):
    def pipeline(self, features: Floats) -> Pipeline:
        knots = np.linspace(np.zeros(features.shape[1]), 1, self.parameters.knots)
        return Pipeline(
            [
                ("scale", MinMaxScaler(clip=True)),
                ("splines", SplineTransformer(knots=knots, extrapolation="continue")),
                ("ridge", Ridge(alpha=self.parameters.l2)),
            ]
        )

    def grid(self) -> dict[str, list[Parameter]]:
        return {"knots": [3, 6, 10], "l2": [0.1, 1.0, 10.0, 100.0]}

    @staticmethod
    def weights(fitted: Pipeline) -> Arrays:
        bases = fitted["splines"].bsplines_
        coefficients = fitted["ridge"].coef_.reshape(len(bases), -1)
        splines = BSpline(bases[0].t, coefficients.T, k=3)
        # Each piece's Taylor series about its left knot, in units of one interval.
        left = bases[0].t[3:-4]  # A cubic spline has three more knots beyond each end.
        pieces = [splines(left, nu=n).T / factorial(n) / len(left) ** n for n in (3, 2, 1, 0)]
        return {
            "scale": fitted["scale"].scale_,
            "offset": fitted["scale"].min_,
            "pieces": np.array(pieces),
            "intercept": np.array(fitted["ridge"].intercept_),
        }
