"""From a file's rows to a batch."""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import nan

from evocp.arrays import Floats
from evocp.errors import ErrorCode, EvocpError
from evocp.game.rules import Rules
from evocp.inference.batch import Batch, join_batches
from evocp.inference.fields import FIELD_OF_COLUMN, Kind, Role, field_names
from evocp.inference.identity import with_readings
from evocp.sheets import cells
from evocp.sheets.apps import apply_app_rules
from evocp.sheets.block import Block, Reader, blocks_of
from evocp.sheets.form_choice import FormOptions, form_options, settle_forms
from evocp.sheets.genders import settle_gender
from evocp.sheets.headings import SMALL_UNITS
from evocp.sheets.sheet import Sheet

_READER_OF_KIND: dict[Kind, Reader] = {
    Kind.WHOLE: cells.count,
    Kind.NUMBER: cells.measure,
    Kind.FLAG: cells.flag,
    Kind.GENDER: cells.gender,
    Kind.IVS: cells.number,
}
_READERS = {
    column: _READER_OF_KIND[field.kind]
    for column, field in FIELD_OF_COLUMN.items()
    if field.kind is not Kind.NAME
} | {"level": cells.range_start, "cp_new": cells.count, "time": cells.moment}
# Text in one of these counts as a blank, unless the caller depends on the column.
_DISPENSABLE = {*field_names(Role.MEASURE), "cp_new", "time"}


def read_rows(
    rules: Rules, sheet: Sheet, needed: Set[str] = frozenset()
) -> Iterator[tuple[Block, Batch]]:
    """Each block of rows with its batch. Text in a `needed` column always fails its row."""

    @cache
    def identify(
        species: str, name: str, form: str, gender: str, dex: str
    ) -> tuple[str, FormOptions]:
        trust_dex = sheet.columns.is_export
        if species.isdecimal() and name:  # Poke Genie's "Pokemon" column is the dex number.
            species, dex, trust_dex = name, species, True
        number = nan
        with suppress(ValueError):
            number = cells.number(dex)
        options = form_options(rules, species, form, gender, number, trust_dex)
        return f"{species} {form}".strip(), options

    for block in blocks_of(sheet):
        species, forms = block.text("species"), block.joined("form", "mega")
        naming = (species, block.text("name"), forms, block.text("gender"), block.text("dex"))
        given, choices = zip(*map(identify, *naming), strict=True)
        for row in (row for row, own in enumerate(species) if not own and not choices[row].likely):
            block.errors[row] = EvocpError(
                ErrorCode.MISSING_FIELD, "species is missing.", "species"
            )
        targets = block.joined("evolves_to", "form_new") if block.has("evolves_to") else None
        numbers = _numbers(block, needed)
        notes = settle_gender(rules, block, given, numbers)
        readings = {}
        for row, name in enumerate(given):
            reading = rules.names.read(name)
            fields = {field: one for field, one in reading.fields.items() if field != "gender"}
            readings[row] = reading._replace(fields=fields)
        batch, denials = with_readings(Batch(given, numbers, targets, notes=notes), readings)
        is_apps = sheet.columns.is_export or block.has("shadow_form")  # Its default denies no name.
        batch = replace(batch, errors=block.errors if is_apps else denials | block.errors)
        yield block, settle_forms(rules, batch, choices)


def read_batch(rules: Rules, sheet: Sheet, needed: Set[str] = frozenset()) -> Batch:
    """The whole file as one batch."""
    batches = [batch for _, batch in read_rows(rules, sheet, needed)]
    if not batches:
        raise EvocpError(ErrorCode.INVALID_FILE, "The file has a header and no rows.")
    return join_batches(batches)


def _numbers(block: Block, needed: Set[str]) -> dict[str, Floats]:
    numbers = {
        name: block.numbers(name, reader, strict=name in needed or name not in _DISPENSABLE)
        for name, reader in _READERS.items()
        if block.has(name) or name == "cp"
    }
    apply_app_rules(block, numbers)
    for field, (column, per_unit) in SMALL_UNITS.items():
        if block.has(column) and not block.has(field):
            numbers[field] = block.numbers(column, cells.number) / per_unit
    return numbers
