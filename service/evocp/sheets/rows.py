"""From a file's rows to a batch."""

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import lru_cache, partial
from math import isnan

import numpy as np

from evocp.arrays import Floats
from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.names.words import key
from evocp.game.rules import Rules
from evocp.inference.request.batch import Batch, join_batches
from evocp.inference.request.fields import FIELD_OF_COLUMN, Kind, Role, field_names
from evocp.inference.request.identity import with_readings
from evocp.sheets import cells
from evocp.sheets.apps import apply_app_rules
from evocp.sheets.block import Block, Reader, blocks_of
from evocp.sheets.form_choice import RowName, read_row_name, says_otherwise, settle_forms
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
} | {"level": cells.range_start, "cp_new": cells.count, "hp_new": cells.count, "time": cells.moment}
# Text in one of these counts as a blank, unless the caller depends on the column.
_DISPENSABLE = {*field_names(Role.MEASURE), "cp_new", "hp_new", "time"}
_NEITHER = {"", "genderless", "unknown", "n", "u"}


def read_rows(
    rules: Rules, sheet: Sheet, needed: Set[str] = frozenset()
) -> Iterator[tuple[Block, Batch]]:
    """Each block of rows with its batch. Text in a `needed` column always fails its row."""
    name_of = lru_cache(2**15)(partial(read_row_name, rules, sheet.columns))
    for block in blocks_of(sheet):
        species, forms = block.text("species"), block.joined("form", "mega")
        naming = (species, block.text("name"), forms, block.text("gender"), block.text("dex"))
        named = list(map(name_of, *naming))
        _check_species(rules, block, named)
        numbers = _numbers(block, needed)
        targets = block.joined("evolves_to", "form_new") if block.has("evolves_to") else None
        batch = Batch([one.text for one in named], numbers, targets, notes=_gender_notes(block))
        batch = _with_names(batch, block, named)
        yield block, settle_forms(rules, batch, named, sheet.columns.is_export)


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


def _check_species(rules: Rules, block: Block, named: list[RowName]) -> None:
    """Fail a row without a species, or with a dex number that an unused column says more about."""
    header, used = block.sheet.header, block.sheet.columns.at.values()
    is_complete = block.has("name") and block.has("form")
    unused = [] if is_complete else [at for at in range(len(header)) if at not in used]
    for row, cell in enumerate(block.text("species")):
        if not cell and not named[row].likely:
            block.errors[row] = EvocpError(
                ErrorCode.MISSING_FIELD, "species is missing.", "species"
            )
        for at in unused if unused and cells.dex_number(cell) else ():
            if says_otherwise(rules, named[row], said := block.rows[row][at]):
                detail = (
                    f"The column '{shorten(header[at])}' says '{shorten(said)}', which the dex "
                    "number does not. If it holds the name or the form, call it name or form."
                )
                block.fail(row, detail, "species")


def _gender_notes(block: Block) -> dict[int, str]:
    texts = block.text("gender")
    unread = {
        text for text in set(texts) if isnan(cells.gender(text)) and key(text) not in _NEITHER
    }
    return {
        row: f"The gender '{shorten(text)}' was not understood."
        for row, text in enumerate(texts)
        if text in unread
    }


def _with_names(batch: Batch, block: Block, named: list[RowName]) -> Batch:
    """`batch`, with the statuses, genders and notes of its names, and with the block's errors."""
    readings = {
        row: one.reading for row, one in enumerate(named) if one.reading.fields or one.reading.note
    }
    stated, denials = with_readings(batch, readings)
    if not (block.sheet.columns.is_export or block.has("shadow_form")):
        return replace(stated, errors=denials | block.errors)
    # An app's default status denies no name. But it reads the gender, and only guesses the form.
    if batch.gives("gender"):
        seen = batch.numbers["gender"]
        stated.numbers["gender"] = np.where(np.isnan(seen), stated.numbers["gender"], seen)
    return replace(stated, errors=block.errors)
