"""From a file's bytes to its header and rows, however it was saved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, listing_some, shorten
from evocp.sheets.formats.delimited import read_delimited
from evocp.sheets.formats.limits import MAX_BYTES, ROWS_ABOVE_HEADER, check_columns
from evocp.sheets.formats.workbook import is_workbook, read_workbook
from evocp.sheets.headings import Columns, find_columns, missing_column

_BLOCK_ROWS = 2_000
_BLOCK_CHARACTERS = 2**19  # A block's result repeats its cells for each evolution.
_LISTED_SHEETS = 8

_Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    columns: Columns
    blocks: Iterator[list[list[str]]]
    """The rows that are not empty, some at a time. None is shorter than the header."""
    notes: Sequence[str] = ()
    """What else the file held, such as a workbook's other sheets."""


class _Top(NamedTuple):
    """What was found at the top of some rows."""

    row: list[str]
    """The header or, without one, the first row that is not empty."""
    lacking: str | None
    """The column for want of which no row is a header."""
    rest: _Rows


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        detail = f"{path.name} is over the limit of {MAX_BYTES:,} bytes."
        raise EvocpError(ErrorCode.TOO_LARGE, detail)
    return content


def open_sheet(path: Path, encoding: str | None = None) -> Sheet:
    return read_sheet(read_file(path), encoding)


def read_sheet(content: bytes, encoding: str | None = None, max_bytes: int = MAX_BYTES) -> Sheet:
    """`max_bytes` limits what a workbook unpacks to."""
    if is_workbook(content):
        top, notes = _choose_sheet(read_workbook(content, max_bytes))
        if encoding:
            notes.append("The encoding was not used: a workbook states its own.")
    else:
        top, notes = _find_header(read_delimited(content, encoding)), []
    if not top.row:
        raise EvocpError(ErrorCode.INVALID_FILE, "The file is empty.", "species")
    if top.lacking:
        raise _without_header(top.lacking, f"It begins '{shorten(','.join(top.row))}'.")

    header = [heading.lstrip(" ") for heading in top.row]
    blocks = _blocks(top.rest, len(header))
    first = list(islice(blocks, 1))
    columns = find_columns(header, first[0] if first else [])
    return Sheet(header, columns, chain(first, blocks), notes)


def _choose_sheet(sheets: dict[str, _Rows]) -> tuple[_Top, list[str]]:
    """The one sheet that has a header, and a note if there are others."""
    tops = {name: top for name, rows in sheets.items() if (top := _find_header([rows])).row}
    headed = [name for name, top in tops.items() if not top.lacking]
    if len(tops) <= 1:
        return next(iter(tops.values()), _find_header([])), []
    if not headed:
        lacking = "cp" if any(top.lacking == "cp" for top in tops.values()) else "species"
        raise _without_header(lacking, f"Its sheets are {_listed(tops)}.")
    if len(headed) > 1:
        detail = f"The sheets {_listed(headed)} each list Pokémon. Hide or delete all but one."
        raise EvocpError(ErrorCode.INVALID_FILE, detail)
    top = tops.pop(headed[0])
    return top, [f"The sheet {_listed(headed)} was used, and not {_listed(tops)}."]


def _listed(names: Iterable[str]) -> str:
    return listing_some([f"'{shorten(name)}'" for name in names], _LISTED_SHEETS)


def _without_header(lacking: str, found: str) -> EvocpError:
    detail = f"The file has no {lacking} column: its header must name species and cp. {found}"
    return EvocpError(ErrorCode.INVALID_FILE, detail, lacking)


def _find_header(readings: Sequence[_Rows]) -> _Top:
    """The earliest header in any of these ways to read the same lines."""
    first: list[str] = []
    lacking = "species"
    for _ in range(ROWS_ABOVE_HEADER):
        for rows in readings:
            row = next(rows, [])
            check_columns(len(row))
            if not "".join(row).strip():
                continue
            if not (missing := missing_column(row)):
                return _Top(row, None, rows)
            first, lacking = first or row, missing if missing == "cp" else lacking
    return _Top(first, lacking, iter(()))


def _blocks(rows: _Rows, width: int) -> Iterator[list[list[str]]]:
    block, size = [], 0
    for row in rows:
        check_columns(len(row))
        if text := "".join(row).strip():
            block.append(row if len(row) >= width else row + [""] * (width - len(row)))
            size += len(text) + len(block[-1])
        if len(block) == _BLOCK_ROWS or size > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
