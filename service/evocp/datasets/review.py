"""Judging observations once: which describe today's game, and what they say of the tables.

A row that the tables rule out is a slip when it stands alone, and evidence when enough of its
evolution's other rows are ruled out too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.drift import ENOUGH, WINDOW, drift_start, general_start, is_drifting
from evocp.datasets.examples import ALLOWED_BY, Examples, Pair
from evocp.datasets.observations import Observations
from evocp.datasets.verdicts import Verdict, Verdicts, judge, multipliers
from evocp.game.rules import Rules

GROSS = np.log(3)
"""No rebalance moves a log ratio this far, and a wrong digit count moves it further."""
_MAD_TO_DEVIATION = 1.48


@dataclass(frozen=True)
class Review:
    """Rows are known by their place in `observations`, the oldest first."""

    rules: Rules
    observations: Observations
    verdicts: Verdicts
    is_credible: Mask
    """All but swapped and gross slips, contradicted reporters' rows, and an earlier game's."""
    is_slip: Mask
    """The swapped and the gross ones."""
    drifts: dict[Pair, Ints]
    """For each evolution that has drifted, its credible rows since then."""
    general_start: int | None
    """The row from which most species have drifted, if they have."""
    contradicted: list[str]
    """The reporters whose outcomes the others' contradict."""
    left_out: dict[int, str]
    """By row, why it should neither be learned nor scored by."""

    @property
    def examples(self) -> Examples:
        return self.observations.examples

    @cached_property
    def has_drifted(self) -> Mask:
        """The credible rows since their evolution drifted, or since most species did."""
        found = np.zeros(len(self.examples), dtype=np.bool_)
        for rows in self.drifts.values():
            found[rows] = True
        if self.general_start is not None:
            found[self.general_start :] = self.is_credible[self.general_start :]
        return found

    @property
    def is_kept(self) -> Mask:
        return ~np.isin(np.arange(len(self.examples)), list(self.left_out))

    def kept(self) -> Observations:
        return self.observations.without(self.left_out)


def review(
    rules: Rules, observations: Observations, *, in_order: bool = False, any_edition: bool = False
) -> Review:
    """Drift is sought where every row has a `time`, or `in_order` says that the oldest is first.

    `any_edition` says that the rows need not be from today's game.
    """
    time = observations.examples.batch.column("time")
    if not np.isnan(time).any():
        in_order, order = True, time.argsort(kind="stable")
        examples, numbers = observations.examples.take(order), observations.numbers[order]
        observations = replace(observations, examples=examples, numbers=numbers)
    examples = observations.examples
    verdicts = judge(rules, examples)
    if any_edition:
        # Weedle's CP falls today and rose in 2016. Only other species show if that is a swap.
        rises, is_swapped = multipliers(rules, examples) > 1, verdicts.kind == Verdict.SWAPPED
        if 2 * is_swapped[rises].sum() < rises.sum():
            verdicts.kind[is_swapped & ~rises] = Verdict.TOO_HIGH
    is_slip = (verdicts.kind >= Verdict.SWAPPED) | (np.abs(np.log(verdicts.ratio)) > GROSS)
    # The verdicts of an evolution that the tables lack rest on no stats.
    is_slip &= verdicts.kind != Verdict.NO_SUCH_EVOLUTION
    is_earlier = _of_an_earlier_game(rules, examples, verdicts)
    reporters = list(_contradicted(examples, verdicts, ~is_slip & ~is_earlier))
    is_contradicted = np.isin(examples.batch.column("reporter"), reporters)
    is_credible = ~(is_slip | is_earlier | is_contradicted)

    left_out = _each(is_earlier, "It is from before these tables.")
    left_out |= _each(is_contradicted, "Other reporters contradict this one.")
    left_out |= _slips(examples, np.flatnonzero(is_slip), "Its numbers look swapped or mistyped.")
    start = general_start(examples, verdicts, np.flatnonzero(is_credible)) if in_order else None
    if start is not None:
        left_out = dict.fromkeys(range(start), "It is from before most species drifted.") | left_out
    is_file = ALLOWED_BY not in examples.batch.numbers
    is_foreign = start is not None or (is_file and verdicts.is_another_edition)

    drifts = {}
    for (species, target), rows in examples.by_evolution.items():
        rows = rows[is_credible[rows] & (rows >= (start or 0))]
        is_drift = in_order and is_drifting(examples, verdicts, rows)
        if is_drift:
            old, rows = np.split(rows, [0 if start is not None else drift_start(verdicts, rows)])
            left_out |= dict.fromkeys(old.tolist(), f"It is from before {species} drifted.")
            drifts[species, target] = rows
        # Enough recent rows that show no drift clear the tables, whatever the older ones say.
        is_cleared = in_order and len(rows) > WINDOW and not is_drift
        is_disputed = not is_cleared and _is_evidence(examples, verdicts, rows)
        if is_foreign or is_disputed:
            slips = rows[_far_from_the_rest(examples, rows, is_named=bool(target))]
            reason = f"Its ratio is far from the other {species} rows'."
        else:
            slips = rows[verdicts.ruled_out[rows]]
            reason = f"The tables rule it out, and no run of other {species} rows agrees with it."
        left_out |= _slips(examples, slips, reason)
    names = [observations.reporters[code] for code in reporters]
    found = verdicts, is_credible, is_slip, drifts, start
    return Review(rules, observations, *found, names, left_out)


