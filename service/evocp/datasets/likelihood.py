"""How well base stats explain evolutions that really happened.

An outcome's likelihood is the weight of its candidates that evolve to exactly the CP reported, and
to the HP if that was reported too.
"""

from math import log
from typing import Annotated

import numpy as np

from evocp.arrays import IntMatrix, Records, Vector
from evocp.compiling import entry_point, loop, record_type
from evocp.game.levels import MULTIPLIERS
from evocp.game.stats import raw_cp
from evocp.inference.candidates import find_candidates, rescaling, unpack
from evocp.inference.prior import status_of, weight_of
from evocp.inference.records import Fault, FormTable, Rows
from evocp.inference.request.checks import (
    boost_of,
    has_best_iv,
    planned_ivs,
    planned_step,
    raw_readings,
)

# Any outcome may be a slip. This is about a thousandth of the weight that a true one usually has.
SLIP_WEIGHT = 50
_HOPELESS = 20.0


class OtherEnd:
    """What was seen at the other end of a row's evolution."""

    form: int
    cp: float
    hp: float
    tolerance: float
    """How far off, relatively, its CP may be."""
    best_iv: int
    """As the chain between the two has it."""


class Match:
    """What a row's candidates make of the other end. All is 0 if it has none."""

    weight: float
    """Of those that give exactly what was seen."""
    least: float
    most: float
    expected: float
    """The raw CPs that they reach, and the weighted mean of those."""
    attack_iv: float
    defense_iv: float
    stamina_iv: float
    """Their weighted means."""


OTHER_END, MATCH = record_type(OtherEnd), record_type(Match)
_OtherEnds = Annotated[Records, np.empty(0, OTHER_END)]


@entry_point
def match_outcomes(rows: Rows, forms: FormTable, ends: _OtherEnds, power_ups: int) -> Records:
    """A `Match` for each checked row, if the other end was read after this many power-ups."""
    matches = np.zeros(len(rows), MATCH)
    for at in range(len(rows)):
        pokemon, match, form = rows[at], matches[at], forms[ends[at].form]
        if pokemon.fault != Fault.NONE:
            continue
        cps, hps = raw_readings(ends[at].cp, ends[at].tolerance), raw_readings(ends[at].hp, 0.0)
        hps = raw_readings(np.nan, 0.0) if form.has_fixed_hp else hps
        total = 0
        for candidate in find_candidates(pokemon, forms[pokemon.form]):
            step, own_ivs = unpack(candidate)
            ivs = planned_ivs(pokemon, own_ivs)
            if not has_best_iv(ends[at], ivs):
                continue
            weight = weight_of(status_of(pokemon), step, own_ivs)
            scale = rescaling(pokemon, forms[pokemon.form], step, own_ivs)
            step = planned_step(pokemon, step) + boost_of(pokemon) + power_ups
            multiplier = MULTIPLIERS[min(step, len(MULTIPLIERS) - 1)]
            stats = form.attack + ivs[0], form.defense + ivs[1], form.stamina + ivs[2]
            raw = raw_cp(stats, multiplier) * scale
            if _shows(stats, multiplier, (cps[0] / scale, cps[1] / scale), hps):
                match.weight += weight
            match.least = min(match.least, raw) if total else raw
            match.most = max(match.most, raw)
            total += weight
            match.expected += (raw - match.expected) * weight / total
            match.attack_iv += (ivs[0] - match.attack_iv) * weight / total
            match.defense_iv += (ivs[1] - match.defense_iv) * weight / total
            match.stamina_iv += (ivs[2] - match.stamina_iv) * weight / total
    return matches


@entry_point
def score_stats(
    triples: IntMatrix, scores: Vector, rows: Rows, forms: FormTable, ends: _OtherEnds
) -> None:
    """Add to each triple's score the rows' log likelihood, if it were the other end's base stats.

    A triple that falls hopelessly behind is dropped, with a score of -inf, unless it is the first.
    """
    weights = np.zeros(len(triples))
    running = np.arange(len(triples))
    for at in range(len(rows)):
        pokemon = rows[at]
        if pokemon.fault != Fault.NONE:
            continue
        cps, hps = raw_readings(ends[at].cp, 0.0), raw_readings(ends[at].hp, 0.0)
        for candidate in find_candidates(pokemon, forms[pokemon.form]):
            step, ivs = unpack(candidate)
            if not has_best_iv(ends[at], ivs):
                continue
            weight, multiplier = weight_of(status_of(pokemon), step, ivs), MULTIPLIERS[step]
            for one in running:
                stats = triples[one, 0] + ivs[0], triples[one, 1] + ivs[1], triples[one, 2] + ivs[2]
                weights[one] += weight * _shows(stats, multiplier, cps, hps)
        for one in running:
            scores[one] += log(1 + weights[one] / SLIP_WEIGHT)
            weights[one] = 0
        is_kept = (scores[running] > scores[running].max() - _HOPELESS) | (running == 0)
        scores[running[~is_kept]] = -np.inf
        running = running[is_kept]


@loop
def _shows(
    stats: tuple[float, float, float],
    multiplier: float,
    cps: tuple[float, float],
    hps: tuple[float, float],
) -> bool:
    """Whether these stats give a raw CP and HP within those ranges."""
    cp, hp = raw_cp(stats, multiplier), stats[2] * multiplier
    is_shown: bool = (cps[0] <= cp) & (cp < cps[1]) & (hps[0] <= hp) & (hp < hps[1])
    return is_shown
