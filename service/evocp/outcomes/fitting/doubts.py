"""Reasons not to believe fitted stats. Bad evidence must move no CP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evocp.arrays import Ints, Mask
from evocp.datasets.drift import ENOUGH
from evocp.datasets.reported import RECENT
from evocp.datasets.review import Review
from evocp.datasets.verdicts import multipliers
from evocp.outcomes.fitting.family import MOSTLY, Family, FittedStats

_FEWEST_TO_CHECK = 4  # Any stats explain fewer outcomes of an evolution than this.
_MOST_POWER_UPS = 12
_SAME_GROWTH = 0.02
_MORE_THAN_SLIPS = 0.05
_UNEXPLAINED = "no stats explain nearly all of the outcomes."


@dataclass(frozen=True)
class Trial:
    """A family's fit, before it is believed."""

    family: Family
    start: Ints
    """The stats that it started from."""
    fitted: FittedStats

    @cached_property
    def explained(self) -> Mask:
        return self.family.explained(self.fitted)


def find_doubts(review: Review, trials: Sequence[Trial]) -> list[str | None]:
    """For each trial, why its stats are not to be believed, if they are not."""
    if review.general_start is None:
        return [_of_one(review, trial) for trial in trials]
    # Where most species have changed, those with few outcomes rest on those that have more.
    telling = [one for one in trials if _has_enough(one.family)]
    explained = np.array([is_so for one in telling for is_so in one.explained])
    if len(explained) < _FEWEST_TO_CHECK * ENOUGH:
        return ["most species have changed, and there are too few outcomes yet."] * len(trials)
    if explained.mean() < MOSTLY:
        return [_UNEXPLAINED] * len(trials)
    overall = _other_cause(review, telling)
    return [overall or _if_poor(trial) for trial in trials]


def _of_one(review: Review, trial: Trial) -> str | None:
    if not review.has_drifted[trial.family.places].any():  # An estimate, made again.
        return _if_poor(trial)
    if not trial.family.is_mostly(trial.explained):
        return _UNEXPLAINED
    return _other_cause(review, [trial])


def _if_poor(trial: Trial) -> str | None:
    return _UNEXPLAINED if (~trial.explained).sum() > max(3, len(trial.explained) / 4) else None


def _has_enough(family: Family) -> bool:
    return len(family.places) >= _FEWEST_TO_CHECK * len({*family.after["form"].tolist()})


def _other_cause(review: Review, trials: Sequence[Trial]) -> str | None:
    """Why outcomes that new stats do explain may still be no rebalance."""
    if mistake := _common_mistake(review, trials):
        return f"the outcomes fit the tables if {mistake}."
    start = min(trial.family.places[0] for trial in trials)
    if _is_like_new_multipliers(review, start):
        return "many species are off, yet grow as before. Have the levels' multipliers changed?"
    if _has_one_witness(review, trials, start):
        return "only one of several reporters has seen the change."
    return None


def _common_mistake(review: Review, trials: Sequence[Trial]) -> str | None:
    """A way of misreporting under which the old stats give most of what the new ones explain."""
    best, total = [], 0
    for trial in trials:
        evidence = trial.family.take(_is_evidence(review, trial))
        total += len(evidence.places)
        for link in evidence.links:
            if len((own := evidence.between(*link)).places):
                counts = {how: int(exact.sum()) for how, exact in _mistakes(own, trial.start)}
                best.append(max((count, how) for how, count in counts.items()))
    return max(best)[1] if best and sum(count for count, _ in best) >= MOSTLY * total else None


def _mistakes(own: Family, stats: Ints) -> Iterator[tuple[str, Mask]]:
    """Each mistake, and those of one evolution's outcomes that `stats` give if it was made."""
    for count in range(1, _MOST_POWER_UPS + 1):
        yield f"they were read after {count} power-ups", own.exact(stats, count)

    purified = own.before.copy()
    purified["purify"] = 1
    yield "they were purified first", replace(own, before=purified).exact(stats)

    before, after = own.before.copy(), own.after.copy()
    before["hp"], after["hp"] = np.nan, own.before["hp"]
    yield "hp was read after evolving", replace(own, before=before, after=after).exact(stats)

    rules, ends = own.rules, [own.before["form"][0], own.after["form"][0]]
    source, target = (own.forms[end] for end in ends)
    for chain in np.flatnonzero(rules.dex[rules.chains.source] == rules.dex[source]):
        other = [rules.chains.source[chain], rules.chains.target[chain]]
        if other != [source, target]:
            theirs = stats.copy()
            theirs[ends] = rules.base.T[other]
            was, became = rules.display[other]
            how = "they did not evolve" if was == became else f"they went from {was} to {became}"
            yield how, own.exact(theirs)


def _is_like_new_multipliers(review: Review, start: int) -> bool:
    """Whether, from this row on, many species are off while their CPs grow as they did."""
    is_recent = review.is_credible & (np.arange(len(review.examples)) >= start)
    others = review.verdicts.ruled_out[is_recent & ~review.has_drifted]
    if review.general_start is None and others.sum() <= max(2, _MORE_THAN_SLIPS * len(others)):
        return False
    recent, is_off = review.examples.take(is_recent), review.verdicts.ruled_out[is_recent]
    shift = recent.log_ratio - np.log(multipliers(review.rules, recent))
    for rows in recent.by_evolution.values():
        shift[rows] = np.median(shift[rows])
    return bool(np.median(np.abs(shift[is_off])) < _SAME_GROWTH)


def _has_one_witness(review: Review, trials: Sequence[Trial], start: int) -> bool:
    """Reporters without a name count as one, for as long as they go on reporting."""
    reporter = review.examples.batch.column("reporter", 0)
    credible = np.flatnonzero(review.is_credible)
    active = {*reporter[credible[-RECENT:]]} - {0} | {*reporter[credible[credible >= start]]}
    evidence = np.concatenate([one.family.places[_is_evidence(review, one)] for one in trials])
    return len({*reporter[evidence]}) == 1 < len(active)


def _is_evidence(review: Review, trial: Trial) -> Mask:
    """The outcomes that the new stats explain, and that the tables rule out."""
    return trial.explained & review.verdicts.ruled_out[trial.family.places]
