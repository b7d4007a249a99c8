"""Drift: a run of one evolution's latest outcomes that the tables rule out in the same way."""

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.evaluation.agreement import Agreement
from evocp.evaluation.examples import ALLOWED_BY, Examples
from evocp.game.rules import Rules

WINDOW = 20
# With one outcome in a hundred a typo, chance fills a window so once in thirty million.
_ENOUGH = 6
# Between the share of typos and the share that even a slight drift has ruled out.
_BREAK_EVEN = 0.15
# Seven rows in a row that lie beyond all the others reach this score.
_CLEAR_SCORE, _CLEAR_SHIFT = 4.4, 0.01


def is_drifting(examples: Examples, agreement: Agreement, rows: Ints) -> bool:
    """`rows` are one evolution's, oldest first."""
    rows = rows[-WINDOW:]
    ways = (agreement.too_high, agreement.too_low, agreement.unanswered)
    return any(examples.count_distinct(rows[way[rows]]) >= _ENOUGH for way in ways)


def drift_start(ruled_out: Mask) -> int:
    """Where the run begins: the start of the tail that is richest in outcomes ruled out (CUSUM)."""
    return len(ruled_out) - 1 - int((ruled_out[::-1] - _BREAK_EVEN).cumsum().argmax())


def last_shift(ratio: Floats) -> int:
    """Where the ratio last moved to another level, or 0.

    It splits where the ranks before and after differ most (Mann-Whitney), until no split is clear.
    """
    count = len(ratio)
    if count <= _ENOUGH:
        return 0
    ordered, before = np.sort(ratio), np.arange(1, count)
    ranks = ordered.searchsorted(ratio) + ordered.searchsorted(ratio, side="right") - count
    scores = np.abs(ranks.cumsum()[:-1]) / np.sqrt(before * (count - before) * (count + 1) / 3)
    at = int(scores.argmax()) + 1
    shift = abs(np.log(np.median(ratio[at:]) / np.median(ratio[:at])))
    return (
        at + last_shift(ratio[at:]) if scores.max() > _CLEAR_SCORE and shift > _CLEAR_SHIFT else 0
    )


def of_an_earlier_game(rules: Rules, examples: Examples, agreement: Agreement) -> Mask:
    """The outcomes that these tables rule out, and that the ones in use before them allowed."""
    allowed_by, time = examples.batch.column(ALLOWED_BY), examples.batch.column("time")
    in_use_from = time[allowed_by == rules.version].min(initial=np.inf)
    is_earlier: Mask = agreement.ruled_out & (allowed_by > 0) & (time <= in_use_from)
    return is_earlier


def superseded(rules: Rules, examples: Examples, agreement: Agreement) -> dict[int, str]:
    """By row, why it no longer describes the game. Examples without a `time` all still do."""
    time = examples.batch.column("time")
    if np.isnan(time).any():
        return {}
    ruled_out, is_earlier = agreement.ruled_out, of_an_earlier_game(rules, examples, agreement)
    reasons = dict.fromkeys(np.flatnonzero(is_earlier).tolist(), "It is from before these tables.")
    for (species, _), rows in examples.by_evolution().items():
        rows = rows[time[rows].argsort(kind="stable")]
        rows = rows[~is_earlier[rows]]
        if is_drifting(examples, agreement, rows):
            start = drift_start(ruled_out[rows])
            start += last_shift(agreement.ratio[rows[start:]])
            reasons |= dict.fromkeys(rows[:start].tolist(), f"It is from before {species} drifted.")
        elif len(rows) > WINDOW:
            reason = f"The tables rule it out, and the latest {species} rows agree with them."
            reasons |= dict.fromkeys(rows[ruled_out[rows]].tolist(), reason)
    return reasons
