"""Fitting the game's tables to a review of outcomes, where whole-number stats explain them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.drift import ENOUGH
from evocp.datasets.examples import Examples
from evocp.datasets.reported import RECENT
from evocp.datasets.review import Review
from evocp.datasets.verdicts import Verdict
from evocp.evaluation.scores import answer, held_out_scores
from evocp.game.rules import Rules
from evocp.game.tables import Margins, Tables
from evocp.inference.formula import Formula
from evocp.outcomes.disputes import general_doubt
from evocp.outcomes.fitting.estimating import estimate_stats
from evocp.outcomes.fitting.family import MOSTLY, Family, FittedStats, find_families
from evocp.outcomes.fitting.pinning import pin_few, pin_near, refine_source
from evocp.store.manifest import HeldOut, StatChange, TablesFit

_FEWEST_TO_CHECK = 4  # Any stats explain fewer outcomes of an evolution than this.
_FEWEST_TO_PIN_BOTH_ENDS, _NEARLY_ALL = 40, 0.94
_GROWTH = 1.3  # An estimate is made again once it has this many times the outcomes.
_FAMILIES_SCORED = 30
_UNEXPLAINED = "no stats explain nearly all of the outcomes."


@dataclass(frozen=True)
class FitResult:
    tables: Tables
    fit: TablesFit
    news: list[StatChange]
    """Those of its changes that this fit made."""
    unexplained: list[str]
    """A sentence for each drift that was left as it is."""
    is_refinement: bool
    """Whether it only improves on the live tables' estimates."""


class _Trial(NamedTuple):
    family: Family
    start: Ints
    """The stats that it started from."""
    fitted: FittedStats


def fit_tables(
    live: Rules, published: Rules, before: TablesFit | None, review: Review
) -> FitResult:
    """`live` is either `published`, or the result of the fit `before`."""
    time, is_new_game = _times(review.examples), review.general_start is not None
    general_since = before.general_since if before else None
    if review.general_start is not None:
        general_since = _moment(time[review.general_start])
    is_general = general_since is not None

    trials = [
        _Trial(family, start, fit_family(family, start, is_general=is_general))
        for family, start in _with_news(live, published, before, review, general_since)
    ]
    doubts = _doubts(review, trials)
    accepted = [trial for trial, doubt in zip(trials, doubts, strict=True) if not doubt]
    unexplained = [
        f"The stats of {live.form_names[trial.family.forms[0]]}'s line stay as they are: {doubt}"
        for trial, doubt in zip(trials, doubts, strict=True)
        if doubt
    ]

    tables = live.tables
    if is_new_game and accepted:
        unknown = Margins(general_doubt(review), general_doubt(review))
        tables = replace(tables, margins=dict.fromkeys(live.form_names, unknown))
    fitted = _with_stats(tables, published, accepted)
    if accepted and fitted.margins:
        fitted = replace(fitted, fitted_until=float(time[-1]))
    news = [
        change
        for trial in accepted
        for change in _changes(published, fitted, trial.family, time)
        if change.form in fitted.margins or change.form in live.tables.margins
    ]
    changes = {change.form: change for change in (*(before.changes if before else ()), *news)}
    fit = TablesFit(
        published=published.version,
        changes=[change for name, change in changes.items() if name in fitted.margins],
        general_since=general_since,
        scores=_held_out(tables, published, review.examples, accepted, is_general=is_general),
    )
    has_new_forms = not fitted.margins.keys() <= live.tables.margins.keys()
    return FitResult(fitted, fit, news, unexplained, bool(before) and not has_new_forms)


def fit_family(family: Family, start: Ints, *, is_general: bool) -> FittedStats:
    """The exact stats where the outcomes tell them, and otherwise estimates."""
    if not is_general and len(family.places) >= ENOUGH // 2:
        few = pin_few(family, start)
        if _explains_each(family, family.exact(few.stats)):
            return few
    estimate = estimate_stats(family, start)
    refined = estimate_stats(family, start, refine_source(family, estimate))
    estimate = estimate._replace(stats=refined.stats)
    if not (pinned := pin_near(family, estimate, start)):
        return estimate
    fitted = estimate_stats(family, start, pinned)
    # With both ends unknown, wrong stats can give most of a few outcomes exactly.
    is_between = np.isin([family.before["form"], family.after["form"]], list(pinned)).all(axis=0)
    exact = family.exact(fitted.stats)[is_between]
    is_sure = len(exact) >= _FEWEST_TO_PIN_BOTH_ENDS and exact.mean() >= _NEARLY_ALL
    return fitted if is_sure else estimate._replace(stats=fitted.stats)


def _with_news(
    live: Rules,
    published: Rules,
    before: TablesFit | None,
    review: Review,
    general_since: datetime | None,
) -> Iterator[tuple[Family, Ints]]:
    """Each family that is worth a fit, with its outcomes since its change, and its first stats."""
    time = _times(review.examples)
    known = {change.form: change for change in before.changes} if before else {}
    drift_starts = [rows[0] for rows in review.drifts.values()]
    is_usable = review.is_credible & (review.verdicts.kind != Verdict.NO_SUCH_EVOLUTION)
    for family in find_families(live, review.examples, is_usable, whole=bool(general_since)):
        start, is_estimated = live.base.T[family.forms], live.margin[family.forms] > 0
        if review.general_start is not None:
            family = family.take(family.places >= review.general_start)
        elif len(drifted := np.intersect1d(drift_starts, family.places)):
            family = family.take(family.places >= drifted[0])
        elif is_estimated.any():
            own = [known[name] for name in live.display[family.forms] if name in known]
            since = max(filter(None, [general_since, *(one.since for one in own)]), default=None)
            family = family.take(time[family.places] >= (since.timestamp() if since else np.inf))
            start[is_estimated] = published.base.T[family.forms][is_estimated]
            if len(family.places) < _GROWTH * max((one.outcomes for one in own), default=0):
                continue
        else:
            continue
        if len(family.places):
            yield family, start.astype(np.int64)


