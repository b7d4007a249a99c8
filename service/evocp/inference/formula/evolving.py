"""Evolving every candidate of a Pokémon, and summing up the CPs that they reach."""

from math import ceil

import numpy as np

from evocp.arrays import Ints
from evocp.compiling import entry_point, loop
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.levels import LEVELS, MULTIPLIERS
from evocp.game.stats import SLACK, raw_cp, shown
from evocp.inference.candidates import find_candidates, rescaling, unpack
from evocp.inference.outputs import CONFIDENCE
from evocp.inference.prior import status_of, weight_of
from evocp.inference.records import (
    ANY_CHAIN,
    ChainFacts,
    ChainTable,
    Estimate,
    Estimates,
    Fault,
    FormFacts,
    FormTable,
    Row,
    Rows,
)
from evocp.inference.request.checks import (
    boost_of,
    has_best_iv,
    own_step,
    planned_ivs,
    planned_step,
)

_LITTLE, _GREAT, _ULTRA = LEAGUE_CAPS.values()
_CHANCE_UNITS = 10_000


@entry_point
def evolve_rows(
    rows: Rows, forms: FormTable, chains: ChainTable, estimates: Estimates
) -> Estimates:
    """Fill in the estimates, and return those that prove possible."""
    at = kept = 0
    for row in range(len(rows)):
        pokemon = rows[row]
        if pokemon.fault != Fault.NONE:
            continue
        candidates = find_candidates(pokemon, forms[pokemon.form])
        pokemon.fault = _check_candidates(pokemon, candidates)
        kept_before = kept
        while at < len(estimates) and estimates[at].row == row:
            estimate, chain = estimates[at], chains[estimates[at].chain]
            at += 1
            if pokemon.fault != Fault.NONE:
                continue
            # A mega that returns to its usual form is not that chain's source.
            ends = forms[pokemon.form], forms[chain.target]
            if _evolve(pokemon, candidates, chain, ends, estimate):
                estimates[kept] = estimate
                kept += 1
            elif pokemon.named_chain != ANY_CHAIN:
                pokemon.fault, kept = Fault.CLOSED_TARGET, kept_before
    return estimates[:kept]


@loop
def _check_candidates(pokemon: Row, candidates: Ints) -> Fault:
    if not len(candidates):
        return Fault.NO_SUCH_POKEMON
    pokemon.first_step, pokemon.last_step = unpack(candidates[0])[0], unpack(candidates[-1])[0]
    is_past = LEVELS[own_step(pokemon, pokemon.first_step)] > pokemon.power_up_to
    return Fault.PAST_THAT_LEVEL if is_past else Fault.NONE


@loop
def _evolve(
    pokemon: Row,
    candidates: Ints,
    chain: ChainFacts,
    ends: tuple[FormFacts, FormFacts],
    estimate: Estimate,
) -> bool:
    """Fill in one estimate. Says whether any candidate can take the chain."""
    # A CP that was given pins the Pokémon's strength, and leaves only the ratio in doubt.
    margin = ends[0].margin + ends[1].margin if pokemon.shows_unevolved else chain.ratio_margin
    doubt = 1 + margin + pokemon.tolerance
    lowest, weights = _distribution(pokemon, candidates, chain, ends, 0, estimate)
    if not len(weights):
        return False
    _summarise(lowest, weights, doubt, estimate)
    estimate.fits_little = _chance_under(_LITTLE, lowest, weights, doubt, estimate)
    estimate.fits_great = _chance_under(_GREAT, lowest, weights, doubt, estimate)
    estimate.fits_ultra = _chance_under(_ULTRA, lowest, weights, doubt, estimate)
    boost = boost_of(pokemon)
    if boost:
        # A buddy can be swapped, so only the CPs include its boost, and not the chances.
        estimate.unboosted_cp, pokemon.shows_unevolved = estimate.cp, True
        lowest, weights = _distribution(pokemon, candidates, chain, ends, boost, estimate)
        _summarise(lowest, weights, doubt, estimate)
    return True


@loop
def _distribution(
    pokemon: Row,
    candidates: Ints,
    chain: ChainFacts,
    ends: tuple[FormFacts, FormFacts],
    boost: int,
    estimate: Estimate,
) -> tuple[int, Ints]:
    """The lowest evolved CP, and the weight of each CP from there up. It also sets the bounds."""
    source, target = ends
    attack, defense, stamina = float(target.attack), float(target.defense), float(target.stamina)
    cps, weights = np.empty(len(candidates), np.int64), np.empty(len(candidates), np.int64)
    least, most, count = np.inf, 0.0, 0
    status = status_of(pokemon)
    for candidate in candidates:
        step, own_ivs = unpack(candidate)
        ivs = planned_ivs(pokemon, own_ivs)
        if has_best_iv(chain, ivs):
            stats = attack + ivs[0], defense + ivs[1], stamina + ivs[2]
            raw = raw_cp(stats, MULTIPLIERS[planned_step(pokemon, step) + boost])
            raw *= rescaling(pokemon, source, step, own_ivs)
            cps[count], weights[count] = shown(raw), weight_of(status, step, own_ivs)
            least, most, count = min(least, raw), max(most, raw), count + 1
    if not count:
        return 0, weights[:0]

    estimate.least, estimate.most = shown(least * (1 - SLACK)), shown(most * (1 + SLACK))
    lowest = shown(least)
    by_cp = np.zeros(shown(most) - lowest + 1, np.int64)
    for at in range(count):
        by_cp[cps[at] - lowest] += weights[at]
    return lowest, by_cp


@loop
def _summarise(lowest: int, weights: Ints, doubt: float, estimate: Estimate) -> None:
    """Set the median and the interval, and widen the interval and bounds by the factor `doubt`."""
    total = weights.sum()
    estimate.cp = lowest + _quantile(weights, 0.5 * total)
    estimate.low = lowest + _quantile(weights, (1 - CONFIDENCE) / 2 * total)
    estimate.high = lowest + _quantile(weights, (1 + CONFIDENCE) / 2 * total)
    if doubt > 1:
        estimate.least, estimate.most = shown(estimate.least / doubt), ceil(estimate.most * doubt)
        likely = 1 + (doubt - 1) * CONFIDENCE
        estimate.low, estimate.high = shown(estimate.low / likely), ceil(estimate.high * likely)


@loop
def _quantile(weights: Ints, wanted: float) -> int:
    """The first place at which the weights so far add up to `wanted`."""
    at, so_far = 0, weights[0]
    while so_far < wanted:
        at += 1
        so_far += weights[at]
    return at


@loop
def _chance_under(cap: int, lowest: int, weights: Ints, doubt: float, estimate: Estimate) -> float:
    """It is 0 or 1 only where the bounds make it certain."""
    if estimate.most <= cap or estimate.least > cap:
        return 1.0 if estimate.most <= cap else 0.0
    under = 0.0
    for at in range(len(weights)):
        # In doubt, each CP could be any from `least` up to `most`.
        least, most = (lowest + at) / doubt, (lowest + at + 1) * doubt
        under += weights[at] * min(max((cap + 1 - least) / (most - least), 0.0), 1.0)
    units = round(under / weights.sum() * _CHANCE_UNITS)
    return float(min(max(units, 1), _CHANCE_UNITS - 1) / _CHANCE_UNITS)
