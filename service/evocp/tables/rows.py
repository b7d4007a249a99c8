"""From a file's rows to a batch."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from math import nan
from typing import TypeVar

import numpy as np

from evocp.arrays import Floats
from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.rules import Rules
from evocp.inference.batch import FLAG_COLUMNS, IV_COLUMNS, Batch, join_batches
from evocp.inference.status import with_named_status
from evocp.tables import cells
from evocp.tables.columns import SMALL_UNITS
from evocp.tables.forms import Options, form_options, settle_forms
from evocp.tables.sheet import Sheet

_READERS: dict[str, Callable[[str], float]] = {
    **dict.fromkeys(("cp", "cp_new", "stardust"), cells.count),
    **dict.fromkeys(("hp", "level_max", *IV_COLUMNS), cells.number),
    "level": cells.range_start,
    **dict.fromkeys(FLAG_COLUMNS, cells.flag),
    **dict.fromkeys(("weight", "height"), cells.measure),
    "gender": cells.gender,
}
# Text in one of these counts as a blank, unless the caller depends on the column.
_DISPENSABLE = {"weight", "height", "cp_new"}
_T = TypeVar("_T")


def read_rows(
    rules: Rules, sheet: Sheet, only: set[str] | None = None
) -> Iterator[tuple[list[list[str]], Batch]]:
    """Each block of rows with its batch. `only` restricts the columns of numbers that are read."""

    @cache
    def identify(species: str, name: str, form: str, gender: str, dex: str) -> tuple[str, Options]:
        trust_dex = sheet.columns.is_export
        if species.isdecimal() and name:  # Poke Genie's "Pokemon" column is the dex number.
            species, dex, trust_dex = name, species, True
        number = nan
        with suppress(ValueError):
            number = cells.number(dex)
        options = form_options(rules, species, form, gender, number, trust_dex)
        return f"{species} {form}".strip(), options

    for rows in sheet.blocks:
        block = _Block(sheet, rows)
        species, forms = block.text("species"), block.joined("form", "mega")
        naming = (species, block.text("name"), forms, block.text("gender"), block.text("dex"))
        given, choices = zip(*map(identify, *naming), strict=True)
        for row in (row for row, own in enumerate(species) if not own and not choices[row].likely):
            block.problems[row] = EvocpError(
                ErrorCode.MISSING_FIELD, "species is missing.", "species"
            )
        targets = block.joined("evolves_to", "form_new") if block.has("evolves_to") else None
        batch = with_named_status(rules, Batch(given, block.numbers(only), targets, block.problems))
        yield rows, settle_forms(rules, batch, choices)


def read_batch(rules: Rules, sheet: Sheet, only: set[str] | None = None) -> Batch:
    """The whole file as one batch."""
    batches = [batch for _, batch in read_rows(rules, sheet, only)]
    if not batches:
        raise EvocpError(ErrorCode.INVALID_FILE, "The file has a header and no rows.")
    return join_batches(batches)


class _Block:
    def __init__(self, sheet: Sheet, rows: list[list[str]]) -> None:
        self._sheet = sheet
        self._rows = rows
        self.problems: dict[int, EvocpError] = {}
        width = len(sheet.header)
        for at, row in enumerate(rows):
            if len(row) > width and (extra := "".join(row[width:]).strip()):
                detail = f"The row has more cells than the header, and ends '{shorten(extra)}'."
                self.problems[at] = EvocpError(ErrorCode.INVALID_FILE, detail)

    def has(self, field: str) -> bool:
        return field in self._sheet.columns.at

    def text(self, field: str) -> list[str]:
        return self._map(field, lambda cell: "" if cells.is_blank(cell) else cell.strip(), "")

    def joined(self, field: str, other: str) -> list[str]:
        if not self.has(other):
            return self.text(field)
        pairs = zip(self.text(field), self.text(other), strict=True)
        return [f"{one} {two}".strip() for one, two in pairs]

    def numbers(self, only: set[str] | None) -> dict[str, Floats]:
        if only is not None:
            numbers = {
                field: self._read(field, _READERS[field], strict=True) for field in sorted(only)
            }
        else:
            numbers = {
                field: self._read(field, reader, strict=field not in _DISPENSABLE)
                for field, reader in _READERS.items()
                if self.has(field) or field == "cp"
            }
            self._settle_level(numbers)
            if self.has("unique"):  # Otherwise Calcy IV gives the average of the possible IVs.
                is_unique = self._read("unique", cells.flag) == 1
                for field in numbers.keys() & set(IV_COLUMNS):
                    numbers[field] = np.where(is_unique, numbers[field], nan)
        for field, (column, per_unit) in SMALL_UNITS.items():
            if self.has(column) and not self.has(field) and (only is None or field in only):
                numbers[field] = self._read(column, cells.number) / per_unit
        return numbers

    def _settle_level(self, numbers: dict[str, Floats]) -> None:
        level = numbers.get("level", np.full(len(self._rows), nan))
        if self.has("level"):
            top = self._read("level", cells.range_end)
            numbers["level_max"] = np.fmax(top, numbers.get("level_max", top))
        if self.has("possible_levels"):
            lowest, highest = (
                self._read("possible_levels", end)
                for end in (cells.lowest_level, cells.highest_level)
            )
            numbers["level"], numbers["level_max"] = np.fmin(level, lowest), np.fmax(level, highest)
            level = numbers["level"]
        if self.has("boosted"):  # The level may be given with or without the buddy's boost.
            numbers["best_buddy"] = boost = np.nan_to_num(self._read("boosted", cells.flag))
            top = np.fmax(level, numbers.get("level_max", level))
            numbers["level_max"] = np.minimum(top + boost, np.maximum(top, 51))
        if "stardust" not in numbers:
            return

        # Apps often keep a cost from before the last power-up, so a level overrules it.
        numbers["stardust"] = np.where(np.isnan(level), numbers["stardust"], nan)
        status = self._read("status", cells.number)
        for code, flag in enumerate(("shadow", "purified"), start=1):
            numbers[flag] = np.fmax(numbers.get(flag, 0), status == code)
        for flag in numbers.keys() & set(FLAG_COLUMNS):
            numbers[flag] = np.where(np.isnan(level), numbers[flag], nan)

    def _read(self, field: str, reader: Callable[[str], float], *, strict: bool = False) -> Floats:
        unreadable: dict[str, str] = {}

        def read(cell: str) -> float:
            try:
                return reader(cell)
            except ValueError as expected:
                unreadable[cell] = f"'{shorten(cell)}' is not {expected}."
                return nan

        values = np.array(self._map(field, read, nan), dtype=np.float64)
        if strict and unreadable:
            at = self._sheet.columns.at[field]
            for number, row in enumerate(self._rows):
                if row[at] in unreadable:
                    detail = f"{self._sheet.header[at]}: {unreadable[row[at]]}"
                    self.problems.setdefault(
                        number, EvocpError(ErrorCode.INVALID_FILE, detail, field)
                    )
        return values

    def _map(self, field: str, read: Callable[[str], _T], absent: _T) -> list[_T]:
        """`read` of each cell in a column. Columns repeat themselves, so each text is read once."""
        if not self.has(field):
            return [absent] * len(self._rows)
        at = self._sheet.columns.at[field]
        column = [row[at] for row in self._rows]
        values = {cell: read(cell) for cell in set(column)}
        return [values[cell] for cell in column]
