"""Every level and triple of IVs that fits what a player sees.

A candidate is one whole number, with its step and then its three IVs as digits in base 16.
"""

from math import isnan, sqrt

import numpy as np

from evocp.arrays import IntMatrix, Ints
from evocp.compiling import entry_point, loop
from evocp.game.levels import MULTIPLIERS, SQUARES
from evocp.game.stats import LOWEST, MAX_IV, raw_cp
from evocp.inference.prior import status_of, weight_of
from evocp.inference.records import Fault, FormFacts, FormTable, Row, Rows
from evocp.inference.request.checks import loosen, raw_readings

_TRIPLES = (MAX_IV + 1) ** 3


@loop
def _pack(step: int, attack: int, defense: int, stamina: int) -> int:
    return ((step * 16 + attack) * 16 + defense) * 16 + stamina


@loop
def unpack(candidate: int) -> tuple[int, tuple[int, int, int]]:
    """Its step, and its attack, defence and stamina IVs."""
    return candidate >> 12, (candidate >> 8 & 15, candidate >> 4 & 15, candidate & 15)


@loop
def find_candidates(pokemon: Row, form: FormFacts) -> Ints:
    """The lowest step first. Where stats are in doubt and none fits, those that come nearest."""
    candidates = _exact_candidates(pokemon, form)
    while not len(candidates) and loosen(pokemon, form):
        candidates = _exact_candidates(pokemon, form)
    return candidates


@loop
def _exact_candidates(pokemon: Row, form: FormFacts) -> Ints:
    """HP bounds the stamina at each step. CP then bounds the attack, and at last the defence."""
    attack, defense, stamina = int(form.attack), int(form.defense), int(form.stamina)
    attacks = _possible(attack, pokemon.attack_iv, pokemon.floor)
    defenses = _possible(defense, pokemon.defense_iv, pokemon.floor)
    staminas = _possible(stamina, pokemon.stamina_iv, pokemon.floor)
    lowest_root, highest_root = sqrt(defenses[0]), sqrt(defenses[1])
    least_cp, most_cp = raw_readings(pokemon.cp, pokemon.tolerance)
    least_hp, most_hp = raw_readings(np.nan if form.has_fixed_hp else pokemon.hp, pokemon.tolerance)

    found, count = (
        np.empty(max(pokemon.last_step + 1 - pokemon.first_step, 0) * _TRIPLES + 1, np.int64),
        0,
    )
    for step in range(pokemon.first_step, pokemon.last_step + 1):
        multiplier, square = float(MULTIPLIERS[step]), float(SQUARES[step])
        by_hp = _between(least_hp / multiplier, most_hp / multiplier, staminas)
        for own_stamina in range(by_hp[0], by_hp[1] + 1):
            # CP is attack × √defence, times this.
            scale = sqrt(own_stamina) * square / 10
            least, most = least_cp / scale, most_cp / scale
            by_cp = _between(least / highest_root, most / lowest_root, attacks)
            for own_attack in range(by_cp[0], by_cp[1] + 1):
                inverse = 1 / own_attack
                first, last = _between((least * inverse) ** 2, (most * inverse) ** 2, defenses)
                candidate = _pack(step, own_attack - attack, first - defense, own_stamina - stamina)
                # Whether the first fits is a coin toss, on which a branch would double the time.
                found[count] = candidate
                count += first <= last
                for further in range(1, last + 1 - first):
                    found[count] = candidate + _pack(0, 0, further, 0)
                    count += 1
    return found[:count]


@loop
def rescaling(pokemon: Row, form: FormFacts, step: int, ivs: tuple[int, int, int]) -> float:
    """The CP given over a candidate's own, where tolerance lets them differ. Its CPs scale so."""
    if pokemon.tolerance == 0 or not pokemon.cp > LOWEST:
        return 1.0
    stats = form.attack + ivs[0], form.defense + ivs[1], form.stamina + ivs[2]
    return float((pokemon.cp + 0.5) / raw_cp(stats, MULTIPLIERS[step]))


@loop
def _possible(base: int, iv: float, floor: int) -> tuple[int, int]:
    """The lowest and the highest that a stat can be, with its IV."""
    return (base + int(floor), base + MAX_IV) if isnan(iv) else (base + int(iv), base + int(iv))


@loop
def _between(least: float, most: float, possible: tuple[int, int]) -> tuple[int, int]:
    """The first and the last possible whole number above `least`, up to `most`."""
    return max(int(least) + 1, possible[0]), min(int(most), possible[1])


@entry_point
def list_candidates(rows: Rows, forms: FormTable) -> IntMatrix:
    """A line for each candidate of each checked row: the row, step, three IVs and weight."""
    lines = []
    for row in range(len(rows)):
        pokemon = rows[row]
        if pokemon.fault == Fault.NONE:
            for candidate in find_candidates(pokemon, forms[pokemon.form]):
                step, ivs = unpack(candidate)
                lines.append(
                    (row, step, ivs[0], ivs[1], ivs[2], weight_of(status_of(pokemon), step, ivs))
                )
    return np.array(lines, np.int64) if lines else np.empty((0, 6), np.int64)
