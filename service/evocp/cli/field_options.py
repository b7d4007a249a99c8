"""An option for each request field."""

import inspect
import re
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal, TypeVar

from typer import BadParameter, Option

from evocp.game.stats import IV_NAMES
from evocp.inference.request.fields import FIELDS, Kind, RequestField

_Command = TypeVar("_Command", bound=Callable[..., None])
_TYPES: dict[Kind, Any] = {
    Kind.NAME: str,
    Kind.WHOLE: int,
    Kind.NUMBER: float,
    Kind.FLAG: bool,
    Kind.GENDER: Literal["male", "female"],
    Kind.IVS: str,
}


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
        parser=_read_ivs if is_ivs else None,
        metavar="10/14/15" if is_ivs else None,
    )
    annotation: Any = Annotated[_TYPES[field.kind] | None, option]
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _read_ivs(text: str) -> dict[str, int]:
    if not (match := re.fullmatch(r"(\d{1,9})[/, -](\d{1,9})[/, -](\d{1,9})", text)):
        raise BadParameter("Give attack/defence/stamina, such as 10/14/15.")
    return dict(zip(IV_NAMES, map(int, match.groups()), strict=True))
