"""What powering up costs."""

import numpy as np

from evocp.arrays import Floats, Ints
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

# By a cost's hundreds, its place in COSTS; and by that place, the last step that it covers.
_BRACKETS = COSTS.searchsorted(np.arange(0, COSTS[-1] + 1, 100))
_LAST_STEPS = np.append(np.arange(1, len(COSTS)) * 4 - 1, TOP_STEP)


def cost_factor(lucky: Floats, shadow: Floats, purified: Floats) -> Floats:
    """The share of the usual stardust that a Pokémon pays, from flags of 0 or 1."""
    return (1 - 0.5 * lucky) * (1 + 0.2 * shadow) * (1 - 0.1 * purified)


def cost_at(step: Ints) -> Ints:
    """The usual stardust cost of one power-up. Only a buddy's boost reaches past level 50."""
    return COSTS[np.minimum(step // 4, len(COSTS) - 1)]


def steps_costing(stardust: Floats, factor: Floats) -> tuple[Ints, Ints]:
    """The first and last step at which a power-up costs `stardust`; first > last if none does."""
    hundreds = np.fmin(np.fmax(stardust / (100 * factor) + 0.5, 0), len(_BRACKETS) - 1)
    bracket = _BRACKETS[hundreds.astype(np.int64)]
    excess = stardust - np.rint(COSTS[bracket] * factor)
    # The game at times shows a shadow's cost one too high.
    matches = (excess == 0) | ((excess == 1) & (factor > 1))
    return bracket * 4, (_LAST_STEPS[bracket] + 1) * matches - 1


def _running_totals() -> Ints:
    """From level 1 to each step, shaped (currencies, ordinary/shadow/purified, lucky, steps)."""
    steps = np.arange(POWERED_STEP)
    usual = np.array([cost_at(steps), _CANDY[steps // 2], _XL_CANDY[steps // 2]], dtype=np.float32)
    # The game multiplies in float32, and rounds each power-up's price up.
    each = np.ceil(usual[:, None] * np.array([[1], [1.2], [0.9]], dtype=np.float32))
    each = np.stack([each, np.ceil(each * [[[0.5]], [[1]], [[1]]])], axis=2)
    return np.insert(each.cumsum(axis=-1, dtype=np.int64), 0, 0, axis=-1)


_TOTALS = _running_totals()


def power_up_cost(start: Ints, stop: Ints, lucky: Ints, shadow: Ints, purified: Ints) -> Ints:
    """Stardust, candy and XL candy from one step to another, shaped (3, n). Flags are 0 or 1."""
    status = shadow + 2 * purified
    cost: Ints = _TOTALS[:, status, lucky, stop] - _TOTALS[:, status, lucky, start]
    return cost
