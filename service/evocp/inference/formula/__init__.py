"""The exact model: the distribution of evolved CP over every candidate."""

from functools import lru_cache
from typing import Any

from evocp.arrays import Mask, Records
from evocp.game.rules import Rules
from evocp.inference.domain import Domain
from evocp.inference.formula.evolving import evolve_rows
from evocp.inference.formula.league_entries import league_entries
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.prediction import CheckedBatch, Options, prepare
from evocp.inference.records import Fault
from evocp.inference.request.batch import Batch
from evocp.inference.request.fields import FIELDS, Role, field_names


class Formula:
    quick_rows = 32

    def __init__(self, rules: Rules) -> None:
        self.id = ModelId(FORMULA, rules.version)
        self.signature = {"model": str(self.id)}
        self.domain = Domain(rules, FIELDS.keys() - field_names(Role.MEASURE))
        self.domain.is_formula = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.domain.rules,)

    def estimate(self, checked: CheckedBatch, options: Options) -> tuple[Records, Records | None]:
        domain, rows = self.domain, checked.rows
        estimates = evolve_rows(rows, domain.form_table, domain.chain_table, checked.estimates)
        if not options.leagues:
            return estimates, None
        return estimates, league_entries(domain, rows, estimates, options.level_cap)


@lru_cache(maxsize=4)
def formula_of(rules: Rules) -> Formula:
    return Formula(rules)


def can_exist(rules: Rules, batch: Batch) -> Mask:
    """Whether today's game has a Pokémon with all of each row's fields."""
    domain = formula_of(rules).domain
    _, rows, estimates, _ = prepare(domain, batch)
    evolve_rows(rows, domain.form_table, domain.chain_table, estimates[:0])
    possible: Mask = (rows["fault"] == Fault.NONE) | (rows["fault"] == Fault.PAST_THAT_LEVEL)
    return possible
