"""Errors as responses: RFC 9457 problem documents, and `{"error": ...}` under /v2."""

from http import HTTPStatus
from typing import Annotated, Any, NotRequired

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.types import Scope
from typing_extensions import TypedDict

from evocp.errors import ErrorCode, EvocpError

PROBLEM_JSON = "application/problem+json"
ERROR_KEY = "evocp.error"
"""Where in the ASGI scope a failed request's error is left for metrics and logs."""
FAULT = EvocpError(ErrorCode.INTERNAL_ERROR, "A fault in evocp. Its log has the details.")

_STATUSES = {
    ErrorCode.INVALID_JSON: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.ADMIN_DISABLED: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.UNKNOWN_MODEL: 404,
    ErrorCode.UNKNOWN_JOB: 404,
    ErrorCode.METHOD_NOT_ALLOWED: 405,
    ErrorCode.CONFLICT: 409,
    ErrorCode.READ_ONLY_STORE: 409,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.QUEUE_FULL: 429,
    ErrorCode.INTERNAL_ERROR: 500,
    ErrorCode.MODEL_UNAVAILABLE: 503,
    ErrorCode.STORE_FAILURE: 507,
}
# RFC 9110's names, which Python has only from 3.13.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
_MEANINGS = {
    400: "The body is not JSON.",
    401: "The admin token is missing or wrong.",
    403: "No admin token is set, so admin routes are closed.",
    404: "There is no such model, version, species or job.",
    409: "The store is read-only, or its state forbids this.",
    413: "The body or the batch is past its limit.",
    422: "A field is invalid, or the Pokémon is unknown or cannot exist.",
    429: "The job queue is full.",
    503: "The model's files are damaged.",
    507: "The store could not be written.",
}


class Problem(TypedDict):
    """An RFC 9457 problem document."""

    type: str
    title: str
    status: int
    code: ErrorCode
    detail: Annotated[str, Field(examples=["Unknown species 'Pidgy'. Did you mean Pidgey?"])]
    field: NotRequired[Annotated[str, Field(description="The field at fault, if one is.")]]


class InferenceError(TypedDict):
    """An Open Inference Protocol error."""

    error: str


def declares(*statuses: int, v2: bool = False) -> dict[int | str, dict[str, Any]]:
    """A route's errors, for the schema."""
    media_type, kind = ("application/json", InferenceError) if v2 else (PROBLEM_JSON, Problem)
    content = {media_type: {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def problem_response(scope: Scope, error: EvocpError, status: int | None = None) -> Response:
    scope[ERROR_KEY] = error
    status = status or _STATUSES.get(error.code, 422)
    if scope["path"].removeprefix(scope.get("root_path", "")).split("/")[1:2] == ["v2"]:
        return Response(
            orjson.dumps(InferenceError(error=error.detail)), status, None, "application/json"
        )
    problem = Problem(
        type="about:blank",
        title=_TITLES.get(status) or HTTPStatus(status).phrase,
        status=status,
        code=error.code,
        detail=error.detail,
    )
    if error.field:
        problem["field"] = error.field
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(orjson.dumps(problem), status, headers, PROBLEM_JSON)


async def _on_own(request: Request, error: EvocpError) -> Response:
    return problem_response(request.scope, error)


async def _on_bad_parameter(request: Request, error: RequestValidationError) -> Response:
    found = error.errors()[0]
    field = str(found["loc"][-1])
    return await _on_own(
        request, EvocpError(ErrorCode.INVALID_REQUEST, f"{field}: {found['msg']}.", field)
    )


async def _on_no_route(request: Request, error: HTTPException) -> Response:
    code = ErrorCode.METHOD_NOT_ALLOWED if error.status_code == 405 else ErrorCode.NOT_FOUND
    detail = f"{error.detail}. /docs lists the routes and their methods."
    response = problem_response(request.scope, EvocpError(code, detail), error.status_code)
    response.headers.update(error.headers or {})
    return response


async def _on_fault(request: Request, error: Exception) -> Response:
    return problem_response(request.scope, FAULT)


HANDLERS: dict[int | type[Exception], Any] = {
    EvocpError: _on_own,
    RequestValidationError: _on_bad_parameter,
    HTTPException: _on_no_route,
    Exception: _on_fault,
}
