"""Telling a slip of the pen from evidence that the game has changed.

A row that the tables rule out is a slip when it stands alone, and evidence when enough of its
evolution's other rows are ruled out too.
"""

import numpy as np

from evocp.arrays import Floats, Mask
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.agreement import Agreement, judge, multipliers
from evocp.evaluation.examples import Examples
from evocp.game.rules import Rules

GROSS = np.log(3)
"""No rebalance moves a log ratio this far, and a wrong digit count moves it further."""
_SWAPS = (("cp", "cp_new"), ("cp", "hp"), ("hp", "cp_new"))
_MAD_TO_DEVIATION = 1.48
_SAMPLE = 300


def is_evidence(ruled_out: Mask) -> bool:
    """Whether so many of one group's rows are ruled out that they cannot all be slips."""
    return bool(ruled_out.sum() >= max(2, 0.1 * len(ruled_out)))


def is_another_edition(agreement: Agreement) -> bool:
    """Where most rows are ruled out, the tables are no guide to any."""
    return bool(agreement.ruled_out.mean() >= 0.5)


def find_slips(rules: Rules, examples: Examples, agreement: Agreement) -> dict[int, str]:
    """By row, why it looks like a slip."""
    cp, actual = examples.batch.numbers["cp"], examples.evolved_cp
    expected = np.log(multipliers(rules, examples))
    departure = np.log((actual + 0.5) / (cp + 0.5)) - expected
    is_swapped = _looks_swapped(departure, expected)
    # However many other evolutions have drifted, a starter still has the tables to go by.
    trusts_tables = examples.are_outcomes or not is_another_edition(agreement)
    ruled_out = agreement.ruled_out

    slips = dict.fromkeys(is_swapped.nonzero()[0].tolist(), "cp and cp_new look swapped.")
    for (species, target), rows in examples.by_evolution().items():
        rows = rows[~is_swapped[rows]]
        is_lone = examples.count_distinct(rows[ruled_out[rows]]) < 2
        if trusts_tables and (is_lone or not is_evidence(ruled_out[rows])):
            # An evolution that the tables cannot name a target of has only its own rows to go by.
            strays = ruled_out[rows] & bool(target or not agreement.unanswered[rows].all())
            reason = f"The tables rule it out, and no run of other {species} rows agrees with it."
        else:
            strays = _far_from_the_rest(departure[rows], cp[rows], is_named=bool(target))
            reason = f"Its ratio of CPs is far from the other {species} rows', or from the tables'."
        for row in rows[strays].tolist():
            slips[row] = f"CP {cp[row]:.0f} to {actual[row]:.0f} looks like a slip. {reason}"
    return slips


def refuse_swapped_columns(rules: Rules, examples: Examples) -> None:
    """Raise if a whole file makes sense only with two of its columns the other way round."""
    sample = examples.take(np.arange(0, len(examples), len(examples) // _SAMPLE + 1))
    if not is_another_edition(judge(rules, sample)):
        return
    columns = (
        {"hp": sample.batch.column("hp")} | sample.batch.numbers | {"cp_new": sample.evolved_cp}
    )
    expected = np.log(multipliers(rules, sample))
    is_inverse = _looks_swapped(np.log(columns["cp_new"] / columns["cp"]) - expected, expected)
    for one, other in _SWAPS:
        swapped = columns | {one: columns[other], other: columns[one]}
        if np.isnan(swapped["cp"] + (evolved := swapped.pop("cp_new"))).mean() > 0.5:
            continue
        agreement = judge(rules, Examples(sample.with_numbers(swapped).batch, evolved))
        if agreement.ruled_out.mean() < 0.2 or is_inverse.mean() > 0.5:
            detail = f"The columns {one} and {other} look swapped: most rows make sense only so."
            raise EvocpError(ErrorCode.INVALID_FILE, detail, one)


def _looks_swapped(departure: Floats, expected: Floats) -> Mask:
    """Where CP fell by about as much as it should have risen, and that is a good deal."""
    is_inverse: Mask = (expected > 0.3) & (np.abs(departure + 2 * expected) < 0.3 * expected)
    return is_inverse


def _far_from_the_rest(departure: Floats, cp: Floats, *, is_named: bool) -> Mask:
    if len(departure) < 3:  # Too few to outvote each other.
        is_gross: Mask = np.abs(departure) > GROSS
        return is_gross
    distance: Floats = np.abs(departure - np.median(departure))
    # A CP of 10 stands for any below it, and unnamed targets differ among themselves.
    least = np.where(cp <= 10, GROSS, 0.12 + 3 / cp if is_named else np.log(2))
    is_far: Mask = distance > np.clip(6 * _MAD_TO_DEVIATION * np.median(distance), least, GROSS)
    # A file that spans a rebalance has two clusters, and neither is made of slips.
    return distance > GROSS if is_evidence(is_far) and is_far.sum() > 2 else is_far
