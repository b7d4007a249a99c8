"""Many Pokémon as columns: what JSON, files and tensors all become."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import isnan
from typing import Any

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.errors import EvocpError
from evocp.game.forms import GENDERS
from evocp.game.stats import IV_NAMES
from evocp.inference.request.fields import FIELDS, IV_COLUMNS, Kind

_NUMBERS = {"cp_new", "hp_new"} | {
    name for name, field in FIELDS.items() if field.kind in (Kind.WHOLE, Kind.NUMBER, Kind.FLAG)
}


@dataclass(slots=True)
class Batch:
    species: Sequence[str]
    numbers: dict[str, Floats]
    """`cp`, and whichever other columns any row gives, with NaN where a row does not.

    Flags are 0 or 1, `gender` is a code from GENDERS, and `level_max` makes `level` a range.
    """
    evolves_to: Sequence[str | None] | None = None
    errors: Mapping[int, EvocpError] = field(default_factory=dict)
    """Rows that could not even be read."""
    notes: Mapping[int, str] = field(default_factory=dict)
    """Doubts about how a row was read."""
    may_not_evolve: Sequence[int] = ()
    """Rows whose name, such as a Gigantamax's, says that the game may not let them evolve."""

    def __len__(self) -> int:
        return len(self.species)

    def column(self, name: str, missing: float = np.nan) -> Floats:
        if name not in self.numbers:
            return np.full(len(self), missing)
        values = self.numbers[name]
        return values if isnan(missing) else np.where(np.isnan(values), missing, values)

    def flag(self, name: str) -> Mask:
        return self.column(name) > 0

    def gives(self, *columns: str) -> bool:
        """Whether any row may have a value in any of these."""
        return not self.numbers.keys().isdisjoint(columns)

    def rows_giving(self, name: str) -> Mask:
        """Where a request field has a value. A flag that is false says nothing."""
        if FIELDS[name].kind is Kind.FLAG:
            return self.flag(name)
        given: Mask = ~np.isnan(np.fmax.reduce([self.column(one) for one in FIELDS[name].columns]))
        return given

    def take(self, rows: Sequence[int] | Ints) -> "Batch":
        index = np.asarray(rows, dtype=np.int64)
        rows = index.tolist()
        return Batch(
            [self.species[row] for row in rows],
            {name: values[index] for name, values in self.numbers.items()},
            self.evolves_to and [self.evolves_to[row] for row in rows],
            {at: self.errors[row] for at, row in enumerate(rows) if row in self.errors},
        )


def batch_of(pokemon: Sequence[Mapping[str, Any]]) -> Batch:
    """The columns of validated `Pokemon`, or of observed evolutions."""
    given = {"cp"}.union(*pokemon)
    numbers = {
        name: np.array([one.get(name) for one in pokemon], dtype=np.float64)
        for name in given & _NUMBERS
    }
    if "gender" in given:
        numbers["gender"] = gender_codes([one.get("gender") for one in pokemon])
    if "ivs" in given:
        ivs = [one.get("ivs") for one in pokemon]
        for name, column in zip(IV_NAMES, IV_COLUMNS, strict=True):
            numbers[column] = np.array([iv and iv[name] for iv in ivs], dtype=np.float64)
    targets = [one.get("evolves_to") for one in pokemon] if "evolves_to" in given else None
    return Batch([one["species"] for one in pokemon], numbers, targets)


def join_batches(batches: Sequence[Batch]) -> Batch:
    """Batches end to end. A column that only some of them have is blank in the others."""
    starts = accumulate(map(len, batches), initial=0)
    columns = dict.fromkeys(name for batch in batches for name in batch.numbers)
    return Batch(
        [name for batch in batches for name in batch.species],
        {name: np.concatenate([batch.column(name) for batch in batches]) for name in columns},
        [name for batch in batches for name in batch.evolves_to or ()] or None,
        {
            start + row: error
            for batch, start in zip(batches, starts, strict=False)
            for row, error in batch.errors.items()
        },
    )


def gender_codes(genders: Sequence[str | None]) -> Floats:
    return np.array([GENDERS.get(gender or "") for gender in genders], dtype=np.float64)
