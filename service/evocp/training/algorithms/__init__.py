"""The scikit-learn side of each algorithm in `parameters.PARAMETERS`."""

from typing import Any

from evocp.training.algorithms.gam import Gam
from evocp.training.algorithms.learner import Learner
from evocp.training.algorithms.linear import Linear
from evocp.training.algorithms.svr import Svr
from evocp.training.algorithms.tree import Tree

LEARNERS: dict[str, type[Learner[Any]]] = {"linear": Linear, "tree": Tree, "svr": Svr, "gam": Gam}
