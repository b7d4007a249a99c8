"""A file's result as a CSV that spreadsheets open safely."""

import codecs
from collections.abc import Iterator, Sequence
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocp.arrays import ABSENT
from evocp.errors import ErrorCode, EvocpError
from evocp.inference.columns import to_columns, unevolved_columns
from evocp.inference.notes import row_notes
from evocp.inference.outputs import OUTPUTS, UNEVOLVED, Output
from evocp.inference.prediction import Predictions
from evocp.sheets.results.safe_csv import as_text, csv_lines, encode, text_lines
from evocp.sheets.results.sheet_result import SheetResult

MAX_RESULT_BYTES = 256 * 2**20


def write_csv(result: SheetResult) -> Iterator[bytes]:
    header, model, size = result.sheet.header, str(result.model.id), 0
    outputs = [one for one in OUTPUTS.values() if result.options.leagues or not one.is_of_leagues]
    headings = [output.heading for output in outputs]
    added = ["row", "model", *headings, *UNEVOLVED, "prediction_note", "error"]
    # Without the mark, Excel reads UTF-8 as the machine's own code page.
    yield codecs.BOM_UTF8 + encode(csv_lines([[*map(as_text, _renamed(header, added)), *added]]))
    for part in result:
        # A row's own cells are written once, and repeated for each of its evolutions.
        own = text_lines([row[: len(header)] for row in part.block.rows])
        starts = [f"{line},{row},{model}," for row, line in enumerate(own, part.first_row)]
        rows, lines = _lines(part.predictions, outputs)
        piece = encode(map(add, map(starts.__getitem__, rows), csv_lines(lines)))
        if (size := size + len(piece)) > MAX_RESULT_BYTES:
            detail = f"The result is over the limit of {MAX_RESULT_BYTES:,} bytes. Split the file."
            raise EvocpError(ErrorCode.TOO_LARGE, detail)
        yield piece


def _renamed(header: list[str], added: list[str]) -> list[str]:
    """The input's headings, with `input_` before any that would clash."""
    taken = {*added, *(heading.strip().lower() for heading in header)}
    renamed = []
    for heading in header:
        if heading.strip().lower() in added:
            while heading.strip().lower() in taken:
                heading = f"input_{heading}"
            taken.add(heading.strip().lower())
        renamed.append(heading)
    return renamed


def _lines(
    predictions: Predictions, outputs: list[Output]
) -> tuple[Sequence[int], Sequence[Sequence[object]]]:
    """Each line's row, and its cells from `evolution` to `error`. Every row has at least one."""
    given = to_columns(predictions)
    rows = given["row"].tolist()
    empty, blank = [None] * len(rows), (None,) * len(outputs)
    columns = [_cells(one, given[one.name]) if one.name in given else empty for one in outputs]
    lines: list[tuple[object, ...]] = list(zip(*columns, strict=True))
    rows += set(range(len(predictions.rows))).difference(rows)
    lines += [blank] * (len(rows) - len(lines))

    own = [_cells(UNEVOLVED[name], one) for name, one in unevolved_columns(predictions).items()]
    notes = row_notes(predictions)
    ends = [(*cells, notes.get(row), None) for row, cells in enumerate(zip(*own, strict=True))]
    for row, error in predictions.errors.items():
        ends[row] = (*[None] * len(own), None, as_text(error.detail))
    order = sorted(range(len(rows)), key=rows.__getitem__)
    return sorted(rows), [lines[at] + ends[rows[at]] for at in order]


def _cells(output: Output, column: NDArray[Any]) -> Sequence[object]:
    if output.kind is bool:
        column = np.where(column, "true", "")
    elif output.kind is not str and (column == ABSENT).any():
        column = np.where(column == ABSENT, np.array(None), column)
    cells: list[object] = column.tolist()
    return cells
