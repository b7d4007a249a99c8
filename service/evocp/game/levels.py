"""Levels and their CP multipliers.

Code refers to a level by its *step*: 0 for level 1, 1 for level 1.5, up to 104 for level 53.
"""

import numpy as np

from evocp.arrays import Floats
from evocp.compiling import loop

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
    0.8453, 0.8503, 0.8553,
], dtype=np.float32).astype(np.float64)
# fmt: on

LEVELS: Floats = np.arange(2, 107) / 2
POWERED_STEP = 98
"""Level 50, where powering up ends."""
LAST_STEP_WITHOUT_XL = 78
"""Level 40, from which powering up takes XL candy."""
BUDDY_STEPS = 2
MEGA_STEPS = 4
"""What the top mega level adds."""
TOP_STEP = POWERED_STEP + BUDDY_STEPS
"""The highest that any but a mega can show."""
PURIFIED_STEP = 48
"""Level 25, to which purifying raises a lower one."""

# A half level lies midway between its neighbours' squares.
MULTIPLIERS: Floats = np.sqrt(np.interp(LEVELS, LEVELS[::2], _WHOLE_LEVEL_MULTIPLIERS**2))
SQUARES: Floats = MULTIPLIERS**2


@loop
def step_of(level: float) -> int:
    return int(level * 2 - 2)


@loop
def steps_below(square: float) -> int:
    """How many steps have a multiplier whose square is less than `square`."""
    return int(np.searchsorted(SQUARES, square))
