"""Which form each row is, and what else its name states."""

from dataclasses import replace
from itertools import repeat

import numpy as np

from evocp.arrays import Ints
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import GENDER_NAMES, GENDERS
from evocp.game.names.lookup import name_error
from evocp.game.names.reading import Reading
from evocp.game.rules import Rules
from evocp.inference.batch import Batch
from evocp.inference.row_errors import RowErrors


def identify(rules: Rules, batch: Batch, errors: RowErrors) -> tuple[Batch, Ints]:
    """`batch` with all that its names state, and each row's form (0 if its name fails)."""
    names = rules.names
    forms = np.fromiter(map(names.index.get, batch.species, repeat(-1)), np.int64, len(batch))
    if inexact := (forms < 0).nonzero()[0].tolist():
        genders = batch.column("gender").tolist()
        readings = {row: names.read(batch.species[row], genders[row]) for row in inexact}
        for row, reading in readings.items():
            forms[row] = reading.forms[0] if len(reading.forms) == 1 else 0
            if len(reading.forms) != 1:
                errors.add(row, lambda row: name_error(names, batch.species[row]))
        batch, denials = with_readings(batch, readings)
        for row, error in denials.items():
            errors.add(row, error)
    if (gender := batch.numbers.get("gender")) is not None:
        forms = np.where(gender == GENDERS["female"], rules.female_form[forms], forms)
    return batch, forms


def with_readings(
    batch: Batch, readings: dict[int, Reading]
) -> tuple[Batch, dict[int, EvocpError]]:
    """`batch`, with the fields and notes of its rows' names, such as "Shadow Pidgey".

    With it comes an error for each row in which a field denies the name.
    """
    stated = {field for reading in readings.values() for field in reading.fields}
    columns = {field: batch.column(field).copy() for field in stated}
    notes, denials = dict(batch.notes), {}
    for row, reading in readings.items():
        for field, value in reading.fields.items():
            if abs(columns[field][row] - value) > 0:  # A blank, NaN, denies nothing.
                word = GENDER_NAMES[value] if field == "gender" else field
                detail = f"The name says {word}, and the field {field} says that it is not."
                denials[row] = EvocpError(ErrorCode.IMPOSSIBLE_POKEMON, detail, field)
            columns[field][row] = value
        if reading.note:
            notes[row] = f"{reading.note} {notes.get(row, '')}".strip()
    return replace(batch, numbers=batch.numbers | columns, notes=notes), denials
