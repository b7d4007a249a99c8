"""Writing CSV that a spreadsheet opens as it is meant, and runs nothing of."""

import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace

LINE_END = csv.excel.lineterminator
# What a spreadsheet would run. A lone dash and a plain negative number are left alone.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]*\s*\Z))|[\t\r]")
_NEEDS_CARE = re.compile(r'[,"\r\n\t=@+-]')


def as_text(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def text_lines(rows: list[list[str]]) -> list[str]:
    """Rows of users' text as CSV, without line endings. Cells repeat, so each is written once."""
    written = {}
    for cell in filter(_NEEDS_CARE.search, set().union(*rows)):
        if (text := csv_lines([[as_text(cell)]])[0].removesuffix(LINE_END)) != cell:
            written[cell] = text
    return [",".join(map(written.get, row, row) if written else row) for row in rows]


def csv_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    """Each row as CSV, with its line ending."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return lines


def encode(lines: Iterable[str]) -> bytes:
    return "".join(lines).encode(errors="replace")
