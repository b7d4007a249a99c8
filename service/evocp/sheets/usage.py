"""Telling the user which of a file's columns counted."""

from collections.abc import Set

from evocp.errors import listing, listing_some, shorten
from evocp.game.names.words import key
from evocp.inference.request.fields import FIELD_OF_COLUMN, IV_COLUMNS
from evocp.sheets.headings import FIELD_OF_AUXILIARY
from evocp.sheets.iv_columns import ALL_THREE, HP_HEADINGS
from evocp.sheets.sheet import Sheet

_LISTED = 12


def _used_positions(sheet: Sheet, fields: Set[str]) -> list[int]:
    """Of the columns that bear on `fields`, in the file's order."""
    field_of = {column: field.name for column, field in FIELD_OF_COLUMN.items()}
    field_of |= FIELD_OF_AUXILIARY
    used = {at for name, at in sheet.columns.at.items() if field_of.get(name, name) in fields}
    return sorted(used)


def used_headings(sheet: Sheet, fields: Set[str]) -> list[str]:
    return [_quoted(sheet.header[at]) for at in _used_positions(sheet, fields)]


def usage_notes(sheet: Sheet, fields: Set[str]) -> list[str]:
    notes, at = list(sheet.notes), sheet.columns.at
    used = _used_positions(sheet, fields)
    unused = [_quoted(name, 30) for n, name in enumerate(sheet.header) if n not in used and name]
    # An app's dozens of others are no surprise.
    is_export = sheet.columns.is_export and len(unused) > _LISTED
    if unused and not is_export:
        notes.append(f"Not used: {listing_some(unused, _LISTED)}.")
    lacking = [column for column in IV_COLUMNS if column not in at]
    if 0 < len(lacking) < len(IV_COLUMNS) and ALL_THREE not in at:
        notes.append(f"Only some IVs were found: there is no column for {listing(lacking)}.")
    if "stamina_iv" in at and key(heading := sheet.header[at["stamina_iv"]]) in HP_HEADINGS:
        notes.append(f"{_quoted(heading)} was taken for the stamina IV, since it is 15 or less.")
    if "unique" in at and len(lacking) < len(IV_COLUMNS) and not is_export:
        heading = _quoted(sheet.header[at["unique"]])
        notes.append(f"As in Calcy IV, IVs are not used where {heading} is 0.")
    if "dex" in at and not sheet.columns.is_export:
        notes.append("A dex number beside a name only tells the Nidorans apart.")
    if "ivs" not in fields and at.keys() & {*IV_COLUMNS, ALL_THREE}:
        notes.append("This model does not use IVs. The model formula does.")
    if "stardust" in fields and at.keys() >= {"stardust", "level"}:
        notes.append("Stardust counts only in rows without a level.")
    return notes


def _quoted(heading: str, limit: int = 60) -> str:
    return shorten(" ".join(heading.split()), limit)
