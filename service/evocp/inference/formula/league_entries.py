"""How far a Pokémon of known IVs can go in each league, how good it is there, and at what cost."""

from functools import lru_cache
from typing import Annotated

import numpy as np

from evocp.arrays import ABSENT, Records
from evocp.compiling import entry_point, loop, record_type
from evocp.game.costs import ETERNATUS, power_up_cost
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.levels import (
    BUDDY_STEPS,
    LAST_STEP_WITHOUT_XL,
    LEVELS,
    MULTIPLIERS,
    POWERED_STEP,
    SQUARES,
    steps_below,
)
from evocp.game.ranks import rank_table, top_step_of
from evocp.game.rules import Rules
from evocp.game.stats import LOWEST, MAX_IV, SLACK, raw_cp, shown
from evocp.inference.candidates import find_candidates, unpack
from evocp.inference.domain import Domain
from evocp.inference.records import ChainTable, Estimates, FormFacts, FormTable, Row, Rows
from evocp.inference.request.checks import own_step, planned_ivs, planned_step

_CAPS = tuple(LEAGUE_CAPS.values())


class Price:
    """What taking one chain costs. A figure that the tables lack is ABSENT."""

    stardust: int
    candy: int
    purified_candy: int
    traded_candy: int
    purified_traded_candy: int
    purifying_stardust: int
    purifying_candy: int
    has_usual_power_ups: bool


class Entry:
    """One estimate in one league that it fits. The later fields are those of `LeagueEntry`."""

    estimate: int
    league: int
    triple: int
    """Its IVs' place in ALL_IVS."""
    product: float
    level: float
    cp: int
    rank: int
    percent: float
    stardust: int
    candy: int
    xl_candy: int


_PRICE, _ENTRY = record_type(Price), record_type(Entry)
_Prices = Annotated[Records, np.empty(0, _PRICE)]


def league_entries(
    domain: Domain, rows: Records, estimates: Records, level_cap: float | None
) -> Records:
    """An `Entry` for each league that each estimate fits, where the row's IVs are certain."""
    rules, top_step = domain.rules, top_step_of(level_cap)
    forms, chains = domain.form_table, domain.chain_table
    entries = place_in_leagues(rows, forms, chains, _prices(rules), estimates, top_step)

    targets = chains["target"][estimates["chain"][entries["estimate"]]]
    keys = list(zip(targets.tolist(), entries["league"].tolist(), strict=True))
    tables = {
        (form, league): rank_table(rules.forms[form], _CAPS[league], top_step)
        for form, league in set(keys)
    }
    triples = zip(keys, entries["triple"].tolist(), strict=True)
    entries["rank"] = [tables[key].ranks.item(triple) for key, triple in triples]
    best = np.array([tables[key].best_product for key in keys])
    entries["percent"] = (100 * entries["product"] / best).round(2)
    return entries


@lru_cache(maxsize=4)
def _prices(rules: Rules) -> Records:
    chains = rules.chains
    prices = np.zeros(len(chains.source), _PRICE)
    for at, chain in enumerate(chains.all):
        stardust, candy = chain.cost(purified=False, traded=False)
        others = (
            chain.cost(purified=p, traded=t)[1]
            for p, t in ((True, False), (False, True), (True, True))
        )
        prices[at] = stardust, candy, *others, 0, 0, False
    prices["purifying_stardust"], prices["purifying_candy"] = rules.purifying[:, chains.source]
    prices["has_usual_power_ups"] = rules.dex[chains.source] != ETERNATUS
    return prices


