"""Every (level, IVs) that fits what a player sees.

CP bounds the level; at each level, CP and HP bound the stamina IV; and in each such *cell*, the
attack and defence IVs that give the CP are one run of the form's sorted pairs.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evocp.arrays import Floats, Ints, expand
from evocp.game.iv_pairs import PAIR_IVS
from evocp.game.levels import MULTIPLIERS, SQUARES
from evocp.game.rules import Rules
from evocp.game.stats import MAX_IV, raw_range
from evocp.inference.checked import CheckedBatch

# Work is cut into blocks of about this many candidates. That bounds memory whatever the batch
# holds, and keeps a block in the processor's cache.
_BLOCK = 32_000
_ROWS_AT_ONCE = 512


class Cells(NamedTuple):
    """Each holds at least one candidate."""

    row: Ints
    """Ascending."""
    step: Ints
    stamina: Ints
    start: Ints
    stop: Ints
    """Its run in `rules.pairs.codes`."""

    def take(self, at: Ints | slice) -> "Cells":
        return Cells._make(column[at] for column in self)


class Candidates(NamedTuple):
    row: Ints
    """Ascending."""
    step: Ints
    ivs: Ints
    """Shaped (3, candidates)."""


def find_cells(rules: Rules, checked: CheckedBatch, rows: Ints) -> Iterator[Cells]:
    """The cells of `rows`, in blocks of whole rows. A row that has none cannot exist."""
    rules.pairs.fill(checked.form)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        cells = _cells(rules, checked, rows[first : first + _ROWS_AT_ONCE])
        if checked.ivs is not None or checked.floor is not None:
            cells = _with_allowed_ivs(rules, checked, cells)
        yield from _blocks(cells)


def spread(rules: Rules, checked: CheckedBatch, cells: Cells) -> tuple[Ints, Ints]:
    """Each candidate's cell, and the code of its attack and defence IVs."""
    cell, place = expand(cells.start, cells.stop)
    code = rules.pairs.codes.take(place).astype(np.int64)
    if checked.ivs is None and checked.floor is None:
        return cell, code
    lowest, highest = (end[:2].take(cells.row[cell], axis=1) for end in _iv_limits(checked))
    ivs = PAIR_IVS.take(code, axis=1)
    at = np.flatnonzero(((ivs >= lowest) & (ivs <= highest)).all(axis=0))
    return cell[at], code[at]


def candidates_in(rules: Rules, checked: CheckedBatch, cells: Cells) -> Candidates:
    cell, code = spread(rules, checked, cells)
    ivs = np.vstack([PAIR_IVS[:, code], cells.stamina[cell]])
    return Candidates(cells.row[cell], cells.step[cell], ivs)


def find_candidates(rules: Rules, checked: CheckedBatch, rows: Ints) -> Iterator[Candidates]:
    return (candidates_in(rules, checked, cells) for cells in find_cells(rules, checked, rows))


def _iv_limits(checked: CheckedBatch) -> tuple[Floats, Floats]:
    """The lowest and the highest that each IV can be, both shaped (3, rows)."""
    ivs = np.full((3, len(checked.form)), np.nan) if checked.ivs is None else checked.ivs
    return np.fmax(ivs, 0 if checked.floor is None else checked.floor), np.fmin(ivs, MAX_IV)


def _cells(rules: Rules, checked: CheckedBatch, rows: Ints) -> Cells:
    """In a loop: for each step that a row allows, for each stamina IV that CP and HP allow."""
    form = checked.form[rows]
    base = rules.base.take(form, axis=1)
    worst, best = base, base + MAX_IV
    if checked.ivs is not None or checked.floor is not None:
        worst, best = (base + end.take(rows, axis=1) for end in _iv_limits(checked))
    # Shaped (ends, rows). At a multiplier of 1, ten times CP is product × √stamina.
    raw = np.array(raw_range(checked.shown.take(rows, axis=1)))
    cp, hp = 10 * raw[:, 0], np.where(rules.fixed_hp[form], np.nan, raw[:, 1])
    root = cp / (best[0] * np.sqrt(best[1]), worst[0] * np.sqrt(worst[1]))

    first, last = checked.steps.take(rows, axis=1)
    at, step = expand(first, last + 1)
    square, stamina = SQUARES[step], base[2][at]
    by_cp, by_hp = (root.take(at, axis=1) / square) ** 2, hp.take(at, axis=1) / MULTIPLIERS[step]
    lowest = np.fmax(np.fmax(by_cp[0], by_hp[0]), worst[2][at])
    highest = np.fmin(np.fmin(by_cp[1], by_hp[1]), best[2][at] + 1)
    level, iv = expand(*np.ceil([lowest - stamina, highest - stamina]).astype(np.int64))

    at = at[level]
    products = cp.take(at, axis=1) / (square[level] * np.sqrt(stamina[level] + iv))
    places = rules.pairs.place(np.concatenate((form[at],) * 2), products.ravel())
    start, stop = places.reshape(2, -1)
    return Cells(rows[at], step[level], iv, start, stop).take((start < stop).nonzero()[0])


def _with_allowed_ivs(rules: Rules, checked: CheckedBatch, cells: Cells) -> Cells:
    counts = [
        np.bincount(spread(rules, checked, block)[0], minlength=len(block.row))
        for block in _blocks(cells)
    ]
    return cells.take(np.flatnonzero(np.concatenate(counts))) if counts else cells


def _blocks(cells: Cells) -> Iterator[Cells]:
    sizes = (cells.stop - cells.start).cumsum()
    if not len(sizes) or sizes[-1] <= _BLOCK:
        yield from [cells] * bool(len(sizes))
        return
    cuts = cells.row.searchsorted(cells.row[sizes.searchsorted(np.arange(0, sizes[-1], _BLOCK))])
    for first, stop in pairwise(sorted({*cuts.tolist(), len(sizes)})):
        yield cells.take(slice(first, stop))
