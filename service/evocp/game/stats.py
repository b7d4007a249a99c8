"""The CP and HP formulas.

`stats` is base stats plus IVs: attack, defence and stamina, as three numbers or three arrays.
"""

from typing import Any, TypeVar

import numpy as np

from evocp.arrays import Floats, Ints
from evocp.compiling import loop

LOWEST = 10
MAX_IV = 15
MIDDLE_IV = MAX_IV / 2
LUCKY_FLOOR = 12
PURIFYING_BONUS = 2
ALL_IVS = np.indices((MAX_IV + 1,) * 3).reshape(3, -1)
IV_NAMES = ("attack", "defense", "stamina")

# The game accumulates the multiplier in float32, so a value this close (relatively) to a whole
# number can show on either side of it.
SLACK = 2e-7

_Values = TypeVar("_Values", float, Floats)


@loop
def raw_cp(stats: Any, multiplier: Any) -> Any:
    """CP before the game rounds it down."""
    return (stats[1] * stats[2]) ** 0.5 * (stats[0] * multiplier * multiplier / 10)


@loop
def shown(raw: float) -> int:
    """What the game displays for a raw CP or HP."""
    return max(int(raw), LOWEST)


def all_shown(raw: Floats, slack: float = 0.0) -> Ints:
    """`shown` for an array. `slack` of ±SLACK gives the extremes."""
    return np.maximum((raw * (1 + slack)).astype(np.int64), LOWEST)


@loop
def raw_range(value: _Values) -> tuple[_Values, _Values]:
    """The raw CPs or HPs, from the first up to the second, that can display as `value`."""
    return value * (value > LOWEST) / (1 + SLACK), (value + 1) / (1 - SLACK)


def evolution_multiplier(source: Floats, target: Floats) -> Floats:
    """How many times CP grows at middle IVs, for base stats shaped (3, n)."""
    ratio: Floats = raw_cp(target + MIDDLE_IV, 1.0) / raw_cp(source + MIDDLE_IV, 1.0)
    return ratio
