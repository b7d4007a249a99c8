"""The gate that a version passes before it goes live."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import hypot, sqrt

import numpy as np

from evocp.errors import ErrorCode, EvocpError, listing, listing_some
from evocp.evaluation.agreement import judge
from evocp.evaluation.cleaning import clean
from evocp.evaluation.drift import is_drifting
from evocp.evaluation.examples import Examples
from evocp.evaluation.fitted_rows import FittedRows
from evocp.evaluation.outcomes import latest_observations
from evocp.evaluation.scores import Answers, on_common_rows
from evocp.evaluation.simulation import Purpose, mask, simulate
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference.learned import Learned
from evocp.inference.learned.feature_sets import StatFeatures
from evocp.store.artifact import Artifact
from evocp.store.manifest import Manifest, Scores
from evocp.store.outcome_log import OutcomeLog
from evocp.store.versions import Store

_TOLERATED = 1.1
_GLARING, _GLARING_CP = 3, 5  # One wild answer makes its own noise, and must not hide in it.
_ROWS = 10_000
_FEWEST_OUTCOMES = 20

_Contest = tuple[str, Scores, Scores]
"""What two models were scored on, the candidate's scores, and the other's."""


def promote(
    store: Store,
    rules: Rules,
    name: str,
    version: int,
    *,
    force: bool = False,
    if_new: bool = False,
) -> None:
    """Make a version live, or raise with the reasons. `if_new` does so only for a name's first."""

    def approve(candidate: Artifact, live: Artifact | None) -> str | None:
        if if_new and not store.is_new(name):
            return None
        reasons = list(objections(store, rules, candidate, live))
        if reasons and not force:
            advice = "It stays stored. --force, or force over HTTP, overrides this."
            detail = " ".join([f"{candidate.id} was not made live.", *reasons, advice])
            raise EvocpError(ErrorCode.PROMOTION_REFUSED, detail)
        return "forced" if reasons else "promoted"

    store.promote(name, version, rules, approve)


def objections(
    store: Store, rules: Rules, candidate: Artifact, live: Artifact | None
) -> Iterator[str]:
    manifest = candidate.manifest()
    own = ((f"held-out rows ({held.name})", held.model, held.baseline) for held in manifest.scores)
    yield from _worse_than("its baseline", own)

    incumbent = None
    with suppress(EvocpError):  # A live version that does not load has nothing to lose.
        incumbent = live.load(rules) if live else None
    if live is None or incumbent is None:
        return
    model = candidate.load(rules)
    if lost := sorted(_species(incumbent) - _species(model)):
        yield f"It does not answer for {listing_some(lost, 5)}, and {live.id} does."
    if needs := [
        one for one in manifest.required_fields if one not in live.manifest().required_fields
    ]:
        yield f"It needs {listing(needs, 'and')}, and {live.id} does not."
    yield from _worse_than(
        str(live.id), _contests(store, model, manifest, incumbent, live.manifest())
    )


def is_clearly_worse(one: Scores, other: Scores) -> bool:
    """By more than a tenth, and by more than two standard errors."""
    excess = one.mae - other.mae
    noise = hypot(*(sqrt(max(own.rmse**2 - own.mae**2, 0) / own.rows) for own in (one, other)))
    if one.mae > _GLARING * other.mae and excess > _GLARING_CP:
        return True
    # Whole CPs cannot tell less than this apart.
    return one.mae > _TOLERATED * other.mae and excess > max(2 * noise, 0.5)


def _worse_than(rival: str, contests: Iterator[_Contest]) -> Iterator[str]:
    worse = [contest for contest in contests if is_clearly_worse(*contest[1:])]
    for rows, own, other in sorted(worse, key=lambda one: one[2].mae - one[1].mae)[:1]:
        yield (
            f"It is clearly worse than {rival}: on {own.rows:,} {rows}, "
            f"it errs by {own.mae:.1f} CP against {other.mae:.1f}."
        )


def _contests(
    store: Store, model: Learned, manifest: Manifest, incumbent: Learned, theirs: Manifest
) -> Iterator[_Contest]:
    rules = model.domain.rules

    def answers_to(examples: Examples) -> list[Answers]:
        return [FittedRows(store, one, examples).unseen_answers() for one in (model, incumbent)]

    def on(rows: str, answers: Iterable[Answers]) -> Iterator[_Contest]:
        if (scores := on_common_rows(*answers)) and scores[0].rows >= _FEWEST_OUTCOMES:
            yield rows, *scores

    outcomes = clean(rules, latest_observations(rules, OutcomeLog(store), _ROWS)).examples
    both, agreement = answers_to(outcomes), judge(rules, outcomes)
    yield from on("outcomes that neither was fitted to", both)
    # Among many that the tables explain, a loss on a drifted evolution would not show.
    for (species, target), at in outcomes.by_evolution().items():
        if is_drifting(outcomes, agreement, at):
            yield from on(f"outcomes of {species} to {target}", (one.among(at) for one in both))
    if manifest.data.origin == theirs.data.origin == "simulated":
        yield from on("simulated evolutions", answers_to(_undisputed(rules, model, incumbent)))
        return

    # The rows of a file are not kept, so the later of the two was compared when it was trained.
    rows = "observed evolutions that neither was fitted to"
    met = [(one.model, one.other) for one in manifest.comparisons if one.version == incumbent.id[1]]
    met += [(one.other, one.model) for one in theirs.comparisons if one.version == model.id[1]]
    if met:
        yield rows, *met[0]
    # Rows that lack a field cannot show what a model loses by not using it.
    if met and {*theirs.optional_fields} <= {*manifest.optional_fields, *manifest.required_fields}:
        return
    own, other = manifest.scores[0], theirs.scores[0]
    if other.baseline.mae:
        harder = own.baseline.mae / other.baseline.mae
        scaled = {"mae": other.model.mae * harder, "rmse": other.model.rmse * harder}
        rows = "held-out rows, with its rival's own scaled by their baselines"
        yield rows, own.model, other.model.model_copy(update=scaled)


def _undisputed(rules: Rules, *models: Learned) -> Examples:
    """Simulated evolutions of the forms on which neither model's data contradicts the tables."""
    is_usable = rules.chains.stage[: rules.chains.staying] == Stage.NEXT
    for model in models:
        if isinstance(model.domain, StatFeatures):
            is_usable &= model.domain.undisputed()
    usable = np.flatnonzero(is_usable)
    return mask(simulate(rules, usable, _ROWS * bool(len(usable)), 0, Purpose.EVALUATE), 0)


def _species(model: Learned) -> set[str]:
    return {model.domain.rules.forms[chain.source].name for chain in model.domain.chains.all}
