"""Writing CSV that a spreadsheet opens as it is meant, and runs nothing of."""

import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace

# What a spreadsheet would run. A lone dash and a plain negative number are left alone.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]*\s*\Z))|[\t\r]")


def as_text(rows: list[list[str]]) -> list[list[str]]:
    """`rows`, with an apostrophe before each cell that a spreadsheet would take for a formula."""
    risky = set(filter(_FORMULA.match, set().union(*rows)))
    return [
        row if risky.isdisjoint(row) else [f"'{cell}" if cell in risky else cell for cell in row]
        for row in rows
    ]


def csv_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    """Each row as CSV, with its line ending."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return lines


def encode(lines: Iterable[str]) -> bytes:
    return "".join(lines).encode(errors="replace")
