"""Outcomes from a player's file, and as a file that training takes."""

import codecs
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import orjson

from evocp.evaluation.outcomes import to_stored
from evocp.game.forms import GENDER_NAMES
from evocp.game.rules import Rules
from evocp.inference.request.fields import FIELD_OF_COLUMN, Kind
from evocp.sheets.results.safe_csv import as_text, csv_lines, encode
from evocp.sheets.rows import read_rows
from evocp.sheets.sheet import Sheet
from evocp.store.outcome_log import StoredOutcome

_NUMBERS = [name for name, field in FIELD_OF_COLUMN.items() if field.kind is not Kind.NAME]
_NUMBERS += ["level_max", "cp_new"]


def read_outcomes(rules: Rules, sheet: Sheet) -> list[StoredOutcome]:
    sheet.columns.require("cp_new")
    outcomes: list[StoredOutcome] = []
    for block, batch in read_rows(rules, sheet, {"cp_new", "time"}):
        ids = [id.removeprefix("'") or None for id in block.text("id")]
        outcomes += to_stored(rules, batch, ids, "Row {}", len(outcomes) + 1)
    return outcomes


def write_outcomes(pages: Iterable[list[StoredOutcome]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + encode(csv_lines([["id", "time", "species", "evolves_to", *_NUMBERS]]))
    for page in pages:
        yield encode(csv_lines(as_text([_cells(outcome) for outcome in page])))


def _cells(outcome: StoredOutcome) -> list[str]:
    numbers = orjson.loads(outcome.numbers)
    cells = {name: f"{value:.10g}" for name, value in numbers.items()}
    cells["gender"] = GENDER_NAMES.get(numbers.get("gender"), "")
    time = datetime.fromtimestamp(outcome.time, UTC).isoformat().replace("+00:00", "Z")
    id = outcome.id or ""
    leading = [f"'{id}" if id.startswith("'") else id, time, outcome.species, outcome.evolution]
    return [*leading, *(cells.get(name, "") for name in _NUMBERS)]
