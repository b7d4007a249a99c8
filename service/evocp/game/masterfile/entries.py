"""A masterfile (Masterfile-Generator's raw JSON), as far as evocp reads it.

Some editions have a name or `undefined` where an id belongs. Such an entry is left out, and so is
any that refers to it.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveInt, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from evocp.errors import shorten

MEGA_NAMES = {1: "Mega {}", 2: "Mega {} X", 3: "Mega {} Y", 4: "Primal {}", 5: "Mega {} Z"}
"""By `tempEvoId`."""


class _Entry(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class MegaEntry(_Entry):
    temp_evo_id: int
    attack: PositiveInt
    defense: PositiveInt
    stamina: PositiveInt
    unreleased: bool = False


class EvolutionEntry(_Entry):
    evo_id: int
    form_id: int = 0
    candy_cost: int | None = None
    gender_requirement: int = 0
    item_requirement: int | str = 0
    quest_requirement: str = ""
    must_be_buddy: bool = False
    only_daytime: bool = False
    only_nighttime: bool = False
    trade_bonus: bool = False


class _Component(_Entry):
    pokedex_id: int
    form_change_type: str = ""


class FormChangeEntry(_Entry):
    available_forms: list[int] = []
    candy_cost: int = 0
    stardust_cost: int = 0
    item_requirement: int | str = 0
    component_pokemon_settings: _Component | None = None


class FormEntry(_Entry):
    """It overrides what it states of its species."""

    form_name: str = "Normal"
    proto: str = ""
    attack: PositiveInt | None = None
    defense: PositiveInt | None = None
    stamina: PositiveInt | None = None
    evolutions: list[EvolutionEntry] | None = None
    temp_evolutions: list[MegaEntry] | None = None
    form_changes: list[FormChangeEntry] | None = None
    purification_dust: int | None = None
    purification_candy: int | None = None


class SpeciesEntry(FormEntry):
    pokemon_name: str
    attack: PositiveInt
    defense: PositiveInt
    stamina: PositiveInt
    default_form_id: int
    forms: list[int]


class Masterfile(_Entry):
    pokemon: dict[int, SpeciesEntry]
    forms: dict[int, FormEntry]


def read_masterfile(content: bytes) -> tuple[Masterfile, list[str]]:
    """With a line for each entry that was left out. Raises ValidationError if it is none at all."""
    document = TypeAdapter(dict[str, Any]).validate_json(content)
    left_out = []
    try:
        master = Masterfile.model_validate(document)
    except ValidationError as error:
        left_out = _drop_unreadable(document, error)
        master = Masterfile.model_validate(document)
    left_out += [*_drop_lost_forms(master), *_drop_dead_ends(master)]
    return master, list(dict.fromkeys(left_out))


def _drop_unreadable(document: dict[str, Any], error: ValidationError) -> list[str]:
    """Delete the smallest entry around each fault: an item of a list, a species or a form."""
    lines: dict[tuple[Any, ...], str] = {}
    for finding in error.errors():
        if len(place := finding["loc"]) < 2:
            raise error
        depth = max((at for at, step in enumerate(place) if isinstance(step, int)), default=1) + 1
        owner = document[str(place[0])][place[1]]
        name = owner.get("pokemonName") or owner.get("proto") if isinstance(owner, dict) else None
        field = ".".join(map(str, place[depth:])).replace("[key]", "") or "its id"
        value = "missing" if finding["type"] == "missing" else shorten(repr(finding["input"]))
        entry = shorten(".".join(map(str, place[:depth])) + (f" ({name})" if name else ""), 100)
        lines.setdefault(place[:depth], f"{entry}: {field} is {value}.")
    # From the last, so that a list's earlier items stay where they are.
    for *path, last in sorted(lines, reverse=True):
        holder: Any = document
        for step in path:
            holder = holder[step]
        del holder[last]
    return list(lines.values())


def _drop_lost_forms(master: Masterfile) -> Iterator[str]:
    """A form without an entry would pass for the default one, whatever its own stats."""
    for species in master.pokemon.values():
        for form in [one for one in species.forms if one and one not in master.forms]:
            species.forms.remove(form)
            yield f"{shorten(species.pokemon_name)}'s form {form}: it has no entry."


def _drop_dead_ends(master: Masterfile) -> Iterator[str]:
    """Remove each evolution, mega and form change that leads to nothing known."""
    known = {
        (dex, form)
        for dex, species in master.pokemon.items()
        for form in (0, species.default_form_id, *species.forms)
    }

    def leads_somewhere(dex: int, step: EvolutionEntry | MegaEntry | FormChangeEntry) -> bool:
        if isinstance(step, EvolutionEntry):
            return (step.evo_id, step.form_id) in known
        if isinstance(step, MegaEntry):
            return step.temp_evo_id in MEGA_NAMES or step.unreleased
        if (other := step.component_pokemon_settings) and other.pokedex_id not in master.pokemon:
            return False
        return all((dex, form) in known for form in step.available_forms)

    for dex, species in master.pokemon.items():
        forms = [master.forms[form] for form in species.forms if form in master.forms]
        for entry in (species, *forms):
            lists: dict[str, list[Any] | None] = {
                "An evolution": entry.evolutions,
                "A mega": entry.temp_evolutions,
                "A form change": entry.form_changes,
            }
            for kind, steps in lists.items():
                if steps and not all(leads_somewhere(dex, step) for step in steps):
                    steps[:] = [step for step in steps if leads_somewhere(dex, step)]
                    yield f"{kind} of {shorten(species.pokemon_name)}: its target is unknown."
