"""Telling every worker and replica, through the store, which forms' stats are in dispute."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evocp.arrays import Floats
from evocp.datasets.drift import ENOUGH
from evocp.datasets.reported import review_outcomes
from evocp.datasets.review import Review
from evocp.datasets.verdicts import Verdict
from evocp.game.rules import Rules
from evocp.game.stats import evolution_multiplier
from evocp.store.manifest import StatChange
from evocp.store.registry import Registry

_LEAST_MARGIN = 0.03


class _Suspect(NamedTuple):
    """A form that has changed, or may have."""

    name: str
    old_stats: Floats
    since: float
    margin: float


def update_disputes(registry: Registry, rules: Rules | None = None) -> Review:
    """Review the outcomes under some tables, by default the live ones, and store the disputes."""
    store, rules = registry.store, (rules or registry.fresh_rules()).undisputed
    review, fit = review_outcomes(rules, store.log).review, store.tables.fit(rules.version)
    drifting = [*_drifting(review)]
    found = [(one.name, one.margin) for one in drifting]
    if review.general_start is not None:
        found += dict.fromkeys(rules.form_names, general_margin(review)).items()
    for one in (*drifting, *map(_fitted, fit.changes if fit else ())):
        found += [(name, one.margin) for name in _unseen_likes(review, one)]
    store.tables.save_disputes(rules, dict(sorted(found)))  # Each form keeps its widest margin.
    return review


def general_margin(review: Review) -> float:
    """That of a form without outcomes, once most species have changed."""
    return _margin(review.verdicts.ratio[review.has_drifted])


def _drifting(review: Review) -> Iterator[_Suspect]:
    """Drift cannot tell which end of an evolution has changed, so both are suspects."""
    rules, times = review.rules, review.examples.batch.numbers["time"]
    for pair, rows in review.drifts.items():
        if review.verdicts.kind[rows[0]] != Verdict.NO_SUCH_EVOLUTION:
            margin = _margin(review.verdicts.ratio[rows])
            for name in filter(None, pair):
                yield _Suspect(name, rules.base[:, rules.names.index[name]], times[rows[0]], margin)


def _fitted(change: StatChange) -> _Suspect:
    """Another form would not change by just the same share, so the margin has room to spare."""
    old, new = np.array([change.published, change.fitted], dtype=np.float64)
    margin = round(_margin(evolution_multiplier(old, new)) + _LEAST_MARGIN, 2)
    return _Suspect(change.form, old, change.since.timestamp(), margin)


def _unseen_likes(review: Review, suspect: _Suspect) -> Iterator[str]:
    """The forms that tend to change with it, until outcomes of their own show that they have not.

    Those are its species' megas, and its other forms of the same stats.
    """
    rules, examples = review.rules, review.examples
    agrees = ~review.verdicts.ruled_out & (examples.batch.numbers["time"] >= suspect.since)
    is_alike = rules.is_mega | (suspect.old_stats == rules.base.T).all(axis=1)
    is_kin = rules.dex == rules.dex[rules.names.index[suspect.name]]
    for name in rules.display[np.flatnonzero(is_alike & is_kin & ~rules.is_provisional)]:
        if agrees[examples.rows_of({name})].sum() < ENOUGH:
            yield name


def _margin(ratio: Floats) -> float:
    """As much as nearly all these ratios are off, in whole per cents so that it seldom moves."""
    off = np.expm1(np.quantile(np.abs(np.log(ratio)), 0.9))
    return max(float(np.ceil(100 * off)) / 100, _LEAST_MARGIN)
