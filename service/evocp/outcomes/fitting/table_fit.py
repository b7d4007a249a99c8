"""Fitting the game's tables to a review of outcomes, where whole-number stats explain them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from evocp.arrays import Floats, Ints
from evocp.datasets.drift import ENOUGH
from evocp.datasets.examples import Examples
from evocp.datasets.review import Review
from evocp.datasets.verdicts import Verdict
from evocp.evaluation.disputes import general_margin
from evocp.evaluation.scores import answer, held_out_scores
from evocp.game.rules import Rules
from evocp.game.tables import Margins, Tables
from evocp.inference.formula import Formula
from evocp.outcomes.fitting.doubts import Trial, find_doubts
from evocp.outcomes.fitting.estimating import estimate_stats
from evocp.outcomes.fitting.family import Family, FittedStats, find_families
from evocp.outcomes.fitting.pinning import pin_few, pin_near, refine_source
from evocp.store.manifest import HeldOut, StatChange, TablesFit

_FEWEST_TO_PIN_BOTH_ENDS, _NEARLY_ALL = 40, 0.94
_GROWTH = 1.3  # An estimate is made again once it has this many times the outcomes.
_FAMILIES_SCORED = 30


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

    @property
    def notes(self) -> list[str]:
        return [*map(str, self.news), *self.unexplained]


def fit_tables(review: Review, published: Rules, before: TablesFit | None) -> FitResult:
    """The review's tables are either `published`, or the result of the fit `before`."""
    live, times = review.rules, _times(review.examples)
    earlier = {change.form: change for change in before.changes} if before else {}
    general_since = before.general_since if before else None
    if review.general_start is not None:
        general_since = _moment(times[review.general_start])
    is_general = general_since is not None

    trials = [
        Trial(family, start, fit_family(family, start, is_general=is_general))
        for family, start in _worth_fitting(review, published, earlier, general_since)
    ]
    accepted, unexplained = [], []
    for trial, doubt in zip(trials, find_doubts(review, trials), strict=True):
        if doubt:
            name = live.form_names[trial.family.forms[0]]
            unexplained.append(f"The stats of {name}'s line stay as they are: {doubt}")
        else:
            accepted.append(trial)

    unfitted = live.tables
    if accepted and review.general_start is not None:
        unknown = Margins(general_margin(review), general_margin(review))
        unfitted = replace(unfitted, margins=dict.fromkeys(live.form_names, unknown))
    tables = _with_stats(unfitted, published, accepted)
    if accepted and tables.margins:
        tables = replace(tables, fitted_until=float(times[-1]))
    news = [
        change
        for trial in accepted
        for change in _changes(published, tables, trial.family, times)
        if change.form in tables.margins or change.form in live.tables.margins
    ]
    changes = earlier | {change.form: change for change in news}
    fit = TablesFit(
        published=published.version,
        changes=[change for name, change in changes.items() if name in tables.margins],
        general_since=general_since,
        scores=_held_out(unfitted, published, review.examples, accepted, is_general=is_general),
    )
    is_refinement = bool(before) and tables.margins.keys() <= live.tables.margins.keys()
    return FitResult(tables, fit, news, unexplained, is_refinement)


def fit_family(family: Family, start: Ints, *, is_general: bool) -> FittedStats:
    """The exact stats where the outcomes tell them, and otherwise estimates."""
    if not is_general and len(family.places) >= ENOUGH // 2:
        few = pin_few(family, start)
        if family.is_mostly(family.exact(few.stats)):
            return few
    estimate = estimate_stats(family, start)
    refined = estimate_stats(family, start, refine_source(family, estimate))
    estimate = estimate._replace(stats=refined.stats)
    if not (pinned := pin_near(family, estimate, start)):
        return estimate
    fitted = estimate_stats(family, start, pinned)
    # With both ends unknown, wrong stats can give most of a few outcomes exactly.
    exact = family.between(*pinned).exact(fitted.stats)
    is_sure = len(exact) >= _FEWEST_TO_PIN_BOTH_ENDS and exact.mean() >= _NEARLY_ALL
    return fitted if is_sure else estimate._replace(stats=fitted.stats)


