"""Fitting the live tables to outcomes, as a new version of `formula`."""

from evocp.datasets.observations import Observations
from evocp.datasets.reported import FOR_FITTING, review_outcomes
from evocp.datasets.review import Review, review
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation import gate
from evocp.evaluation.disputes import update_disputes
from evocp.game.rules import Rules
from evocp.inference.model_id import FORMULA, ModelId
from evocp.outcomes.fitting.table_fit import FitResult, fit_tables
from evocp.store.registry import Registry


def fit_live_tables(
    registry: Registry, observations: Observations | None
) -> tuple[FitResult, Review]:
    """To these observations, the oldest first, or else to the stored outcomes."""
    store, live = registry.store, registry.fresh_rules().undisputed
    if observations:
        if not len(observations.examples):
            detail = " ".join(["No row is usable.", *observations.omissions[:1]])
            raise EvocpError(ErrorCode.INVALID_FILE, detail)
        found = review(live, observations, in_order=True)
    else:
        found = review_outcomes(live, store.log, FOR_FITTING).review
        if not len(found.examples):
            raise EvocpError(ErrorCode.INVALID_RECIPE, "The store has no outcomes yet.", "outcomes")
    published, before = store.tables.published(live.version), store.tables.fit(live.version)
    return fit_tables(found, published, before), found


def heal(registry: Registry) -> list[str]:
    """Unattended: go over to published tables that explain the outcomes, or else to fitted ones.

    Returns what is worth logging.
    """
    store = registry.store
    after, live = store.live_version(FORMULA), registry.fresh_rules()
    for version in store.tables.waiting(store.pointer(FORMULA)):
        if not _may_help(registry, version, live):
            continue
        if not gate.promote_unattended(registry, version, after):
            return [f"The published tables {ModelId(FORMULA, version)} explain the outcomes."]

    result, _ = fit_live_tables(registry, None)
    if result.tables.version == live.version:
        return result.unexplained
    refusals = [*gate.worse_than("the published tables", result.fit.scores)]
    if not refusals:
        version = store.tables.add(result.tables, result.fit)
        refusals = gate.promote_unattended(registry, version, after, replace=result.is_refinement)
    return ["The fitted tables were not made live.", *refusals] if refusals else result.notes


def _may_help(registry: Registry, version: int, live: Rules) -> bool:
    """Whether published tables would replace fitted ones, or end a dispute."""
    tables = registry.store.tables
    try:
        rules = tables.rules(version)
    except EvocpError:  # `models verify` says what is wrong with them.
        return False
    update_disputes(registry, rules)
    return bool(live.tables.margins) or len(tables.disputes(rules)) < len(live.disputes)