@entry_point
def place_in_leagues(
    rows: Rows,
    forms: FormTable,
    chains: ChainTable,
    prices: _Prices,
    estimates: Estimates,
    top_step: int,
) -> Records:
    """The entries, but for their ranks. It also marks the rows that are ranked."""
    entries = np.zeros(len(estimates) * len(_CAPS), _ENTRY)
    count, ivs = 0, (0, 0, 0)
    for at in range(len(estimates)):
        pokemon, chain = rows[estimates[at].row], chains[estimates[at].chain]
        if at == 0 or estimates[at].row != estimates[at - 1].row:
            pokemon.is_ranked, ivs = _certain_ivs(pokemon, forms[pokemon.form])
        for league in range(len(_CAPS) if pokemon.is_ranked else 0):
            target, entry = forms[chain.target], entries[count]
            # Powering up cannot be undone, so a level must be under the cap whatever the doubt.
            doubt = (1 + SLACK) * (1 + target.margin)
            step = min(_highest_step(target, ivs, _CAPS[league], doubt), top_step)
            now = min(planned_step(pokemon, pokemon.last_step), POWERED_STEP)
            if step >= now:
                step, paid_step = _reachable(step, now, top_step)
                ranked_step = min(_highest_step(target, ivs, _CAPS[league], 1.0), top_step)
                entry.estimate, entry.league = at, league
                _set_stats(entry, target, ivs, step, ranked_step)
                _set_cost(entry, pokemon, prices[estimates[at].chain], paid_step)
                count += 1
    return entries[:count]


@loop
def _certain_ivs(pokemon: Row, form: FormFacts) -> tuple[bool, tuple[int, int, int]]:
    """Whether all its candidates have the same IVs after any purifying, and the first one's."""
    candidates = find_candidates(pokemon, form)
    first = planned_ivs(pokemon, unpack(candidates[0])[1])
    for candidate in candidates:
        if planned_ivs(pokemon, unpack(candidate)[1]) != first:
            return False, first
    return True, first


@loop
def _highest_step(form: FormFacts, ivs: tuple[int, int, int], cap: int, doubt: float) -> int:
    stats = form.attack + ivs[0], form.defense + ivs[1], form.stamina + ivs[2]
    return steps_below((cap + 1) / (raw_cp(stats, 1.0) * doubt)) - 1


@loop
def _reachable(step: int, now: int, top_step: int) -> tuple[int, int]:
    """The step that it will show, and the one to which it must be powered up for that.

    Players who rank up to level 41 or 51 get the last level from a best buddy's boost.
    """
    is_without_xl = top_step <= LAST_STEP_WITHOUT_XL + BUDDY_STEPS
    is_boosted = step > (LAST_STEP_WITHOUT_XL if is_without_xl else POWERED_STEP)
    if is_boosted and step - BUDDY_STEPS >= now:
        return step, step - BUDDY_STEPS
    return min(step, POWERED_STEP), min(step, POWERED_STEP)


@loop
def _set_stats(
    entry: Entry, form: FormFacts, ivs: tuple[int, int, int], step: int, ranked_step: int
) -> None:
    stats = form.attack + ivs[0], form.defense + ivs[1], form.stamina + ivs[2]
    hp = LOWEST if form.has_fixed_hp else shown(stats[2] * MULTIPLIERS[ranked_step])
    entry.level, entry.cp = LEVELS[step], shown(raw_cp(stats, MULTIPLIERS[step]))
    entry.product = stats[0] * stats[1] * hp * SQUARES[ranked_step]
    entry.triple = (ivs[0] * (MAX_IV + 1) + ivs[1]) * (MAX_IV + 1) + ivs[2]


@loop
def _set_cost(entry: Entry, pokemon: Row, price: Price, step: int) -> None:
    """Of purifying, evolving and powering up. It is ABSENT if any part is not known."""
    is_lucky, is_purifying = pokemon.lucky > 0, pokemon.purify > 0
    is_shadow, is_purified = pokemon.shadow > 0 and not is_purifying, pokemon.purified > 0
    is_purified = is_purified or is_purifying
    start = min(own_step(pokemon, pokemon.first_step), step)
    stardust, candy, xl_candy = power_up_cost(start, step, is_lucky, is_shadow, is_purified)
    if not price.has_usual_power_ups:
        candy = xl_candy = ABSENT

    if is_lucky or pokemon.traded > 0:
        candy = _add(candy, price.purified_traded_candy if is_purified else price.traded_candy)
    else:
        candy = _add(candy, price.purified_candy if is_purified else price.candy)
    stardust += price.stardust
    if is_purifying:
        stardust, candy = (
            _add(stardust, price.purifying_stardust),
            _add(candy, price.purifying_candy),
        )
    entry.stardust, entry.candy, entry.xl_candy = stardust, candy, xl_candy


@loop
def _add(cost: int, more: int) -> int:
    return ABSENT if cost == ABSENT or more == ABSENT else cost + more
