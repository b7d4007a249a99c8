"""Which column of a file holds which field."""

from collections.abc import Sequence
from dataclasses import dataclass

from evocp.errors import ErrorCode, EvocpError
from evocp.game.names.words import key
from evocp.inference.fields import FIELD_OF_COLUMN, IV_COLUMNS
from evocp.sheets.iv_columns import iv_headings, keep_iv_columns

# A request field's own name is always a heading for it. These are the others, folded by `key`,
# best first: a plain sheet's, Poke Genie's in English and French, and Calcy IV's.
_OTHER_HEADINGS = {
    "species": "pokemon pokemonname espece name nom",
    "gender": "sex sexe",
    "cp": "pc wp combatpower",
    "hp": "maxhp pv kp",
    "stardust": "powerupstardust dust dustcost poussieres",
    "level": "lvl lv levelmin niveau niveaumin",
    "lucky": "chanceux",
    "weight": "weightkg poids",
    "height": "heightm taille",
}
# Other columns: the field that each bears on, and its headings.
_AUXILIARY = {
    "name": ("species", "name nom"),
    "dex": ("species", "pokemonnumber nr dex pokedex"),
    "form": ("species", "form forme"),
    "mega": ("species", "tempevo"),
    "level_max": ("level", "levelmax niveaumax"),
    "possible_levels": ("level", "possiblelevels"),
    "unique": ("ivs", "unique"),
    "status": ("shadow", "shadowpurified obscurpurifie"),
    "shadow_form": ("shadow", "shadowform"),
    "boosted": ("best_buddy", "buddyboosted"),
    "grams": ("weight", "weightg"),
    "centimetres": ("height", "heightcm"),
    "form_new": ("evolves_to", "formnew"),
    "cp_new": ("cp_new", "cpnew newcp cpafter evolvedcp"),
    "time": ("time", "time timestamp"),
    "id": ("id", "id"),
    "nickname": ("nickname", "nickname nick surnom"),
    "history": ("history", "ancestor"),
}
FIELD_OF_AUXILIARY = {column: field for column, (field, _) in _AUXILIARY.items()}
_HEADINGS = {column: headings for column, (_, headings) in _AUXILIARY.items()} | {
    column: f"{key(column)} {_OTHER_HEADINGS.get(column, '')}"
    for column in FIELD_OF_COLUMN
    if column not in IV_COLUMNS
}

SMALL_UNITS = {"weight": ("grams", 1000), "height": ("centimetres", 100)}
"""Columns that hold a field in another unit, and how many of those make one."""


@dataclass(frozen=True)
class Columns:
    at: dict[str, int]
    """Each field's position."""

    @property
    def is_export(self) -> bool:
        """Whether an app wrote the file, so that its dex numbers can be trusted."""
        return "status" in self.at or "unique" in self.at

    def gives(self, field: str) -> bool:
        return field in self.at or SMALL_UNITS.get(field, ("",))[0] in self.at

    def require(self, field: str) -> None:
        if not self.gives(field):
            raise EvocpError(ErrorCode.INVALID_FILE, f"The file has no '{field}' column.", field)


def fields_named(header: Sequence[str]) -> dict[str, int]:
    """The position of each field that a line names, IVs aside."""
    keys = [key(cell[:50]) for cell in header]
    at = {}
    for field, headings in _HEADINGS.items():
        if heading := next((heading for heading in headings.split() if heading in keys), None):
            at[field] = keys.index(heading)
    return at


def missing_column(header: Sequence[str]) -> str | None:
    """What a line lacks to be a header. A level and IVs can stand in for CP."""
    named = fields_named(header)
    if "species" not in named:
        return "species"
    return None if "cp" in named or ("level" in named and iv_headings(header)) else "cp"


def find_columns(header: Sequence[str], sample: Sequence[Sequence[str]]) -> Columns:
    """`sample` is the first rows, which tell IVs from base stats under a bare `attack`."""
    at = fields_named(header) | keep_iv_columns(header, sample)
    if at.get("name") == at["species"]:
        del at["name"]
    if "unique" in at:
        at.pop("form", None)  # Calcy IV's "Form" is a number of its own.
    keys = [key(cell[:50]) for cell in header]
    for position in (position for field, position in at.items() if field != "name"):
        if keys.count(keys[position]) > 1:
            detail = f"The header has more than one '{header[position]}' column. Keep one."
            raise EvocpError(ErrorCode.INVALID_FILE, detail)
    return Columns(at)
