"""What powering up costs."""

from typing import Any

import numpy as np

from evocp.arrays import Ints
from evocp.compiling import loop
from evocp.game.levels import POWERED_STEP, TOP_STEP

ETERNATUS = 890
"""Its power-ups take far more candy than any other's."""

# fmt: off
# One cost covers four steps: levels 1 to 2.5, 3 to 4.5, and so on.
COSTS = np.array([
    200, 400, 600, 800, 1000, 1300, 1600, 1900, 2200, 2500, 3000, 3500, 4000,
    4500, 5000, 6000, 7000, 8000, 9000, 10000, 11000, 12000, 13000, 14000, 15000,
])
# fmt: on

# Candy for one power-up, and for how many whole levels it holds. From level 40 it is XL candy.
_CANDY = np.repeat([1, 2, 3, 4, 6, 8, 10, 12, 15, 0], [10, 10, 5, 5, 2, 2, 2, 2, 1, 10])
_XL_CANDY = np.repeat([0, 10, 12, 15, 17, 20], [39, 2, 2, 2, 2, 2])


@loop
def cost_factor(lucky: Any, shadow: Any, purified: Any) -> Any:
    """The share of the usual stardust that a Pokémon pays, from flags or arrays of them."""
    return (1 - 0.5 * lucky) * (1 + 0.2 * shadow) * (1 - 0.1 * purified)


def cost_at(step: Ints) -> Ints:
    """The usual stardust cost of one power-up. Only a buddy's boost reaches past level 50."""
    return COSTS[np.minimum(step // 4, len(COSTS) - 1)]


@loop
def steps_costing(stardust: float, factor: float) -> tuple[int, int]:
    """The first and last step at which a power-up costs `stardust`; first > last if none does."""
    for bracket in range(len(COSTS)):
        excess = stardust - int(COSTS[bracket] * factor + 0.5)
        # The game at times shows a shadow's cost one too high.
        if excess == 0 or (excess == 1 and factor > 1):
            return bracket * 4, TOP_STEP if bracket == len(COSTS) - 1 else bracket * 4 + 3
    return 0, -1


def _running_totals() -> Ints:
    """From level 1 to each step, shaped (currencies, ordinary/shadow/purified, lucky, steps)."""
    steps = np.arange(POWERED_STEP)
    usual = np.array([cost_at(steps), _CANDY[steps // 2], _XL_CANDY[steps // 2]], dtype=np.float32)
    # The game multiplies in float32, and rounds each power-up's price up.
    each = np.ceil(usual[:, None] * np.array([[1], [1.2], [0.9]], dtype=np.float32))
    each = np.stack([each, np.ceil(each * [[[0.5]], [[1]], [[1]]])], axis=2)
    return np.insert(each.cumsum(axis=-1, dtype=np.int64), 0, 0, axis=-1)


_TOTALS = _running_totals()


@loop
def power_up_cost(
    start: int, stop: int, lucky: bool, shadow: bool, purified: bool
) -> tuple[int, int, int]:
    """Stardust, candy and XL candy from one step to another."""
    totals = _TOTALS[:, shadow + 2 * purified, int(lucky)]
    return (
        totals[0, stop] - totals[0, start],
        totals[1, stop] - totals[1, start],
        totals[2, stop] - totals[2, start],
    )
