"""Polynomial and per-species terms, as a scikit-learn transformer."""

from itertools import combinations, combinations_with_replacement
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from evocp.arrays import Floats


class PolynomialTerms(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each feature's powers up to `degree`.

    `interactions` adds the products of different features, and `interaction_only` keeps those
    while dropping the powers. Where `species` is above 0, the last column numbers that many
    species from 0 and is no feature; `per_species` then gives each its own terms and constant.
    """

    def __init__(
        self,
        degree: int = 1,
        *,
        interactions: bool = False,
        interaction_only: bool = False,
        species: int = 0,
        per_species: bool = False,
    ) -> None:
        self.degree = degree
        self.interactions = interactions
        self.interaction_only = interaction_only
        self.species = species
        self.per_species = per_species

    def fit(self, X: Any, y: Any = None) -> Self:
        features = range(validate_data(self, X).shape[1] - (self.species > 0))
        choose = combinations if self.interaction_only else combinations_with_replacement
        mixed = self.interactions or self.interaction_only
        self.factors_ = np.array(
            [
                (*factors, *[-1] * (self.degree - degree))
                for degree in range(0 if self.per_species else 1, self.degree + 1)
                for factors in choose(features, degree)
                if mixed or len(set(factors)) <= 1
            ]
        )
        self.n_terms_ = len(self.factors_) * (self.species if self.per_species else 1)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        columns = np.column_stack([X, np.ones(len(X))])  # The factor -1 is the column of ones.
        terms: Floats = columns[:, self.factors_[:, 0]]
        for factor in self.factors_.T[1:]:
            terms *= columns[:, factor]
        if not self.per_species:
            return terms
        own = np.zeros((len(X), self.species, len(self.factors_)))
        own[np.arange(len(X)), X[:, -1].astype(np.int64)] = terms
        return own.reshape(len(X), -1)
