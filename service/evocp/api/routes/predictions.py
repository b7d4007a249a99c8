"""/v1/predict: one Pokémon, or a batch."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep
from evocp.api.problems import BODY_STATUSES, declares
from evocp.api.transport.bodies import JSON, MAX_BATCH, JsonResponse
from evocp.api.transport.routing import StrictRoute
from evocp.game.forms import STAGES, Stages
from evocp.inference.prediction import Model, Options, Predictions
from evocp.inference.replies import BatchPrediction, Prediction, batch_reply
from evocp.inference.request.batch import batch_of
from evocp.inference.request.fields import STRICT, Pokemon

ModelQuery = Annotated[
    str | None,
    Query(description="`name` or `name:version`; by default the server's.", examples=["formula"]),
]
StagesQuery = Annotated[Stages, Query(description="`all` lists every later stage too.")]
LeaguesQuery = Annotated[
    bool, Query(description="Add each league's level, rank and cost, where the IVs are certain.")
]
LevelCapQuery = Annotated[
    float | None, Query(description="Rank up to this level, from 40 to 51; by default 50.")
]

_BLOCK_ROWS = 1_024  # Writing or freeing many more results at once would hold up the event loop.
_QUICK_ERRORS = 16  # Wording an error takes longer than predicting a hundred rows.
_EXAMPLE: Any = {
    "pokemon": [{"species": "Pidgey", "cp": 366, "hp": 81}, {"species": "Eevee", "cp": 770}]
}


@with_config(STRICT | ConfigDict(json_schema_extra={"examples": [_EXAMPLE]}))
class BatchRequest(TypedDict):
    """Up to 10,000 Pokémon."""

    pokemon: Annotated[list[Pokemon], Field(max_length=MAX_BATCH, fail_fast=True)]


router = APIRouter(
    route_class=StrictRoute, tags=["predictions"], responses=declares(404, *BODY_STATUSES)
)


@router.post("/v1/predict", response_model=Prediction)
async def predict(
    service: ServiceDep,
    request: Request,
    body: Pokemon,
    model: ModelQuery = None,
    stages: StagesQuery = "next",
    leagues: LeaguesQuery = False,
    level_cap: LevelCapQuery = None,
) -> Response:
    """Predict one Pokémon's CP after each evolution that is open to it."""
    chosen, options = service.model_for(request, model), Options(STAGES[stages], leagues, level_cap)
    return JsonResponse(await service.predict_one(chosen, body, options))


@router.post("/v1/predict/batch", response_model=BatchPrediction)
async def predict_batch(
    service: ServiceDep,
    request: Request,
    body: BatchRequest,
    model: ModelQuery = None,
    stages: StagesQuery = "next",
    leagues: LeaguesQuery = False,
    level_cap: LevelCapQuery = None,
) -> Response:
    """Predict many. One that is unknown or cannot exist gets an `error` of its own."""
    chosen, options = service.model_for(request, model), Options(STAGES[stages], leagues, level_cap)
    pokemon = body["pokemon"]
    starts = range(0, len(pokemon) or 1, _BLOCK_ROWS)
    blocks: Iterable[Predictions] = (
        service.predict(chosen, batch_of(pokemon[at : at + _BLOCK_ROWS]), options) for at in starts
    )
    if is_quick := len(pokemon) <= chosen.quick_rows:
        blocks = list(blocks)
        is_quick = sum(len(block.errors) for block in blocks) <= _QUICK_ERRORS
    pieces = _write_blocks(chosen, blocks)
    return await service.batches.reply(request, pieces, {"Content-Type": JSON}, is_quick=is_quick)


def _write_blocks(model: Model, blocks: Iterable[Predictions]) -> Iterator[bytes]:
    """A `BatchPrediction`, in pieces."""
    yield orjson.dumps(model.signature).removesuffix(b"}") + b',"results":['
    for number, predictions in enumerate(blocks):
        # A list's items. Writing each on its own would take over ten times as long.
        results = orjson.dumps(batch_reply(predictions)["results"])[1:-1]
        yield b"," + results if number else results
    yield b"]}"
