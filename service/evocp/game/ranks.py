"""How good a triple of IVs is under a CP cap."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocp.arrays import Floats, Ints
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import Form
from evocp.game.levels import MULTIPLIERS, POWERED_STEP, SQUARES, step_of
from evocp.game.rules import SHEDINJA
from evocp.game.stats import ALL_IVS, LOWEST, all_shown, raw_cp


class RankTable(NamedTuple):
    ranks: NDArray[np.int16]
    """In the order of ALL_IVS. It is 0 for a triple below the floor, or too strong at level 1."""
    best_product: float
    """The stat product of rank 1."""


def top_step_of(level_cap: float | None) -> int:
    """The step of the level up to which Pokémon are ranked: 50 unless a player says otherwise."""
    if level_cap is None:
        return POWERED_STEP
    if not 40 <= level_cap <= 51 or level_cap % 0.5:
        detail = "level_cap is from 40 to 51, in steps of 0.5."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail, "level_cap")
    return step_of(level_cap)


def highest_steps(form: Form, cap: int, top_step: int) -> Ints:
    """For each of ALL_IVS, the last step up to `top_step` that is under the cap, or -1."""
    ceiling = (cap + 1) / raw_cp(_stats(form), 1.0)
    steps: Ints = SQUARES[: top_step + 1].searchsorted(ceiling)
    return steps - 1


@lru_cache(maxsize=4096)  # 8 KiB each, and enough for every form in every league.
def rank_table(form: Form, cap: int, top_step: int, iv_floor: int = 0) -> RankTable:
    """By stat product at each triple's highest level. Ties share the better rank."""
    (attack, defense, stamina), step = _stats(form), highest_steps(form, cap, top_step)
    hp = LOWEST if form.dex == SHEDINJA else all_shown(stamina * MULTIPLIERS[step])
    # The whole numbers are multiplied first, so that equal products come out exactly equal.
    products = attack * defense * hp * SQUARES[step]
    products[(step < 0) | (ALL_IVS.min(axis=0) < iv_floor)] = 0

    order = (-products).argsort()
    is_new = np.diff(products[order], prepend=np.inf) < 0
    ranks = np.empty(len(order), dtype=np.int16)
    ranks[order] = np.maximum.accumulate(is_new * np.arange(1, len(order) + 1))
    return RankTable(ranks * (products > 0), float(products.max()))


def _stats(form: Form) -> Floats:
    stats: Floats = ALL_IVS + np.array([[form.attack], [form.defense], [form.stamina]], dtype=float)
    return stats
