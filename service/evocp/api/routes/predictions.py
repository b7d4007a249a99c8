"""/v1/predict: one Pokémon, a batch, or a file."""

from email.message import Message
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from evocp.api.bodies import MAX_BATCH, read_body
from evocp.api.direct import DirectRoute, json_response
from evocp.api.problems import declares
from evocp.api.service import Service
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import STAGES, Stages
from evocp.inference.batch import batch_of
from evocp.inference.pokemon import STRICT, Pokemon
from evocp.inference.replies import BatchPrediction, Prediction, batch_reply
from evocp.tables.results import SUMMARY_HEADERS, predict_sheet
from evocp.tables.sheet import read_sheet

ModelQuery = Annotated[
    str | None,
    Query(description="`name` or `name:version`; by default the server's.", examples=["formula"]),
]
StagesQuery = Annotated[Stages, Query(description="`all` lists every later stage too.")]

_EXAMPLE = {
    "pokemon": [{"species": "Pidgey", "cp": 366, "hp": 81}, {"species": "Eevee", "cp": 770}]
}
_CSV_BODY = {
    "required": True,
    "description": "A `text/csv` file: a Poke Genie or Calcy IV export, or any `species` and `cp`.",
    # Any media type is taken. This is the one for which client generators write a file upload.
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_CSV_REPLY = {
    "description": "The input's columns and then the result's, with a line for each later stage.",
    "content": {"text/csv": {"schema": {"type": "string"}}},
    "headers": {header: {"schema": {"type": "integer"}} for header in SUMMARY_HEADERS.values()},
}


@with_config(STRICT | ConfigDict(json_schema_extra={"examples": [_EXAMPLE]}))  # type: ignore[list-item]
class BatchRequest(TypedDict):
    """Up to 10,000 Pokémon."""

    pokemon: Annotated[list[Pokemon], Field(max_length=MAX_BATCH, fail_fast=True)]


def prediction_routes(service: Service) -> APIRouter:
    router = APIRouter(
        route_class=DirectRoute, tags=["predictions"], responses=declares(400, 404, 413, 422, 503)
    )

    @router.post("/v1/predict")
    async def predict(
        body: Pokemon, model: ModelQuery = None, stages: StagesQuery = "next"
    ) -> Prediction:
        """Predict one Pokémon's CP after each evolution that is open to it."""
        reply = await service.singles.submit(service.model(model), body, STAGES[stages])
        if isinstance(reply, EvocpError):
            raise EvocpError(reply.code, reply.detail, reply.field)
        return reply

    @router.post("/v1/predict/batch", response_model=BatchPrediction)
    async def predict_batch(
        body: BatchRequest, model: ModelQuery = None, stages: StagesQuery = "next"
    ) -> Response:
        """Predict many. One that is unknown or cannot exist gets an `error` of its own."""
        chosen = service.model(model)

        def work() -> Response:
            predictions = service.predict(chosen, batch_of(body["pokemon"]), STAGES[stages])
            return json_response(batch_reply(predictions))

        return await service.run_batch(chosen, len(body["pokemon"]), work)

    @router.post(
        "/v1/predict/csv",
        response_class=Response,
        responses={200: _CSV_REPLY},
        openapi_extra={"requestBody": _CSV_BODY},
    )
    async def predict_csv(request: Request, model: ModelQuery = None) -> Response:
        """Predict a whole box. The Content-Type's `charset` names an unusual encoding."""
        chosen, header = service.model(model), Message()
        header["content-type"] = request.headers.get("content-type", "")
        if header.get_content_maintype() == "multipart":
            detail = "Send the file itself as the body, not a form: curl --data-binary @box.csv"
            raise EvocpError(ErrorCode.INVALID_FILE, detail)
        content = await read_body(request, service.settings.max_upload_bytes)
        charset = header.get_content_charset()

        # Finished before the reply starts, so that a fault in the last line is still a 4xx.
        pieces, summary = await service.run_file(
            lambda: predict_sheet(chosen, read_sheet(content, charset))
        )
        service.metrics.count_rows(chosen.id, summary.rows)
        headers = {name: str(getattr(summary, count)) for count, name in SUMMARY_HEADERS.items()}
        headers["Content-Length"] = str(sum(map(len, pieces)))
        return StreamingResponse(pieces, headers=headers, media_type="text/csv")

    return router
