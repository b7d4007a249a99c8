"""An option for each request field."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, BadParameter, Option

from evocp.errors import EvocpError, shorten
from evocp.inference.request.fields import FIELDS, Ivs, Kind, RequestField, read_ivs

_Command = TypeVar("_Command", bound=Callable[..., None])
_TYPES: dict[Kind, Any] = {
    Kind.NAME: str,
    Kind.WHOLE: int,
    Kind.NUMBER: float,
    Kind.FLAG: bool,
    Kind.GENDER: Literal["male", "female"],
    Kind.IVS: str,
}
PokemonArgument = Annotated[
    list[str] | None,
    Argument(metavar="SPECIES CP", help="A name in any language or a dex number, and its CP."),
]


def read_pokemon_words(words: list[str] | None, fields: dict[str, Any]) -> dict[str, Any]:
    """The request for one Pokémon. A name may be several words, and needs no quotes."""
    words, given = words or [], {name: one for name, one in fields.items() if one is not None}
    if len(words) > 1 and words[-1].isascii() and words[-1].isdigit():
        return {"species": " ".join(words[:-1]), "cp": int(words[-1][:20]), **given}
    if words and "level" in given:
        return {"species": " ".join(words), **given}
    found = f" '{shorten(words[-1])}' is no CP." if len(words) > 1 else ""
    raise BadParameter(f"Give a species and a CP, or a species and --level.{found}")


def with_field_options(besides: Collection[str]) -> Callable[[_Command], _Command]:
    """Have Typer fill a command's `**fields` with each request field, `besides` these."""

    def decorate(command: _Command) -> _Command:
        declared = inspect.signature(command).parameters.values()
        own = [one for one in declared if one.kind is not one.VAR_KEYWORD]
        added = [_parameter(field) for name, field in FIELDS.items() if name not in besides]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= {one.name: one.annotation for one in added}
        return command

    return decorate


def _parameter(field: RequestField) -> inspect.Parameter:
    is_ivs = field.kind is Kind.IVS
    option = Option(
        f"--{field.name.replace('_', '-')}",
        help=field.description,
        rich_help_panel="The Pokémon",
        parser=parse_ivs if is_ivs else None,
        metavar="10/14/15" if is_ivs else None,
    )
    annotation: Any = Annotated[_TYPES[field.kind] | None, option]
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def parse_ivs(text: str) -> Ivs:
    try:
        return read_ivs(text)
    except EvocpError as error:
        raise BadParameter(error.detail) from None
