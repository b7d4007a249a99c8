"""Saying why no Pokémon has all the fields given, and what would be valid."""

from functools import reduce
from math import isnan

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.errors import ErrorCode, EvocpError, listing
from evocp.game.costs import cost_at
from evocp.game.levels import BUDDY_STEPS, LEVELS, MULTIPLIERS
from evocp.game.stats import LOWEST, LUCKY_FLOOR, all_shown, raw_cp, raw_range
from evocp.inference.candidates import list_candidates
from evocp.inference.domain import Domain
from evocp.inference.records import BLANK_ROW, Row
from evocp.inference.request.checks import check_rows, cost_factor_of

_NEARBY = 64  # Wider than the gap between level 1 and level 1.5 of the strongest form.


def explain_conflict(domain: Domain, pokemon: Row) -> EvocpError:
    """Blame the field that fits CP least, and list the values that the other fields allow."""
    rules, cp = domain.rules, pokemon.cp
    name, ranges = rules.display[pokemon.form], rules.range_of(pokemon.form)
    for (field, (low, high)), value in zip(ranges.items(), (cp, pokemon.hp), strict=True):
        if value < low or value > high or value % 1 > 0:
            detail = f"its {field.upper()} is a whole number from {low} to {high}."
            return impossible(f"{name} cannot have {field.upper()} {value:.10g}: {detail}", field)

    steps, ivs = _candidates_at(domain, pokemon, cp)
    if not len(steps):
        nearest = listing(_nearest(domain, pokemon, *ranges["cp"]))
        return impossible(f"No {name} has CP {cp:.0f}. The nearest is {nearest}.", "cp")

    raw_hp = (rules.base[2, pokemon.form] + ivs[2]) * MULTIPLIERS[steps]
    raw_hp[:] = LOWEST if rules.fixed_hp[pokemon.form] else raw_hp
    given = _given(pokemon, steps, ivs, raw_hp)

    def others(field: str) -> Mask:
        masks = [mask for other, (_, mask) in given.items() if other != field]
        return reduce(np.logical_and, masks, np.ones(len(steps), dtype=np.bool_))

    field = max(given, key=lambda field: (not given[field][1].any(), others(field).any()))
    context, allowed = [_levels(pokemon) if isnan(cp) else f"CP {cp:.0f}"], others(field)
    if allowed.any():
        context += [text for other, (text, _) in given.items() if other != field]
    else:  # More than one field is wrong, so go by CP alone.
        allowed = ~allowed

    if field == "hp":
        valid = f"Its HP would be {_values(all_shown(raw_hp[allowed]).tolist())}."
    elif field in ("level", "best_buddy"):
        valid = f"Its level would be {_values(LEVELS[steps[allowed]].tolist())}."
    elif field == "stardust":
        usual = cost_at(np.maximum(steps[allowed] - BUDDY_STEPS * (pokemon.best_buddy > 0), 0))
        valid = f"Its cost would be {_values(np.rint(usual * cost_factor_of(pokemon)).tolist())}."
    elif field == "ivs":
        valid = _what_ivs_give(rules.base[:, pokemon.form], pokemon)
    else:
        valid = f"Its lowest IV would be at most {ivs[:, allowed].min(axis=0).max()}."
    context = list(dict.fromkeys(context))
    return impossible(
        f"No {name} with {listing(context, 'and')} has {given[field][0]}. {valid}", field
    )


def impossible(detail: str, field: str) -> EvocpError:
    return EvocpError(ErrorCode.IMPOSSIBLE_POKEMON, detail, field)


def _candidates_at(domain: Domain, pokemon: Row, cp: float) -> tuple[Ints, Ints]:
    """The steps and IVs that its form can have at `cp` or, without one, at its level."""
    bare = BLANK_ROW.copy()
    bare["form"], bare["cp"] = pokemon.form, cp
    if isnan(cp):
        bare["level"], bare["level_max"] = pokemon.level, pokemon.level_max
    check_rows(bare, domain.form_table, True, 0)
    found = list_candidates(bare, domain.form_table).T
    return found[1], found[2:5]


def _nearest(domain: Domain, pokemon: Row, lowest: int, highest: int) -> list[int]:
    """The closest CPs on either side that the form can have."""
    nearest = []
    for side in (
        range(int(pokemon.cp) - 1, lowest - 1, -1),
        range(int(pokemon.cp) + 1, highest + 1),
    ):
        for cp in side[:_NEARBY]:
            if len(_candidates_at(domain, pokemon, cp)[0]):
                nearest.append(cp)
                break
    return nearest or [lowest]


def _given(pokemon: Row, steps: Ints, ivs: Ints, raw_hp: Floats) -> dict[str, tuple[str, Mask]]:
    """For each field that the row gives, most often misread first: its text, and who fits it."""
    given = {}
    within = (steps >= pokemon.first_stated) & (steps <= pokemon.last_stated)
    if pokemon.level > 0:
        given["level"] = (_levels(pokemon), within)
    elif pokemon.stardust > 0:
        given["stardust"] = (f"a stardust cost of {pokemon.stardust:.0f}", within)
    if pokemon.hp > 0:
        low, high = raw_range(pokemon.hp)
        given["hp"] = (f"HP {pokemon.hp:.0f}", (raw_hp >= low) & (raw_hp < high))
    if not np.isnan(own := _ivs(pokemon)[:, None]).all():
        text = "/".join(f"{iv:.0f}" for iv in own[:, 0]).replace("nan", "?")
        given["ivs"] = (f"IVs {text}", ((ivs == own) | np.isnan(own)).all(axis=0))
    if floor := pokemon.floor:
        is_luck = floor == LUCKY_FLOOR and pokemon.lucky > 0
        text = f"IVs of {floor} or more" + (" (lucky)" if is_luck else "")
        given["lucky" if is_luck else "iv_floor"] = (text, ivs.min(axis=0) >= floor)
    if pokemon.best_buddy > 0 and steps.min() < BUDDY_STEPS:
        given["best_buddy"] = ("a best buddy's extra level", steps >= BUDDY_STEPS)
    return given


def _what_ivs_give(base: Floats, pokemon: Row) -> str:
    stats = base + _ivs(pokemon)
    if np.isnan(stats).any():
        return "Give all three to see what they would show."
    steps = np.arange(pokemon.first_stated, pokemon.last_stated + 1)
    cps = all_shown(raw_cp(stats, MULTIPLIERS[steps]))
    closest = sorted(np.abs(cps - pokemon.cp).argsort(kind="stable")[:2])
    options = (f"CP {cps[at]} at level {LEVELS[steps[at]]:g}" for at in closest)
    return f"Those IVs give {listing(options)}."


def _ivs(pokemon: Row) -> Floats:
    return np.array([pokemon.attack_iv, pokemon.defense_iv, pokemon.stamina_iv])


def _levels(pokemon: Row) -> str:
    first, last = LEVELS[pokemon.first_stated], LEVELS[pokemon.last_stated]
    return f"level {first:g}" + (f" to {last:g}" if last > first else "")


def _values(values: list[float]) -> str:
    distinct = sorted(set(values))
    if len(distinct) > 16:
        return f"from {distinct[0]:g} to {distinct[-1]:g}"
    return listing(f"{value:g}" for value in distinct)
