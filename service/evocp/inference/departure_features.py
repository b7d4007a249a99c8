"""The base-stat features, extended by IV floors, statuses, and what a model's data has shown.

Where observed evolutions depart from the tables, training works out the base stats that they point
to, and these features use those.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from evocp.arrays import Arrays, Floats, Ints, Mask
from evocp.game.chains import Chains
from evocp.game.names.lookup import find_form
from evocp.game.rules import Rules
from evocp.game.stats import LUCKY_FLOOR
from evocp.inference import checks
from evocp.inference.batch import Batch
from evocp.inference.checked import CheckedBatch
from evocp.inference.design import Design
from evocp.inference.fields import Role, field_names
from evocp.inference.iv_moments import moments_of
from evocp.inference.measures import check_sizes, require_measures, scaled_measures
from evocp.inference.own_chains import chain_of, own_chains, pairs_named, refuse_other_species
from evocp.inference.prior import CHANCES, HIGH_IV, STATUSES, status_of
from evocp.inference.row_errors import RowErrors
from evocp.inference.stat_features import StatFeatures

FEATURES = {
    "iv_shift": "How far the IVs that CP and HP suggest move the evolved CP. It matters most.",
    "hp_shift": "The part of that which is due to HP.",
    "residual_variance": "The share of the variance that the request leaves unexplained, 0 to 1.",
    "high_iv_shift": "How far high IVs would move the evolved CP, times that share.",
    "reward_shift": "That, times the chance of a raid, an egg or research at this level.",
    "log_multiplier": "The log of the likely level's multiplier: -2.4 at level 1, -0.2 at 50.",
}
COMBINATIONS = 18
"""CP with or without HP; with nothing, stardust or a level; under a low, high or lucky floor."""


class DepartureFeatures(StatFeatures):
    """Its further arrays:

    - `sources`, `targets`, `source_stats`, `target_stats`, `excess_variance` and `held`, for each
      evolution that it does not take from the tables. `held` keeps the tables' checks.
    - `changed` and `changed_stats`: forms with other stats, for the chains that were not observed.
    - `own_only`: it knows only those evolutions, and numbers them in a last feature.
    - `ignored`: the fields that its data lacked.
    - `required`, and the `fields`, `lowest` and `highest` of any further measures.
    """

    name = "base-stats/2"

    def __init__(self, rules: Rules, arrays: Arrays) -> None:
        super().__init__(rules, arrays)
        self.arrays, self.own_only = arrays, bool(arrays["own_only"])
        self.required: list[str] = arrays["required"].tolist()
        self._ignored = set(arrays["ignored"].tolist())
        self.fields = {*field_names(Role.SUBJECT, Role.CLUE), *self.required} - self._ignored
        self.columns = [*FEATURES, *arrays["fields"].tolist(), *["evolution"] * self.own_only]

        self.pairs = pairs_named(rules, arrays["sources"].tolist(), arrays["targets"].tolist())
        if self.own_only:
            self.chains = own_chains(rules, self.pairs)
        elif new := [pair for pair in self.pairs if pair not in rules.chains.between]:
            added = (chain_of(rules, pair) for pair in new)
            self.chains = Chains([*rules.chains.all, *added], len(rules.forms))
        self._own = np.array([self.chains.between[pair] for pair in self.pairs], dtype=np.int64)

        # A form whose stats differ from the tables' cannot be held to them.
        sources = self.chains.source[self._own]
        is_same = (arrays["source_stats"] == rules.base[:, sources]).all(axis=0)
        self._changed = [find_form(rules.names, name) for name in arrays["changed"].tolist()]
        self._free = [*sources[~(arrays["held"] & is_same)].tolist(), *self._changed]

    def undisputed(self) -> Mask:
        """Which of the tables' chains have neither end among this model's own evolutions."""
        chains, forms = self.rules.chains, np.ravel(self.pairs)
        return ~(np.isin(chains.source, forms) | np.isin(chains.target, forms))[: chains.staying]

    def check(self, batch: Batch, form: Ints, errors: RowErrors) -> CheckedBatch:
        if self.own_only:
            refuse_other_species(self.rules, self.chains, form, errors)
            require_measures(batch, self.required, errors)
        used = batch
        if batch.gives(*self._ignored):
            kept = batch.numbers.keys() - self._ignored
            used = replace(batch, numbers={name: batch.numbers[name] for name in kept})
        checked = self._check_fields(used, form, errors)
        free = np.isin(form, self._free) if self._free else None
        checked = checks.check_readings(self.rules, checked, errors, free)
        if free is not None:
            check_sizes(used, ["cp", "hp"], errors)
        return checked if used is batch else checked._replace(batch=batch)

    def design(self, checked: CheckedBatch, row: Ints, chain: Ints) -> Design:
        design = super().design(checked, row, chain)
        if checked.floor is not None:
            floors = np.digitize(checked.floor[row], [HIGH_IV, LUCKY_FLOOR])
            design = design._replace(combination=design.combination + floors * COMBINATIONS // 3)
        if self.own_only:
            further = scaled_measures(checked.batch, row, self.arrays), self._own.argsort()[chain]
            design = design._replace(features=np.column_stack([design.features, *further]))
        return design

    @cached_property
    def _stats(self) -> tuple[Floats, Floats, Floats]:
        """Each chain's source's and target's base stats, and its variance beyond the IVs' doing."""
        arrays, going = self.arrays, slice(self.chains.staying)
        # A form that has changed has changed in all its chains, not only in those observed.
        base = self.rules.base.copy()
        base[:, self._changed] = arrays["changed_stats"]
        source, target = base[:, self.chains.source[going]], base[:, self.chains.target[going]]
        source[:, self._own], target[:, self._own] = arrays["source_stats"], arrays["target_stats"]
        excess = np.zeros(self.chains.staying)
        excess[self._own] = arrays["excess_variance"]
        return source, target, excess

    @cached_property
    def _table(self) -> Floats:
        return self._moments_of(slice(None), 0.0)

    def _moments_of(self, chain: Ints | slice, floor: Floats | float) -> Floats:
        source, target, excess = (values[..., chain] for values in self._stats)
        of = moments_of(source, target, floor)
        # From a floor of HIGH_IV up, no origin can make high IVs any likelier.
        effect = of.high_iv_effect * np.maximum(1 - floor / HIGH_IV, 0)
        return np.array(of._replace(ratio_var=of.ratio_var + excess, high_iv_effect=effect))

    def _moments(self, checked: CheckedBatch, row: Ints, chain: Ints) -> Floats:
        if checked.floor is None or not checked.floor.any():
            return super()._moments(checked, row, chain)
        return self._moments_of(chain, checked.floor[row])

    def _status(self, checked: CheckedBatch, row: Ints) -> Ints | int:
        return status_of(checked.batch)[row] if checked.batch.gives(*STATUSES) else 0

    def _steps(self, checked: CheckedBatch, row: Ints) -> Ints:
        return checked.steps.take(row, axis=1)


def plain_arrays() -> Arrays:
    """The arrays of features that take everything from the tables."""
    step_chance, none, stats = CHANCES.sum(axis=1), np.array([], dtype=np.str_), np.empty((3, 0))
    return {
        "step_chance": step_chance,
        "high_iv_chance": CHANCES[:, 1] / step_chance,
        "own_only": np.array(False),
        "held": np.array([], dtype=np.bool_),
        **dict.fromkeys(("sources", "targets", "changed", "ignored", "required", "fields"), none),
        **dict.fromkeys(("source_stats", "target_stats", "changed_stats"), stats),
        **dict.fromkeys(("excess_variance", "lowest", "highest"), np.empty(0)),
    }
