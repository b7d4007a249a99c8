"""From examples to features and a fitted learner, for every kind of data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evocp.arrays import Arrays, Floats, Ints
from evocp.evaluation.agreement import Agreement
from evocp.evaluation.examples import Examples
from evocp.game.rules import Rules
from evocp.inference.learned import LearnedArrays
from evocp.inference.learned.design import Design, join_designs
from evocp.inference.learned.feature_sets import StatFeatures, plain_arrays
from evocp.training.departures import Departure, as_arrays, find_departures
from evocp.training.fitting import Fit, design_of, fit
from evocp.training.parameters import Parameters
from evocp.training.recipe import Recipe

_MEAN_TO_DEVIATION = 1.25


class Lesson(NamedTuple):
    """What stays the same from one fold of cross-validation to the next."""

    recipe: Recipe
    parameters: Parameters
    rules: Rules
    simulated: Examples | None
    """With these, the model is a starter. Without, it knows only what was observed."""
    ignored: Sequence[str] = ()
    """The fields that its data lacks."""


class Fitted(NamedTuple):
    features: StatFeatures
    fit: Fit

    def arrays(self, algorithm: str, quantiles: Floats) -> LearnedArrays:
        features = self.features
        return LearnedArrays(algorithm, self.fit.weights, features.name, features.arrays, quantiles)

    def predict(self, design: Design) -> Floats:
        return design.to_cp(self.fit.regression(design.features))


def learn(lesson: Lesson, observed: Examples | None, agreement: Agreement | None) -> Fitted:
    departures = []
    if observed and agreement:
        found = find_departures(lesson.rules, observed, agreement)
        departures = [one for one in found if one.departs or not lesson.simulated]
        # A last feature numbers the evolutions, so like ones should have near numbers.
        departures.sort(key=lambda one: float(one.target_stats[0] / one.source_stats[0]))
    features = _features(lesson, observed, departures)
    if observed and departures:
        departures = _with_excess_variance(features, departures, observed)
        features = _features(lesson, observed, departures)

    parts = _shown_to_learner(lesson, observed, features)
    designs = [design_of(features, part) for part in parts]
    actual = [part.evolved_cp[rows] for part, (rows, _) in zip(parts, designs, strict=True)]
    design = join_designs([own for _, own in designs])
    numbered = len(departures) * features.is_own_game
    fitted = Fitted(
        features, fit(lesson.recipe, lesson.parameters, design, np.concatenate(actual), numbered)
    )
    if observed and any(one.departs for one in departures):
        departures = _recentred(fitted, departures, observed)
        return fitted._replace(features=_features(lesson, observed, departures))
    return fitted


def _features(
    lesson: Lesson, observed: Examples | None, departures: Sequence[Departure]
) -> StatFeatures:
    required = list(dict.fromkeys(lesson.recipe.features))
    measures = [field for field in required if field != "hp"]
    values = [observed.batch.numbers[field] for field in measures] if observed else []
    arrays: Arrays = plain_arrays() | {
        "own_only": np.array(lesson.simulated is None),
        "ignored": np.array(lesson.ignored, dtype=np.str_),
        "required": np.array(required, dtype=np.str_),
        "fields": np.array(measures, dtype=np.str_),
        "lowest": np.array([column.min() for column in values]),
        "highest": np.array([column.max() for column in values]),
    }
    return StatFeatures(lesson.rules, arrays | as_arrays(lesson.rules, departures))


def _shown_to_learner(
    lesson: Lesson, observed: Examples | None, features: StatFeatures
) -> list[Examples]:
    random = np.random.default_rng(lesson.recipe.seed)
    if lesson.simulated:
        # Where outcomes dispute a form's stats, what the tables would simulate of it is wrong.
        disputed = {lesson.rules.display[form] for pair in features.pairs for form in pair}
        kept = np.array([disputed.isdisjoint(pair) for pair in lesson.simulated.pairs()])
        parts = [lesson.simulated.take(kept)]
        if observed:  # However many there are, they must not drown out the other species.
            parts.append(observed.take(random.permutation(len(observed))[: len(kept) // 3]))
        return parts

    assert observed
    # A request may give less than the data does, so each row is shown once more with less.
    hp, level = random.random((2, len(observed))) < [[0.4], [0.8]]
    hp &= "hp" not in features.required
    less = observed.hiding(hp=hp, stardust=level, level=level | ~hp)
    known = [np.nan_to_num(list(one.batch.numbers.values())) for one in (observed, less)]
    return [observed, less.take((known[0] != known[1]).any(axis=0))]


def _residuals(examples: Examples, rows: Ints, cp: Floats) -> dict[tuple[str, str], Floats]:
    """By evolution, the log of each true CP over `cp`, which has a value for each of `rows`."""
    residuals = np.full(len(examples), np.nan)
    residuals[rows] = np.log((examples.evolved_cp[rows] + 0.5) / (cp + 0.5))
    own = {pair: residuals[at] for pair, at in examples.by_evolution().items()}
    return {pair: values[~np.isnan(values)] for pair, values in own.items()}


def _with_excess_variance(
    features: StatFeatures, departures: list[Departure], observed: Examples
) -> list[Departure]:
    """An unnamed target is several, whose CPs differ by more than any IVs explain."""
    rows, design = design_of(features, observed)
    residuals = _residuals(observed, rows, design.scales["baseline"] - 0.5)
    return [
        one._replace(excess_variance=(_MEAN_TO_DEVIATION * np.abs(own).mean()) ** 2)
        if not one.target and len(own := residuals[one.source, one.target])
        else one
        for one in departures
    ]


def _recentred(fitted: Fitted, departures: list[Departure], observed: Examples) -> list[Departure]:
    """With the learner to account for each row's IVs, a departure can be measured more finely."""
    rows, design = design_of(fitted.features, observed)
    residuals = _residuals(observed, rows, fitted.predict(design))
    return [
        one.scaled(float(np.median(own)))
        if one.departs and len(own := residuals[one.source, one.target])
        else one
        for one in departures
    ]
