"""From a recipe to a stored version."""

from contextlib import suppress
from typing import NamedTuple

from evocp.datasets.examples import Examples
from evocp.datasets.observations import Observations
from evocp.errors import EvocpError
from evocp.evaluation import gate
from evocp.evaluation.fitted_rows import FittedRows
from evocp.evaluation.scores import Answers, on_common_rows
from evocp.inference.model_id import FORMULA, ModelId
from evocp.outcomes.fitting.refit import fit_live_tables
from evocp.store.manifest import Comparison
from evocp.store.registry import Registry
from evocp.training.recipe import Progress, Recipe

STORING = 0.95
"""The progress reported just before a version is stored."""
_RIVALS = 5


class StoredVersion(NamedTuple):
    id: ModelId
    left_out: list[str]
    notes: list[str]
    """For `formula`: the stats that changed, and the drift that no stats explain."""
    refusal: EvocpError | None = None
    """Why the gate did not let it go live."""


def train(
    recipe: Recipe,
    registry: Registry,
    observations: Observations | None = None,
    progress: Progress = lambda done, step: None,
) -> StoredVersion:
    """Fit, score and store a model. A name's first goes live, if the gate passes it."""
    recipe.check(observed=observations is not None)
    with registry.store.writing():
        pass  # Better to learn now than after the work that it cannot be stored.
    fit = _fit_formula if recipe.algorithm == FORMULA else _train_learner
    stored = fit(recipe, registry, observations, progress)
    try:
        gate.promote(registry, *stored.id, force=recipe.force, if_new=not recipe.promote)
    except EvocpError as error:
        return stored._replace(refusal=error)
    return stored


def _fit_formula(
    recipe: Recipe, registry: Registry, observations: Observations | None, progress: Progress
) -> StoredVersion:
    progress(0.1, "Fitting base stats")
    result, found = fit_live_tables(registry, observations)
    progress(STORING, "Storing")
    id = ModelId(FORMULA, registry.store.tables.add(result.tables, result.fit))
    notes = result.notes or ["No outcome calls for other stats."]
    return StoredVersion(id, found.kept().omissions if observations else [], notes)


def _train_learner(
    recipe: Recipe, registry: Registry, observations: Observations | None, progress: Progress
) -> StoredVersion:
    # Fitting tables needs no scikit-learn, which is slow to load.
    from evocp.training.own_data import screen
    from evocp.training.packing import version_files
    from evocp.training.validation import train_on_outcomes, train_on_own_data, train_starter

    rules, name = registry.fresh_rules().undisputed, recipe.model_name
    comparisons, left_out = [], []
    if observations:
        found, notes = screen(rules, observations, recipe.features)
        validated = train_on_own_data(recipe, rules, found, notes, progress)
        comparisons = _compare(registry, name, found.examples, validated.held_out)
        left_out = found.kept().omissions
    elif recipe.outcomes:
        refit, outcomes = fit_live_tables(registry, None)
        validated = train_on_outcomes(recipe, rules, refit, outcomes, progress)
    else:
        validated = train_starter(recipe, rules, {}, progress)
    files = version_files(recipe, rules, validated, comparisons)
    progress(STORING, "Storing")
    return StoredVersion(ModelId(name, registry.store.publish(name, files)), left_out, [])


def _compare(registry: Registry, name: str, examples: Examples, own: Answers) -> list[Comparison]:
    """With the versions that it may come to replace, while its rows are still at hand."""
    store, comparisons = registry.store, []
    rivals = {*store.versions(name)[-_RIVALS:], store.live_version(name)}
    for version in sorted(filter(None, rivals)):
        with suppress(EvocpError):
            if store.artifact(name, version).format_version() == 1:
                continue  # It cannot tell which rows it was fitted to.
            theirs = FittedRows(store, registry.load(name, version), examples).unseen_answers()
            if scores := on_common_rows(own, theirs):
                comparisons.append(Comparison(version=version, model=scores[0], other=scores[1]))
    return comparisons
