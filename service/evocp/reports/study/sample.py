"""The lecture's ten Pokémon, and the rows to test on."""

from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evocp.arrays import Floats, Ints, Mask
from evocp.datasets.observations import read_observations
from evocp.errors import ErrorCode, EvocpError
from evocp.game.rules import Rules
from evocp.sheets.sheet import Sheet

MEASURES = ["hp", "weight", "height"]

# Observed by OpenIntro in 2016, and published in Hung-yi Lee's lecture.
_SPECIES = ["Pidgey"] * 5 + ["Weedle"] * 3 + ["Caterpie", "Eevee"]
_CP = [338, 333, 328, 207, 226, 25, 179, 60, 208, 606]
_CP_NEW = [640, 633, 619, 393, 428, 27, 193, 66, 226, 1591]
SPECIES = list(dict.fromkeys(_SPECIES))


@dataclass(frozen=True)
class Rows:
    species: NDArray[np.str_]
    cp: Floats
    cp_new: Floats
    measures: Floats
    """Shaped (rows, 3): HP, weight and height, or NaN."""

    def __len__(self) -> int:
        return len(self.cp)

    def __getitem__(self, rows: Ints | Mask) -> "Rows":
        return Rows(*(column[rows] for column in astuple(self)))

    def __add__(self, other: "Rows") -> "Rows":
        columns = zip(astuple(self), astuple(other), strict=True)
        return Rows(*map(np.concatenate, columns))


LECTURE = Rows(
    np.array(_SPECIES), np.array(_CP, float), np.array(_CP_NEW, float), np.full((10, 3), np.nan)
)


@dataclass(frozen=True)
class Sample:
    train: Rows
    test: Rows | None
    """None means leave-one-out."""
    notes: list[str]

    @property
    def has_measures(self) -> bool:
        return bool(np.isfinite(self.train.measures).all())


def read_sample(rules: Rules, sheet: Sheet | None) -> Sample:
    """A file's copies of the ten add their measures, and its other rows are the test set."""
    skipped = (
        "The parts with HP, weight and height need --data with those columns and the lecture's ten."
    )
    if sheet is None:
        return Sample(LECTURE, None, [skipped])
    sheet.columns.require("cp_new")
    measured = all(map(sheet.columns.gives, MEASURES))
    observed = read_observations(rules, sheet, MEASURES if measured else [])
    batch = observed.examples.batch
    species = np.array(batch.species, dtype=np.str_)
    measures = np.column_stack([batch.column(field) for field in MEASURES])
    rows = Rows(species, batch.column("cp"), observed.examples.evolved_cp, measures)

    # Shaped (10, rows): which of the file's rows is which of the ten.
    same = (
        (LECTURE.species[:, None] == rows.species)
        & (LECTURE.cp[:, None] == rows.cp)
        & (LECTURE.cp_new[:, None] == rows.cp_new)
    )
    test = rows[~same.any(axis=0)]
    if not len(test):
        detail = "The file has no usable rows besides the lecture's ten."
        raise EvocpError(ErrorCode.INVALID_FILE, detail)
    has_all_ten = same.any(axis=1).all()
    train = replace(LECTURE, measures=measures[same.argmax(axis=1)]) if has_all_ten else LECTURE
    sample = Sample(train, test, observed.omissions)
    return sample if sample.has_measures else replace(sample, notes=[*sample.notes, skipped])
