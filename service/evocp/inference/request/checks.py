"""Checking each Pokémon against the game, and choosing the chains to predict for it."""

from math import isnan

import numpy as np

from evocp.arrays import ABSENT
from evocp.compiling import entry_point, loop
from evocp.game.chains import ANY_IV
from evocp.game.costs import cost_factor, steps_costing
from evocp.game.levels import (
    BUDDY_STEPS,
    LEVELS,
    MEGA_STEPS,
    MULTIPLIERS,
    POWERED_STEP,
    PURIFIED_STEP,
    step_of,
    steps_below,
)
from evocp.game.stats import LOWEST, LUCKY_FLOOR, MAX_IV, PURIFYING_BONUS, raw_cp, raw_range, shown
from evocp.inference.records import (
    ANY_CHAIN,
    ESTIMATE,
    NO_SUCH_CHAIN,
    ChainFacts,
    ChainTable,
    Estimates,
    Fault,
    FormFacts,
    FormTable,
    Row,
    Rows,
)

_BEYOND_ANY = 1e6
_LEAST_TOLERANCE, _MOST_TOLERANCE = 0.005, 2.0


@entry_point
def check_rows(rows: Rows, forms: FormTable, is_formula: bool, lucky_floor: int) -> None:
    """Fill in what each row's fields imply, or else its fault."""
    for pokemon in rows:
        pokemon.fault = _check(pokemon, forms[pokemon.form], is_formula, lucky_floor)


@loop
def _check(pokemon: Row, form: FormFacts, is_formula: bool, lucky_floor: int) -> Fault:
    if not _is_level(pokemon.power_up_to, POWERED_STEP):
        return Fault.POWER_UP_LEVEL
    fault = _check_status(pokemon, form)
    if fault == Fault.NONE:
        fault = _check_ivs(pokemon, lucky_floor)
    if fault == Fault.NONE:
        fault = _check_level_and_cost(pokemon, form)
    if fault != Fault.NONE:
        return fault

    lacks_cp = isnan(pokemon.cp)
    if lacks_cp and (isnan(pokemon.level) or not is_formula):
        return Fault.MISSING_CP
    if lacks_cp:
        pokemon.cp = _implied_cp(pokemon, form)
    fault = _check_readings(pokemon, form)
    has_plan = pokemon.purify > 0 or pokemon.power_up_to > 0
    pokemon.shows_unevolved = is_formula and (lacks_cp or has_plan or boost_of(pokemon) > 0)
    return fault


@loop
def _check_status(pokemon: Row, form: FormFacts) -> Fault:
    is_no_shadow = pokemon.purified > 0 or pokemon.lucky > 0
    if pokemon.purify > 0:
        if pokemon.shadow == 0 or is_no_shadow:
            return Fault.PURIFYING_NO_SHADOW
        pokemon.shadow = 1
    if pokemon.shadow > 0 and is_no_shadow:
        return Fault.SHADOW_AND_MORE
    if pokemon.shadow > 0 and form.is_mega:
        return Fault.SHADOW_MEGA
    if pokemon.shadow > 0 and pokemon.traded > 0:
        return Fault.TRADED_SHADOW
    return Fault.UNTRADED_LUCKY if pokemon.lucky > 0 and pokemon.traded == 0 else Fault.NONE


@loop
def _check_ivs(pokemon: Row, lucky_floor: int) -> Fault:
    ivs = pokemon.attack_iv, pokemon.defense_iv, pokemon.stamina_iv
    for iv in ivs:
        if not _is_whole(iv, 0, MAX_IV):
            return Fault.IV_RANGE
    if not _is_whole(pokemon.iv_floor, 0, MAX_IV):
        return Fault.FLOOR_RANGE
    is_lucky = pokemon.lucky > 0
    pokemon.floor = max(
        int(pokemon.iv_floor) if pokemon.iv_floor > 0 else 0, lucky_floor * is_lucky
    )
    for iv in ivs:
        if iv < max(pokemon.floor, LUCKY_FLOOR * is_lucky):
            return Fault.IV_BELOW_FLOOR
    return Fault.NONE


