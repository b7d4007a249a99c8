"""A Pokémon as callers describe it.

Only types are enforced here. Whether the values can occur is checked on whole columns
(checks.py), so that one impossible Pokémon costs a batch only its own result.
"""

from typing import Annotated, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, WithJsonSchema, with_config
from typing_extensions import TypedDict

from evocp.game.names import MAX_NAME_LENGTH

STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
LARGEST = 10**9

Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
# JSON has one kind of number, so 366.0 is as whole as 366.
Whole = Annotated[Number, Field(multiple_of=1), WithJsonSchema({"type": "integer"})]
Gender = Literal["male", "female"]


def _about(text: str) -> object:
    return Field(description=text)


@with_config(STRICT)
class Ivs(TypedDict):
    """The three hidden stats, each from 0 to 15."""

    attack: Whole
    defense: Whole
    stamina: Whole


@with_config(
    STRICT
    | ConfigDict(json_schema_extra={"examples": [{"species": "Pidgey", "cp": 366, "hp": 81}]})
)
class Pokemon(TypedDict):
    """What a player can see of a Pokémon. Each further field narrows the prediction."""

    species: Annotated[Name, _about("A name in any of 12 languages, or a dex number.")]
    cp: Annotated[Whole, _about("Combat Power now.")]
    hp: NotRequired[Annotated[Whole | None, _about("The maximum HP.")]]
    stardust: NotRequired[Annotated[Whole | None, _about("The cost of one power-up.")]]
    level: NotRequired[
        Annotated[Number | None, _about("The level that the CP reflects: 1 to 51, in halves.")]
    ]
    ivs: NotRequired[Ivs | None]
    gender: NotRequired[Annotated[Gender | None, _about("Opens or closes some evolutions.")]]
    lucky: NotRequired[Annotated[bool | None, _about("Pays half the stardust.")]]
    shadow: NotRequired[Annotated[bool | None, _about("Pays 1.2 times the stardust.")]]
    purified: NotRequired[Annotated[bool | None, _about("Pays 0.9 times the stardust.")]]
    best_buddy: NotRequired[
        Annotated[bool | None, _about("The CP shown includes a best buddy's extra level.")]
    ]
    weight: NotRequired[Annotated[Number | None, _about("In kg, for models trained with it.")]]
    height: NotRequired[Annotated[Number | None, _about("In m, for models trained with it.")]]
    evolves_to: NotRequired[
        Annotated[Name | None, _about("One target: a next stage, a later one, or a mega.")]
    ]


POKEMON = TypeAdapter(Pokemon)
