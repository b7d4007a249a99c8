"""Leaving out of observations what should neither be learned nor judged by."""

import numpy as np

from evocp.evaluation.agreement import judge
from evocp.evaluation.drift import superseded
from evocp.evaluation.observations import Observations
from evocp.evaluation.slips import find_slips
from evocp.game.rules import Rules


def clean(rules: Rules, observations: Observations) -> Observations:
    """Without the rows from before a drift, and without slips."""
    if not len(observations.examples):
        return observations
    agreement = judge(rules, observations.examples)
    if old := superseded(rules, observations.examples, agreement):
        kept = [row not in old for row in range(len(observations.examples))]
        observations, agreement = observations.without(old), agreement.take(np.array(kept))
    return observations.without(find_slips(rules, observations.examples, agreement))
