"""Ranking models on simulated evolutions, on observed ones, or on a player's box."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evocp.arrays import Ints, Mask
from evocp.datasets.examples import Examples
from evocp.datasets.observations import Observations
from evocp.datasets.simulation import FIELD_SETS, Purpose, simulate
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation.fitted_rows import FittedRows
from evocp.evaluation.scores import FEWEST_ROWS, Answers, multiplier_answers, untrained_answers
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference.learned.feature_sets import ObservedFeatures
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.prediction import Model
from evocp.inference.request.fields import FIELDS, Role, field_names
from evocp.store.manifest import Record, Scores
from evocp.store.registry import Registry

_SIMULATED_ROWS = 10_000
_WORST_SPECIES = 3


class Standing(Record):
    model: str
    fields: list[str]
    """Those of the data's that it used."""
    scores: Scores | None
    """None if it answered no row."""
    is_ranked: bool
    """Whether its scores are from the rows that all the ranked models answered."""
    unanswered: int
    worst_species: dict[str, float]
    """Mean absolute errors, the largest first."""
    worst_coverage: dict[str, float]
    """Of the species with enough rows, the one that its intervals hold least often."""


class Ranking(Record):
    fields: str
    rows: int
    """That all the ranked models answered."""
    standings: list[Standing]
    """By mean absolute error on those rows; and then any that answered too few to be ranked."""


class Evaluation(Record):
    data: str
    rankings: list[Ranking]
    notes: list[str]


@dataclass(frozen=True)
class TestSet:
    description: str
    by_fields: dict[str, Examples]
    notes: list[str]


def simulated_test_set(rules: Rules, seed: int) -> TestSet:
    chains = np.flatnonzero(rules.chains.stage == Stage.NEXT)
    examples = simulate(rules, chains, _SIMULATED_ROWS, seed, Purpose.EVALUATE)
    return TestSet(f"{len(examples):,} simulated evolutions", _by_fields(examples), [])


def observed_test_set(observed: Observations) -> TestSet:
    examples = observed.examples
    if not len(examples):
        detail = " ".join(["No row is usable.", *observed.omissions[:1]])
        raise EvocpError(ErrorCode.INVALID_FILE, detail)
    if observed.from_ivs:
        description = f"{len(examples):,} evolutions from a box, with IVs and level hidden"
        return TestSet(description, _by_fields(examples), observed.omissions)
    description = f"{len(examples):,} observed evolutions"
    return TestSet(description, {"as given": examples}, observed.omissions)


def outcome_test_set(outcomes: Observations) -> TestSet:
    if not len(outcomes.examples):
        raise EvocpError(ErrorCode.NOT_FOUND, "The store has no outcomes yet.")
    count = len(outcomes.left_out)
    notes = [f"{count:,} slips and outcomes from before a drift were left out."] if count else []
    return TestSet(f"{len(outcomes.examples):,} outcomes", {"as given": outcomes.examples}, notes)


def compare(
    registry: Registry, test_set: TestSet, references: Sequence[str], *, untrained: bool = False
) -> Evaluation:
    """Rank the named models, `formula` and the multiplier; and, if asked, the bare features."""
    notes = dict.fromkeys(test_set.notes)
    models: dict[ModelId, Model] = {}
    for reference in (FORMULA, *references):
        try:
            model = registry.get(reference)
            models[model.id] = model
        except EvocpError as error:
            notes[error.detail] = None
    rankings = []
    for fields, examples in test_set.by_fields.items():
        fitted = {str(id): FittedRows(registry.store, one, examples) for id, one in models.items()}
        answers, scored, remarks = _answers(list(models.values()), fitted, examples)
        notes |= dict.fromkeys(remarks)
        answers["multiplier"] = multiplier_answers(registry.rules, examples).among(scored)
        used = {str(id): _fields_used(model, examples) for id, model in models.items()}
        if untrained:
            answers["untrained"] = untrained_answers(registry.rules, examples).among(scored)
            usable = _fields_used(registry.get(FORMULA), examples)
            used["untrained"] = [name for name in usable if name != "ivs"]
        asked = dict.fromkeys(answers, int(scored.sum()))
        asked |= {id: int((scored & ~rows.unscored).sum()) for id, rows in fitted.items()}
        rankings.append(_rank(fields, examples, asked, answers, used))
    return Evaluation(data=test_set.description, rankings=rankings, notes=list(notes))


