"""What the game's tables make of evolutions that really happened."""

from typing import NamedTuple

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.evaluation.examples import Examples
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import evolution_multiplier
from evocp.inference.formula import can_exist, formula_of
from evocp.inference.prediction import predict
from evocp.inference.request.batch import Batch


class Agreement(NamedTuple):
    """Each has a value for each example."""

    impossible: Mask
    """The tables have no such Pokémon, before it evolved."""
    too_high: Mask
    too_low: Mask
    """Its evolved CP lies outside the certain bounds."""
    unanswered: Mask
    """It is impossible, or the tables do not let it become that."""
    ratio: Floats
    """Its evolved CP, over the formula's or else over CP times the multiplier."""

    @property
    def ruled_out(self) -> Mask:
        return self.too_high | self.too_low | self.unanswered

    def take(self, rows: Ints | Mask) -> "Agreement":
        return Agreement._make(values[rows] for values in self)


def judge(rules: Rules, examples: Examples) -> Agreement:
    """An example whose target is unnamed may have taken any of its next stages."""
    estimates = predict(formula_of(rules), examples.batch).estimates
    estimates = estimates[estimates["chain"] < rules.chains.staying]
    lowest, highest, expected = np.full((3, len(examples)), np.nan)
    np.fmin.at(lowest, estimates["row"], estimates["least"])
    np.fmax.at(highest, estimates["row"], estimates["most"])
    expected[estimates["row"]] = estimates["cp"]

    unanswered, impossible = np.isnan(expected), np.zeros(len(examples), dtype=np.bool_)
    if unanswered.any():
        rest = examples.take(unanswered)
        impossible[unanswered] = ~can_exist(rules, Batch(rest.batch.species, rest.batch.numbers))
        expected[unanswered] = rest.batch.numbers["cp"] * multipliers(rules, rest)
    actual = examples.evolved_cp
    return Agreement(impossible, actual > highest, actual < lowest, unanswered, actual / expected)


def multipliers(rules: Rules, examples: Examples) -> Floats:
    """Each example's ratio of CPs at middle IVs."""
    ratios = np.empty(len(examples))
    for pair, rows in examples.by_evolution().items():
        ratios[rows] = evolution_multiplier(*table_stats(rules, *pair))
    return ratios


def table_stats(rules: Rules, species: str, target: str) -> tuple[Floats, Floats]:
    """The two forms' base stats. An unnamed target has the mean of the species' next stages."""
    index, chains = rules.names.index, rules.chains
    source = index.get(species, 0)  # Tables that were swapped for older ones may lack a form.
    targets = [index[target]] if target in index else chains.target[chains.of(source, Stage.NEXT)]
    return rules.base[:, source], rules.base[:, targets if len(targets) else [source]].mean(axis=1)
