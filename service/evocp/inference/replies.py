"""Predictions as the plain dicts that the service, the command line and the library return."""

from typing import Annotated, Any, NotRequired, cast

from pydantic import Field
from typing_extensions import TypedDict

from evocp.arrays import ABSENT
from evocp.errors import ErrorCode, EvocpError
from evocp.game.leagues import LEAGUE_CAPS
from evocp.inference.notes import row_notes, unused_fields
from evocp.inference.outputs import Evolution, Leagues, Provisional
from evocp.inference.prediction import Predictions
from evocp.inference.request.fields import about

_LEAGUES = list(LEAGUE_CAPS)
_EXACT = ["least", "most", *(f"fits_{league}" for league in _LEAGUES)]


class Signed(TypedDict):
    model: Annotated[str, Field(examples=["formula:1"])]
    tables: NotRequired[
        Annotated[str, about("The game tables that a learned model used, unless `formula:1`.")]
    ]


class _Remarks(TypedDict):
    unevolved: NotRequired[
        Annotated[Evolution, about("The Pokémon itself, if that is not simply the CP given.")]
    ]
    leagues: NotRequired[Annotated[Leagues, about("For not evolving.")]]
    provisional: NotRequired[Annotated[Provisional, about("Said of these `leagues`.")]]
    note: NotRequired[Annotated[str, about("What a player should know, such as why it is final.")]]
    may_not_evolve: NotRequired[Annotated[bool, about("The game may forbid it; see `note`.")]]
    unused: NotRequired[Annotated[list[str], about("Fields that were given and had no effect.")]]


class Prediction(_Remarks, Signed):
    """The answer for one Pokémon. `evolutions` is empty if none is open to it."""

    species: str
    evolutions: list[Evolution]


class RowError(TypedDict):
    """Why one Pokémon of a batch has no answer."""

    code: ErrorCode
    detail: str
    field: NotRequired[str]


class Result(_Remarks):
    """One Pokémon of a batch: its `species` and `evolutions`, or else an `error`."""

    species: NotRequired[str]
    evolutions: NotRequired[list[Evolution]]
    error: NotRequired[RowError]


class BatchPrediction(Signed):
    """A result for each Pokémon, in the order given."""

    results: list[Result]


def batch_reply(predictions: Predictions) -> BatchPrediction:
    results: list[Result] = _answers(predictions, {})
    for row, error in predictions.errors.items():
        results[row] = {"error": {"code": error.code, "detail": error.detail}}
        if error.field:
            results[row]["error"]["field"] = error.field
    return cast(BatchPrediction, {**predictions.model.signature, "results": results})


def single_replies(predictions: Predictions) -> list[Prediction | EvocpError]:
    """For each row, the reply that it would get if it were asked alone."""
    replies = _answers(predictions, predictions.model.signature)
    for row in predictions.errors:
        replies[row] = predictions.errors[row]
    return replies


def _answers(predictions: Predictions, heading: dict[str, str]) -> list[Any]:
    """Each row's answer, after the keys of `heading`."""
    domain, estimates = predictions.model.domain, predictions.estimates
    names, forms = domain.rules.form_names, predictions.rows["form"].tolist()
    answers: list[Any] = [{**heading, "species": names[form], "evolutions": []} for form in forms]
    rows, chains, staying = (
        estimates["row"].tolist(),
        estimates["chain"].tolist(),
        domain.chains.staying,
    )
    evolutions = _evolutions(predictions, chains)
    for row, chain, evolution in zip(rows, chains, evolutions, strict=True):
        if chain < staying:
            answers[row]["evolutions"].append(evolution)
        elif predictions.rows["shows_unevolved"][row]:
            answers[row]["unevolved"] = evolution

    for at, leagues in _leagues(predictions).items():
        owner = evolutions[at] if chains[at] < staying else answers[rows[at]]
        owner["leagues"] = leagues
        if "provisional" in evolutions[at]:
            owner["provisional"] = True
    for row, note in row_notes(predictions, forms).items():
        answers[row]["note"] = note
    for row in predictions.batch.may_not_evolve:
        answers[row]["may_not_evolve"] = True
    for row, fields in unused_fields(predictions).items():
        answers[row]["unused"] = fields
    return answers


def _evolutions(predictions: Predictions, chains: list[int]) -> list[Any]:
    """An `Evolution` for each estimate, without its leagues."""
    domain, estimates = predictions.model.domain, predictions.estimates
    targets, cps = domain.targets, [estimates[name].tolist() for name in ("cp", "low", "high")]
    evolutions: list[Any] = [
        {"species": targets[chain], "cp": cp, "low": low, "high": high}
        for chain, cp, low, high in zip(chains, *cps, strict=True)
    ]
    if domain.is_formula:
        exact = [estimates[name].tolist() for name in _EXACT]
        for evolution, least, most, little, great, ultra in zip(evolutions, *exact, strict=True):
            evolution["bounds"] = {"min": least, "max": most}
            evolution["fits"] = {"little": little, "great": great, "ultra": ultra}
    labels, unboosted = domain.labels, estimates["unboosted_cp"].tolist()
    for evolution, chain, cp in zip(evolutions, chains, unboosted, strict=True):
        if cp != ABSENT:
            evolution["unboosted_cp"] = cp
        if chain in labels:
            evolution |= labels[chain]
    return evolutions


def _leagues(predictions: Predictions) -> dict[int, Leagues]:
    """By estimate, for those of the rows that are ranked."""
    if predictions.league_entries is None:
        return {}
    is_ranked = predictions.rows["is_ranked"][predictions.estimates["row"]]
    leagues: dict[int, Any] = {at: {} for at in is_ranked.nonzero()[0].tolist()}
    for at, league, _, _, level, cp, rank, percent, *costs in predictions.league_entries.tolist():
        entry = leagues[at][_LEAGUES[league]] = {
            "level": level,
            "cp": cp,
            "rank": rank,
            "percent": percent,
        }
        for currency, cost in zip(("stardust", "candy", "xl_candy"), costs, strict=True):
            if cost != ABSENT:
                entry[currency] = cost
    return leagues
