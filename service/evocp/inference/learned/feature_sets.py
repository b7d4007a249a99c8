"""The feature sets: each is a domain that also makes a learner's input.

A stored model names its feature set, so a released one never changes what it computes.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evocp.arrays import Arrays, Floats, Ints, Records
from evocp.game.chains import NO_TARGET, Chain, Chains
from evocp.game.forms import Stage
from evocp.game.levels import MULTIPLIERS, TOP_STEP
from evocp.game.names.lookup import find_form
from evocp.game.rules import Rules
from evocp.game.stats import MAX_IV, raw_cp
from evocp.game.tables import Margins, Tables
from evocp.inference.domain import Domain
from evocp.inference.learned.design import SCALE, Design
from evocp.inference.learned.features import CHAIN_STATS, FEATURES, make_features
from evocp.inference.prediction import CheckedBatch
from evocp.inference.prior import CHANCES
from evocp.inference.request.fields import Role, field_names

_SOURCE_STATS, _TARGET_STATS = CHAIN_STATS.names[:3], CHAIN_STATS.names[3:6]  # type: ignore[index]
_HEADROOM = 1.25  # A model's own stats are estimates, so the true highest CP may be higher.

Pair = tuple[int, int]
"""A source and a target, or NO_TARGET where the data does not name it."""


class FeatureSet(Domain):
    name: str
    arrays: Arrays
    feature_names: list[str]

    def design(self, checked: CheckedBatch) -> Design:
        """A row of features for each estimate."""
        raise NotImplementedError

    def _check_loosely(self, forms: Ints, stats: Floats) -> None:
        """Take any CP and HP for these forms that stats near these, shaped (3, n), could show."""
        table, best, multiplier = self.form_table, stats + MAX_IV, MULTIPLIERS[TOP_STEP]
        table["has_exact_stats"][forms] = False
        np.maximum.at(table["highest_cp"], forms, np.ceil(_HEADROOM * raw_cp(best, multiplier)))
        np.maximum.at(table["highest_hp"], forms, np.ceil(_HEADROOM * best[2] * multiplier))

    def _measures(self, checked: CheckedBatch) -> list[Floats]:
        """`fields`, from -1 at the `lowest` that training saw to 1 at the `highest`."""
        ends = zip(*(self.arrays[name] for name in ("fields", "lowest", "highest")), strict=True)
        row = checked.estimates["row"]
        return [
            (2 * (checked.batch.column(field)[row] - low) / max(high - low, 1e-9) - 1).clip(-1, 1)
            for field, low, high in ends
        ]


class StatFeatures(FeatureSet):
    """The six features, on the tables' stats or on those that the model's own data points to.

    Its arrays:

    - `step_chance` and `high_iv_chance`, shaped (statuses, steps).
    - `sources`, `targets`, `source_stats`, `target_stats`, `excess_variance` and
      `keeps_table_checks`, for each evolution that it does not take from the tables.
    - `changed` and `changed_stats`: forms with other stats, for the chains that were not observed.
    - `fitted_...`: stats that were fitted to outcomes, which hold while the tables stay the same.
    - `own_only`: it knows only those evolutions, and numbers them in a last feature.
    - `ignored`: the columns that its data lacked.
    - `required`, and the `fields`, `lowest` and `highest` of any further measures.
    """

    name = "base-stats/2"
    _is_on_grid = False

    def __init__(self, rules: Rules, arrays: Arrays) -> None:
        self.arrays, self.is_own_game = arrays, bool(arrays["own_only"])
        self.required, ignored = arrays["required"].tolist(), set(arrays["ignored"].tolist())
        self.feature_names = [*FEATURES, *arrays["fields"].tolist()]
        self.feature_names += ["evolution"] * self.is_own_game
        rules = _with_fitted_stats(rules, arrays)
        self.pairs = _pairs_named(rules, arrays)
        chains = rules.chains
        if self.is_own_game:
            chains = _own_chains(rules, self.pairs)
        elif new := [pair for pair in self.pairs if pair not in chains.between]:
            chains = Chains(
                [*chains.all, *(_chain_of(rules, pair) for pair in new)], len(rules.forms)
            )
        fields = {*field_names(Role.SUBJECT, Role.CLUE), *self.required} - ignored
        super().__init__(rules, fields, chains)
        self.columns -= ignored

        own = np.array([chains.between[pair] for pair in self.pairs], dtype=np.int64)
        self._numbers = own.argsort()
        self._stats = self._chain_stats(own)
        self._chances = [
            np.array(arrays[name], dtype=np.float64).reshape(-1, TOP_STEP + 1)
            for name in ("step_chance", "high_iv_chance")
        ]

    def _chain_stats(self, own: Ints) -> Records:
        """A form whose stats differ from the tables' is not held to the tables' checks."""
        arrays, rules, chains = self.arrays, self.rules, self.chains
        changed = np.array([find_form(rules.names, name) for name in arrays["changed"]], np.int64)
        base = rules.base.copy()
        base[:, changed] = arrays["changed_stats"]
        self._check_loosely(changed, arrays["changed_stats"])

        source, target = base[:, chains.source], base[:, chains.target]
        source[:, own], target[:, own] = arrays["source_stats"], arrays["target_stats"]
        is_same = (source[:, own] == rules.base[:, chains.source[own]]).all(axis=0)
        # Format 2 stored this array as `held`.
        keeps_checks = arrays["held" if "held" in arrays else "keeps_table_checks"]
        loose = own[~(keeps_checks & is_same)]
        self._check_loosely(chains.source[loose], source[:, loose])

        stats = np.zeros(len(chains.source), CHAIN_STATS)
        for name, values in zip((*_SOURCE_STATS, *_TARGET_STATS), (*source, *target), strict=True):
            stats[name] = values
        stats["excess_variance"][own] = arrays["excess_variance"]
        # What is in doubt about the tables does not bear on stats of its own.
        has_own = own[
            ~(is_same & (target[:, own] == rules.base[:, chains.target[own]]).all(axis=0))
        ]
        self.chain_table["is_provisional"][has_own] = self.chain_table["ratio_margin"][has_own] = 0
        stats["margin"] = self.chain_table["ratio_margin"]
        return stats

    def design(self, checked: CheckedBatch) -> Design:
        estimates, (step_chance, high_iv_chance) = checked.estimates, self._chances
        features, scales = make_features(
            estimates, checked.rows, self._stats, step_chance, high_iv_chance, self._is_on_grid
        )
        if self.is_own_game:
            further = *self._measures(checked), self._numbers[estimates["chain"]]
            features = np.column_stack([features, *further])
        return Design(features, scales)


class FirstStatFeatures(StatFeatures):
    """As format 1's starters have them: with no floor of IVs, and no levels of a status's own."""

    name = "base-stats/1"
    lucky_floor = 0
    _is_on_grid = True

    def __init__(self, rules: Rules, arrays: Arrays) -> None:
        super().__init__(rules, plain_arrays() | arrays | {"ignored": np.array(["iv_floor"])})


class ObservedFeatures(FeatureSet):
    """As format 1's models of observed evolutions have them: CP itself, and each own multiplier.

    Its arrays: `sources`, `targets`, `multipliers` and `spreads` by evolution, and measures.
    """

    name = "observed/1"
    is_own_game = True

    def __init__(self, rules: Rules, arrays: Arrays) -> None:
        self.arrays, self.required = arrays, arrays["fields"].tolist()
        self.feature_names = [*self.required, "evolution"]
        pairs = _pairs_named(rules, arrays)
        fields = {*field_names(Role.SUBJECT), *self.required}
        super().__init__(rules, fields, _own_chains(rules, pairs))
        self.columns &= {"cp", "gender"}
        self._numbers = np.argsort([self.chains.between[pair] for pair in pairs])

        sources = np.array([source for source, _ in pairs])
        self._check_loosely(sources, rules.base[:, sources])
        seen = _HEADROOM * arrays["highest"][self.required.index("cp")]
        np.maximum.at(self.form_table["highest_cp"], sources, np.ceil(seen))

    def design(self, checked: CheckedBatch) -> Design:
        number = self._numbers[checked.estimates["chain"]]
        cp = checked.rows["cp"][checked.estimates["row"]] + 0.5
        scales = np.zeros(len(cp), SCALE)
        scales["baseline"], scales["doubt"] = cp * self.arrays["multipliers"][number], 1
        scales["deviation"] = scales["spread"] = np.hypot(self.arrays["spreads"][number], 0.4 / cp)
        return Design(np.column_stack([*self._measures(checked), number]), scales)


FEATURE_SETS = {one.name: one for one in (StatFeatures, FirstStatFeatures, ObservedFeatures)}


def plain_arrays() -> Arrays:
    """The arrays of `StatFeatures` that take everything from the tables."""
    step_chance, none, stats = CHANCES.sum(axis=1), np.array([], dtype=np.str_), np.empty((3, 0))
    return {
        "step_chance": step_chance,
        "high_iv_chance": CHANCES[:, 1] / step_chance,
        "own_only": np.array(False),
        "keeps_table_checks": np.array([], dtype=np.bool_),
        **dict.fromkeys(("sources", "targets", "changed", "ignored", "required", "fields"), none),
        **dict.fromkeys(("source_stats", "target_stats", "changed_stats"), stats),
        **dict.fromkeys(("excess_variance", "lowest", "highest"), np.empty(0)),
    }


def fitted_arrays(rules: Rules, fitted: Tables) -> Arrays:
    """The arrays of `StatFeatures` that put the `fitted` tables' stats in place of these."""
    if fitted.version == rules.version:
        return {}
    margins = [fitted.margins.get(form.name, (np.nan, np.nan)) for form in fitted.forms]
    return {
        "fitted_under": np.array(rules.version),
        "fitted_until": np.array(fitted.fitted_until),
        "fitted_stats": np.array(
            [(form.attack, form.defense, form.stamina) for form in fitted.forms]
        ),
        "fitted_margins": np.array(margins),
    }


