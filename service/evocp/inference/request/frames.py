"""Pokémon as Python programs hold them: dicts or a DataFrame, with NaN for not given."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from evocp.errors import ErrorCode, EvocpError
from evocp.game.stats import IV_NAMES
from evocp.inference.request.batch import Batch, batch_of
from evocp.inference.request.fields import FIELDS, IV_COLUMNS, Kind, read_fields

_FLAGS = {name for name, field in FIELDS.items() if field.kind is Kind.FLAG}


@runtime_checkable
class DataFrame(Protocol):
    """As much of pandas' or Polars' as is needed."""

    @property
    def columns(self) -> Iterable[Any]: ...

    def __getitem__(self, column: Any, /) -> Any: ...


ManyPokemon = Iterable[Mapping[str, Any]] | DataFrame


def read_pokemon(pokemon: ManyPokemon) -> Batch:
    """Besides a request's fields, a row may have the IVs as `attack_iv` and so on."""
    if isinstance(pokemon, DataFrame):
        names = list(pokemon.columns)
        rows = zip(*(pokemon[name].to_list() for name in names), strict=True)
        pokemon = (dict(zip(names, row, strict=True)) for row in rows)
    return batch_of([_validated(one) for one in pokemon])


def _validated(one: Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        return read_fields(one)
    except EvocpError:
        if not isinstance(one, Mapping):
            raise
    # A column with gaps holds NaN, and its flags may have become numbers.
    fields = {name: _plain(value) for name, value in one.items()}
    fields |= {name: bool(fields[name]) for name in _FLAGS if fields.get(name) in (0, 1)}
    ivs = dict(zip(IV_NAMES, (fields.pop(column, None) for column in IV_COLUMNS), strict=True))
    if any(iv is not None for iv in ivs.values()):
        if fields.get("ivs") is not None:
            raise EvocpError(ErrorCode.INVALID_REQUEST, "Give the IVs only once.", "ivs")
        fields["ivs"] = ivs
    return read_fields(fields)


def _plain(value: Any) -> Any:
    """A Python value, or None for NaN and for pandas' NA. Neither equals itself."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if (value == value) is True else None