def _doubts(review: Review, trials: Sequence[_Trial]) -> list[str | None]:
    """For each trial, why its stats are not to be believed, if they are not."""
    explained = [trial.family.explained(trial.fitted) for trial in trials]
    is_poor = [(~own).sum() > max(3, len(own) / 4) for own in explained]
    if review.general_start is not None:
        # Where most species have changed, those with few outcomes rest on those that have more.
        telling = [at for at, trial in enumerate(trials) if _has_enough(trial.family)]
        pooled = np.array([is_so for at in telling for is_so in explained[at]], dtype=np.bool_)
        overall: str | None = _UNEXPLAINED
        if len(pooled) >= _FEWEST_TO_CHECK * ENOUGH and pooled.mean() >= MOSTLY:
            overall = _doubt(review, [trials[at] for at in telling], pooled)
        return [overall or (_UNEXPLAINED if own else None) for own in is_poor]

    doubts: list[str | None] = []
    drift_starts = [rows[0] for rows in review.drifts.values()]
    for trial, own, has_failed in zip(trials, explained, is_poor, strict=True):
        if not np.isin(drift_starts, trial.family.places).any():  # An estimate, made again.
            doubts.append(_UNEXPLAINED if has_failed else None)
        elif _explains_each(trial.family, own):
            doubts.append(_doubt(review, [trial], own))
        else:
            doubts.append(_UNEXPLAINED)
    return doubts


def _doubt(review: Review, trials: Sequence[_Trial], explained: Mask) -> str | None:
    """Why outcomes that new stats do explain may still be no rebalance."""
    late = np.sum([trial.family.read_late(trial.start) for trial in trials], axis=0)
    if late.max() >= explained.sum():
        return f"the outcomes fit the tables if they were read after {late.argmax() + 1} power-ups."
    places = np.concatenate([trial.family.places for trial in trials])
    reporter = review.examples.batch.column("reporter", 0)
    credible = np.flatnonzero(review.is_credible)
    # Those without a name count as one reporter, while they go on reporting.
    active = {*reporter[credible[-RECENT:]]} - {0} | {*reporter[credible[credible >= places.min()]]}
    witnesses = {*reporter[places[explained & review.verdicts.ruled_out[places]]]}
    if len(witnesses) == 1 < len(active):
        return "only one of several reporters has seen the change."
    return None


def _has_enough(family: Family) -> bool:
    return len(family.places) >= _FEWEST_TO_CHECK * len({*family.after["form"].tolist()})


def _explains_each(family: Family, explained: Mask) -> bool:
    """Whether nearly all its outcomes are explained, and most of each evolution's."""
    missed, seen = np.bincount(family.after["form"], ~explained), np.bincount(family.after["form"])
    return bool(explained.mean() >= MOSTLY and (missed <= np.maximum(seen / 3, 1)).all())


def _with_stats(tables: Tables, published: Rules, trials: Sequence[_Trial]) -> Tables:
    """A form that comes out exactly as it was published is no longer provisional."""
    forms, margins = list(tables.forms), dict(tables.margins)
    for family, _, fitted in trials:
        for at, form in enumerate(family.forms):
            attack, defense, stamina = fitted.stats[at].tolist()
            own = Margins(round(fitted.margin.item(at), 4), round(fitted.ratio_margin.item(at), 4))
            forms[form] = replace(forms[form], attack=attack, defense=defense, stamina=stamina)
            if own.margin or forms[form] != published.forms[form]:
                margins[forms[form].name] = own
            else:
                margins.pop(forms[form].name, None)
    return replace(tables, forms=forms, margins=margins)


def _changes(
    published: Rules, fitted: Tables, family: Family, time: Floats
) -> Iterator[StatChange]:
    for form in family.forms:
        now = fitted.forms[form]
        yield StatChange(
            form=now.name,
            published=published.base[:, form].tolist(),
            fitted=[now.attack, now.defense, now.stamina],
            is_pinned=not fitted.margins.get(now.name, Margins(0, 0)).margin,
            outcomes=len(family.places),
            since=_moment(time[family.places[0]]),
        )


def _held_out(
    tables: Tables,
    published: Rules,
    examples: Examples,
    trials: Sequence[_Trial],
    *,
    is_general: bool,
) -> list[HeldOut]:
    """Fit some families again without every third outcome, and score on those."""
    by_size = sorted(trials, key=lambda trial: -len(trial.family.places))
    again, held_out = [], []
    for family, start, _ in by_size[:: len(by_size) // _FAMILIES_SCORED + 1]:
        is_held_out = np.arange(len(family.places)) % 3 == 2
        rest = family.take(~is_held_out)
        again.append(_Trial(rest, start, fit_family(rest, start, is_general=is_general)))
        held_out += family.places[is_held_out].tolist()
    test = examples.take(np.array(held_out, dtype=np.int64))
    models = Formula(Rules(_with_stats(tables, published, again))), Formula(published)
    return held_out_scores(published, test, *(answer(model, test) for model in models))


def _times(examples: Examples) -> Floats:
    """Rows without times, as a file's may be, are taken to be from now."""
    time = examples.batch.column("time")
    return np.full(len(time), datetime.now(UTC).timestamp()) if np.isnan(time).any() else time


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
