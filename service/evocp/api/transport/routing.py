"""The route class of the whole API: FastAPI's own, but for how it takes in a request."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from functools import cached_property
from typing import Any, cast, get_args, get_type_hints

from fastapi import Depends, Request, Response, params
from fastapi.routing import APIRoute
from starlette.datastructures import Headers, QueryParams
from starlette.types import Receive, Scope, Send

from evocp.api.transport.bodies import JSON, parse_json
from evocp.api.transport.budget import release
from evocp.api.transport.intake import Intake
from evocp.errors import ErrorCode, EvocpError, listing, shorten

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class StrictRoute(APIRoute):
    """Drops nothing, and holds a body to its limits.

    A query parameter is refused unless the endpoint takes it or a dependency reads it. A body is
    read as JSON whatever its Content-Type, since `curl -d` and tritonclient do not say so.
    """

    def __init__(
        self,
        path: str,
        endpoint: Callable[..., Any],
        *,
        dependencies: Sequence[params.Depends] | None = None,
        **options: Any,
    ) -> None:
        last = Depends(self._after_other_dependencies)
        super().__init__(path, endpoint, dependencies=[*(dependencies or ()), last], **options)
        self.query_names = marked_parameters(endpoint, params.Query)

    def parse(self, request: Request, body: bytes) -> object:
        """The decoded body, ready to be validated."""
        return parse_json(body)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().handle(scope, receive, send)
        finally:
            release(scope)

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_strictly(given: Request) -> Response:
            service = given.app.state.service
            request: _StrictRequest
            if self.body_field:
                request = _JsonRequest(given, service.json_bodies)
                await request.parse_for(self)
            else:
                request = _StrictRequest(given, service.uploads)
            response = await handle(request)
            # FastAPI drops the dependencies' headers where an endpoint makes its own Response.
            own = response.raw_headers
            own += [header for header in request.added_headers if header not in own]
            return response

        return handle_strictly

    async def _after_other_dependencies(self, given: Request, response: Response) -> None:
        """Only now is a request refused, so that a wrong token's refusal comes first."""
        request = cast(_StrictRequest, given)
        request.added_headers = response.raw_headers
        request.query_params.check(self.query_names)
        request.raise_any_fault()


def marked_parameters(endpoint: Callable[..., Any], marker: type) -> list[str]:
    """The parameters that are annotated with `Query()`, or with `Path()`."""
    return [
        name
        for name, hint in get_type_hints(endpoint, include_extras=True).items()
        if any(isinstance(mark, marker) for mark in get_args(hint))
    ]


class _WatchedQuery(QueryParams):
    """It remembers which of its names have been read."""

    def __init__(self, query: bytes) -> None:
        super().__init__(query)
        self._names_read: set[str] = set()

    def __getitem__(self, key: str) -> str:
        self._names_read.add(key)
        return super().__getitem__(key)

    def getlist(self, key: str) -> list[str]:
        self._names_read.add(key)
        return super().getlist(key)

    def check(self, own: list[str]) -> None:
        """Refuse a repeat of the endpoint's `own` names, and any other that nothing has read."""
        for name in self:
            if name in own and len(self.getlist(name)) > 1:
                detail = f"{name} is given more than once."
                raise EvocpError(ErrorCode.INVALID_REQUEST, detail, name)
            if name not in own and name not in self._names_read:
                takes = f"This route takes {listing(own, 'and') if own else 'none'}."
                detail = f"Unknown query parameter '{shorten(name)}'. {takes}"
                raise EvocpError(ErrorCode.INVALID_REQUEST, detail, shorten(name))


class _StrictRequest(Request):
    """Whoever reads its body first reads it through an intake, and others get the same bytes."""

    def __init__(self, request: Request, intake: Intake) -> None:
        super().__init__(request.scope, request.receive)
        self.added_headers: list[tuple[bytes, bytes]] = []
        self._intake = intake
        self._sent: bytes | None = None
        self._fault: tuple[Any, ...] = ()  # An error's arguments: the error would keep the body.

    @cached_property
    def query_params(self) -> _WatchedQuery:
        return _WatchedQuery(self.scope["query_string"])

    async def stream(self) -> AsyncGenerator[bytes]:
        if self._sent is None:
            self.raise_any_fault()
            self._sent = await self._intake.read(self.scope, self.receive)
        yield self._sent
        yield b""

    def raise_any_fault(self) -> None:
        if self._fault:
            raise EvocpError(*self._fault)


class _JsonRequest(_StrictRequest):
    """A request whose body is parsed before FastAPI sees it.

    FastAPI asks for `json()` only if the body is not empty and its Content-Type is JSON. Until it
    has asked, it is told so. Dependencies come later, and see the request as it was sent.
    """

    _content: object = None
    _is_posing = False

    async def parse_for(self, route: StrictRoute) -> None:
        try:
            decoded = await self._intake.decode(self.scope, await self.body())
            self._content = route.parse(self, decoded)
        except EvocpError as error:
            self._fault = error.args
        self._is_posing = True

    @property
    def headers(self) -> Headers:
        return Headers({"content-type": JSON}) if self._is_posing else super().headers

    async def body(self) -> bytes:
        return b"{}" if self._is_posing else await super().body()

    async def json(self) -> object:
        if not self._is_posing:
            self.raise_any_fault()
        self._is_posing = False
        return self._content
