"""Intervals from held-out misses, by split conformal prediction."""

from collections.abc import Sequence

import numpy as np

from evocp.arrays import Floats
from evocp.inference.learned.design import Design
from evocp.inference.learned.features import COMBINATIONS
from evocp.inference.outputs import CONFIDENCE

FEWEST_FOR_INTERVALS = 9


def calibrate(design: Design, output: Floats, actual: Floats) -> Floats:
    """For each combination of fields, the miss that a new one stays within, in spreads."""
    misses = np.abs(np.log((actual + 0.5) / (design.to_cp(output) + 0.5))) / design.scales["spread"]
    own: Sequence[Floats] = [
        misses[design.scales["combination"] == at] for at in range(COMBINATIONS)
    ]
    quantiles = [_quantile(some) if len(some) >= FEWEST_FOR_INTERVALS else np.nan for some in own]
    # A combination that the data hardly has gets the widest.
    return np.where(np.isnan(quantiles), np.fmax.reduce([_quantile(misses), *quantiles]), quantiles)


def _quantile(misses: Floats) -> float:
    """With too few misses for the promised chance, this is the largest."""
    rank = min(int(np.ceil((len(misses) + 1) * CONFIDENCE)), len(misses))
    return float(np.sort(misses)[rank - 1])
