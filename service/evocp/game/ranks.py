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
from evocp.game.stats import ALL_IVS, all_shown, raw_cp

_Ranks = NDArray[np.int16]


class RankTable(NamedTuple):
    ranks: _Ranks
    """In the order of ALL_IVS."""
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


def highest_steps(form: Form, cap: int, top_step: int, doubt: float = 1.0) -> Ints:
    """For each of ALL_IVS, the last step at which `doubt` times its CP is under the cap, or -1."""
    ceiling = (cap + 1) / (raw_cp(_stats(form), 1.0) * doubt)
    steps: Ints = SQUARES[: top_step + 1].searchsorted(ceiling)
    return steps - 1


def stats_at(form: Form, steps: Ints) -> tuple[Floats, Ints]:
    """For each of ALL_IVS, its three stats, and its HP at its own step."""
    stats = _stats(form)
    return stats, all_shown(stats[2] * MULTIPLIERS[steps] * (form.dex != SHEDINJA))


def ranking(form: Form, cap: int, top_step: int, iv_floor: int = 0) -> tuple[_Ranks, Floats]:
    """Each triple's rank, and its stat product at its highest level. Ties share the better rank.

    Both are 0 for a triple that is below the floor, or too strong at level 1.
    """
    steps = highest_steps(form, cap, top_step)
    (attack, defense, _), hp = stats_at(form, steps)
    # The whole numbers are multiplied first, so that equal products come out exactly equal.
    products = attack * defense * hp * SQUARES[steps]
    products[(steps < 0) | (ALL_IVS.min(axis=0) < iv_floor)] = 0

    order = (-products).argsort()
    is_new = np.diff(products[order], prepend=np.inf) < 0
    ranks = np.empty(len(order), dtype=np.int16)
    ranks[order] = np.maximum.accumulate(is_new * np.arange(1, len(order) + 1))
    return ranks * (products > 0), products


@lru_cache(maxsize=4096)  # 8 KiB each, and enough for every form in every league.
def rank_table(form: Form, cap: int, top_step: int) -> RankTable:
    ranks, products = ranking(form, cap, top_step)
    return RankTable(ranks, float(products.max()))


def _stats(form: Form) -> Floats:
    stats: Floats = ALL_IVS + np.array([[form.attack], [form.defense], [form.stamina]], dtype=float)
    return stats
