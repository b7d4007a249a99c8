"""A file's result as JSON: a batch's reply, with what was read from each row."""

from collections.abc import Iterator
from math import isnan
from typing import Annotated, Any, NotRequired

import numpy as np
import orjson
from typing_extensions import TypedDict

from evocp.game.forms import GENDER_NAMES
from evocp.game.search_strings import Language, pokemon_search
from evocp.game.stats import IV_NAMES, MAX_IV
from evocp.inference.replies import Result, Signed, batch_reply
from evocp.inference.request.batch import Batch
from evocp.inference.request.fields import FIELDS, IV_COLUMNS, Kind, Pokemon, about
from evocp.sheets import cells
from evocp.sheets.results.sheet_result import PredictedBlock, SheetResult, Summary


class ReadRow(TypedDict):
    row: Annotated[int, about("From 1. Empty rows are not counted.")]
    pokemon: Annotated[Pokemon, about("What was read from the row, as a request would give it.")]
    level_range: NotRequired[Annotated[list[float], about("Its ends, if the level is a range.")]]
    partial_ivs: NotRequired[Annotated[dict[str, int], about("If only one or two IVs are given.")]]
    search: NotRequired[Annotated[str, about("Finds this Pokémon in the game's search box.")]]
    dex: NotRequired[Annotated[list[int], about("With an `error`: the species that it may be.")]]
    nickname: NotRequired[str]
    history: NotRequired[Annotated[bool, about("An earlier state of a Pokémon, no longer owned.")]]


class RowResult(ReadRow, Result):
    """One row of a file."""


class FilePrediction(Signed):
    """A result for each row of a file, in order."""

    results: list[RowResult]
    summary: Summary


def write_json(result: SheetResult, language: Language = "en") -> Iterator[bytes]:
    """A `FilePrediction`, in pieces, with a line for each row."""
    yield orjson.dumps(result.model.signature).removesuffix(b"}") + b',"results":['
    for part in result:
        lines = b",\n".join(map(orjson.dumps, row_results(part, language)))
        yield (b"\n" if part.first_row == 1 else b",\n") + lines
    yield b'\n],"summary":%s}\n' % orjson.dumps(result.summary)


def row_results(part: PredictedBlock, language: Language) -> Iterator[dict[str, Any]]:
    block, batch, forms = part.block, part.predictions.batch, part.predictions.rows["form"].tolist()
    rules = part.predictions.model.domain.rules
    nicknames, is_history = block.text("nickname"), block.numbers("history", cells.flag) == 1
    answers = batch_reply(part.predictions)["results"]
    _add_partial_clues(batch, answers)
    for at, (pokemon, answer) in enumerate(zip(_requests(batch), answers, strict=True)):
        answer.pop("unused", None)  # The summary says it once.
        result = {"row": part.first_row + at, "pokemon": pokemon, **answer}
        if "error" not in answer:
            result["search"] = pokemon_search(rules, forms[at], pokemon, language)
        elif species := rules.names.read(pokemon["species"]).species:
            result["dex"] = species
        if nicknames[at]:
            result["nickname"] = nicknames[at]
        if is_history[at]:
            result["history"] = True
        yield result


def _add_partial_clues(batch: Batch, answers: list[Any]) -> None:
    """Give each answer what its row says and a request cannot."""
    low, high = batch.column("level"), batch.column("level_max")
    for row in np.flatnonzero(low < high).tolist():
        answers[row]["level_range"] = low.item(row), high.item(row)
    ivs = np.array([batch.column(column) for column in IV_COLUMNS])
    is_partial = np.isnan(ivs).any(axis=0) & np.isin(ivs, range(MAX_IV + 1))
    for name, values, is_given in zip(IV_NAMES, ivs, is_partial, strict=True):
        for row in np.flatnonzero(is_given).tolist():
            answers[row].setdefault("partial_ivs", {})[name] = int(values.item(row))


def _requests(batch: Batch) -> list[dict[str, Any]]:
    requests: list[dict[str, Any]] = [{"species": name} for name in batch.species]
    for name, field in FIELDS.items():
        if name == "evolves_to" or not batch.numbers.keys().isdisjoint(field.columns):
            for request, value in zip(requests, _values(batch, name), strict=False):
                if value is not None:
                    request[name] = value
    return requests


def _values(batch: Batch, name: str) -> list[Any]:
    """A field's value in each row, or None."""
    kind = FIELDS[name].kind
    if kind is Kind.NAME:
        return [target or None for target in batch.evolves_to or ()]
    if kind is Kind.IVS:
        triples = zip(*(_numbers(batch, column) for column in IV_COLUMNS), strict=True)
        return [None if None in ivs else dict(zip(IV_NAMES, ivs, strict=True)) for ivs in triples]
    numbers = _numbers(batch, name)
    if kind is Kind.GENDER:
        return [GENDER_NAMES.get(code) for code in numbers]
    if name == "level":  # A range of levels is no request's level.
        tops = _numbers(batch, "level_max")
        return [low if top in (low, None) else None for low, top in zip(numbers, tops, strict=True)]
    return [bool(flag) or None for flag in numbers] if kind is Kind.FLAG else numbers


def _numbers(batch: Batch, column: str) -> list[Any]:
    return [
        None if isnan(value) else int(value) if value.is_integer() else value
        for value in batch.column(column).tolist()
    ]
