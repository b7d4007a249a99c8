"""Which column of a file holds which field."""

from collections.abc import Sequence
from dataclasses import dataclass

from evocp.errors import ErrorCode, EvocpError
from evocp.game.words import key

# Each field's headings, folded by `key`, best first: a plain sheet's, Poke Genie's in English
# and French, and Calcy IV's.
_HEADINGS = {
    "species": "species pokemon pokemonname espece name nom",
    "name": "name nom",
    "dex": "pokemonnumber nr dex pokedex",
    "form": "form forme",
    "mega": "tempevo",
    "gender": "gender sex sexe",
    "cp": "cp pc wp combatpower",
    "hp": "hp maxhp pv kp",
    "stardust": "stardust powerupstardust dust dustcost poussieres",
    "level": "level levelmin niveau niveaumin",
    "level_max": "levelmax niveaumax",
    "possible_levels": "possiblelevels",
    "attack_iv": "attackiv ivattack atkiv atqiv øattiv",
    "defense_iv": "defenseiv defenceiv ivdefense defiv ødefiv",
    "stamina_iv": "staminaiv ivstamina staiv hpiv resiv øhpiv",
    "unique": "unique",
    "lucky": "lucky chanceux",
    "shadow": "shadow",
    "purified": "purified",
    "status": "shadowpurified obscurpurifie",
    "best_buddy": "bestbuddy",
    "boosted": "buddyboosted",
    "weight": "weight weightkg poids",
    "grams": "weightg",
    "height": "height heightm taille",
    "centimetres": "heightcm",
    "evolves_to": "evolvesto",
    "form_new": "formnew",
    "cp_new": "cpnew newcp",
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


def find_columns(header: Sequence[str]) -> Columns | None:
    """The fields in `header`, or None if it lacks a species or a CP and so is no header."""
    keys = [key(cell[:50]) for cell in header]
    at = {}
    for field, headings in _HEADINGS.items():
        if heading := next((heading for heading in headings.split() if heading in keys), None):
            at[field] = keys.index(heading)
    if not {"species", "cp"} <= at.keys():
        return None

    if at.get("name") == at["species"]:
        del at["name"]
    if "unique" in at:
        at.pop("form", None)  # Calcy IV's "Form" is a number of its own.
    for position in (position for field, position in at.items() if field != "name"):
        if keys.count(keys[position]) > 1:
            detail = f"The header has more than one '{header[position]}' column. Keep one."
            raise EvocpError(ErrorCode.INVALID_FILE, detail)
    return Columns(at)
