"""What the game's tables make of evolutions that really happened."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.examples import Examples
from evocp.datasets.likelihood import OTHER_END, match_outcomes
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import evolution_multiplier
from evocp.inference.formula import formula_of
from evocp.inference.prediction import checked_rows

SWAPS = (("cp", "cp_new"), ("cp", "hp"), ("hp", "cp_new"))
_NEAR_MISS = 0.03
"""How far beyond its margin a form whose stats are estimated may miss a CP or HP."""


class Verdict(IntEnum):
    AGREES = 0
    TOO_HIGH = 1
    TOO_LOW = 2
    """No candidate evolves to exactly its CP, which is above, or below, the expected one."""
    IMPOSSIBLE = 3
    """The tables have no such Pokémon, before it evolved."""
    NO_SUCH_EVOLUTION = 4
    SWAPPED = 5
    """It makes sense with the columns `SWAPS[verdict - SWAPPED]` the other way round."""


class Verdicts(NamedTuple):
    """Each has a value for each example."""

    kind: Ints
    ratio: Floats
    """Its evolved CP, over the expected one or else over CP times the multiplier."""
    least: Floats
    most: Floats
    """The evolved CPs that the tables allow, or NaN."""

    @property
    def ruled_out(self) -> Mask:
        return self.kind > Verdict.AGREES

    @property
    def is_another_edition(self) -> bool:
        """Where most rows are ruled out, the tables are no guide to any."""
        return 2 * int(self.ruled_out.sum()) >= len(self.kind) > 0

    def take(self, rows: Ints | Mask) -> "Verdicts":
        return Verdicts._make(values[rows] for values in self)


def judge(rules: Rules, examples: Examples) -> Verdicts:
    verdicts = _compare(rules, examples)
    rows = np.flatnonzero(verdicts.ruled_out & (verdicts.kind != Verdict.NO_SUCH_EVOLUTION))
    doubtful = examples.take(rows)
    columns = doubtful.batch.numbers | {"hp": doubtful.batch.column("hp")}
    columns["cp_new"] = doubtful.evolved_cp
    for number, (one, other) in enumerate(SWAPS):
        swapped = columns | {one: columns[other], other: columns[one]}
        evolved_cp = swapped.pop("cp_new")
        trial = Examples(doubtful.with_numbers(swapped).batch, evolved_cp)
        makes_sense = ~_compare(rules, trial).ruled_out & (columns[one] + columns[other] > 0)
        verdicts.kind[rows[makes_sense]] = Verdict.SWAPPED + number

    # In any edition of the game, a CP does not fall by as much as it should have risen.
    growth = np.log(multipliers(rules, doubtful))
    fall = -np.log(doubtful.evolved_cp / columns["cp"])
    verdicts.kind[rows[(growth > 0.3) & (np.abs(fall - growth) < 0.3 * growth)]] = Verdict.SWAPPED
    return verdicts


def _compare(rules: Rules, examples: Examples) -> Verdicts:
    """An example whose target is unnamed may have taken any of its next stages."""
    domain, actual = formula_of(rules.undisputed).domain, examples.evolved_cp
    row, source, target, chain = _ends(rules, examples)
    rows = checked_rows(domain, examples.batch.take(row), source)
    ends = np.zeros(len(row), OTHER_END)
    ends["form"], ends["cp"], ends["hp"] = target, actual[row], examples.batch.column("hp_new")[row]
    ends["best_iv"] = rules.chains.best_iv[chain]
    matches = match_outcomes(rows, domain.form_table, ends, 0)

    margin, ratio_margin = domain.form_table["margin"], domain.form_table["ratio_margin"]
    exists = (matches["expected"] > 0) & (rows["tolerance"] <= margin[source] + _NEAR_MISS)
    doubt = 1 + ratio_margin[source] + ratio_margin[target] + rows["tolerance"]
    least, most = np.floor(matches["least"] / doubt), np.floor(matches["most"] * doubt)
    is_within = (doubt > 1) & (least <= actual[row]) & (actual[row] <= most)

    expected = examples.batch.numbers["cp"] * multipliers(rules, examples)
    expected[row[exists]] = matches["expected"][exists]
    ratio = (actual + 0.5) / expected
    kind = np.full(len(examples), Verdict.IMPOSSIBLE)
    kind[row[exists]] = np.where(ratio[row[exists]] > 1, Verdict.TOO_HIGH, Verdict.TOO_LOW)
    kind[row[exists & ((matches["weight"] > 0) | is_within)]] = Verdict.AGREES
    kind[row[chain == rules.chains.staying]] = Verdict.NO_SUCH_EVOLUTION
    found = Verdicts(kind, ratio, *np.full((2, len(examples)), np.nan))
    np.fmin.at(found.least, row[exists], least[exists])
    np.fmax.at(found.most, row[exists], most[exists])
    return found


def _ends(rules: Rules, examples: Examples) -> Ints:
    """For each target that an example may have: its row, both forms, and the chain between them.

    Where the tables have no such chain, `chains.staying` stands in.
    """
    parts = [np.empty((4, 0), dtype=np.int64)]
    for pair, rows in examples.by_evolution.items():
        source, targets = forms_of(rules, *pair)
        for target in targets:
            chain = rules.chains.between.get((source, target), rules.chains.staying)
            parts.append(np.array(np.broadcast_arrays(rows, source, target, chain)))
    return np.hstack(parts)


def forms_of(rules: Rules, species: str, target: str) -> tuple[int, list[int]]:
    """An evolution's source, and its target or else the source's next stages."""
    source, chains = rules.names.index[species], rules.chains
    next_stages = chains.target[chains.of(source, Stage.NEXT)].tolist()
    return source, [rules.names.index[target]] if target else next_stages or [source]


def multipliers(rules: Rules, examples: Examples) -> Floats:
    """Each example's ratio of CPs at middle IVs."""
    ratios = np.empty(len(examples))
    for pair, rows in examples.by_evolution.items():
        source, targets = forms_of(rules, *pair)
        target = rules.base[:, targets].mean(axis=1)
        ratios[rows] = evolution_multiplier(rules.base[:, source], target)
    return ratios
