"""The route class of the whole API: FastAPI's own, but for how it takes in a request."""

from collections.abc import Callable, Coroutine
from typing import Any, get_args, get_type_hints

from fastapi import Request, Response, params
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Receive, Scope, Send

from evocp.api.transport.bodies import JSON, parse_json
from evocp.api.transport.budget import release
from evocp.errors import ErrorCode, EvocpError, listing, shorten

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class StrictRoute(APIRoute):
    """Drops nothing, and holds a body to its limits.

    A query parameter that the endpoint does not take is refused. A body is read as JSON whatever
    its Content-Type, since `curl -d` and tritonclient do not say so.
    """

    def parse(self, request: Request, body: bytes) -> object:
        """The body, ready to be validated."""
        return parse_json(body)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().handle(scope, receive, send)
        finally:
            release(scope)

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        known = marked_parameters(self.endpoint, params.Query)

        async def handle_strictly(request: Request) -> Response:
            _check_query(request, known)
            if not self.body_field:
                return await handle(request)
            try:
                intake = request.app.state.service.json_bodies
                content, fault = self.parse(request, await intake.read(request)), None
            except EvocpError as error:
                content, fault = None, error.args  # The error itself would keep the body.
            try:
                return await handle(_ParsedRequest(request, content))
            except RequestValidationError:
                # Only now, so that a dependency's refusal, such as a wrong token's, comes first.
                if fault:
                    raise EvocpError(*fault) from None
                raise

        return handle_strictly


def marked_parameters(endpoint: Callable[..., Any], marker: type) -> list[str]:
    """The parameters that are annotated with `Query()`, or with `Path()`."""
    return [
        name
        for name, hint in get_type_hints(endpoint, include_extras=True).items()
        if any(isinstance(mark, marker) for mark in get_args(hint))
    ]


def _check_query(request: Request, known: list[str]) -> None:
    query = request.query_params
    for name in query:
        if name not in known:
            takes = f"This route takes {listing(known, 'and') if known else 'none'}."
            detail = f"Unknown query parameter '{shorten(name)}'. {takes}"
            raise EvocpError(ErrorCode.INVALID_REQUEST, detail, shorten(name))
        if len(query.getlist(name)) > 1:
            raise EvocpError(ErrorCode.INVALID_REQUEST, f"{name} is given more than once.", name)


class _ParsedRequest(Request):
    """A request whose body has already been read."""

    def __init__(self, request: Request, content: object) -> None:
        super().__init__(request.scope, request.receive)
        self._content = content

    @property
    def headers(self) -> Headers:
        headers = MutableHeaders(raw=list(self.scope["headers"]))
        headers["content-type"] = JSON
        return headers

    async def body(self) -> bytes:
        return b"parsed"  # FastAPI asks for `json` only if this is not empty.

    async def json(self) -> object:
        return self._content
