"""Which form each row is, and the status that its name states."""

from dataclasses import replace
from itertools import repeat

import numpy as np

from evocp.arrays import Ints
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import GENDER_NAMES, GENDERS
from evocp.game.names.lookup import name_error
from evocp.game.rules import Rules
from evocp.inference.batch import Batch
from evocp.inference.row_errors import RowErrors


def identify(rules: Rules, batch: Batch, errors: RowErrors) -> tuple[Batch, Ints]:
    """`batch` with the flags that its names state, and each row's form (0 if its name fails)."""
    names, gender = rules.names, batch.numbers.get("gender")
    forms = np.fromiter(map(names.index.get, batch.species, repeat(-1)), np.int64, len(batch))
    inexact = (forms < 0).nonzero()[0].tolist()
    for row in inexact:
        found = names.match(batch.species[row])
        if len(found) > 1 and gender is not None and gender[row] in GENDER_NAMES:  # Nidoran.
            found = names.match(f"{batch.species[row]} {GENDER_NAMES[gender[row]]}")
        forms[row] = found[0] if len(found) == 1 else 0
        if len(found) != 1:
            errors.add(row, lambda row: name_error(names, batch.species[row]))
    if gender is not None:
        forms = np.where(gender == GENDERS["female"], rules.female_form[forms], forms)
    if inexact:
        batch, denials = with_named_status(rules, batch)
        for row, error in denials.items():
            errors.add(row, error)
    return batch, forms


def with_named_status(rules: Rules, batch: Batch) -> tuple[Batch, dict[int, EvocpError]]:
    """`batch`, with the flags that its names state, as "Shadow Pidgey" does.

    With it comes an error for each row in which a field denies the name.
    """
    unusual = set(batch.species).difference(rules.names.index)
    statuses = {name: rules.names.split(name).statuses for name in unusual}
    numbers = dict(batch.numbers)
    denials: dict[int, EvocpError] = {}
    for flag in sorted(set().union(*statuses.values())):
        is_named = np.array([flag in statuses.get(name, ()) for name in batch.species])
        denial = f"The name says {flag}, and the field {flag} says that it is not."
        for row in np.flatnonzero(is_named & (batch.column(flag) == 0)).tolist():
            denials.setdefault(row, EvocpError(ErrorCode.IMPOSSIBLE_POKEMON, denial, flag))
        numbers[flag] = np.where(is_named, 1.0, batch.column(flag))
    return replace(batch, numbers=numbers), denials