@loop
def _check_level_and_cost(pokemon: Row, form: FormFacts) -> Fault:
    pokemon.first_stated, pokemon.last_stated = 0, form.top_step
    highest = pokemon.level if pokemon.level >= pokemon.level_max else pokemon.level_max
    if not (_is_level(pokemon.level, form.top_step) and _is_level(highest, form.top_step)):
        return Fault.LEVEL_RANGE
    if pokemon.level > 0:
        pokemon.first_stated = step_of(pokemon.level)
        pokemon.last_stated = step_of(highest if highest > 0 else pokemon.level)
    if isnan(pokemon.stardust):
        return Fault.NONE

    first, last = steps_of_cost(pokemon, form)
    if first > last:
        return Fault.NO_SUCH_COST
    if first > pokemon.last_stated or last < pokemon.first_stated:
        return Fault.COST_OF_ANOTHER_LEVEL
    pokemon.first_stated = max(first, pokemon.first_stated)
    pokemon.last_stated = min(last, pokemon.last_stated)
    return Fault.NONE


@loop
def steps_of_cost(pokemon: Row, form: FormFacts) -> tuple[int, int]:
    """The steps that its stardust allows it to show. The cost is that of its unboosted level."""
    first, last = steps_costing(pokemon.stardust, cost_factor_of(pokemon))
    if first > last:
        return first, last
    boost = BUDDY_STEPS * (pokemon.best_buddy > 0)
    return first + boost, last + boost + MEGA_STEPS * form.is_mega


@loop
def cost_factor_of(pokemon: Row) -> float:
    factor: float = cost_factor(pokemon.lucky > 0, pokemon.shadow > 0, pokemon.purified > 0)
    return factor


@loop
def _implied_cp(pokemon: Row, form: FormFacts) -> float:
    """The CP that one level and three IVs give, or else NaN."""
    stats = (
        form.attack + pokemon.attack_iv,
        form.defense + pokemon.defense_iv,
        form.stamina + pokemon.stamina_iv,
    )
    raw = raw_cp(stats, MULTIPLIERS[pokemon.first_stated])
    return shown(raw) if raw > 0 and pokemon.first_stated == pokemon.last_stated else np.nan


@loop
def _check_readings(pokemon: Row, form: FormFacts) -> Fault:
    """Narrow the steps to those that CP and HP allow."""
    pokemon.first_step, pokemon.last_step = pokemon.first_stated, pokemon.last_stated
    if not form.has_exact_stats:
        is_real = _is_whole(pokemon.cp, 1, form.highest_cp)
        is_real = is_real and _is_whole(pokemon.hp, 1, form.highest_hp)
        return Fault.NONE if is_real else Fault.BEYOND_ITS_GAME
    if not (_is_whole(pokemon.cp, LOWEST, np.inf) and _is_whole(pokemon.hp, LOWEST, np.inf)):
        return Fault.NO_SUCH_POKEMON
    pokemon.tolerance = form.blur
    _narrow_steps(pokemon, form)
    while pokemon.first_step > pokemon.last_step:
        if not loosen(pokemon, form):
            return Fault.NO_SUCH_POKEMON
    return Fault.NONE


@loop
def loosen(pokemon: Row, form: FormFacts) -> bool:
    """Take its CP and HP less exactly, if its form's stats are in doubt. Says whether it did."""
    if form.margin == 0 or pokemon.tolerance >= _MOST_TOLERANCE:
        return False
    pokemon.tolerance = max(2 * pokemon.tolerance, _LEAST_TOLERANCE)
    _narrow_steps(pokemon, form)
    return True


@loop
def _narrow_steps(pokemon: Row, form: FormFacts) -> None:
    """Keep the stated steps at which some IVs give the CP, and some give the HP."""
    worst = form.attack + pokemon.floor, form.defense + pokemon.floor, form.stamina + pokemon.floor
    best = form.attack + MAX_IV, form.defense + MAX_IV, form.stamina + MAX_IV
    # CP grows with the multiplier's square, and HP with the multiplier itself.
    low, high = raw_readings(pokemon.cp, pokemon.tolerance)
    least, most = low / raw_cp(best, 1.0), high / raw_cp(worst, 1.0)
    low, high = raw_readings(pokemon.hp, pokemon.tolerance)
    if not form.has_fixed_hp:
        least, most = max(least, (low / best[2]) ** 2), min(most, (high / worst[2]) ** 2)
    elif pokemon.hp > LOWEST:
        least = np.inf
    boost = BUDDY_STEPS * (pokemon.best_buddy > 0)
    pokemon.first_step = max(pokemon.first_stated, steps_below(least), boost)
    pokemon.last_step = min(pokemon.last_stated, steps_below(most) - 1)


