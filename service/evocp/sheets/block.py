"""Some rows of a file, read a column at a time."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import nan
from operator import itemgetter

import numpy as np

from evocp.arrays import Floats
from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.sheets import cells
from evocp.sheets.sheet import Sheet

Reader = Callable[[str], float]


def blocks_of(sheet: Sheet) -> Iterator["Block"]:
    """Columns repeat themselves, so a file's blocks share what has been made of each text."""
    attempt, text_of = lru_cache(2**15)(_attempt), lru_cache(2**13)(cells.trimmed)
    return (Block(sheet, rows, attempt, text_of) for rows in sheet.blocks)


def _attempt(reader: Reader, cell: str) -> tuple[float, str]:
    """The cell's value, or else NaN and what is wrong with it."""
    try:
        return reader(cell), ""
    except ValueError as expected:
        return nan, f"'{shorten(cell)}' is not {expected}."


class Block:
    def __init__(
        self,
        sheet: Sheet,
        rows: list[list[str]],
        attempt: Callable[[Reader, str], tuple[float, str]],
        text_of: Callable[[str], str],
    ) -> None:
        self.sheet = sheet
        self.rows = rows
        self.errors: dict[int, EvocpError] = {}
        self._attempt, self._text_of = attempt, text_of
        width = len(sheet.header)
        for at, row in enumerate(rows):
            if len(row) > width and (extra := "".join(row[width:]).strip()):
                self.fail(
                    at, f"The row has more cells than the header, and ends '{shorten(extra)}'."
                )

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, field: str) -> bool:
        return field in self.sheet.columns.at

    def text(self, field: str) -> list[str]:
        column = self._column(field)
        return list(map(self._text_of, column)) if self.has(field) else column

    def fail(self, row: int, detail: str, field: str | None = None) -> None:
        """A row keeps its first error."""
        self.errors.setdefault(row, EvocpError(ErrorCode.INVALID_FILE, detail, field))

    def joined(self, field: str, other: str) -> list[str]:
        if not self.has(other):
            return self.text(field)
        pairs = zip(self.text(field), self.text(other), strict=True)
        return [f"{one} {two}".strip() for one, two in pairs]

    def numbers(self, field: str, reader: Reader, *, strict: bool = False) -> Floats:
        """Text counts as a blank or, if `strict`, fails its row."""
        column, values, faults = self._column(field), {}, {}
        for cell in set(column):
            values[cell], faults[cell] = self._attempt(reader, cell)
        if strict and any(faults.values()):
            heading = shorten(self.sheet.header[self.sheet.columns.at[field]])
            for row, cell in enumerate(column):
                if faults[cell]:
                    self.fail(row, f"{heading}: {faults[cell]}", field)
        return np.fromiter(map(values.__getitem__, column), np.float64, len(column))

    def _column(self, field: str) -> list[str]:
        if not self.has(field):
            return [""] * len(self.rows)
        return list(map(itemgetter(self.sheet.columns.at[field]), self.rows))
