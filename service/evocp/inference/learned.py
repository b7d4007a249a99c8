"""A trained model, rebuilt from its arrays."""

from collections.abc import Callable

from evocp.arrays import Arrays, Floats, Ints
from evocp.game.rules import Rules
from evocp.inference.checks import Seen
from evocp.inference.design import FeatureSet
from evocp.inference.kernels import Kernel
from evocp.inference.model import Estimates
from evocp.inference.observed_features import ObservedFeatures
from evocp.inference.problems import Problems
from evocp.inference.stat_features import StatFeatures

FEATURE_SETS: dict[str, Callable[[Rules, Arrays], FeatureSet]] = {
    StatFeatures.name: StatFeatures,
    ObservedFeatures.name: ObservedFeatures,
}


class Learned:
    quick_rows = 1024

    def __init__(self, id: str, scope: FeatureSet, kernel: Kernel, quantiles: Floats) -> None:
        self.id = id
        self.scope = scope
        self.kernel = kernel
        self.quantiles = quantiles
        """For each combination of fields, the interval's half-width, in spreads."""

    def estimate(self, seen: Seen, row: Ints, path: Ints, problems: Problems) -> Estimates:
        design = self.scope.design(seen, row, path)
        cp = design.to_cp(self.kernel(design.features))
        return Estimates(row, path, *design.interval(cp, self.quantiles))
