"""Finding the very whole numbers that a rebalance changed.

While one end of an evolution is known, so are its candidates. Every triple of stats for the other
end can then be scored by how likely it makes the outcomes, and the true one stands out. Where
neither end is known, the source can still be told by the gaps among the CPs that it can have.
"""

from typing import Any, NamedTuple

import numpy as np

from evocp.arrays import Floats, Ints, Mask, Records
from evocp.datasets.likelihood import SLIP_WEIGHT, match_outcomes, score_stats
from evocp.game.stats import MAX_IV, MIDDLE_IV, raw_cp
from evocp.outcomes.fitting.family import MOSTLY, Family, FittedStats

_PENALTY = 5.0  # In log likelihood, for each stat that changes: about the log of its choices.
_DECISIVE = 4.0  # A rival this far behind has a chance of 2%.
_MOST_OUTCOMES = 120
_LEAST_MARGIN = 0.002
_FEWEST_FOR_A_SOURCE, _FEWEST_FOR_A_RELATIVE = 30, 6
_SOURCES_TRIED = 3
_A_ROUND, _SURVIVING = 5, 0.6  # After so many outcomes, this share of the triples goes on.
_MOST_TO_REFINE = 40
_RATIO_TOLERANCE = 0.005


class _Search(NamedTuple):
    form: int
    stats: Ints
    gain: float
    """In log likelihood, less the penalty."""
    margin: float


def pin_few(family: Family, stats: Ints) -> FittedStats:
    """For a family of which most is as in `stats`. It changes one form at a time."""
    stats, margin = stats.copy(), np.zeros(len(stats))
    unsearched = set(family.observed)
    while unsearched and not family.exact(stats).all():
        searches = [_search_changes(family, stats, form, 2) for form in sorted(unsearched)]
        best, *rivals = sorted(searches, key=lambda search: -search.gain)
        best = _search_changes(family, stats, best.form, 3)
        if best.gain <= 0:
            break
        shift = _furthest(stats[best.form], best.stats[None])
        stats[best.form], margin[best.form] = best.stats, best.margin
        unsearched.remove(best.form)
        # Few outcomes may not tell a stronger target from a weaker source.
        for rival in rivals:
            is_close = rival.gain > max(best.gain - _DECISIVE, 0)
            if is_close and rival.form in family.relatives(best.form):
                margin[[best.form, rival.form]] = shift
    return FittedStats(stats, margin, margin)


def refine_source(family: Family, estimate: FittedStats) -> dict[int, Ints]:
    """The mean stats of the most observed source, weighing each on a grid by its likelihood.

    Unlike least squares, that knows that IVs end at 0 and 15, and which levels are common.
    """
    is_telling = _is_telling(family.before)
    if not is_telling.any():
        return {}
    form = int(np.bincount(family.before["form"][is_telling]).argmax())
    rows = np.flatnonzero(is_telling & (family.before["form"] == form))
    own = family.take(rows[-_MOST_TO_REFINE:])
    room = min(1.5 * estimate.margin[form], 0.3)
    # One axis moves all three stats together, and the other moves stamina against the rest.
    strength, shape = np.mgrid[-1:1:13j, -1:1:9j].reshape(2, -1)
    lean = shape * 0.08 / np.sqrt(len(own.places))
    change = np.column_stack([strength * room / 2 - lean / 3] * 2 + [strength * room / 2 + lean])
    triples = (estimate.stats[form] + MIDDLE_IV) * np.exp(change) - MIDDLE_IV
    triples = np.maximum(np.rint(triples), 1).astype(np.int64)
    scores = _score_as_source(family, estimate.stats, triples, own.before, own.after, blurred=True)
    weights = np.exp(scores - scores.max() - (strength * room / 0.2) ** 2 / 2)
    return {form: np.rint(weights @ triples / weights.sum()).astype(np.int64)}


