"""From a recipe to a stored version."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evocp.arrays import Arrays
from evocp.datasets.examples import Examples
from evocp.datasets.observations import Observations
from evocp.datasets.review import Review
from evocp.datasets.verdicts import Verdict
from evocp.errors import EvocpError
from evocp.evaluation import gate
from evocp.evaluation.fitted_rows import FittedRows, record_rows
from evocp.evaluation.scores import Answers, on_common_rows
from evocp.game.rules import Rules
from evocp.inference.learned.feature_sets import fitted_arrays
from evocp.inference.model_id import FORMULA, ModelId
from evocp.outcomes.disputes import update_disputes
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
    with (
        registry.store.writing()
    ):  # Better to learn now than after the work that it cannot be stored.
        pass
    fit = _fit_formula if recipe.algorithm == FORMULA else _train_learner
    stored = fit(recipe, registry, observations, progress)
    try:
        gate.promote(registry, *stored.id, force=recipe.force, if_new=not recipe.promote)
    except EvocpError as error:
        return stored._replace(refusal=error)
    if recipe.algorithm == FORMULA and recipe.promote:
        update_disputes(registry)
    return stored


def _fit_formula(
    recipe: Recipe, registry: Registry, observations: Observations | None, progress: Progress
) -> StoredVersion:
    progress(0.1, "Fitting base stats")
    result, found = fit_live_tables(registry, observations)
    progress(STORING, "Storing")
    id = ModelId(FORMULA, registry.store.publish_tables(result.tables, result.fit))
    notes = [*map(str, result.news), *result.unexplained] or ["No outcome calls for other stats."]
    return StoredVersion(id, found.kept().omissions if observations else [], notes)


def _train_learner(
    recipe: Recipe, registry: Registry, observations: Observations | None, progress: Progress
) -> StoredVersion:
    # Fitting tables needs no scikit-learn, which is slow to load.
    from evocp.training.own_data import screen
    from evocp.training.packing import version_files
    from evocp.training.validation import train_on_own_data, train_starter

    rules, name = registry.fresh_rules().undisputed, recipe.model_name
    record, comparisons, left_out = {}, [], []
    if observations:
        found, notes = screen(rules, observations, recipe.features)
        kept, places = found.kept(), np.flatnonzero(found.is_kept)
        verdicts, left_out = found.verdicts.take(places), kept.omissions
        validated = train_on_own_data(recipe, rules, kept.examples, verdicts, progress)
        # Slips count as seen too, or they would be all that is left to score on in this data.
        held_out = replace(validated.held_out, rows=places[validated.held_out.rows])
        record = record_rows(found.examples, held_out, "hp" in validated.fitted.feature_set.fields)
        comparisons = _compare(registry, name, kept.examples, validated.held_out)
    elif recipe.outcomes:
        result, found = fit_live_tables(registry, None)
        own = fitted_arrays(rules, result.tables) | _new_evolutions(Rules(result.tables), found)
        validated = train_starter(recipe, rules, own, progress)
        data = validated.data.model_copy(update={"outcomes": int(found.is_kept.sum())})
        of_outcomes = [
            one.model_copy(update={"name": f"outcomes of {one.name}"}) for one in result.fit.scores
        ]
        validated = replace(validated, data=data, scores=validated.scores + of_outcomes)
        notes = [*map(str, result.news), *result.unexplained]
    else:
        validated, notes = train_starter(recipe, rules, {}, progress), []
    validated = replace(validated, notes=[*notes, *validated.notes])
    files = version_files(recipe, rules, validated, record, comparisons)
    progress(STORING, "Storing")
    return StoredVersion(ModelId(name, registry.store.publish(name, files)), left_out, [])


def _new_evolutions(rules: Rules, outcomes: Review) -> Arrays:
    """The arrays of `StatFeatures` for evolutions that outcomes show, and that the tables lack."""
    kind = outcomes.verdicts.kind
    pairs = [
        pair for pair, rows in outcomes.drifts.items() if kind[rows[0]] == Verdict.NO_SUCH_EVOLUTION
    ]
    sources, targets = np.array(pairs, dtype=np.str_).reshape(-1, 2).T
    return {
        "sources": sources,
        "targets": targets,
        "source_stats": rules.base[:, [rules.names.index[name] for name in sources]],
        "target_stats": rules.base[:, [rules.names.index[name] for name in targets]],
        "excess_variance": np.zeros(len(pairs)),
        "held": np.ones(len(pairs), dtype=np.bool_),
    }


def _compare(registry: Registry, name: str, examples: Examples, own: Answers) -> list[Comparison]:
    """With the versions that it may come to replace, while its rows are still at hand."""
    store, comparisons = registry.store, []
    for version in sorted({*store.versions(name)[-_RIVALS:], store.live_version(name) or 0} - {0}):
        with suppress(EvocpError):
            if store.artifact(name, version).format_version() == 1:
                continue  # It cannot tell which rows it was fitted to.
            theirs = FittedRows(store, registry.load(name, version), examples).unseen_answers()
            if scores := on_common_rows(own, theirs):
                comparisons.append(Comparison(version=version, model=scores[0], other=scores[1]))
    return comparisons
