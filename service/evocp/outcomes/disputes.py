"""Telling every worker and replica, through the store, which forms' stats are in dispute."""

import numpy as np

from evocp.arrays import Floats
from evocp.datasets.reported import review_outcomes
from evocp.datasets.review import Review
from evocp.datasets.verdicts import Verdict
from evocp.game.rules import Rules
from evocp.store.registry import Registry

_LEAST_DOUBT = 0.03


def update_disputes(registry: Registry) -> Review:
    """Review the outcomes under the live tables, and store what they dispute."""
    rules = registry.fresh_rules().undisputed
    review = review_outcomes(rules, registry.store.log).review
    registry.store.save_disputes(rules.version, find_disputes(rules, review))
    return review


def find_disputes(rules: Rules, review: Review) -> dict[str, float]:
    """By form, its margin. Drift cannot tell which end of an evolution changed, so both get one."""
    disputes: dict[str, float] = {}
    if review.general_start is not None:
        disputes = dict.fromkeys(rules.form_names, general_doubt(review))
    for pair, rows in review.drifts.items():
        if (review.verdicts.kind[rows] != Verdict.NO_SUCH_EVOLUTION).any():
            doubt = _doubt(review.verdicts.ratio[rows])
            disputes |= {name: max(doubt, disputes.get(name, 0)) for name in pair}
    return disputes


def general_doubt(review: Review) -> float:
    """The margin of a form without outcomes, once most species have changed."""
    since = slice(review.general_start, None)
    return _doubt(review.verdicts.ratio[since][review.is_credible[since]])


def _doubt(ratio: Floats) -> float:
    """As much as nearly all these outcomes are off, in whole per cents so that it seldom moves."""
    return max(
        float(np.ceil(100 * np.expm1(np.quantile(np.abs(np.log(ratio)), 0.9)))) / 100, _LEAST_DOUBT
    )
