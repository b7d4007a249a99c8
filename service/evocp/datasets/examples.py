"""Evolutions whose result is known."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.inference.request.batch import Batch, join_batches

ALLOWED_BY = "allowed_by"
"""A column of outcomes: the version of the tables that each agreed with when it was stored."""
Pair = tuple[str, str]
"""An evolution's species and its target, which is empty if unnamed."""


@dataclass(frozen=True)
class Examples:
    """One evolution a row. Species and targets go by their own names; an unnamed target is None."""

    batch: Batch
    evolved_cp: Floats

    def __len__(self) -> int:
        return len(self.batch)

    @cached_property
    def log_ratio(self) -> Floats:
        """Of the two CPs, each at the middle of the interval that the game rounds down."""
        ratio: Floats = np.log((self.evolved_cp + 0.5) / (self.batch.numbers["cp"] + 0.5))
        return ratio

    def count_distinct(self, rows: Ints) -> int:
        """Of one evolution's rows. One that was sent or typed again counts once."""
        return len(set(zip(self.batch.numbers["cp"][rows], self.evolved_cp[rows], strict=True)))

    def take(self, rows: Ints | Mask) -> "Examples":
        rows = np.arange(len(self))[rows]
        return Examples(self.batch.take(rows), self.evolved_cp[rows])

    def showing(self, fields: Collection[str]) -> "Examples":
        """The same evolutions, with every other column of numbers hidden."""
        numbers = {name: values for name, values in self.batch.numbers.items() if name in fields}
        return self.with_numbers(numbers)

    def hiding(self, **rows: Mask | bool) -> "Examples":
        """The same evolutions, with each named column hidden in those rows."""
        numbers = self.batch.numbers
        names = rows.keys() & numbers
        hidden = {name: np.where(rows[name], np.nan, numbers[name]) for name in names}
        return self.with_numbers(numbers | hidden)

    def with_numbers(self, numbers: dict[str, Floats]) -> "Examples":
        return Examples(Batch(self.batch.species, numbers, self.batch.evolves_to), self.evolved_cp)

    def pairs(self) -> list[Pair]:
        targets = self.batch.evolves_to or [None] * len(self)
        return [(name, to or "") for name, to in zip(self.batch.species, targets, strict=True)]

    @cached_property
    def by_evolution(self) -> dict[Pair, Ints]:
        """The rows of each pair, in order."""
        rows: dict[Pair, list[int]] = {}
        for row, pair in enumerate(self.pairs()):
            rows.setdefault(pair, []).append(row)
        return {pair: np.array(rows[pair]) for pair in sorted(rows)}

    def rows_of(self, forms: Collection[str]) -> Mask:
        """The rows that have one of these forms at either end."""
        found = np.zeros(len(self), dtype=np.bool_)
        for (species, target), rows in self.by_evolution.items():
            if species in forms or target in forms:
                found[rows] = True
        return found

    def sha256(self) -> str:
        """Of the values, so the same rows hash alike however their file was saved."""
        digest = hashlib.sha256(repr((self.batch.species, self.batch.evolves_to)).encode())
        columns = [column for _, column in sorted(self.batch.numbers.items())]
        for values in (*columns, self.evolved_cp):
            digest.update(np.nan_to_num(values, nan=-1).astype("<f8").tobytes())
        return digest.hexdigest()


def join_examples(parts: Sequence[Examples]) -> Examples:
    batch = join_batches([part.batch for part in parts])
    return Examples(batch, np.concatenate([part.evolved_cp for part in parts]))
