"""How common each level, and each kind of IVs, is in players' boxes.

`benchmarks/fit_prior.py` fits the tables below to one player's export.
"""

import numpy as np

from evocp.arrays import Floats, Mask
from evocp.compiling import loop
from evocp.game.levels import LEVELS, MEGA_STEPS, TOP_STEP
from evocp.game.stats import MAX_IV
from evocp.inference.records import Row

# Raids, eggs and research give no IV below this.
HIGH_IV = 10

_LEVELS = LEVELS[: TOP_STEP + 1]
_WHOLE = _LEVELS % 1 == 0
_KINDS: dict[str, Mask] = {
    **{f"level {level}": np.equal(_LEVELS, level) for level in (8, 15, 20, 25)},
    "wild": _WHOLE & (_LEVELS <= 30),
    "weather-boosted": _WHOLE & (_LEVELS <= 35),
    "half level": _LEVELS <= 35,
    "powered up": _LEVELS > 35,
}
KIND_NAMES = list(_KINDS)
KIND = np.argmax(list(_KINDS.values()), axis=0)
"""For each step, the first kind that it belongs to."""

# By kind: its share of a box, and the share of that which has only high IVs by origin.
SHARES = [0.048, 0.124, 0.204, 0.053, 0.522, 0.026, 0.018, 0.005]
HIGH_IV_SHARES = [0.14, 0.6, 0.6, 0.6, 0.13, 0.14, 0.3, 0.24]
# By status: the share that is still at the level where it was caught, or that purifying gave it.
STATUS_SHARES = {"shadow": {8: 0.59, 13: 0.27}, "purified": {25: 0.56}}

STEP_CHANCE: Floats = (np.array(SHARES) / np.bincount(KIND))[KIND] / sum(SHARES)
HIGH_IV_CHANCE: Floats = np.array(HIGH_IV_SHARES)[KIND]
HIGH_IV_ODDS = ((MAX_IV + 1) / (MAX_IV + 1 - HIGH_IV)) ** 3
"""How much likelier a triple of high IVs is from such an origin than from the wild."""

STATUSES = (*STATUS_SHARES, "lucky")
"""Each has levels of its own."""


def _by_status() -> Floats:
    """The chance of each step from any origin, and from one with only high IVs."""
    usual = STEP_CHANCE * np.array([1 - HIGH_IV_CHANCE, HIGH_IV_CHANCE])
    chances = [usual]
    for shares in STATUS_SHARES.values():
        own = usual * (1 - sum(shares.values()))
        own[0] += sum(share * (level == _LEVELS) for level, share in shares.items())
        chances.append(own)
    # A trade draws new IVs, so a lucky Pokémon's say nothing of where it was caught.
    return np.array([*chances, [STEP_CHANCE, 0 * STEP_CHANCE]])


CHANCES = _by_status()
"""Shaped (statuses, ordinary and high-IV origins, steps)."""

_weights = np.stack([CHANCES[:, 0], CHANCES[:, 0] + CHANCES[:, 1] * HIGH_IV_ODDS], axis=1)
WEIGHTS = np.pad(
    np.ceil(_weights * 1e6).astype(np.int64), [(0, 0), (0, 0), (0, MEGA_STEPS)], "edge"
)
"""A candidate's weight, by [status, all its IVs are high, step]. Whole numbers add up exactly."""


@loop
def status_of(pokemon: Row) -> int:
    """Its status's place in STATUSES, from 1, or 0 if it has none."""
    return 3 if pokemon.lucky > 0 else 2 if pokemon.purified > 0 else int(pokemon.shadow > 0)


@loop
def weight_of(status: int, step: int, ivs: tuple[int, int, int]) -> int:
    return int(WEIGHTS[status, int(min(ivs) >= HIGH_IV), step])
