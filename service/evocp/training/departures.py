"""The base stats that observed evolutions point to, where they depart from the tables.

This comes before any learner. It gives each evolution's level and HP something true to be read
against; how the evolved CP follows from those readings is still the learner's to find.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evocp.arrays import Arrays, Floats, Ints
from evocp.evaluation.agreement import Agreement, table_stats
from evocp.evaluation.examples import Examples
from evocp.evaluation.resolving import in_any_game
from evocp.evaluation.slips import is_another_edition, is_evidence
from evocp.game.levels import MULTIPLIERS, TOP_STEP
from evocp.game.rules import Rules
from evocp.game.stats import MIDDLE_IV, evolution_multiplier, raw_cp

_TYPICAL_IV = 8  # A little above the middle, for the sake of raids, eggs and research.
_CLEAR_DEPARTURE, _CLEAR_SCORE = 0.01, 4


class Departure(NamedTuple):
    """One evolution, as its rows show it."""

    source: str
    target: str
    source_stats: Floats
    target_stats: Floats
    held: bool
    """Whether its rows bear out the tables' stats for the source."""
    departs: bool
    excess_variance: float = 0.0

    def scaled(self, log_ratio: float) -> "Departure":
        """With its evolved CP raised so. CP cannot tell which stat rose, so attack stands in."""
        attack = (self.target_stats[0] + MIDDLE_IV) * np.exp(log_ratio) - MIDDLE_IV
        return self._replace(target_stats=np.append(attack, self.target_stats[1:]))


def find_departures(rules: Rules, examples: Examples, agreement: Agreement) -> Iterator[Departure]:
    batch, species = examples.batch, np.array(examples.batch.species)
    form = np.array([rules.names.index[name] for name in batch.species])
    checked = in_any_game(rules, batch).rows
    steps = np.array([checked["first_stated"], checked["last_stated"]])
    log_ratio = np.log((examples.evolved_cp + 0.5) / (batch.numbers["cp"] + 0.5))
    has_clues = (batch.column("hp") > 0) | (steps[1] - steps[0] < TOP_STEP)
    ruled_out, trusts_tables = agreement.ruled_out, not is_another_edition(agreement)
    changed = {}
    for name in set(species[agreement.impossible].tolist()):
        rows = np.flatnonzero(species == name)
        if not trusts_tables or is_evidence(agreement.impossible[rows]):
            shown = np.array([batch.numbers["cp"][rows], batch.column("hp")[rows]])
            changed[name] = _fit_stats(rules.base[:, form[rows[0]]], shown, steps[:, rows])

    for (source, target), rows in examples.by_evolution().items():
        before, after = table_stats(rules, source, target)
        before = changed.get(source, before)
        offsets = log_ratio[rows] - np.log(evolution_multiplier(before, after))
        is_disputed = source in changed or bool(ruled_out[rows].any())
        departs = is_disputed or not target or _is_clear(offsets)
        held = source not in changed and bool(
            has_clues[rows].any() or (trusts_tables and not departs)
        )
        found = Departure(source, target, before, after, held, departs)
        yield found.scaled(float(np.median(offsets))) if departs else found


def as_arrays(rules: Rules, departures: Sequence[Departure]) -> Arrays:
    """For `DepartureFeatures`."""
    # A source with other stats explains its own departure. Otherwise it is the target's.
    changed = {one.target: one.target_stats for one in departures if _has_moved(rules, one)}
    changed |= {
        one.source: one.source_stats
        for one in departures
        if (one.source_stats != table_stats(rules, one.source, one.target)[0]).any()
    }

    def stats(columns: Sequence[Floats]) -> Floats:
        return np.array(columns, dtype=np.float64).reshape(-1, 3).T

    return {
        "sources": np.array([one.source for one in departures], dtype=np.str_),
        "targets": np.array([one.target for one in departures], dtype=np.str_),
        "source_stats": stats([one.source_stats for one in departures]),
        "target_stats": stats([one.target_stats for one in departures]),
        "excess_variance": np.array([one.excess_variance for one in departures], dtype=np.float64),
        "held": np.array([one.held for one in departures], dtype=np.bool_),
        "changed": np.array(list(changed), dtype=np.str_),
        "changed_stats": stats(list(changed.values())),
    }


def _has_moved(rules: Rules, departure: Departure) -> bool:
    """Whether the target's CP is more than 2% from the tables'."""
    _, known = table_stats(rules, departure.source, departure.target)
    moved = np.log(evolution_multiplier(known, departure.target_stats))
    return bool(departure.target and abs(moved) > 0.02)


def _is_clear(offsets: Floats) -> bool:
    """Whether rows that all lie within the tables' bounds still lean to one side."""
    size = abs(float(np.median(offsets)))
    noise = 1.25 * offsets.std() / np.sqrt(len(offsets))
    return len(offsets) >= 4 and size > max(_CLEAR_DEPARTURE, _CLEAR_SCORE * noise)


def _fit_stats(base: Floats, shown: Floats, steps: Ints) -> Floats:
    """Base stats at which typical IVs give the median CP and HP, which are shaped (2, rows).

    Where no row states its level, CP must tell it, and so only stamina can be mended.
    """
    (cp, hp), stats = shown + 0.5, base + _TYPICAL_IV
    is_stated = steps[1] - steps[0] < TOP_STEP
    stated = MULTIPLIERS[np.clip(steps.sum(axis=0) // 2, 0, TOP_STEP)]
    has_hp = (hp > 0) & (is_stated | ~is_stated[hp > 0].any())
    for _ in range(8):
        multiplier = np.where(is_stated, stated, np.sqrt(cp / raw_cp(stats, 1.0)))
        if has_hp.any():
            stats[2] = np.median((hp / multiplier)[has_hp])
        if is_stated.any():
            stats[:2] *= np.median((cp / raw_cp(stats, multiplier))[is_stated]) ** (2 / 3)
    fitted: Floats = np.maximum(stats - _TYPICAL_IV, 1)
    return fitted
