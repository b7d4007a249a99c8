"""The families of functions that the lecture tries, and how each is scored."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from evocp.arrays import Floats
from evocp.reports.study.sample import SPECIES, Rows, Sample
from evocp.training.descent import GradientDescentRegressor
from evocp.training.terms import PolynomialTerms

# Caterpie and Eevee have one row each, which many curves pass through. This picks the flattest.
_SLIGHT_PENALTY = 1e-6


@dataclass(frozen=True)
class ModelFamily:
    name: str
    inputs: Callable[[Rows], Floats]
    pipeline: Pipeline
    by_species: bool = False
    """Whether it can answer only for the species that it was fitted to."""

    def fit(self, rows: Rows) -> "ModelFamily":
        return replace(self, pipeline=clone(self.pipeline).fit(self.inputs(rows), rows.cp_new))

    def predict(self, rows: Rows) -> Floats:
        predicted: Floats = self.pipeline.predict(self.inputs(rows))
        return predicted

    def curve(self, cp: Floats, species: str = SPECIES[0]) -> Floats:
        return self.predict(Rows(np.full(len(cp), species), cp, cp, np.zeros((len(cp), 3))))


@dataclass(frozen=True)
class ScoredFamily:
    """A family fitted to the ten, with its errors on them and on rows that it did not see."""

    fitted: ModelFamily
    train_errors: Floats
    test_errors: Floats

    @property
    def lecture_error(self) -> float:
        """The lecture's "average error", which is neither MAE nor RMSE."""
        return float(np.linalg.norm(self.train_errors) / len(self.train_errors))


def score_family(family: ModelFamily, sample: Sample) -> ScoredFamily:
    ten, fitted = sample.train, family.fit(sample.train)

    def errors(model: ModelFamily, train: Rows, test: Rows) -> Floats:
        test = test[np.isin(test.species, train.species)] if family.by_species else test
        return model.predict(test) - test.cp_new if len(test) else np.empty(0)

    if sample.test:
        held_out = errors(fitted, ten, sample.test)
    else:
        folds = [(ten[~one], ten[one]) for one in np.eye(len(ten), dtype=np.bool_)]
        held_out = np.concatenate([errors(family.fit(rest), rest, one) for rest, one in folds])
    return ScoredFamily(fitted, errors(fitted, ten, ten), held_out)


def polynomial(degree: int) -> ModelFamily:
    return ModelFamily(f"degree {degree}", _cp, make_pipeline(PolynomialTerms(degree), _descent()))


def line_per_species() -> ModelFamily:
    descent = make_pipeline(_descent(_SLIGHT_PENALTY))
    return ModelFamily("a line per species", _species_terms, descent, by_species=True)


def everything_squared(l2: float) -> ModelFamily:
    """A parabola in CP for each species, and one each in HP, weight and height: 18 weights."""

    def inputs(rows: Rows) -> Floats:
        return np.hstack([_species_terms(rows, 2), PolynomialTerms(2).fit_transform(rows.measures)])

    return ModelFamily(f"λ = {l2:g}", inputs, make_pipeline(_descent(l2)), by_species=True)


def quintic(l2: float) -> ModelFamily:
    """Standardised, or the penalty would hardly reach the tiny weights of the high powers."""
    pipeline = make_pipeline(PolynomialTerms(5), StandardScaler(), _descent(l2))
    return ModelFamily(f"λ = {l2:g}", _cp, pipeline)


def tree() -> ModelFamily:
    """With the textbook's rule: five samples or fewer are not split."""
    return ModelFamily("tree", _cp, make_pipeline(DecisionTreeRegressor(min_samples_split=6)))


def svr() -> ModelFamily:
    machine = SVR(C=100, epsilon=0.15, gamma=0.1)
    scaled = TransformedTargetRegressor(machine, transformer=StandardScaler())
    return ModelFamily("svr", _cp, make_pipeline(StandardScaler(), scaled))


def _descent(l2: float = 0.0) -> GradientDescentRegressor:
    """Whitened: on ten rows, high powers leave a valley too narrow to cross in hundreds of fits."""
    return GradientDescentRegressor(l2=l2, precondition=True)


def _cp(rows: Rows) -> Floats:
    return rows.cp[:, None]


def _species_terms(rows: Rows, degree: int = 1) -> Floats:
    numbers = [SPECIES.index(name) for name in rows.species]
    terms = PolynomialTerms(degree, species=len(SPECIES), per_species=True)
    expanded: Floats = terms.fit_transform(np.column_stack([rows.cp, numbers]))
    return expanded
