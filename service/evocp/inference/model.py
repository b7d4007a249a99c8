"""What the prediction path asks of a model."""

from dataclasses import dataclass
from typing import Protocol

from evocp.arrays import Arrays, Floats, Ints
from evocp.game.paths import Paths
from evocp.game.rules import Rules
from evocp.game.stats import LEAGUE_CAPS
from evocp.inference.batch import Batch
from evocp.inference.checks import Seen, check_today
from evocp.inference.problems import Problems

CONFIDENCE = 0.9
FITS_COLUMNS = [f"fits_{league}" for league in LEAGUE_CAPS]
EXACT_COLUMNS = ["min", "max", *FITS_COLUMNS]
TODAY_FIELDS = ["hp", "stardust", "level", "lucky", "shadow", "purified", "best_buddy"]
"""The optional fields that every model of today's game uses."""


@dataclass(frozen=True)
class Estimates:
    """One entry for each predicted evolution, in row order."""

    row: Ints
    path: Ints
    cp: Ints
    low: Ints
    high: Ints
    bounds: Ints | None = None
    """Shaped (2, n): the lowest and highest CP possible."""
    fits: Floats | None = None
    """Shaped (leagues, n): the chance of being at or under each cap."""

    def columns(self) -> Arrays:
        """Flat, for a file or tensors: `cp`, `low`, `high` and, if known, EXACT_COLUMNS."""
        columns: Arrays = {"cp": self.cp, "low": self.low, "high": self.high}
        if self.bounds is not None and self.fits is not None:
            columns.update(zip(EXACT_COLUMNS, (*self.bounds, *self.fits), strict=True))
        return columns


class Scope(Protocol):
    """Which Pokémon, and which of their evolutions, can be answered."""

    rules: Rules
    paths: Paths

    def check(self, batch: Batch, form: Ints, problems: Problems) -> Seen:
        """Flag the rows that are out of scope."""


class Today:
    """The scope of today's game."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.paths = rules.paths

    def check(self, batch: Batch, form: Ints, problems: Problems) -> Seen:
        return check_today(self.rules, batch, form, problems)


class Model(Protocol):
    id: str
    """`name:version`."""
    quick_rows: int
    """Up to this many rows take a few milliseconds, whatever they hold."""

    @property
    def scope(self) -> Scope: ...

    def estimate(self, seen: Seen, row: Ints, path: Ints, problems: Problems) -> Estimates:
        """Predict each (row, path) pair. A pair that proves impossible is left out."""
