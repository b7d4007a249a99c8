"""Every (level, IVs) that fits what a player sees.

Nothing is tried and discarded. CP bounds the level; level and HP bound the stamina IV; and in each
such *cell*, a defence IV leaves a range of attack IVs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evocp.arrays import Floats, Ints, expand
from evocp.game.levels import MULTIPLIERS
from evocp.game.rules import Rules
from evocp.game.stats import LOWEST, MAX_IV, raw_cp, raw_range
from evocp.inference.checks import Seen

_SQUARES = MULTIPLIERS**2
_IVS = np.arange(MAX_IV + 1.0)

# Work is cut into blocks of about this many array elements. That bounds memory whatever the
# batch holds, and keeps a block in the processor's cache.
_BLOCK = 40_000
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Candidates:
    rows: Ints
    """The rows that this block covers, ascending."""
    row: Ints
    """Each candidate's row, ascending."""
    step: Ints
    ivs: Ints
    """Shaped (3, candidates)."""


def find_candidates(rules: Rules, seen: Seen, rows: Ints) -> Iterator[Candidates]:
    """The candidates of `rows`, a block of rows at a time."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        row, step, stamina = _cells(rules, seen, some)
        # The lower the CP, the more IVs round to it; every IV pair can round up to 10.
        cp = seen.cp[row]
        cost = (len(_IVS) + np.where(cp > LOWEST, 1000 / cp, len(_IVS) ** 2)).cumsum()
        cuts = row[cost.searchsorted(np.arange(_BLOCK, cost[-1] if len(cost) else 0, _BLOCK))]
        row_cuts = [0, *some.searchsorted(cuts).tolist(), len(some)]
        cell_cuts = [0, *row.searchsorted(cuts).tolist(), len(row)]
        for (first, stop), cells in zip(pairwise(row_cuts), pairwise(cell_cuts), strict=True):
            if first < stop:
                at = slice(*cells)
                yield _fill(rules, seen, some[first:stop], row[at], step[at], stamina[at])


def _cells(rules: Rules, seen: Seen, rows: Ints) -> tuple[Ints, Ints, Ints]:
    """Each (row, step, stamina IV) worth filling."""
    form = seen.form[rows]
    base = rules.base.take(form, axis=1)
    worst, best = base, base + MAX_IV
    if seen.ivs is not None:
        known = base + seen.ivs.take(rows, axis=1)
        worst, best = np.fmax(worst, known), np.fmin(best, known)

    low, high = raw_range(seen.cp[rows])
    at, step = expand(
        np.maximum(seen.first[rows], _SQUARES.searchsorted(low / raw_cp(best, 1.0))),
        np.minimum(seen.last[rows] + 1, _SQUARES.searchsorted(high / raw_cp(worst, 1.0))),
    )

    low, high = raw_range(np.where(rules.fixed_hp[form], np.nan, seen.hp[rows]))
    multiplier, stamina = MULTIPLIERS[step], base[2][at]
    cell, iv = expand(
        _whole(np.fmax(np.ceil(low[at] / multiplier), worst[2][at]) - stamina),
        _whole(np.fmin(np.ceil(high[at] / multiplier), best[2][at] + 1) - stamina),
    )
    return rows[at[cell]], step[cell], iv


def _fill(rules: Rules, seen: Seen, rows: Ints, row: Ints, step: Ints, stamina: Ints) -> Candidates:
    attack, defense, base_stamina = rules.base.take(seen.form[row], axis=1)
    # Shaped (defence IVs, cells): the CP that one point of attack is worth.
    worth = raw_cp((1.0, defense + _IVS[:, None], base_stamina + stamina), MULTIPLIERS[step])
    low, high = raw_range(seen.cp[row])
    first = np.maximum(np.ceil(low / worth) - attack, 0)
    stop = np.minimum(np.ceil(high / worth) - attack, len(_IVS))

    cell, defense_iv = np.divmod(np.flatnonzero((first < stop).T), len(_IVS))
    filled = defense_iv * len(row) + cell
    at, attack_iv = expand(_whole(first.take(filled)), _whole(stop.take(filled)))
    cell = cell[at]
    row, step, ivs = row[cell], step[cell], np.array([attack_iv, defense_iv[at], stamina[cell]])
    if seen.ivs is not None:
        keep = ~(np.abs(ivs - seen.ivs.take(row, axis=1)) > 0).any(axis=0)
        row, step, ivs = row[keep], step[keep], ivs.compress(keep, axis=1)
    return Candidates(rows, row, step, ivs)


def _whole(values: Floats) -> Ints:
    return values.astype(np.int64)