def pin_near(family: Family, estimate: FittedStats, published: Ints) -> dict[int, Ints]:
    """By form, the exact stats that lie near the estimates, where the outcomes bear them out."""
    counts = np.bincount(family.before["form"][_is_telling(family.before)], minlength=1)
    source = int(counts.argmax())
    if counts[source] < _FEWEST_FOR_A_SOURCE:
        return {}
    triples = _likeliest_sources(family, estimate, source, published[source])
    tries = [_pin_relatives(family, estimate, source, triple) for triple in triples]
    best = max(tries, key=lambda pinned: family.exact(_with(estimate.stats, pinned)).sum())
    return best if len(best) > 1 else {}


def _pin_relatives(family: Family, estimate: FittedStats, form: int, own: Ints) -> dict[int, Ints]:
    """Given one form's stats, those that follow from them, from evolution to evolution."""
    pinned = {form: own}
    reached = [form]
    for known in reached:  # It grows as it is walked.
        for relative in family.relatives(known).difference(pinned):
            link, stats = family.between(known, relative), _with(estimate.stats, pinned)
            if len(link.places) < _FEWEST_FOR_A_RELATIVE:
                continue
            ratio = _strength(estimate.stats[relative]) / _strength(estimate.stats[known])
            room = 1 + _RATIO_TOLERANCE + estimate.ratio_margin[relative] / 2
            strengths = _strength(stats[known]) * ratio * np.array([1 / room, room])
            triples = _triples(stats[relative], [0.2, 0.25, 0.2], strengths, 3)
            found = _search(link, stats, relative, triples, np.zeros(len(triples)))
            stats[relative] = found.stats
            if not found.margin and link.exact(stats).mean() >= MOSTLY:
                pinned[relative] = found.stats
                reached.append(relative)
    return pinned


def _with(stats: Ints, pinned: dict[int, Ints]) -> Ints:
    return np.array([pinned.get(form, own) for form, own in enumerate(stats)])


def _search_changes(family: Family, stats: Ints, form: int, most_changed: int) -> _Search:
    """Among the triples that differ from the form's own in at most so many stats."""
    own, others = family.ends_of(form)
    now, ends = _strength(stats[form]), family.as_other_ends(own)
    expected = match_outcomes(*family.under(stats, others), ends, 0)["expected"]
    at_middle_ivs = others["cp"] * now / _strength(stats.T)[others["form"]]
    implied = now * own["cp"] / np.where(expected > 0, expected, at_middle_ivs)
    strengths = np.quantile(implied, [0.25, 0.75]) * [0.985, 1.015]
    triples = _triples(stats[form], [0.4] * 3, strengths, most_changed)
    return _search(family, stats, form, triples, -_PENALTY * (triples != stats[form]).sum(axis=1))


def _search(family: Family, stats: Ints, form: int, triples: Ints, scores: Floats) -> _Search:
    """`scores` is what each triple starts with. The gain is over the first."""
    own, others = (rows[-_MOST_OUTCOMES:] for rows in family.ends_of(form))
    order = np.argsort(~(_is_telling(own) | _is_telling(others)), kind="stable")
    own, others = own[order], others[order]
    score_stats(triples, scores, *family.under(stats, others), family.as_other_ends(own))
    best = int(scores.argmax())
    plausible = triples[scores > scores[best] - _DECISIVE]
    margin = _furthest(triples[best], plausible) + _LEAST_MARGIN if len(plausible) > 1 else 0.0
    return _Search(form, triples[best], float(scores[best] - scores[0]), margin)


