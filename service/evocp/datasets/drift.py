"""Drift: a run of one evolution's latest outcomes that the tables rule out in the same way."""

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.examples import Examples
from evocp.datasets.verdicts import Verdict, Verdicts

WINDOW = 20
# With one outcome in a hundred a typo, chance fills a window so once in thirty million.
ENOUGH = 6
# Between the share of typos and the share that even a slight drift has ruled out.
_BREAK_EVEN = 0.15
# Seven rows in a row that lie beyond all the others reach this score.
_CLEAR_SCORE, _CLEAR_SHIFT = 4.4, 0.01
_SPECIES_OF_A_GENERAL_CHANGE = 10


def is_drifting(examples: Examples, verdicts: Verdicts, rows: Ints) -> bool:
    """`rows` are one evolution's, oldest first. An impossible one may be off either way."""
    rows = rows[-WINDOW:]
    kind = verdicts.kind[rows]
    if np.count_nonzero(kind) < ENOUGH:
        return False
    is_unanswered = kind >= Verdict.IMPOSSIBLE
    ways = (is_unanswered | (kind == way) for way in (Verdict.TOO_HIGH, Verdict.TOO_LOW))
    return any(examples.count_distinct(rows[way]) >= ENOUGH for way in ways)


def drift_start(verdicts: Verdicts, rows: Ints) -> int:
    """Where among `rows` the latest change began."""
    ruled_out = verdicts.ruled_out[rows]
    start = _richest_tail(ruled_out, _BREAK_EVEN)
    # The more of them a change rules out, the fewer before it can be taken for its own.
    start = _richest_tail(ruled_out, max(_BREAK_EVEN, ruled_out[start:].mean() / 2))
    return start + _last_shift(verdicts.ratio[rows[start:]])


def general_start(examples: Examples, verdicts: Verdicts, rows: Ints) -> int | None:
    """The row from which most species are off, if they are. It pools those with few outcomes."""
    if not len(rows):
        return None
    rows = rows[_richest_tail(verdicts.ruled_out[rows], 0.4) :]
    _, species = np.unique(np.array(examples.batch.species)[rows], return_inverse=True)
    seen, ruled_out = np.bincount(species), np.bincount(species, verdicts.ruled_out[rows])
    off = int((2 * ruled_out >= seen).sum())
    is_general = off >= _SPECIES_OF_A_GENERAL_CHANGE and 2 * off > len(seen)
    return int(rows[0]) if is_general else None


def _richest_tail(ruled_out: Mask, break_even: float) -> int:
    """The start of the tail that holds the most outcomes ruled out, beyond that share (CUSUM)."""
    return len(ruled_out) - 1 - int((ruled_out[::-1] - break_even).cumsum().argmax())


def _last_shift(ratio: Floats) -> int:
    """Where the ratio last moved to another level, or 0.

    It splits where the ranks before and after differ most (Mann-Whitney), until no split is clear.
    """
    count = len(ratio)
    if count <= ENOUGH:
        return 0
    ordered, before = np.sort(ratio), np.arange(1, count)
    ranks = ordered.searchsorted(ratio) + ordered.searchsorted(ratio, side="right") - count
    scores = np.abs(ranks.cumsum()[:-1]) / np.sqrt(before * (count - before) * (count + 1) / 3)
    at = int(scores.argmax()) + 1
    shift = abs(np.log(np.median(ratio[at:]) / np.median(ratio[:at])))
    is_clear = scores.max() > _CLEAR_SCORE and shift > _CLEAR_SHIFT
    return at + _last_shift(ratio[at:]) if is_clear else 0
