"""scikit-learn's support vector regression, on scaled inputs and a scaled target."""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from evocp.arrays import Arrays, Floats
from evocp.store.manifest import Parameter
from evocp.training.algorithms.learner import Learner
from evocp.training.parameters import SvrParameters

# libsvm can run for hours on a large C. This stops it within about a minute, with a note.
_MOST_WORK = 4 * 10**9


class Svr(Learner[SvrParameters]):
    def pipeline(self, features: Floats) -> Pipeline:
        iterations = min(_MOST_WORK // len(features), 5_000_000)
        settings = self.parameters.model_dump(exclude={"max_rows"})
        if isinstance(self.parameters.gamma, str):
            # Serving needs the number. On scaled inputs, a column's variance is 1 or else 0.
            varying = int(np.count_nonzero(np.ptp(features, axis=0))) or 1
            settings["gamma"] = 1 / (varying if settings["gamma"] == "scale" else features.shape[1])
        svr = SVR(max_iter=iterations, **settings)
        scaled = TransformedTargetRegressor(svr, transformer=StandardScaler(), check_inverse=False)
        return Pipeline([("scale", StandardScaler()), ("svr", scaled)])

    def grid(self) -> dict[str, list[Parameter]]:
        return {"C": [0.3, 3.0, 10.0], "epsilon": [0.15, 0.4], "gamma": [0.01, 0.1]}

    def row_limit(self) -> int:
        return self.parameters.max_rows

    @staticmethod
    def weights(fitted: Pipeline) -> Arrays:
        svr, target = fitted["svr"].regressor_, fitted["svr"].transformer_
        return {
            "mean": fitted["scale"].mean_,
            "scale": fitted["scale"].scale_,
            "vectors": svr.support_vectors_,
            "dual": svr.dual_coef_[0] * target.scale_[0],
            "intercept": np.array(svr.intercept_[0] * target.scale_[0] + target.mean_[0]),
            "kernel": np.array(svr.kernel),
            "gamma": np.array(svr.gamma),
            "degree": np.array(svr.degree),
            "coef0": np.array(svr.coef0),
        }

    def explain(
        self, fitted: Pipeline, features: Floats, target: Floats
    ) -> tuple[dict[str, float], Arrays]:
        svr, limit, tube = fitted["svr"].regressor_, self.parameters.C, self.parameters.epsilon
        wanted = fitted["svr"].transformer_.transform(target[:, None])[:, 0]
        output = svr.predict(fitted["scale"].transform(features))
        residual, dual = wanted - output, np.zeros(len(target))
        dual[svr.support_] = svr.dual_coef_[0]

        norm = dual @ (output - svr.intercept_[0])
        primal_value = norm / 2 + limit * np.maximum(np.abs(residual) - tube, 0).sum()
        dual_value = dual @ wanted - tube * np.abs(dual).sum() - norm / 2

        # At the optimum, a row lies inside the tube if its dual is 0, on the edge if the dual is
        # between its limits, and on or beyond the edge if it is at C.
        at_limit = np.abs(dual) >= limit * (1 - 1e-9)
        beyond = np.where(dual == 0, np.abs(residual), np.sign(dual) * residual) - tube
        violation = np.select([dual == 0, at_limit], [beyond, -beyond], np.abs(beyond))
        figures = {
            "support_vectors": len(svr.support_),
            "support_vectors_at_c": at_limit.sum(),
            "primal_objective": primal_value,
            "duality_gap": primal_value - dual_value,
            "largest_kkt_violation": violation.max(initial=0),
        }
        return figures, {"residuals": residual, "duals": dual / limit}
