"""What stands between a Pokémon and a learner, in training and in serving alike.

A learner predicts log(evolved CP / baseline) / deviation. CP is taken at the middle of the interval
that the game rounds down, hence the halves.
"""

from collections.abc import Sequence
from math import ceil, exp, floor
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evocp.arrays import Floats, Ints, Mask, Records, Vector
from evocp.compiling import entry_point, loop, record_type
from evocp.game.stats import LOWEST, shown
from evocp.inference.records import ESTIMATE, Estimates

# No learner's output, and no logarithm, counts for more than these, so none can overflow.
_WIDEST_OUTPUT, _WIDEST_LOG = 50.0, 10.0


class Scale:
    """What a learner's output means for one estimate."""

    baseline: float
    """CP times the species' multiplier."""
    deviation: float
    """Of the log of the evolved CP over that, before anything is known of the IVs."""
    spread: float
    """The relative error to expect, up to a factor that calibration finds."""
    combination: int
    """Which fields were given. Each combination is calibrated apart."""
    doubt: float
    """The factor by which provisional stats may be off."""
    unboosted_share: float
    """A best buddy's CP without its boost, over that with it; 0 for any other Pokémon."""


SCALE = record_type(Scale)
_Scales = Annotated[Records, np.empty(0, SCALE)]


class Design(NamedTuple):
    """A learner's input for some evolutions, and the meaning of its output."""

    features: Floats
    """Shaped (evolutions, features)."""
    scales: Records

    def target(self, evolved_cp: Floats) -> Floats:
        baseline, deviation = self.scales["baseline"], self.scales["deviation"]
        target: Floats = np.log((evolved_cp + 0.5) / baseline) / deviation
        return target

    def to_cp(self, output: ArrayLike) -> Floats:
        """The evolved CP, unrounded, that a learner's `output` stands for."""
        return evolved_cps(self.scales, np.full(len(self.scales), output, dtype=np.float64))

    def estimates(self, output: Floats, quantiles: Floats) -> Records:
        """An `Estimate` for each output, with only its CP and interval filled in."""
        estimates = np.zeros(len(output), ESTIMATE)
        fill_estimates(estimates, self.scales, output, quantiles)
        return estimates

    def take(self, rows: Ints | Mask) -> "Design":
        return Design(self.features[rows], self.scales[rows])


def join_designs(designs: Sequence[Design]) -> Design:
    features, scales = zip(*designs, strict=True)
    return Design(np.concatenate(features), np.concatenate(scales, dtype=SCALE))


@entry_point
def evolved_cps(scales: _Scales, output: Vector) -> Vector:
    cps = np.empty(len(scales))
    for at in range(len(scales)):
        cps[at] = _evolved_cp(scales[at], output[at])
    return cps


@entry_point
def fill_estimates(
    estimates: Estimates, scales: _Scales, output: Vector, quantiles: Vector
) -> None:
    """Each CP rounded, and the whole CPs within `quantiles[combination]` spreads of it."""
    for at in range(len(estimates)):
        estimate, scale = estimates[at], scales[at]
        cp = _evolved_cp(scale, output[at])
        ratio = exp(min(quantiles[scale.combination] * scale.spread, _WIDEST_LOG)) * scale.doubt
        estimate.cp = max(round(cp), LOWEST)
        estimate.low = min(max(ceil((cp + 0.5) / ratio - 0.5), LOWEST), estimate.cp)
        estimate.high = max(floor((cp + 0.5) * ratio - 0.5), estimate.cp)
        if scale.unboosted_share:
            estimate.unboosted_cp = shown((estimate.cp + 0.5) * scale.unboosted_share)


@loop
def _evolved_cp(scale: Scale, output: float) -> float:
    output = min(max(output, -_WIDEST_OUTPUT), _WIDEST_OUTPUT)
    return scale.baseline * exp(min(output * scale.deviation, _WIDEST_LOG)) - 0.5
