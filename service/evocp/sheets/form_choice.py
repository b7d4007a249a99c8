"""Telling which form a row of a file means.

Apps have words of their own for forms and costumes, in several languages, and add more with each
event. So a word that the tables lack is no error: the row's own numbers then pick the form.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.forms import Stage
from evocp.game.names.lookup import may_be_costume
from evocp.game.names.reading import Names, Reading
from evocp.game.rules import Rules
from evocp.inference.formula import can_exist
from evocp.inference.request.batch import Batch
from evocp.sheets import cells
from evocp.sheets.headings import Columns

_PUMPKINS = {710, 711}
_CALCY_SIZES = {"XS": "Small", "M": "Average", "XL": "Large", "XXL": "Super"}
_CALCY_SIZE = re.compile(rf"\b({'|'.join(_CALCY_SIZES)})\b")


class RowName(NamedTuple):
    """What a row's cells say that it is."""

    text: str
    reading: Reading
    """Its `note` also names any word that was not understood."""
    likely: Sequence[int] = ()
    """The forms that it can be. There are none if `text` is no Pokémon."""
    others: Sequence[int] = ()
    """Considered only if none of the likely forms can have the row's numbers."""


def read_row_name(
    rules: Rules, columns: Columns, species: str, name: str, form: str, gender: str, dex: str
) -> RowName:
    """From the row's cells of these fields."""
    names, trusts_dex = rules.names, columns.is_export
    if cells.dex_number(species) and name:  # Poke Genie's "Pokemon" column is the dex number.
        species, dex, trusts_dex = name, species, True
    species = cells.dex_number(species) or species
    text, named = f"{species} {form}".strip(), names.read(species).species
    meant, numbered = named, names.read(cells.dex_number(dex)).species
    if numbered and (numbered[0] in named or (trusts_dex and not named)):
        meant = numbered
    elif len(meant) > 1:  # Nidoran.
        meant = names.read(text, cells.gender(gender)).species
    if len(meant) != 1:
        return RowName(text, Reading())

    if columns.is_calcy and meant[0] in _PUMPKINS:
        text = _CALCY_SIZE.sub(lambda size: _CALCY_SIZES[size[0]], text)
    reading = names.read(text)
    if meant[0] not in reading.species:
        reading = names.read_as(meant[0], form)
    # A regional form or a mega that the tables lack would have stats of its own. An app's word is
    # only where the species comes from, since the app has no such form either.
    if reading.misplaced and not trusts_dex:
        return RowName(text, Reading())
    likely, others = _options(rules, meant[0], reading, bool(named) or "form" in columns.at)
    return RowName(text, _with_doubt(names, reading), likely, others)


def _with_doubt(names: Names, reading: Reading) -> Reading:
    if not (strange := " ".join(reading.misplaced + reading.unknown)):
        return reading
    is_costume = may_be_costume(names, reading)
    doubt = ": a costume may not evolve" if is_costume else ", and left it out"
    note = f"evocp does not know '{shorten(strange)}'{doubt}. {reading.note}"
    return reading._replace(note=note.strip(), may_not_evolve=is_costume or reading.may_not_evolve)


def _options(
    rules: Rules, dex: int, reading: Reading, would_say: bool
) -> tuple[Sequence[int], Sequence[int]]:
    """The likely forms, and the others. `would_say` is whether the row has a place for its form."""
    if reading.picked:
        return reading.picked, ()
    # No numbers can tell a costume from the form that wears it.
    forms = [at for at in rules.names.by_dex[dex] if not rules.forms[at].is_costume]
    if not would_say:
        return [at for at in forms if not rules.forms[at].is_mega], ()
    native = [at for at in forms if not rules.names.region(at)]
    if reading.unknown or reading.misplaced:
        return native, [at for at in forms if at not in native]
    return native[:1], [at for at in native[1:] if not rules.forms[at].is_mega]


def says_otherwise(rules: Rules, row: RowName, cell: str) -> bool:
    """Whether a cell names another form, or a status, for a row that has only a dex number."""
    if len(cell.encode()) < 3 or not any(map(str.isalpha, cell)) or not row.likely:
        return False
    dex, reading = rules.forms[row.likely[0]].dex, rules.names.read(cell)
    if not reading.species:
        reading = rules.names.read_as(dex, cell)
    if dex not in reading.species:  # It may be what this one is to become.
        targets = {rules.forms[chain.target].dex for chain in rules.chains.leaving(row.likely[0])}
        return bool(reading.forms) and targets.isdisjoint(reading.species)
    adds_fields = not reading.fields.items() <= row.reading.fields.items()
    is_other_form = bool(reading.picked) and row.likely[0] not in reading.picked
    return bool(reading.forms) and (is_other_form or adds_fields)


def settle_forms(rules: Rules, batch: Batch, named: Sequence[RowName], is_export: bool) -> Batch:
    """`batch`, naming in each row the one of its forms that can have the row's numbers."""
    species = [rules.forms[one.likely[0]].name if one.likely else one.text for one in named]
    errors, notes = dict(batch.errors), dict(batch.notes)
    for row, forms in _fitting(rules, batch, named).items():
        forms = [form for form in forms if form in named[row].likely] or forms
        species[row] = rules.forms[forms[0]].name
        # Forms that differ only in what evolving costs have the same answers.
        evolve_alike = len({_targets(rules, form) for form in forms}) == 1
        if evolve_alike and len({tuple(rules.base[:, form]) for form in forms}) == 1:
            continue
        doubt = f"The form is unclear. Is it {rules.names.listed(forms)}?"
        if evolve_alike and is_export:  # Its player did not write the word, and cannot mend it.
            notes[row] = f"{notes.get(row, '')} {doubt} It was taken for the first.".strip()
        else:
            errors[row] = EvocpError(ErrorCode.AMBIGUOUS_SPECIES, doubt, "species")
    return replace(batch, species=species, errors=errors, notes=notes)


def _fitting(rules: Rules, batch: Batch, named: Sequence[RowName]) -> dict[int, list[int]]:
    """For each row that could be several forms, those that can have its numbers."""
    trials = []
    for row, one in enumerate(named):
        if one.others or len(one.likely) > 1:
            trials += [(row, form) for form in (*one.likely, *one.others)]
    fitting: dict[int, list[int]] = {}
    if trials:
        species = [rules.display[form] for _, form in trials]
        trial = replace(batch.take([row for row, _ in trials]), species=species, evolves_to=None)
        for row, form in compress(trials, can_exist(rules, trial)):
            fitting.setdefault(row, []).append(form)
    return fitting


def _targets(rules: Rules, form: int) -> tuple[int, ...]:
    return tuple(chain.target for chain in rules.chains.leaving(form, Stage.LATER))