def _likeliest_sources(family: Family, estimate: FittedStats, form: int, published: Ints) -> Ints:
    """The triples under which its outcomes' own CP and HP are likeliest, and evolve about right."""
    now, is_own = estimate.stats[form], (family.before["form"] == form) & _is_telling(family.before)
    room = min(estimate.margin[form] + 0.01, 0.05)
    triples = _triples(now, [0.15, 0.25, room], _strength(now) * np.array([1 - room, 1 + room]), 3)
    triples = np.vstack([published, triples[(triples != published).any(axis=1)]])
    scores = _PENALTY * (np.arange(len(triples)) == 0)

    before, after = family.before[is_own][::-1], family.after[is_own][::-1]
    for start in range(0, min(len(before), _MOST_OUTCOMES), _A_ROUND):
        some = slice(start, start + _A_ROUND)
        scores += _score_as_source(family, estimate.stats, triples, before[some], after[some])
        leading = np.argsort(-scores)[: max(int(len(triples) * _SURVIVING), 4 * _SOURCES_TRIED)]
        triples, scores = triples[leading], scores[leading]
    return triples[:_SOURCES_TRIED]


def _score_as_source(
    family: Family,
    stats: Ints,
    triples: Ints,
    before: Records,
    after: Records,
    *,
    blurred: bool = False,
) -> Floats:
    """Each triple's log likelihood, with each target scaled to keep the estimated ratio of CPs."""
    scale = (triples + MIDDLE_IV) / (stats[before["form"][0]] + MIDDLE_IV)
    targets = (stats[after["form"]] + MIDDLE_IV) * scale[:, None] - MIDDLE_IV
    every = np.vstack([triples, targets.reshape(-1, 3)])
    rows, ends = np.tile(before, len(triples)), np.tile(family.as_other_ends(after), len(triples))
    rows["form"] = np.arange(len(triples)).repeat(len(before))
    ends["form"] = np.arange(len(triples), len(every))
    ends["tolerance"], ends["hp"] = _RATIO_TOLERANCE + 0.5 / rows["cp"], np.nan
    weights = match_outcomes(*family.under(every, rows, blurred=blurred), ends, 0)["weight"]
    scores: Floats = np.log1p(weights / SLIP_WEIGHT).reshape(len(triples), -1).sum(axis=1)
    return scores


def _triples(now: Ints, reach: list[float], strengths: Floats, most_changed: int) -> Ints:
    """`now`, and then the triples within `reach` of it, relatively, whose strength is in range."""
    steps = np.maximum(now * reach, np.multiply(reach, 40)).astype(np.int64) + 1
    _, defenses, staminas = map(np.arange, np.maximum(now - steps, 1), now + steps + 1)
    defense, stamina = (values.ravel() for values in np.meshgrid(defenses, staminas))
    # The range of strengths leaves each defence and stamina a short run of attacks.
    per_attack = _strength((1 - MIDDLE_IV, defense, stamina))
    weakest, strongest = strengths[:, None] / per_attack - MIDDLE_IV
    longest_run = int((strongest - weakest).max()) + 1
    attack = np.ceil(weakest).astype(np.int64)[:, None] + np.arange(longest_run)
    is_in_reach = (attack >= 1) & (abs(attack - now[0]) <= steps[0])
    pair, run = np.nonzero(is_in_reach & (attack <= strongest[:, None]))
    triples = np.column_stack([attack[pair, run], defense[pair], stamina[pair]])
    changed = (triples != now).sum(axis=1)
    return np.vstack([now, triples[(changed > 0) & (changed <= most_changed)]])


def _strength(stats: Any) -> Any:
    """Raw CP at middle IVs and a multiplier of 1."""
    return raw_cp([stat + MIDDLE_IV for stat in stats], 1.0)


def _is_telling(rows: Records) -> Mask:
    """Those that give more than CP. They have far fewer candidates."""
    telling: Mask = (rows["hp"] > 0) | (rows["stardust"] > 0) | (rows["level"] > 0)
    return telling


def _furthest(stats: Ints, others: Ints) -> float:
    """The most, relatively, by which any of `others` changes a CP."""
    corners = np.indices((2, 2, 2)).reshape(3, 1, -1) * MAX_IV
    theirs = raw_cp(others.T[:, :, None] + corners, 1.0)
    own = raw_cp(stats[:, None, None] + corners, 1.0)
    return float(np.expm1(np.abs(np.log(theirs / own)).max()))
