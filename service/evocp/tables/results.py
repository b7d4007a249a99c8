"""Predicting a whole file, and writing the result as a CSV that spreadsheets open safely."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import Stage
from evocp.inference.model import EXACT_COLUMNS, Model
from evocp.inference.predict import Predictions, predict
from evocp.tables.rows import read_rows
from evocp.tables.sheet import Sheet

MAX_RESULT_BYTES = 256 * 2**20

_ESTIMATES = ["evolution", "predicted_cp", "low", "high", *EXACT_COLUMNS]
RESULT_COLUMNS = ["row", "model", *_ESTIMATES, "error"]

# What a spreadsheet would run. A lone dash and a plain negative number are left alone.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]*\s*\Z))|[\t\r]")

SUMMARY_HEADERS = {"rows": "X-Rows", "errors": "X-Rows-Failed", "without_evolution": "X-Rows-Final"}
"""The HTTP headers that carry a `Summary`."""


@dataclass
class Summary:
    rows: int = 0
    errors: int = 0
    without_evolution: int = 0

    @property
    def predicted(self) -> int:
        return self.rows - self.errors - self.without_evolution

    def __str__(self) -> str:
        return (
            f"{self.rows:,} rows: {self.predicted:,} predicted, "
            f"{self.without_evolution:,} with no evolution, {self.errors:,} with an error."
        )


def predict_sheet(model: Model, sheet: Sheet) -> tuple[list[bytes], Summary]:
    """The whole result, in pieces, and its rows' counts."""
    width, summary = len(sheet.header), Summary()
    # Without the mark, Excel reads UTF-8 as the machine's own code page.
    pieces = [codecs.BOM_UTF8 + _csv([_as_text([_renamed(sheet.header)])[0] + RESULT_COLUMNS])]
    for rows, batch in read_rows(model.scope.rules, sheet):
        predictions = predict(model, batch, Stage.LATER)
        cells = _as_text([row[:width] for row in rows])
        lines = (
            [*cells[row], summary.rows + row + 1, model.id, *line]
            for row, own in enumerate(_lines(predictions))
            for line in own
        )
        pieces.append(_csv(lines))
        # Each row's cells are repeated for each of its evolutions.
        if sum(map(len, pieces)) > MAX_RESULT_BYTES:
            detail = f"The result is over the limit of {MAX_RESULT_BYTES:,} bytes. Split the file."
            raise EvocpError(ErrorCode.TOO_LARGE, detail)
        answered = len(np.unique(predictions.estimates.row))
        summary.rows += len(rows)
        summary.errors += len(predictions.problems)
        summary.without_evolution += len(rows) - answered - len(predictions.problems)
    return pieces, summary


def _renamed(header: list[str]) -> list[str]:
    """The input's headings, with `input_` before any that would clash."""
    taken = {*RESULT_COLUMNS, *(heading.strip().lower() for heading in header)}
    renamed = []
    for heading in header:
        if heading.strip().lower() in RESULT_COLUMNS:
            while heading.strip().lower() in taken:
                heading = f"input_{heading}"
            taken.add(heading.strip().lower())
        renamed.append(heading)
    return renamed


def _lines(predictions: Predictions) -> list[list[tuple[object, ...]]]:
    """For each row, at least one line of the cells from `evolution` to `error`."""
    found = predictions.estimates
    columns = [predictions.targets(), *(values.tolist() for values in found.columns().values())]
    rest = ("",) * (len(_ESTIMATES) + 1 - len(columns))
    lines: list[list[tuple[object, ...]]] = [[] for _ in predictions.form]
    for row, line in zip(found.row.tolist(), zip(*columns, strict=True), strict=True):
        lines[row].append(line + rest)

    blank = ("",) * len(_ESTIMATES)
    for row, error in predictions.problems.items():
        lines[row] = [(*blank, *_as_text([[error.detail]])[0])]
    return [own or [(*blank, "")] for own in lines]


def _as_text(rows: list[list[str]]) -> list[list[str]]:
    """`rows`, with an apostrophe before each cell that a spreadsheet would take for a formula."""
    risky = set(filter(_FORMULA.match, set().union(*rows)))
    return [
        row if risky.isdisjoint(row) else [f"'{cell}" if cell in risky else cell for cell in row]
        for row in rows
    ]


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="replace")
