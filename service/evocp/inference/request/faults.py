"""Wording the faults that the loops find, with what would be valid."""

from math import isnan

import numpy as np

from evocp.arrays import Ints, Records
from evocp.errors import ErrorCode, EvocpError, listing, listing_some
from evocp.game.costs import COSTS
from evocp.game.forms import Stage
from evocp.game.levels import LEVELS, POWERED_STEP
from evocp.game.stats import LUCKY_FLOOR, MAX_IV
from evocp.inference.domain import Domain
from evocp.inference.model_id import FORMULA
from evocp.inference.records import Fault, FormFacts, Row
from evocp.inference.request.batch import Batch
from evocp.inference.request.checks import cost_factor_of, own_step, steps_of_cost
from evocp.inference.request.conflicts import explain_conflict, impossible
from evocp.inference.request.identity import find_chain
from evocp.inference.request.row_errors import RowErrors

# By fault: the field to blame, and what is said of it whatever its value.
_ALWAYS_THE_SAME = {
    Fault.POWER_UP_LEVEL: (
        "power_up_to",
        f"power_up_to is from 1 to {LEVELS[POWERED_STEP]:g}, in steps of 0.5, "
        "without a best buddy's boost.",
    ),
    Fault.PURIFYING_NO_SHADOW: ("purify", "Only a shadow Pokémon can be purified."),
    Fault.SHADOW_AND_MORE: ("shadow", "A shadow Pokémon cannot also be purified or lucky."),
    Fault.SHADOW_MEGA: ("shadow", "A mega cannot be a shadow Pokémon."),
    Fault.TRADED_SHADOW: ("traded", "A shadow Pokémon cannot have been traded."),
    Fault.UNTRADED_LUCKY: (
        "traded",
        "A lucky Pokémon came by trade, and the field traded says that it did not.",
    ),
    Fault.IV_RANGE: ("ivs", f"Each IV is a whole number from 0 to {MAX_IV}."),
    Fault.FLOOR_RANGE: ("iv_floor", f"iv_floor is a whole number from 0 to {MAX_IV}."),
}


def explain_fault(domain: Domain, batch: Batch, rows: Records, row: int) -> EvocpError:
    pokemon: Row = rows[row]
    form: FormFacts = domain.form_table[pokemon.form]
    match Fault(pokemon.fault):
        case Fault.IV_BELOW_FLOOR:
            return _low_iv(pokemon)
        case Fault.LEVEL_RANGE:
            top = LEVELS[form.top_step]
            return impossible(f"A level is from 1 to {top:g}, in steps of 0.5.", "level")
        case Fault.NO_SUCH_COST | Fault.COST_OF_ANOTHER_LEVEL:
            return _wrong_cost(pokemon, form)
        case Fault.MISSING_CP:
            way_out = f", and only the model {FORMULA} can do without it"
            way_out = ": give it, or else a level" if domain.is_formula else way_out
            return EvocpError(ErrorCode.MISSING_FIELD, f"cp is missing{way_out}.", "cp")
        case Fault.NO_SUCH_POKEMON:
            return explain_conflict(domain, pokemon)
        case Fault.BEYOND_ITS_GAME:
            return _beyond_its_game(domain.rules.display[pokemon.form], pokemon, form)
        case Fault.NO_SUCH_TARGET | Fault.SHADOW_TO_MEGA | Fault.CLOSED_TARGET:
            return _wrong_target(domain, pokemon, (batch.evolves_to or ())[row] or "")
        case Fault.PAST_THAT_LEVEL:
            when = "Purified, it will be" if pokemon.purify > 0 else "It is"
            level, wanted = LEVELS[own_step(pokemon, pokemon.first_step)], pokemon.power_up_to
            detail = f"{when} at level {level:g} or more, which is past {wanted:g}."
            return impossible(detail, "power_up_to")
        case fault:
            field, detail = _ALWAYS_THE_SAME[fault]
            return impossible(detail, field)


def refuse_other_species(domain: Domain, forms: Ints, errors: RowErrors) -> None:
    """For a model that knows only the evolutions in its data."""
    rules, chains = domain.rules, domain.chains

    def detail(row: int) -> str:
        names = sorted({rules.forms[chain.source].name for chain in chains.all})
        known = listing_some(names, 10 if len(names) <= 10 else 9)
        return f"This model's data has no {rules.display[forms[row]]}. It knows {known}."

    is_unknown = chains.start[forms] == chains.stop[Stage.BY_NAME][forms]
    errors.flag(is_unknown, "species", detail, ErrorCode.UNSUPPORTED_SPECIES)


def _low_iv(pokemon: Row) -> EvocpError:
    lowest = np.nanmin([pokemon.attack_iv, pokemon.defense_iv, pokemon.stamina_iv])
    if pokemon.lucky > 0 and lowest < LUCKY_FLOOR:
        return impossible(f"A lucky Pokémon has no IV below {LUCKY_FLOOR}.", "ivs")
    return impossible(f"An IV is below iv_floor, {pokemon.floor}.", "ivs")


def _wrong_cost(pokemon: Row, form: FormFacts) -> EvocpError:
    stardust, factor = pokemon.stardust, cost_factor_of(pokemon)
    if pokemon.fault == Fault.NO_SUCH_COST:
        costs = listing(np.rint(COSTS * factor).astype(int).tolist())
        hint = " Is it lucky, shadow or purified?" if factor == 1 else ""
        detail = f"No power-up costs {stardust:.10g} stardust, only {costs}.{hint}"
    else:
        lowest, highest = LEVELS.take(steps_of_cost(pokemon, form), mode="clip")
        detail = (
            f"A cost of {stardust:.0f} stardust means level {lowest:g} to {highest:g}, "
            f"not {pokemon.level:g}."
        )
    return impossible(detail, "stardust")


def _beyond_its_game(name: str, pokemon: Row, form: FormFacts) -> EvocpError:
    is_cp_real = 1 <= pokemon.cp <= form.highest_cp and pokemon.cp % 1 == 0
    field, value, highest = "cp", pokemon.cp, form.highest_cp
    if is_cp_real and not isnan(pokemon.hp):
        field, value, highest = "hp", pokemon.hp, form.highest_hp
    detail = (
        f"No {name} of this model's game has {field.upper()} {value:.10g}: "
        f"it takes whole numbers from 1 to {highest:.0f}."
    )
    return impossible(detail, field)


def _wrong_target(domain: Domain, pokemon: Row, name: str) -> EvocpError:
    rules, gender = domain.rules, int(np.nan_to_num(pokemon.gender))
    try:
        chain = domain.chains.all[find_chain(rules, domain.chains, pokemon.form, name, gender)]
    except EvocpError as error:
        return error.with_traceback(None)
    source, target = rules.display[[chain.source, chain.target]]
    detail = f"To become {target}, a {source} must be {chain.condition}."
    if pokemon.fault == Fault.SHADOW_TO_MEGA:
        detail = "A shadow Pokémon cannot mega-evolve until it is purified."
    return EvocpError(ErrorCode.INVALID_EVOLUTION, detail, "evolves_to")
