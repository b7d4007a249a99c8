"""Errors as responses: RFC 9457 problem documents, and `{"error": ...}` under /v2."""

from http import HTTPStatus
from typing import Annotated, Any, NotRequired

import orjson
from fastapi import Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import Scope
from typing_extensions import TypedDict

from evocp.api.transport.bodies import JSON
from evocp.api.transport.intake import ENCODINGS
from evocp.errors import ErrorCode, EvocpError, from_findings, is_out_of_descriptors

PROBLEM_JSON = "application/problem+json"
ERROR_KEY = "evocp.error"
"""Where in the ASGI scope a failed request's code is left for metrics and logs."""
_FAULT = EvocpError(ErrorCode.INTERNAL_ERROR, "A fault in evocp. Its log has the details.")
_NO_DESCRIPTORS = EvocpError(
    ErrorCode.OVERLOADED, "The server has too many open files. Try again in a few seconds."
)

_STATUSES = {
    ErrorCode.INVALID_JSON: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.ADMIN_DISABLED: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.UNKNOWN_MODEL: 404,
    ErrorCode.UNKNOWN_JOB: 404,
    ErrorCode.METHOD_NOT_ALLOWED: 405,
    ErrorCode.CONFLICT: 409,
    ErrorCode.PROMOTION_REFUSED: 409,
    ErrorCode.READ_ONLY_STORE: 409,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.UNSUPPORTED_ENCODING: 415,
    ErrorCode.QUEUE_FULL: 429,
    ErrorCode.INTERNAL_ERROR: 500,
    ErrorCode.MODEL_UNAVAILABLE: 503,
    ErrorCode.OVERLOADED: 503,
    ErrorCode.STORE_FAILURE: 507,
}
_HEADERS = {
    ErrorCode.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    ErrorCode.UNSUPPORTED_ENCODING: {"Accept-Encoding": ENCODINGS},
    ErrorCode.OVERLOADED: {"Retry-After": "2"},
}
# RFC 9110's names, which Python has only from 3.13.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
_MEANINGS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    403: "No token is set, so the route is closed.",
    404: "There is no such model, version, species or job.",
    409: "The store is read-only, its state forbids this, or the gate refused it.",
    413: "The body or the batch is past its limit.",
    415: "The Content-Encoding is neither gzip nor deflate.",
    422: "A field is invalid, or the Pokémon is unknown or cannot exist.",
    429: "The job queue is full.",
    503: "The server is overloaded (see `Retry-After`), or the model's files are damaged.",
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
    media_type, kind = (JSON, InferenceError) if v2 else (PROBLEM_JSON, Problem)
    content = {media_type: {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


BODY_STATUSES = (400, 413, 415, 422, 503)
"""What any route that reads a body can answer."""
ADMIN_ERRORS = declares(401, 403, 404, 409, 422, 507)


def problem_response(scope: Scope, error: Exception) -> Response:
    if is_out_of_descriptors(error):
        error = _NO_DESCRIPTORS
    elif not isinstance(error, EvocpError):
        error = _FAULT
    scope[ERROR_KEY] = error.code
    status, headers = _STATUSES.get(error.code, 422), _HEADERS.get(error.code)
    if error.code is ErrorCode.UNKNOWN_SPECIES and scope["method"] != "POST":
        status = 404  # Without a body, it is the path that names it.
    if scope["path"].removeprefix(scope.get("root_path", "")).split("/")[1:2] == ["v2"]:
        return Response(orjson.dumps(InferenceError(error=error.detail)), status, headers, JSON)
    problem = Problem(
        type="about:blank",
        title=_TITLES.get(status) or HTTPStatus(status).phrase,
        status=status,
        code=error.code,
        detail=error.detail,
    )
    if error.field:
        problem["field"] = error.field
    return Response(orjson.dumps(problem), status, headers, PROBLEM_JSON)


async def _on_own(request: Request, error: EvocpError) -> Response:
    return problem_response(request.scope, error)


async def _on_invalid(request: Request, error: RequestValidationError) -> Response:
    # A finding's place starts with "body", "query" or "path", which is no part of a field's name.
    findings = [found | {"loc": found["loc"][1:]} for found in error.errors()[:5]]
    return problem_response(request.scope, from_findings(findings))


async def _on_http_error(request: Request, error: HTTPException) -> Response:
    code = {404: ErrorCode.NOT_FOUND, 405: ErrorCode.METHOD_NOT_ALLOWED}.get(error.status_code)
    if code is None:  # From a route or a dependency that someone added.
        return await http_exception_handler(request, error)
    detail = f"{error.detail}. /docs lists the routes and their methods."
    response = problem_response(request.scope, EvocpError(code, detail))
    response.headers.update(error.headers or {})
    if code is ErrorCode.METHOD_NOT_ALLOWED and (methods := _allowed_methods(request)):
        response.headers["Allow"] = ", ".join(sorted(methods))
    return response


def _allowed_methods(request: Request) -> set[str]:
    """Those of every route with this path. FastAPI names only the first route's."""
    methods = {
        method
        for route in iter_route_contexts(request.app.routes)
        if route.matches(request.scope)[0] is not Match.NONE
        for method in route.methods or ()
    }
    return methods | {"HEAD"} if "GET" in methods else methods


HANDLERS: dict[int | type[Exception], Any] = {
    EvocpError: _on_own,
    RequestValidationError: _on_invalid,
    HTTPException: _on_http_error,
}
