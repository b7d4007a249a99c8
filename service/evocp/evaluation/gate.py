"""The gate that a version passes before it goes live."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import hypot, sqrt

import numpy as np

from evocp.datasets.drift import is_drifting
from evocp.datasets.reported import review_outcomes
from evocp.datasets.review import Review
from evocp.datasets.simulation import Purpose, hide_at_random, simulate
from evocp.datasets.verdicts import judge
from evocp.errors import ErrorCode, EvocpError, listing, listing_some
from evocp.evaluation.disputes import update_disputes
from evocp.evaluation.fitted_rows import FittedRows
from evocp.evaluation.scores import FEWEST_ROWS, answer, held_out_scores, on_common_rows
from evocp.game.forms import Stage
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.prediction import Model
from evocp.store.manifest import HeldOut, Manifest, Scores, TablesFit
from evocp.store.pointer import Action
from evocp.store.registry import Registry

_TOLERATED = 1.1
_GLARING, _GLARING_CP = 3, 5  # One wild answer makes its own noise, and must not hide in it.
_SIMULATED_ROWS = 5_000


def promote(
    registry: Registry, name: str, version: int, *, force: bool = False, if_new: bool = False
) -> None:
    """Make a version live, or raise with the reasons. `if_new` does so only for a name's first."""
    store = registry.store
    if if_new and not store.is_new(name):
        return
    candidate, outcomes = registry.load_or_refuse(name, version), None
    try:
        outcomes = _prepare(registry, candidate)
    except EvocpError:
        if not (force or if_new):
            raise

    def approve(live: int | None) -> Action | None:
        if if_new and not store.is_new(name):  # Another has just become its first.
            return None
        reasons = [] if live == version else [*_objections(registry, candidate, live, outcomes)]
        if reasons and not force:
            advice = "It stays stored. --force, or force over HTTP, overrides this."
            detail = " ".join([f"{candidate.id} was not made live.", *reasons, advice])
            raise EvocpError(ErrorCode.PROMOTION_REFUSED, detail)
        return "forced" if reasons else "promoted"

    store.promote(name, version, approve)
    registry.refresh()


def promote_unattended(
    registry: Registry, version: int, after: int | None, *, replace: bool = False
) -> list[str]:
    """Make tables live, provided that `after` still is. Returns any reasons against that."""
    store, candidate = registry.store, registry.load_or_refuse(FORMULA, version)
    outcomes, reasons = _prepare(registry, candidate), []

    def approve(live: int | None) -> Action | None:
        if live != after or store.is_auto_fit_paused():
            reasons.append("An operator has chosen the live tables meanwhile.")
        else:
            reasons.extend(_objections(registry, candidate, live, outcomes))
        return None if reasons else "automatic"

    store.promote(FORMULA, version, approve, replace=replace)
    registry.refresh()
    return reasons


def _prepare(registry: Registry, candidate: Model) -> Review:
    """The outcomes to judge it by. Tables get their disputes now, so they never go live without."""
    if candidate.id.name == FORMULA:
        update_disputes(registry, candidate.domain.rules)
    return review_outcomes(registry.fresh_rules(), registry.store.log).review


def _objections(
    registry: Registry, candidate: Model, live: int | None, outcomes: Review | None
) -> Iterator[str]:
    store, (name, version) = registry.store, candidate.id
    if name != FORMULA:
        yield from worse_than("its baseline", store.artifact(name, version).manifest().scores)
    elif fit := store.tables.fit(version):
        yield from worse_than("the published tables", fit.scores)

    incumbent = None
    with suppress(EvocpError):  # A live version that does not load has nothing to lose.
        incumbent = registry.load(name, live) if live else None
    if incumbent is None:
        return
    if lost := sorted(_species(incumbent) - _species(candidate)):
        yield f"It does not answer for {listing_some(lost, 5)}, and {incumbent.id} does."
    if name != FORMULA:
        yield from _of_learners(registry, candidate, incumbent, outcomes)
    elif outcomes:
        yield from _of_tables(registry, candidate, incumbent.id.version, outcomes)


def worse_than(rival: str, contests: Iterable[HeldOut]) -> Iterator[str]:
    """The worst of the contests in which the model is clearly worse than its `baseline`."""
    worse = [one for one in contests if _is_clearly_worse(one.model, one.baseline)]
    for one in sorted(worse, key=lambda one: one.baseline.mae - one.model.mae)[:1]:
        yield (
            f"It is clearly worse than {rival}: on {one.model.rows:,} held-out rows ({one.name}), "
            f"it errs by {one.model.mae:.1f} CP against {one.baseline.mae:.1f}."
        )


def _is_clearly_worse(one: Scores, other: Scores) -> bool:
    """By more than a tenth, and by more than two standard errors."""
    excess = one.mae - other.mae
    noise = hypot(*(sqrt(max(own.rmse**2 - own.mae**2, 0) / own.rows) for own in (one, other)))
    if one.mae > _GLARING * other.mae and excess > _GLARING_CP:
        return True
    # Whole CPs cannot tell less than this apart.
    return one.mae > _TOLERATED * other.mae and excess > max(2 * noise, 0.5)


