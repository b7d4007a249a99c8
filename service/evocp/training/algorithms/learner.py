"""What training asks of an algorithm."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from sklearn.pipeline import Pipeline

from evocp.arrays import Arrays, Floats
from evocp.store.manifest import Parameter
from evocp.training.parameters import Parameters

P = TypeVar("P", bound=Parameters)


@dataclass(frozen=True)
class Learner(ABC, Generic[P]):
    parameters: P
    seed: int
    species: int
    """How many species the last feature numbers, or 0 if it is a feature like the others."""

    @abstractmethod
    def pipeline(self, features: Floats) -> Pipeline:
        """An unfitted pipeline, for features of this shape."""

    @abstractmethod
    def grid(self) -> dict[str, list[Parameter]]:
        """The values that tuning tries."""

    @staticmethod
    @abstractmethod
    def weights(fitted: Pipeline) -> Arrays:
        """The arrays that the algorithm's regression function evaluates."""

    def row_limit(self) -> int | None:
        """The most rows that it can fit in reasonable time."""
        return None

    def explain(
        self, fitted: Pipeline, features: Floats, target: Floats
    ) -> tuple[dict[str, float], Arrays]:
        """Figures for the manifest, and arrays for the report."""
        return {}, {}
