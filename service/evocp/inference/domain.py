"""Which Pokémon, and which of their evolutions, a model can answer for."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from evocp.arrays import Records
from evocp.game.chains import NO_TARGET, Chains
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import LUCKY_FLOOR
from evocp.inference.records import CHAIN, FORM, ROW_COLUMNS

BLUR = 0.004
"""Exactly which IVs give a CP means nothing under estimated stats, so CPs this near count too."""


class Domain:
    """As it is made, it takes whatever the tables allow. A feature set may take other things."""

    is_formula = False
    """Whether the model works out the hidden level and IVs, which plans and leagues need."""
    is_own_game = False
    """Whether it knows only the evolutions in its own data."""
    lucky_floor = LUCKY_FLOOR
    required: Sequence[str] = ()
    """The fields that a request must give, besides `species` and `cp`."""

    def __init__(self, rules: Rules, fields: Iterable[str], chains: Chains | None = None) -> None:
        self.rules = rules
        self.fields = frozenset(fields)
        """The request fields that it uses."""
        self.columns = ROW_COLUMNS
        """The columns of a batch that it checks."""
        self.chains = chains or rules.chains
        self.form_table = _form_table(rules, self.chains)
        self.chain_table = _chain_table(self.form_table, self.chains)
        self.targets: list[str | None] = rules.display[self.chains.target].tolist()
        """The name of each chain's target."""

    @cached_property
    def has_provisional(self) -> bool:
        return bool(self.chain_table["is_provisional"].any())

    @cached_property
    def labels(self) -> dict[int, dict[str, object]]:
        """By chain, for those that have any: the keys that its `Evolution` always has."""
        requires, is_provisional = self.chains.requires, self.chain_table["is_provisional"]
        labels: dict[int, dict[str, object]] = {
            chain: {"requires": text} for chain, text in enumerate(requires) if text
        }
        for chain in np.flatnonzero(is_provisional).tolist():
            labels.setdefault(chain, {})["provisional"] = True
        return labels


def _form_table(rules: Rules, chains: Chains) -> Records:
    table = np.zeros(len(rules.forms), FORM)
    table["attack"], table["defense"], table["stamina"] = rules.base
    table["margin"], table["ratio_margin"] = rules.margin, rules.ratio_margin
    table["is_provisional"], table["blur"] = (
        rules.is_provisional,
        BLUR * (rules.undisputed.margin > 0),
    )
    table["is_mega"], table["has_fixed_hp"] = rules.is_mega, rules.fixed_hp
    table["has_exact_stats"], table["top_step"] = True, rules.top_step
    table["first_chain"] = chains.start
    table["next_stop"], table["later_stop"] = chains.stop[Stage.NEXT], chains.stop[Stage.LATER]
    table["staying_chain"] = chains.staying + np.arange(len(table))
    return table


def _chain_table(forms: Records, chains: Chains) -> Records:
    table = np.zeros(len(chains.source), CHAIN)
    table["source"], table["target"] = chains.source, chains.target
    table["gender"], table["best_iv"] = chains.gender, chains.best_iv
    source, target = (
        chains.source,
        np.where(chains.target == NO_TARGET, chains.source, chains.target),
    )
    table["is_to_mega"] = forms["is_mega"][target]
    for margin in ("margin", "ratio_margin"):
        table[margin] = forms[margin][source] + forms[margin][target]
    table["is_provisional"] = forms["is_provisional"][source] | forms["is_provisional"][target]
    return table
