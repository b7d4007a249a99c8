"""A table of figures, for the terminal, JSON and HTML alike."""

from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None
TableRow = Sequence[Cell]


@dataclass(frozen=True)
class FigureTable:
    title: str
    headings: list[str]
    rows: Sequence[TableRow]

    @property
    def text(self) -> list[list[str]]:
        return [[_format(cell) for cell in row] for row in self.rows]

    @property
    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.headings, row, strict=True)) for row in self.rows]


def _format(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:,.1f}" if 10 <= abs(cell) < 1e7 else f"{cell:.3g}"
    return "-" if cell is None else str(cell)