def _with_fitted_stats(rules: Rules, arrays: Arrays) -> Rules:
    if arrays.get("fitted_under") != rules.version:
        return rules
    forms, margins = [], {}
    fitted = zip(arrays["fitted_stats"].tolist(), arrays["fitted_margins"].tolist(), strict=True)
    for form, ((attack, defense, stamina), own) in zip(rules.forms, fitted, strict=True):
        forms.append(replace(form, attack=attack, defense=defense, stamina=stamina))
        if not np.isnan(own[0]):
            margins[form.name] = Margins(*own)
    until = float(arrays["fitted_until"])
    own_rules = Rules(replace(rules.tables, forms=forms, margins=margins, fitted_until=until))
    return own_rules.disputed(
        {name: rules.disputes[name] for name in rules.disputes.keys() - margins}
    )


def _pairs_named(rules: Rules, arrays: Arrays) -> list[Pair]:
    return [
        (find_form(rules.names, source), find_form(rules.names, target) if target else NO_TARGET)
        for source, target in zip(
            arrays["sources"].tolist(), arrays["targets"].tolist(), strict=True
        )
    ]


def _chain_of(rules: Rules, pair: Pair) -> Chain:
    """The tables' chain where there is one."""
    at = rules.chains.between.get(pair)
    return Chain(pair[0], Stage.NEXT, pair[1]) if at is None else rules.chains.all[at]


def _own_chains(rules: Rules, pairs: Iterable[Pair]) -> Chains:
    """Only these chains. A species' nearest target counts as its next stage."""
    chains = [_chain_of(rules, pair) for pair in sorted(pairs)]
    nearest: dict[int, Stage] = {}
    for chain in chains:
        nearest[chain.source] = min(chain.stage, nearest.get(chain.source, Stage.BY_NAME))
    promoted = (
        chain._replace(stage=Stage.NEXT) if chain.stage == nearest[chain.source] else chain
        for chain in chains
    )
    return Chains(promoted, len(rules.forms))