def _of_an_earlier_game(rules: Rules, examples: Examples, verdicts: Verdicts) -> Mask:
    """The outcomes that these tables rule out, and that the ones in use before them allowed."""
    allowed_by, time = examples.batch.column(ALLOWED_BY), examples.batch.column("time")
    in_use_from = time[allowed_by == rules.version].min(initial=np.inf)
    is_earlier: Mask = verdicts.ruled_out & (allowed_by > 0) & (time <= in_use_from)
    return is_earlier


def _contradicted(examples: Examples, verdicts: Verdicts, is_usable: Mask) -> Iterator[int]:
    """The reporters who say that an evolution has changed, while others find that it has not."""
    reporter, actual = examples.batch.column("reporter", 0), examples.evolved_cp
    evolution = np.empty(len(examples), dtype=np.int64)
    for number, rows in enumerate(examples.by_evolution.values()):
        evolution[rows] = number
    codes, counts = np.unique(reporter[verdicts.ruled_out & is_usable], return_counts=True)
    for code in codes[(codes > 0) & (counts >= ENOUGH)]:
        own = np.flatnonzero((reporter == code) & is_usable)
        claims = own[verdicts.ruled_out[own]]
        if len(claims) < len(own) / 10:  # No more than anyone's slips.
            continue
        agreeing = denying = 0
        for number in np.unique(evolution[claims]):
            claimed = claims[evolution[claims] == number]
            others = np.flatnonzero((evolution == number) & (reporter != code) & is_usable)
            others = others[others > claimed[0]][-WINDOW:]
            # A vague outcome would fit the claimed change too, and so denies nothing.
            unchanged = actual[others] / np.median(verdicts.ratio[claimed])
            is_telling = (unchanged < verdicts.least[others]) | (unchanged > verdicts.most[others])
            agreeing += int(verdicts.ruled_out[others].sum())
            denying += int((is_telling & ~verdicts.ruled_out[others]).sum())
        if denying >= max(ENOUGH, 3 * agreeing):
            yield int(code)


def _is_evidence(examples: Examples, verdicts: Verdicts, rows: Ints) -> bool:
    """Whether so many of one evolution's rows are ruled out that they cannot all be slips."""
    ruled_out = rows[verdicts.ruled_out[rows]]
    return examples.count_distinct(ruled_out) >= 2 and len(ruled_out) >= len(rows) / 10


def _far_from_the_rest(examples: Examples, rows: Ints, *, is_named: bool) -> Mask:
    if len(rows) < 3:  # Too few to outvote each other.
        return np.zeros(len(rows), dtype=np.bool_)
    cp = examples.batch.numbers["cp"][rows]
    ratio = examples.log_ratio[rows]
    distance: Floats = np.abs(ratio - np.median(ratio))
    # A CP of 10 stands for any below it, and unnamed targets differ among themselves.
    least = np.where(cp <= 10, GROSS, 0.12 + 3 / cp if is_named else np.log(2))
    is_far: Mask = distance > np.clip(6 * _MAD_TO_DEVIATION * np.median(distance), least, GROSS)
    # A file that spans a rebalance has two clusters, and neither is made of slips.
    return distance > GROSS if is_far.sum() > max(2, len(rows) / 10) else is_far


def _slips(examples: Examples, rows: Ints, reason: str) -> dict[int, str]:
    cp, actual = examples.batch.numbers["cp"], examples.evolved_cp
    return {
        row: f"CP {cp[row]:.0f} to {actual[row]:.0f} looks like a slip. {reason}"
        for row in rows.tolist()
    }


def _each(rows: Mask, reason: str) -> dict[int, str]:
    return dict.fromkeys(np.flatnonzero(rows).tolist(), reason)
