"""Predictions as the plain dicts that the service, the command line and the library return."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from evocp.errors import ErrorCode, EvocpError
from evocp.inference.predict import Predictions


class Bounds(TypedDict):
    """The evolved CP is certain to lie from `min` to `max`. Only `formula` gives this."""

    min: int
    max: int


class Fits(TypedDict):
    """The chance of being at or under each league's cap. Only certainty reads 0 or 1."""

    little: float
    great: float
    ultra: float


class Evolution(TypedDict):
    """One evolution's predicted CP. `low` to `high` is a 90% interval."""

    species: Annotated[str | None, Field(description="Null if the model's data does not name it.")]
    cp: int
    low: int
    high: int
    bounds: NotRequired[Bounds]
    fits: NotRequired[Fits]


class Prediction(TypedDict):
    """The answer for one Pokémon. `evolutions` is empty if none is open to it."""

    model: Annotated[str, Field(examples=["formula:1"])]
    species: str
    evolutions: list[Evolution]


class RowError(TypedDict):
    """Why one Pokémon of a batch has no answer."""

    code: ErrorCode
    detail: str
    field: NotRequired[str]


class Result(TypedDict):
    """One Pokémon of a batch: its `species` and `evolutions`, or else an `error`."""

    species: NotRequired[str]
    evolutions: NotRequired[list[Evolution]]
    error: NotRequired[RowError]


class BatchPrediction(TypedDict):
    """A result for each Pokémon, in the order given."""

    model: str
    results: list[Result]


def batch_reply(predictions: Predictions) -> BatchPrediction:
    species, evolutions = _by_row(predictions)
    results: list[Result] = [
        {"species": name, "evolutions": own} for name, own in zip(species, evolutions, strict=True)
    ]
    for row, error in predictions.problems.items():
        results[row] = {"error": {"code": error.code, "detail": error.detail}}
        if error.field:
            results[row]["error"]["field"] = error.field
    return {"model": predictions.model.id, "results": results}


def single_replies(predictions: Predictions) -> list[Prediction | EvocpError]:
    """For each row, the reply that it would get if it were asked alone."""
    model, problems = predictions.model.id, predictions.problems
    return [
        problems.get(row) or {"model": model, "species": name, "evolutions": own}
        for row, (name, own) in enumerate(zip(*_by_row(predictions), strict=True))
    ]


def _by_row(predictions: Predictions) -> tuple[list[str], list[list[Evolution]]]:
    found = predictions.estimates
    columns = (predictions.targets(), found.cp.tolist(), found.low.tolist(), found.high.tolist())
    evolutions: list[Evolution] = [
        {"species": species, "cp": cp, "low": low, "high": high}
        for species, cp, low, high in zip(*columns, strict=True)
    ]
    if found.bounds is not None and found.fits is not None:
        certain = zip(evolutions, *found.bounds.tolist(), *found.fits.tolist(), strict=True)
        for evolution, lowest, highest, little, great, ultra in certain:
            evolution["bounds"] = {"min": lowest, "max": highest}
            evolution["fits"] = {"little": little, "great": great, "ultra": ultra}

    species = predictions.model.scope.rules.display[predictions.form].tolist()
    by_row: list[list[Evolution]] = [[] for _ in species]
    for row, evolution in zip(found.row.tolist(), evolutions, strict=True):
        by_row[row].append(evolution)
    return species, by_row