def _answers(
    models: list[Model], fitted: dict[str, FittedRows], examples: Examples
) -> tuple[dict[str, Answers], Mask, list[str]]:
    """Each model's answers, the rows that are scored, and what was done about the others."""
    unseen = ~np.logical_or.reduce([rows.mask for rows in fitted.values()])
    is_enough = unseen.sum() >= FEWEST_ROWS
    scored = unseen if is_enough else np.ones(len(examples), dtype=np.bool_)
    remedy = "They are left out." if is_enough else "It is scored on them by cross-validation."
    notes = [
        f"{id} was fitted to {rows.mask.sum():,} of these rows. {remedy}"
        for id, rows in fitted.items()
        if rows.mask.any()
    ]
    answers = {id: rows.unseen_answers() for id, rows in fitted.items()}
    notes += [
        f"{model.id} keeps no record of its rows, and may have been fitted to some."
        for model in models
        if isinstance(model.domain, ObservedFeatures)
    ]
    return {id: own.among(scored) for id, own in answers.items()}, scored, notes


def _rank(
    fields: str,
    examples: Examples,
    asked: dict[str, int],
    answers: dict[str, Answers],
    used: dict[str, list[str]],
) -> Ranking:
    # A model that answers few rows would leave the others next to none to be ranked on.
    most, ranked = max(len(own.rows) for own in answers.values()), set()
    common: Ints = np.arange(len(examples))
    for id in sorted(answers, key=lambda id: -len(answers[id].rows)):
        if len(shared := np.intersect1d(common, answers[id].rows)) >= max(most / 4, 1):
            common = shared
            ranked.add(id)
    standings = []
    for id, own in answers.items():
        counted = own.among(common) if id in ranked else own
        errors, coverage = _by_species(counted, examples)
        standing = Standing(
            model=id,
            fields=used.get(id, ["cp"]),
            scores=counted.scores() if len(counted.rows) else None,
            is_ranked=id in ranked,
            unanswered=asked[id] - len(own.rows),
            worst_species=dict(sorted(errors.items(), key=lambda one: -one[1])[:_WORST_SPECIES]),
            worst_coverage=dict(sorted(coverage.items(), key=lambda one: one[1])[:1]),
        )
        standings.append(standing)
    standings.sort(key=lambda one: (not one.is_ranked, one.scores.mae if one.scores else np.inf))
    return Ranking(fields=fields, rows=len(common) if ranked else 0, standings=standings)


def _by_species(answers: Answers, examples: Examples) -> tuple[dict[str, float], dict[str, float]]:
    """Mean absolute error, and coverage."""
    species, which = np.unique(np.array(examples.batch.species)[answers.rows], return_inverse=True)
    counts = np.bincount(which)
    errors = np.bincount(which, np.abs(answers.cp - answers.actual)) / counts
    coverage = {}
    if answers.interval:
        low, high = answers.interval
        held = np.bincount(which, (low <= answers.actual) & (answers.actual <= high)) / counts
        enough = counts >= min(FEWEST_ROWS, counts.max(initial=0))
        coverage = dict(zip(species[enough].tolist(), held[enough].tolist(), strict=True))
    return dict(zip(species.tolist(), errors.tolist(), strict=True)), coverage


def _fields_used(model: Model, examples: Examples) -> list[str]:
    usable = model.domain.fields.difference(field_names(Role.SUBJECT))
    given = [name for name in FIELDS if examples.batch.rows_giving(name).any()]
    return ["cp", *(name for name in given if name in usable)]


def _by_fields(examples: Examples) -> dict[str, Examples]:
    return {name: examples.showing(fields) for name, fields in FIELD_SETS.items()}
