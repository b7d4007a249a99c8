"""scikit-learn's regression tree."""

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor

from evocp.arrays import Arrays, Floats
from evocp.store.manifest import Parameter
from evocp.training.algorithms.learner import Learner
from evocp.training.parameters import TreeParameters


class Tree(Learner[TreeParameters]):
    def pipeline(self, features: Floats) -> Pipeline:
        tree = DecisionTreeRegressor(random_state=self.seed, **self.parameters.model_dump())
        return Pipeline([("tree", tree)])

    def grid(self) -> dict[str, list[Parameter]]:
        return {"max_depth": [1, 3, 6, 9], "min_samples_leaf": [0.003, 0.01, 0.03, 0.1]}

    @staticmethod
    def weights(fitted: Pipeline) -> Arrays:
        tree = fitted["tree"].tree_
        children = np.column_stack([tree.children_left, tree.children_right]).astype(np.int64)
        return {
            "feature": np.maximum(tree.feature, 0).astype(np.int64),
            "threshold": tree.threshold.copy(),
            "children": np.where(children < 0, np.arange(tree.node_count)[:, None], children),
            "value": tree.value.ravel(),
            "depth": np.array(tree.max_depth),
        }

    def explain(
        self, fitted: Pipeline, features: Floats, target: Floats
    ) -> tuple[dict[str, float], Arrays]:
        tree = fitted["tree"].tree_
        figures = {"depth": tree.max_depth, "leaves": tree.n_leaves}
        return figures, {"samples": tree.n_node_samples.copy()}