@loop
def raw_readings(value: float, tolerance: float) -> tuple[float, float]:
    """The raw CPs or HPs that a value stands for. One that was not given stands for any."""
    if isnan(value):
        return 0.0, _BEYOND_ANY
    low, high = raw_range(float(value))
    return low / (1 + tolerance), high * (1 + tolerance)


@loop
def _is_whole(value: float, lowest: float, highest: float) -> bool:
    """A value that was not given passes."""
    return isnan(value) or (lowest <= value <= highest and value == int(value))


@loop
def _is_level(level: float, top_step: int) -> bool:
    return _is_whole(2 * level, 2, 2 * LEVELS[top_step])


@entry_point
def choose_chains(
    rows: Rows, forms: FormTable, chains: ChainTable, all_stages: bool, leagues: bool
) -> Estimates:
    """An estimate to fill in for each chain that is open to each row, in the rows' order."""
    chosen = []
    for row in range(len(rows)):
        pokemon = rows[row]
        form = forms[pokemon.form]
        if pokemon.fault == Fault.NONE and pokemon.named_chain != ANY_CHAIN:
            pokemon.fault = _check_named_chain(pokemon, chains)
        if pokemon.fault != Fault.NONE:
            continue
        if leagues or pokemon.shows_unevolved:
            chosen.append((row, form.staying_chain))
        if pokemon.named_chain != ANY_CHAIN:
            chosen.append((row, pokemon.named_chain))
            continue
        for chain in range(form.first_chain, form.later_stop if all_stages else form.next_stop):
            if _is_open(pokemon, chains[chain]):
                chosen.append((row, chain))

    estimates = np.zeros(len(chosen), ESTIMATE)
    for at, (row, chain) in enumerate(chosen):
        estimate = estimates[at]
        estimate.row, estimate.chain, estimate.unboosted_cp = row, chain, ABSENT
    return estimates


@loop
def _check_named_chain(pokemon: Row, chains: ChainTable) -> Fault:
    if pokemon.named_chain == NO_SUCH_CHAIN:
        return Fault.NO_SUCH_TARGET
    chain = chains[pokemon.named_chain]
    if chain.is_to_mega and pokemon.shadow > 0 and not pokemon.purify > 0:
        return Fault.SHADOW_TO_MEGA
    return Fault.NONE if _is_open(pokemon, chain) else Fault.CLOSED_TARGET


@loop
def _is_open(pokemon: Row, chain: ChainFacts) -> bool:
    if chain.gender and pokemon.gender > 0 and pokemon.gender != chain.gender:
        return False
    if chain.best_iv == ANY_IV or isnan(
        pokemon.attack_iv + pokemon.defense_iv + pokemon.stamina_iv
    ):
        return True
    ivs = int(pokemon.attack_iv), int(pokemon.defense_iv), int(pokemon.stamina_iv)
    return has_best_iv(chain, planned_ivs(pokemon, ivs))


@loop
def has_best_iv(chain: ChainFacts, ivs: tuple[int, int, int]) -> bool:
    """Whether these IVs can take a chain that goes by the highest IV. A tie leaves each open."""
    return chain.best_iv == ANY_IV or ivs[chain.best_iv] == max(ivs)


@loop
def planned_ivs(pokemon: Row, ivs: tuple[int, int, int]) -> tuple[int, int, int]:
    """The IVs after any purifying."""
    bonus = PURIFYING_BONUS if pokemon.purify > 0 else 0
    return min(ivs[0] + bonus, MAX_IV), min(ivs[1] + bonus, MAX_IV), min(ivs[2] + bonus, MAX_IV)


@loop
def boost_of(pokemon: Row) -> int:
    """The steps that it shows above its own level. One that is past level 50 must be a buddy."""
    return BUDDY_STEPS if pokemon.best_buddy > 0 or pokemon.first_step > POWERED_STEP else 0


@loop
def own_step(pokemon: Row, shown_step: int) -> int:
    """Without any boost, and after any purifying."""
    return max(shown_step - boost_of(pokemon), PURIFIED_STEP if pokemon.purify > 0 else 0)


@loop
def planned_step(pokemon: Row, shown_step: int) -> int:
    """After any powering up too. Nothing powers down, so a candidate that is past it stays."""
    wanted = step_of(pokemon.power_up_to) if pokemon.power_up_to > 0 else 0
    return max(own_step(pokemon, shown_step), wanted)
