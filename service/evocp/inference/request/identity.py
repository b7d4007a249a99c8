"""Which form each row is, what else its name states, and the target that it names."""

from dataclasses import replace

import numpy as np

from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.chains import NO_TARGET, Chains
from evocp.game.forms import GENDER_NAMES, GENDERS
from evocp.game.names.lookup import name_error
from evocp.game.names.reading import Names, Reading
from evocp.game.rules import Rules
from evocp.inference.domain import Domain
from evocp.inference.records import ANY_CHAIN, NO_SUCH_CHAIN
from evocp.inference.request.batch import Batch
from evocp.inference.request.row_errors import RowErrors


def identify(rules: Rules, batch: Batch, errors: RowErrors) -> tuple[Batch, list[int]]:
    """`batch` with all that its names state, and each row's form (0 if its name fails)."""
    try:
        forms = list(map(rules.names.index.__getitem__, batch.species))
    except KeyError:  # Not every name is spelt as in the tables.
        batch, forms = _read_names(rules.names, batch, errors)
    if "gender" in batch.numbers:
        is_female = batch.numbers["gender"] == GENDERS["female"]
        forms = np.where(is_female, rules.female_form[forms], forms).tolist()
    return batch, forms


def _read_names(names: Names, batch: Batch, errors: RowErrors) -> tuple[Batch, list[int]]:
    forms, readings = [], {}
    for row, (name, gender) in enumerate(
        zip(batch.species, batch.column("gender").tolist(), strict=True)
    ):
        if name in names.index:
            forms.append(names.index[name])
            continue
        reading = readings[row] = names.read(name, gender)
        forms.append(reading.forms[0] if len(reading.forms) == 1 else 0)
        if len(reading.forms) != 1:
            errors.add(row, lambda row: name_error(names, batch.species[row]))
    completed, denials = with_readings(batch, readings)
    for row, error in denials.items():
        errors.add(row, error)
    return completed, forms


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
    in_doubt = [*batch.may_not_evolve, *(row for row in readings if readings[row].may_not_evolve)]
    numbers = batch.numbers | columns
    return replace(batch, numbers=numbers, notes=notes, may_not_evolve=in_doubt), denials


def named_chains(domain: Domain, batch: Batch, forms: list[int]) -> list[int]:
    """The chain that each row's `evolves_to` names."""
    chains = []
    genders = batch.column("gender", 0).astype(np.int64).tolist()
    for form, name, gender in zip(forms, batch.evolves_to or (), genders, strict=True):
        try:
            chain = (
                find_chain(domain.rules, domain.chains, form, name, gender) if name else ANY_CHAIN
            )
        except EvocpError:  # It is worded only if the row has no other fault.
            chain = NO_SUCH_CHAIN
        chains.append(chain)
    return chains


def find_chain(rules: Rules, chains: Chains, form: int, name: str, gender: int = 0) -> int:
    """The chain from `form` to the target called `name`. A species alone stands for its forms."""
    if name in rules.names.index and (pair := (form, rules.names.index[name])) in chains.between:
        return chains.between[pair]

    targets = {chains.all[at].target: at for at in chains.of(form)}
    reading = rules.names.read(name)
    meant = list(reading.forms)
    is_plain = any(rules.is_plain(target) and target in targets for target in meant)
    if meant and not reading.picked and not is_plain:
        kin = [target for dex in reading.species for target in rules.names.by_dex[dex]]
        meant = [target for target in kin if not rules.is_mega[target]]
    found = [targets[target] for target in meant if target in targets]
    if len(found) > 1 and gender:
        found = [at for at in found if chains.all[at].gender in (0, gender)]
    if len(found) == 1:
        return found[0]

    source = rules.display[form]
    if rules.forms[form].is_costume:
        raise _invalid(f"{source} cannot become '{shorten(name)}': this costume cannot evolve.")
    if found:
        options = rules.names.listed([chains.all[at].target for at in found])
        raise _invalid(f"'{name}' is ambiguous. {source} can become {options}.")
    if NO_TARGET in targets:
        raise _invalid(f"This model's data does not say what {source} became: omit evolves_to.")
    options = f"only {listing(rules.display[list(targets)])}" if targets else "nor anything else"
    raise _invalid(f"{source} cannot become '{shorten(name)}', {options}.")


def _invalid(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_EVOLUTION, detail, "evolves_to")
