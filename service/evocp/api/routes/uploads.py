"""/v1/predict/csv: a whole file."""

import re
from collections.abc import Iterator
from email.message import Message
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from evocp.api.dependencies import ServiceDep
from evocp.api.problems import BODY_STATUSES, declares
from evocp.api.routes.predictions import LeaguesQuery, LevelCapQuery, ModelQuery, StagesQuery
from evocp.api.transport.bodies import JSON
from evocp.api.transport.routing import StrictRoute
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import STAGES
from evocp.game.leagues import LeagueName
from evocp.game.search_strings import Language
from evocp.inference.prediction import Options
from evocp.inference.request.fields import Name, Number
from evocp.sheets.results.file_reply import write_result
from evocp.sheets.results.sheet_result import SUMMARY_HEADERS, SheetResult
from evocp.sheets.sheet import read_sheet

_CSV_BODY = {
    "required": True,
    "description": "A CSV, .xlsx or .ods file: an app's export, or any `species` and `cp`.",
    # Any media type is taken. This is the one for which client generators write a file upload.
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_CSV_REPLY = {
    "description": "The input's columns and then the result's, with a line for each later stage.",
    # JSON is not listed: openapi-generator's clients would then ask for it, and never get CSV.
    "content": {"text/csv": {"schema": {"type": "string"}}},
    "headers": {
        header: {"schema": {"type": "integer" if header.startswith("X-Rows") else "string"}}
        for header in SUMMARY_HEADERS
    },
}


router = APIRouter(
    route_class=StrictRoute, tags=["predictions"], responses=declares(404, *BODY_STATUSES)
)


@router.post(
    "/v1/predict/csv",
    response_class=Response,
    responses={200: _CSV_REPLY},
    openapi_extra={"requestBody": _CSV_BODY},
)
async def predict_csv(
    service: ServiceDep,
    request: Request,
    model: ModelQuery = None,
    stages: StagesQuery = "all",
    leagues: LeaguesQuery = False,
    evolves_to: Annotated[Name | None, Query(description="For each row without one.")] = None,
    purify: Annotated[bool, Query(description="Purify each shadow first.")] = False,
    power_up_to: Annotated[Number | None, Query(description="For each row without one.")] = None,
    language: Annotated[
        Language | None, Query(description="The game's, for search strings.")
    ] = None,
    level_cap: LevelCapQuery = None,
    shortlist: Annotated[
        LeagueName | None, Query(description="Give only what to evolve for this league.")
    ] = None,
) -> Response:
    """Predict a whole box. The Content-Type's `charset` names an unusual encoding.

    The reply is CSV or, for `Accept: application/json`, a `FilePrediction` or a `Shortlist`.
    """
    chosen, header = service.model_for(request, model), Message()
    header["content-type"] = request.headers.get("content-type", "")
    as_json = _wants_json(request.headers.get("accept", ""))
    if language and not (as_json or shortlist):
        detail = "language has no effect on CSV. Only JSON and shortlists have search strings."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail, "language")
    if header.get_content_maintype() == "multipart":
        raise _sent_wrongly("Send the file itself as the body, not a form")
    content = await service.uploads.decode(request.scope, await request.body())
    if _lost_its_line_ends(content):
        raise _sent_wrongly("The file has no line ends, which curl -d strips. Send it as it is")
    given = {"evolves_to": evolves_to, "purify": purify or None, "power_up_to": power_up_to}
    every_row = {name: value for name, value in given.items() if value is not None}
    headers = {"Content-Type": JSON if as_json else "text/csv; charset=utf-8", "Vary": "Accept"}

    def write() -> Iterator[bytes]:
        sheet = read_sheet(content, header.get_content_charset(), service.settings.max_upload_bytes)
        options = Options(STAGES[stages], leagues, level_cap)
        result = SheetResult(chosen, sheet, options, every_row, shortlist)
        yield from write_result(result, language, as_json)
        service.metrics.count_rows(chosen.id, result.summary.rows, result.summary.errors)
        headers.update(result.summary.to_headers())

    return await service.files.reply(request, write(), headers)


def _lost_its_line_ends(content: bytes) -> bool:
    """Whether it is a single line that has numbers, which a header alone would not."""
    if b"\n" in content or b"\r" in content:
        return False
    return any(digit in content for digit in b"0123456789")


def _sent_wrongly(fault: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, f"{fault}: curl --data-binary @box.csv")


def _wants_json(accept: str) -> bool:
    """Only if CSV will not do: libraries such as axios list JSON first in every request."""
    allowed = {
        part.partition(";")[0].strip(): not re.search(r";\s*q=0(\.0*)?\s*(;|$)", part)
        for part in accept.lower().split(",")
    }

    def allows(*narrowest_first: str) -> bool:
        return next((allowed[one] for one in narrowest_first if one in allowed), False)

    return allows(JSON, "application/*", "*/*") and not allows("text/csv", "text/*", "*/*")
