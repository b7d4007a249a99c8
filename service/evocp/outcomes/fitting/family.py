"""Forms that evolve into each other, with their outcomes: the unit that stats are fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from evocp.arrays import Floats, Ints, Mask, Records
from evocp.datasets.examples import Examples
from evocp.datasets.likelihood import OTHER_END, match_outcomes
from evocp.datasets.observations import any_game
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import IV_NAMES, LUCKY_FLOOR
from evocp.inference.domain import BLUR
from evocp.inference.prediction import checked_rows
from evocp.inference.records import Fault
from evocp.inference.request.checks import check_rows

MOSTLY = 0.85
"""The share of its outcomes that a rebalance explains. The rest are slips."""
_NEARLY, _TOO_LOOSE = 0.01, 0.05


class FittedStats(NamedTuple):
    """Each has a value for each form of a family."""

    stats: Ints
    """Shaped (forms, 3)."""
    margin: Floats
    """How far off, relatively, they may put its CP. It is 0 if they are pinned or unchanged."""
    ratio_margin: Floats
    """The same, for its CP over that of a relative."""


@dataclass(frozen=True)
class Family:
    """Here a form is known by its place in `forms`."""

    rules: Rules
    forms: list[int]
    """Each one's index in the tables."""
    links: list[tuple[int, int]]
    """Each evolution's source and target."""
    places: Ints
    """Each outcome's row among the examples that the family was made from."""
    before: Records
    after: Records
    """A `Row` for each outcome's Pokémon, before and after it evolved."""

    def take(self, rows: Ints | Mask) -> "Family":
        taken = {name: getattr(self, name)[rows] for name in ("places", "before", "after")}
        return replace(self, **taken)

    @property
    def observed(self) -> list[int]:
        return sorted({*self.before["form"].tolist(), *self.after["form"].tolist()})

    def relatives(self, form: int) -> set[int]:
        """Those that it evolves from or into."""
        return {one for link in self.links if form in link for one in link} - {form}

    def between(self, *forms: int) -> "Family":
        """With only the outcomes whose two ends are among these forms."""
        ends = np.array([self.before["form"], self.after["form"]])
        return self.take(np.flatnonzero(np.isin(ends, forms).all(axis=0)))

    def ends_of(self, form: int) -> tuple[Records, Records]:
        """For each outcome that has this form at one end: its `Row` there, and at the other."""
        is_source, is_own = self.before["form"] == form, self.after["form"] == form
        is_own |= is_source
        own, others = self.after[is_own], self.before[is_own]
        turned = is_source[is_own]
        own[turned], others[turned] = others[turned], own[turned]
        return own, others

    def as_other_ends(self, rows: Records) -> Records:
        ends = np.zeros(len(rows), OTHER_END)
        ends["form"], ends["cp"], ends["hp"] = rows["form"], rows["cp"], rows["hp"]
        ends["best_iv"] = self.rules.chains.best_iv[rows["named_chain"]]
        return ends

    def exact(self, stats: Ints, power_ups: int = 0) -> Mask:
        """The outcomes that these stats give exactly, if read after so many power-ups."""
        exact: Mask = self.match(stats, power_ups=power_ups)[0]["weight"] > 0
        return exact

    def is_mostly(self, is_so: Mask) -> bool:
        """Whether that holds for nearly all its outcomes, and for most of each evolution's."""
        missed, seen = np.bincount(self.after["form"], ~is_so), np.bincount(self.after["form"])
        return bool(is_so.mean() >= MOSTLY and (missed <= np.maximum(seen / 3, 1)).all())

    def under(
        self, stats: Ints | Floats, rows: Records, *, nearly: bool = False, blurred: bool = False
    ) -> tuple[Records, Records]:
        """`rows` checked against `stats`, and the forms' table.

        `nearly` forgives a near miss, and `blurred` takes CP a little loosely.
        """
        facts = any_game(self.rules).form_table[self.forms[:1]].repeat(len(stats))
        rows = rows.copy()
        for name, values in zip(IV_NAMES, stats.T, strict=True):
            facts[name] = values
        facts["has_exact_stats"], facts["margin"] = True, _NEARLY * nearly
        facts["blur"] = BLUR * (nearly or blurred)
        check_rows(rows, facts, True, LUCKY_FLOOR)
        return rows, facts

    def match(
        self, stats: Ints, *, nearly: bool = False, power_ups: int = 0
    ) -> tuple[Records, Floats]:
        """Each outcome's `Match` under `stats`, and how far its readings had to be loosened."""
        rows, facts = self.under(stats, self.before, nearly=nearly)
        ends = self.as_other_ends(self.after)
        return match_outcomes(rows, facts, ends, power_ups), rows["tolerance"]

    def explained(self, fitted: FittedStats) -> Mask:
        """The outcomes that pinned stats give exactly, or that estimated ones come close to."""
        is_estimate = bool(fitted.margin.any())
        matches, tolerance = self.match(fitted.stats, nearly=is_estimate)
        cp, room = self.after["cp"] + 0.5, 1 + _NEARLY
        is_close = (matches["least"] / room <= cp) & (cp <= matches["most"] * room)
        is_close &= is_estimate & (tolerance < _TOO_LOOSE)
        explained: Mask = (matches["weight"] > 0) | is_close
        return explained


def find_families(
    rules: Rules, examples: Examples, is_usable: Mask, *, whole: bool
) -> Iterator[Family]:
    """Those of the usable rows, with the forms observed or, if `whole`, their other stages too."""
    index = rules.names.index
    observed = {
        (index[species], index[target]): rows[is_usable[rows]]
        for (species, target), rows in examples.by_evolution.items()
        if target and is_usable[rows].any()
    }
    stages = [
        (chain.source, chain.target) for chain in rules.chains.all if chain.stage is Stage.NEXT
    ]
    links = sorted({*observed, *stages})
    graph = coo_array((np.ones(len(links)), np.array(links).T), shape=(len(index),) * 2)
    family_of = connected_components(graph, directed=False)[1]
    for number in sorted({family_of[source] for source, _ in observed}):
        own = [link for link in (links if whole else observed) if family_of[link[0]] == number]
        rows = np.sort(np.concatenate([observed[link] for link in own if link in observed]))
        if len((family := _make_family(rules, examples, rows, own)).places):
            yield family


def _make_family(
    rules: Rules, examples: Examples, rows: Ints, links: list[tuple[int, int]]
) -> Family:
    forms = list(dict.fromkeys(form for link in links for form in link))
    own = examples.take(rows)
    pairs = [(rules.names.index[species], rules.names.index[to]) for species, to in own.pairs()]
    before = checked_rows(any_game(rules), own.batch, [source for source, _ in pairs])
    before["named_chain"] = [rules.chains.between.get(pair, rules.chains.staying) for pair in pairs]
    after = before.copy()
    before["form"], after["form"] = np.vectorize(forms.index)(pairs).T
    after["cp"], after["hp"] = own.evolved_cp, own.batch.column("hp_new")

    own_links = [(forms.index(source), forms.index(target)) for source, target in links]
    # A plan changes the IVs or the level, so a fit could not work back from the evolved CP.
    has_plan = (before["purify"] > 0) | (before["power_up_to"] > 0)
    family = Family(rules, forms, own_links, rows, before, after)
    return family.take((before["fault"] == Fault.NONE) & ~has_plan)