def _worth_fitting(
    review: Review, published: Rules, earlier: dict[str, StatChange], general_since: datetime | None
) -> Iterator[tuple[Family, Ints]]:
    """The families that have drifted, and those whose estimates have more outcomes by now.

    Each comes with its outcomes since its change, and with the stats to start from.
    """
    live, times = review.rules, _times(review.examples)
    is_usable = review.is_credible & (review.verdicts.kind != Verdict.NO_SUCH_EVOLUTION)
    for family in find_families(live, review.examples, is_usable, whole=bool(general_since)):
        start = live.base.T[family.forms].astype(np.int64)
        is_estimated = live.margin[family.forms] > 0
        if len(drifted := family.places[review.has_drifted[family.places]]):
            yield family.take(family.places >= drifted[0]), start
        elif is_estimated.any() and review.general_start is None:
            own = [earlier[name] for name in live.display[family.forms] if name in earlier]
            since = max(filter(None, [general_since, *(one.since for one in own)]), default=None)
            recent = family.take(times[family.places] >= (since.timestamp() if since else np.inf))
            if len(recent.places) >= max([1, *(_GROWTH * one.outcomes for one in own)]):
                start[is_estimated] = published.base.T[family.forms][is_estimated]
                yield recent, start


def _with_stats(tables: Tables, published: Rules, trials: Sequence[Trial]) -> Tables:
    """A form that comes out exactly as it was published is no longer provisional."""
    forms, margins = list(tables.forms), dict(tables.margins)
    for trial in trials:
        for fitted, stats, *both in zip(trial.family.forms, *trial.fitted, strict=True):
            attack, defense, stamina = stats.tolist()
            own = Margins(*(round(float(margin), 4) for margin in both))
            for form in _with_costumes(published, fitted):
                forms[form] = replace(forms[form], attack=attack, defense=defense, stamina=stamina)
                if own.margin or forms[form] != published.forms[form]:
                    margins[forms[form].name] = own
                else:
                    margins.pop(forms[form].name, None)
    return replace(tables, forms=forms, margins=margins)


def _with_costumes(rules: Rules, form: int) -> list[int]:
    """A costume has the stats of the form that wears it, and no outcomes of its own."""
    is_same = (rules.dex == rules.dex[form]) & (rules.base[:, form] == rules.base.T).all(axis=1)
    wearer, *others = np.flatnonzero(is_same).tolist()
    return [form, *(one for one in others if form == wearer and rules.forms[one].is_costume)]


def _changes(
    published: Rules, tables: Tables, family: Family, times: Floats
) -> Iterator[StatChange]:
    for form in (one for own in family.forms for one in _with_costumes(published, own)):
        now = tables.forms[form]
        yield StatChange(
            form=now.name,
            published=published.base[:, form].tolist(),
            fitted=[now.attack, now.defense, now.stamina],
            is_pinned=not tables.margins.get(now.name, Margins(0, 0)).margin,
            outcomes=len(family.places),
            since=_moment(times[family.places[0]]),
        )


def _held_out(
    tables: Tables,
    published: Rules,
    examples: Examples,
    trials: Sequence[Trial],
    *,
    is_general: bool,
) -> list[HeldOut]:
    """Fit some families again without every third outcome, and score on those."""
    by_size = sorted(trials, key=lambda trial: -len(trial.family.places))
    again, held_out = [], []
    for trial in by_size[:: len(by_size) // _FAMILIES_SCORED + 1]:
        is_held_out = np.arange(len(trial.family.places)) % 3 == 2
        rest = trial.family.take(~is_held_out)
        again.append(Trial(rest, trial.start, fit_family(rest, trial.start, is_general=is_general)))
        held_out += trial.family.places[is_held_out].tolist()
    test = examples.take(np.array(held_out, dtype=np.int64))
    models = Formula(Rules(_with_stats(tables, published, again))), Formula(published)
    return held_out_scores(published, test, *(answer(model, test) for model in models))


def _times(examples: Examples) -> Floats:
    """Rows without times, as a file's may be, are taken to be from now."""
    times = examples.batch.column("time")
    return np.full(len(times), datetime.now(UTC).timestamp()) if np.isnan(times).any() else times


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
