"""Fitting the live tables to outcomes, as a new version of `formula`."""

from contextlib import suppress

from evocp.datasets.observations import Observations
from evocp.datasets.reported import FOR_FITTING, review_outcomes
from evocp.datasets.review import Review, review
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation import gate
from evocp.inference.model_id import FORMULA, ModelId
from evocp.outcomes.disputes import update_disputes
from evocp.outcomes.fitting.table_fit import FitResult, fit_tables
from evocp.store.registry import Registry


def fit_live_tables(
    registry: Registry, observations: Observations | None
) -> tuple[FitResult, Review]:
    """To these observations, the oldest first, or else to the stored outcomes."""
    store, live = registry.store, registry.fresh_rules().undisputed
    if observations:
        found = review(live, observations, in_order=True)
    elif not len((found := review_outcomes(live, store.log, FOR_FITTING).review).examples):
        raise EvocpError(ErrorCode.INVALID_RECIPE, "The store has no outcomes yet.", "outcomes")
    before = store.fit_of(live.version)
    published = store.rules_at(before.published) if before else live
    return fit_tables(live, published, before, found), found


def heal(registry: Registry) -> list[str]:
    """Unattended: go over to published tables that explain the outcomes, or else to fitted ones.

    Returns what is worth logging.
    """
    store = registry.store
    for version in store.waiting_tables():
        with suppress(EvocpError):
            gate.promote(registry, FORMULA, version, unattended=True)
            update_disputes(registry)
            return [f"The published tables {ModelId(FORMULA, version)} explain the outcomes."]

    started_from = registry.fresh_rules().version
    result, _ = fit_live_tables(registry, None)
    if result.tables.version == started_from:
        return result.unexplained
    if reasons := list(gate.worse_than("the published tables", result.fit.scores)):
        return ["The fitted tables were not stored.", *reasons]
    version = store.publish_tables(result.tables, result.fit)
    gate.promote(
        registry,
        FORMULA,
        version,
        unattended=True,
        after=started_from,
        replace=result.is_refinement,
    )
    update_disputes(registry)
    return [*map(str, result.news), *result.unexplained]
