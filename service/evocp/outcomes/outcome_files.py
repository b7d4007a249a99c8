"""Outcomes from a player's file; and the export, which is read back exactly as it was written."""

import codecs
import logging
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from evocp.datasets.examples import ALLOWED_BY
from evocp.datasets.reported import fields_of
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import GENDER_NAMES, GENDERS
from evocp.game.rules import Rules
from evocp.inference.request.fields import FIELD_OF_COLUMN, Kind
from evocp.outcomes.receiving import Received, as_text, receive
from evocp.sheets import cells
from evocp.sheets.results import safe_csv
from evocp.sheets.rows import read_rows
from evocp.sheets.sheet import Sheet
from evocp.store.outcome_log import StoredOutcome

_NUMBERS = [name for name, field in FIELD_OF_COLUMN.items() if field.kind is not Kind.NAME]
_NUMBERS += ["level_max", "cp_new", "hp_new", ALLOWED_BY]
_COUNTS = {"cp", "cp_new", "stardust"}  # A spreadsheet may have marked their thousands.
EXPORT_HEADER = ["id", "time", "species", "evolves_to", *_NUMBERS, "reporter", "log_time"]

logger = logging.getLogger(__name__)


def read_outcomes(rules: Rules, sheet: Sheet) -> Received:
    if sheet.header == EXPORT_HEADER:
        rows = (row for block in sheet.blocks for row in block)
        return Received([_restored(row, number) for number, row in enumerate(rows, 1)], [])
    sheet.columns.require("cp_new")
    every = Received([], [])
    for block, batch in read_rows(rules, sheet, {"cp_new", "hp_new", "time"}):
        ids, reporters = map(_unmarked, block.text("id")), map(_unmarked, block.text("reporter"))
        labels = list(zip(ids, reporters, strict=True))
        some = receive(rules, batch, labels, "Row {}", len(every.outcomes) + 1)
        every.outcomes.extend(some.outcomes)
        every.unknown.extend(some.unknown)
    return every


def write_outcomes(pages: Iterable[list[StoredOutcome]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + safe_csv.encode(safe_csv.csv_lines([EXPORT_HEADER]))
    for page in pages:
        rows = [_exported(one, fields) for one in page if (fields := fields_of(one))]
        if len(rows) < len(page):
            logger.warning("Left out %d damaged outcomes.", len(page) - len(rows))
        yield safe_csv.encode(safe_csv.csv_lines(rows))


def _exported(outcome: StoredOutcome, fields: dict[str, Any]) -> list[str]:
    numbers = {name: repr(fields[name]).removesuffix(".0") for name in _NUMBERS if name in fields}
    numbers["gender"] = GENDER_NAMES.get(fields.get("gender", 0), "")
    names = [_marked(outcome.species), _marked(outcome.evolution)]
    return [
        *(_marked(outcome.id), _iso(fields.get("time", outcome.time)), *names),
        *(numbers.get(name, "") for name in _NUMBERS),
        *(_marked(fields.get("reporter")), _iso(outcome.time)),
    ]


def _restored(row: list[str], number: int) -> StoredOutcome:
    text = dict(zip(EXPORT_HEADER, row, strict=False))
    try:
        fields: dict[str, Any] = {"reporter": _unmarked(text["reporter"])}
        for name in {*_NUMBERS} - {"gender"}:
            fields[name] = (cells.count if name in _COUNTS else cells.number)(text[name])
        fields["gender"] = GENDERS.get(text["gender"])
        fields["time"], logged = cells.moment(text["time"]), cells.moment(text["log_time"])
        species, target = (_unmarked(text[name]) or "" for name in ("species", "evolves_to"))
        outcome = StoredOutcome(_unmarked(text["id"]), logged, species, target, as_text(fields))
        if not all([species, fields["cp"] > 0, fields_of(outcome)]):
            raise ValueError("a species, cp, cp_new and log_time")
    except ValueError as expected:
        detail = f"Row {number} is not as it was exported: it needs {expected}. Nothing was stored."
        raise EvocpError(ErrorCode.INVALID_FILE, detail) from None
    return outcome


def _marked(text: str | None) -> str:
    """With an apostrophe before it, if a spreadsheet or a reader would not take it as it is."""
    if not text:
        return ""
    return text if text[0].isalnum() and cells.trimmed(text) == text else f"'{text}"


def _unmarked(cell: str) -> str | None:
    return (cell[1:] if cell.startswith("'") else cell.strip()) or None


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
