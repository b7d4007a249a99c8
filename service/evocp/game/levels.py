"""Levels, their CP multipliers and their stardust costs.

Code refers to a level by its *step*: 0 for level 1, 1 for level 1.5, up to 100 for level 51.
"""

import numpy as np

from evocp.arrays import Floats, Ints

# fmt: off
_WHOLE_LEVEL_MULTIPLIERS = np.array([
    0.094, 0.16639787, 0.21573247, 0.25572005, 0.29024988,
    0.3210876, 0.34921268, 0.3752356, 0.39956728, 0.4225,
    0.44310755, 0.4627984, 0.48168495, 0.49985844, 0.51739395,
    0.5343543, 0.5507927, 0.5667545, 0.5822789, 0.5974,
    0.6121573, 0.6265671, 0.64065295, 0.65443563, 0.667934,
    0.6811649, 0.69414365, 0.7068842, 0.7193991, 0.7317,
    0.7377695, 0.74378943, 0.74976104, 0.7556855, 0.76156384,
    0.76739717, 0.7731865, 0.77893275, 0.784637, 0.7903,
    0.7953, 0.8003, 0.8053, 0.8103, 0.8153,
    0.8203, 0.8253, 0.8303, 0.8353, 0.8403,
    0.8453,
], dtype=np.float32).astype(np.float64)

# One cost covers four steps: levels 1 to 2.5, 3 to 4.5, and so on.
COSTS = np.array([
    200, 400, 600, 800, 1000, 1300, 1600, 1900, 2200, 2500, 3000, 3500, 4000,
    4500, 5000, 6000, 7000, 8000, 9000, 10000, 11000, 12000, 13000, 14000, 15000,
])
# fmt: on

LEVELS: Floats = np.arange(2, 103) / 2
TOP_STEP = len(LEVELS) - 1
BUDDY_STEPS = 2

# A half level lies midway between its neighbours' squares.
MULTIPLIERS: Floats = np.sqrt(np.interp(LEVELS, LEVELS[::2], _WHOLE_LEVEL_MULTIPLIERS**2))
SQUARES: Floats = MULTIPLIERS**2

# By a cost's hundreds, its place in COSTS; and by that place, the last step that it covers.
_BRACKETS = COSTS.searchsorted(np.arange(0, COSTS[-1] + 1, 100))
_LAST_STEPS = np.append(np.arange(1, len(COSTS)) * 4 - 1, TOP_STEP)


def step_of(level: Floats) -> Ints:
    return (level * 2 - 2).astype(np.int64)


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
