"""A Pokémon as callers describe it: the one definition of each request field.

JSON is validated by `Pokemon` itself. A file's columns, the tensors and the command's options all
follow from `FIELDS`. Only types are enforced here: whether the values can occur is checked on whole
columns (checks.py), so that one impossible Pokémon costs a batch only its own result.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from numbers import Integral
from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, WithJsonSchema, with_config
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict, get_type_hints

from evocp.errors import ErrorCode, EvocpError, from_validation
from evocp.game.names.reading import MAX_NAME_LENGTH
from evocp.game.stats import IV_NAMES

STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
LARGEST = 10**9
IV_COLUMNS = tuple(f"{name}_iv" for name in IV_NAMES)


class Kind(Enum):
    """What a field holds. Each interface has one way to read each kind."""

    NAME = auto()
    WHOLE = auto()
    NUMBER = auto()
    FLAG = auto()
    GENDER = auto()
    IVS = auto()


class Role(Enum):
    """What a field is for, which decides the models that use it."""

    SUBJECT = auto()
    """Says what is asked. Every model uses it."""
    CLUE = auto()
    """Narrows the hidden level and IVs, for every model of the current game."""
    HIDDEN = auto()
    """A hidden value itself, or what bears on the cost alone. Only `formula` uses it."""
    PLAN = auto()
    """What the player will do besides evolving. It needs the hidden values, and so `formula`."""
    MEASURE = auto()
    """Has no bearing on CP, and is used only by a model that was trained with it."""


Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
# JSON has one kind of number, so 366.0 is as whole as 366.
Whole = Annotated[Number, Field(multiple_of=1), WithJsonSchema({"type": "integer"})]


@with_config(STRICT)
class Ivs(TypedDict):
    """The three hidden stats, each from 0 to 15."""

    attack: Whole
    defense: Whole
    stamina: Whole


_Name = Annotated[Name | None, Kind.NAME]
_Whole = Annotated[Whole | None, Kind.WHOLE]
_Number = Annotated[Number | None, Kind.NUMBER]
_Flag = Annotated[bool | None, Kind.FLAG]
_Gender = Annotated[Literal["male", "female"] | None, Kind.GENDER]
_Ivs = Annotated[Ivs | None, Kind.IVS]


def about(text: str) -> object:
    return Field(description=text)


_EXAMPLE: Any = {"species": "Pidgey", "cp": 366, "hp": 81}


@with_config(STRICT | ConfigDict(json_schema_extra={"examples": [_EXAMPLE]}))
class Pokemon(TypedDict):
    """What a player can see of a Pokémon. Each further field narrows the prediction."""

    species: Annotated[
        Name, Kind.NAME, Role.SUBJECT, about("A name in any of 12 languages, or a dex number.")
    ]
    cp: NotRequired[
        Annotated[
            _Whole, Role.SUBJECT, about("Combat Power now. Needed unless the level is given.")
        ]
    ]
    hp: NotRequired[Annotated[_Whole, Role.CLUE, about("The maximum HP.")]]
    stardust: NotRequired[Annotated[_Whole, Role.CLUE, about("The cost of one power-up.")]]
    level: NotRequired[
        Annotated[_Number, Role.CLUE, about("The level that the CP reflects: 1 to 51, in halves.")]
    ]
    ivs: NotRequired[Annotated[_Ivs, Role.HIDDEN, about("Attack, defence and stamina.")]]
    gender: NotRequired[Annotated[_Gender, Role.SUBJECT, about("Opens or closes some evolutions.")]]
    lucky: NotRequired[Annotated[_Flag, Role.CLUE, about("Has no IV below 12, and pays half.")]]
    shadow: NotRequired[Annotated[_Flag, Role.CLUE, about("Pays 1.2 times the stardust.")]]
    purified: NotRequired[Annotated[_Flag, Role.CLUE, about("Pays 0.9 times the stardust.")]]
    traded: NotRequired[
        Annotated[_Flag, Role.HIDDEN, about("It came by trade, so some evolutions cost no candy.")]
    ]
    best_buddy: NotRequired[
        Annotated[_Flag, Role.CLUE, about("The CP shown includes a best buddy's extra level.")]
    ]
    weight: NotRequired[
        Annotated[_Number, Role.MEASURE, about("In kg, for models trained with it.")]
    ]
    height: NotRequired[
        Annotated[_Number, Role.MEASURE, about("In m, for models trained with it.")]
    ]
    evolves_to: NotRequired[
        Annotated[_Name, Role.SUBJECT, about("One target: any stage, a mega or another form.")]
    ]
    iv_floor: NotRequired[Annotated[_Whole, Role.CLUE, about("No IV is below this, 0 to 15.")]]
    purify: NotRequired[Annotated[_Flag, Role.PLAN, about("It is a shadow now: purify it first.")]]
    power_up_to: NotRequired[
        Annotated[_Number, Role.PLAN, about("Give the CP at this level, after evolving.")]
    ]


_POKEMON = TypeAdapter(Pokemon)


@dataclass(frozen=True)
class RequestField:
    name: str
    kind: Kind
    role: Role
    description: str

    @property
    def columns(self) -> tuple[str, ...]:
        """What it is called in a batch, in a file and as tensors."""
        return IV_COLUMNS if self.kind is Kind.IVS else (self.name,)


def _read_definition(name: str, hint: Any) -> RequestField:
    annotated = hint if hasattr(hint, "__metadata__") else hint.__args__[0]  # Inside NotRequired.
    marks = {type(mark): mark for mark in annotated.__metadata__}
    return RequestField(name, marks[Kind], marks[Role], marks[FieldInfo].description)


FIELDS = {
    name: _read_definition(name, hint)
    for name, hint in get_type_hints(Pokemon, include_extras=True).items()
}
FIELD_OF_COLUMN = {column: field for field in FIELDS.values() for column in field.columns}


def field_names(*roles: Role) -> list[str]:
    return [name for name, field in FIELDS.items() if field.role in roles]


def read_fields(fields: object) -> Pokemon:
    try:
        return _POKEMON.validate_python(fields)
    except ValidationError as error:
        raise from_validation(error) from None


def named_ivs(attack: int, defense: int, stamina: int) -> Ivs:
    return Ivs(attack=attack, defense=defense, stamina=stamina)


def read_ivs(text: str) -> Ivs:
    if not (match := re.fullmatch(r"(\d{1,9})[/, -](\d{1,9})[/, -](\d{1,9})", text)):
        detail = "Give attack/defence/stamina, such as 10/14/15."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail, "ivs")
    return named_ivs(*map(int, match.groups()))


def check_whole(name: str, value: object, lowest: int, highest: int) -> None:
    if not (isinstance(value, Integral) and lowest <= int(value) <= highest):
        detail = f"{name} takes whole numbers from {lowest} to {highest:,}."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail, name)
