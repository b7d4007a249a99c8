"""How common each level, and each kind of IVs, is in players' boxes.

`benchmarks/fit_prior.py` fits the two tables below to one player's export.
"""

import numpy as np

from evocp.arrays import Floats, Mask
from evocp.game.levels import LEVELS
from evocp.game.stats import MAX_IV

# Raids, eggs and research give no IV below this.
HIGH_IV = 10

_WHOLE = LEVELS % 1 == 0
_KINDS: dict[str, Mask] = {
    **{f"level {level}": np.equal(LEVELS, level) for level in (8, 15, 20, 25)},
    "wild": _WHOLE & (LEVELS <= 30),
    "weather-boosted": _WHOLE & (LEVELS <= 35),
    "half level": LEVELS <= 35,
    "powered up": LEVELS > 35,
}
KIND_NAMES = list(_KINDS)
KIND = np.argmax(list(_KINDS.values()), axis=0)
"""For each step, the first kind that it belongs to."""

# By kind: its share of a box, and the share of that which has only high IVs by origin.
SHARES = [0.048, 0.124, 0.204, 0.053, 0.522, 0.026, 0.018, 0.005]
HIGH_IV_SHARES = [0.14, 0.6, 0.6, 0.6, 0.13, 0.14, 0.3, 0.24]

STEP_CHANCE: Floats = (np.array(SHARES) / np.bincount(KIND))[KIND] / sum(SHARES)
HIGH_IV_CHANCE: Floats = np.array(HIGH_IV_SHARES)[KIND]
HIGH_IV_ODDS = ((MAX_IV + 1) / (MAX_IV + 1 - HIGH_IV)) ** 3
"""How much likelier a triple of high IVs is from such an origin than from the wild."""

_ordinary = STEP_CHANCE * (1 - HIGH_IV_CHANCE)
_high = _ordinary + STEP_CHANCE * HIGH_IV_CHANCE * HIGH_IV_ODDS
WEIGHTS: Floats = np.ceil(np.array([_ordinary, _high]) * 1e6)
"""A candidate's weight, by [all its IVs are high, step].

They are whole numbers, so their sums are exact and no row's answer depends on its neighbours.
"""
