"""A masterfile (Masterfile-Generator's raw JSON), as far as evocp reads it."""

from pydantic import BaseModel, ConfigDict, PositiveInt
from pydantic.alias_generators import to_camel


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
    item_requirement: int = 0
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
    item_requirement: int = 0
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


class SpeciesEntry(_Entry):
    pokemon_name: str
    attack: PositiveInt
    defense: PositiveInt
    stamina: PositiveInt
    default_form_id: int
    forms: list[int]
    evolutions: list[EvolutionEntry] = []
    temp_evolutions: list[MegaEntry] = []
    form_changes: list[FormChangeEntry] = []
    purification_dust: int | None = None
    purification_candy: int | None = None


class Masterfile(_Entry):
    pokemon: dict[int, SpeciesEntry]
    forms: dict[int, FormEntry]