def _of_tables(registry: Registry, candidate: Model, live: int, outcomes: Review) -> Iterator[str]:
    """Since the game last changed, they must explain what the live ones do."""
    rules, times = candidate.domain.rules, outcomes.examples.batch.numbers["time"]
    since = _changed_since(outcomes, registry.store.tables.fit(live))
    is_unknown = outcomes.examples.rows_of({*outcomes.rules.form_names} - {*rules.form_names})
    is_current = outcomes.is_kept & ~is_unknown & (times >= since - 1e-6)
    current = outcomes.examples.take(is_current)
    verdicts = judge(rules, current)
    lost = [
        " to ".join(pair)
        for pair, rows in current.by_evolution.items()
        if pair not in outcomes.drifts and is_drifting(current, verdicts, rows)
    ]
    excess = verdicts.ruled_out.sum() - outcomes.verdicts.ruled_out[is_current].sum()
    if lost or excess > max(len(current) / 10, FEWEST_ROWS):
        what = listing_some(lost, 5) if lost else "many species"
        yield f"It rules out the latest outcomes of {what}. Has the game changed since?"


def _changed_since(outcomes: Review, fit: TablesFit | None) -> float:
    """The time from which outcomes describe the game as it is, or 0 if it has not changed."""
    if fit and fit.general_since:
        return fit.general_since.timestamp()
    times = outcomes.examples.batch.numbers["time"]
    drifts = [times.item(rows[0]) for rows in outcomes.drifts.values()]
    fitted = [change.since.timestamp() for change in fit.changes] if fit else []
    return min(drifts + fitted, default=0)


def _of_learners(
    registry: Registry, candidate: Model, incumbent: Model, outcomes: Review | None
) -> Iterator[str]:
    store, models = registry.store, (candidate, incumbent)
    own, theirs = (store.artifact(*one.id).manifest() for one in models)
    if needs := [field for field in own.required_fields if field not in theirs.required_fields]:
        yield f"It needs {listing(needs, 'and')}, and {incumbent.id} does not."

    contests = []
    if outcomes and len(examples := outcomes.examples.take(outcomes.is_kept)):
        answers = (FittedRows(store, one, examples).unseen_answers() for one in models)
        contests += [
            one.model_copy(update={"name": f"outcomes of {one.name}"})
            for one in held_out_scores(registry.rules, examples, *answers)
            if one.model.rows >= FEWEST_ROWS and _is_worth_a_contest(one.name, outcomes)
        ]
    if own.data.origin == theirs.data.origin == "simulated":
        contests += _on_simulated(candidate, incumbent)
    else:
        contests += _on_their_files(own, candidate.id, theirs, incumbent.id)
    yield from worse_than(str(incumbent.id), contests)


def _is_worth_a_contest(name: str, outcomes: Review) -> bool:
    """Among hundreds of evolutions, chance alone would make a version lose on some."""
    return " to " not in name or tuple(name.split(" to ")) in outcomes.drifts


def _on_simulated(candidate: Model, incumbent: Model) -> Iterator[HeldOut]:
    """Under the stats that rest on the later outcomes: every stage, and the changed forms apart."""
    both = (candidate.domain.rules, incumbent.domain.rules)
    rules = max(both, key=lambda rules: rules.tables.fitted_until).undisputed
    chains, going = rules.chains, slice(rules.chains.staying)
    has_changed = (both[0].base != both[1].base).any(axis=0)
    for name, is_chosen in {
        "next stages": chains.stage == Stage.NEXT,
        "other stages": chains.stage != Stage.NEXT,
        "forms whose stats changed": has_changed[chains.source] | has_changed[chains.target],
    }.items():
        if len(chosen := np.flatnonzero(is_chosen[going])):
            simulated = simulate(rules, chosen, _SIMULATED_ROWS, 0, Purpose.EVALUATE)
            examples = hide_at_random(simulated, 0)
            if scores := on_common_rows(answer(candidate, examples), answer(incumbent, examples)):
                yield HeldOut(name=f"simulated, {name}", model=scores[0], baseline=scores[1])


def _on_their_files(
    own: Manifest, id: ModelId, theirs: Manifest, live: ModelId
) -> Iterator[HeldOut]:
    """The rows of a file are not kept, so the later of the two was compared when it was trained."""
    met = [(one.model, one.other) for one in own.comparisons if one.version == live.version]
    met += [(one.other, one.model) for one in theirs.comparisons if one.version == id.version]
    if met:
        model, rival = met[0]
        yield HeldOut(name="observed, that neither was fitted to", model=model, baseline=rival)
    # Rows that lack a field cannot show what a model loses by not using it.
    if met and {*theirs.optional_fields} <= {*own.optional_fields, *own.required_fields}:
        return
    mine, other = own.scores[0], theirs.scores[0]
    if other.baseline.mae:
        harder = mine.baseline.mae / other.baseline.mae
        scaled = {"mae": other.model.mae * harder, "rmse": other.model.rmse * harder}
        name = "its own, with its rival's scaled by their baselines"
        yield HeldOut(name=name, model=mine.model, baseline=other.model.model_copy(update=scaled))


def _species(model: Model) -> set[str]:
    """For `formula` a species is its dex number, since tables may come to name its forms anew."""
    rules, sources = model.domain.rules, model.domain.chains.source[: model.domain.chains.staying]
    if model.domain.is_formula:
        return {rules.tables.names[dex][0] for dex in rules.dex[sources].tolist()}
    return {*rules.display[sources]}
