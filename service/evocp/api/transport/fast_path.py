"""Taking a prediction request straight to its endpoint.

FastAPI's router and dependency solver take longer than a prediction does. This middleware, the
innermost, stands in for them on the routes that it is given. Those remain ordinary routes, and
anything unusual is left to them, so removing it changes only the speed.
"""

import inspect
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, params
from opentelemetry import trace
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model
from starlette.types import ASGIApp, Receive, Scope, Send

from evocp.api.service import Service
from evocp.api.transport.budget import release
from evocp.api.transport.routing import StrictRoute, marked_parameters
from evocp.errors import EvocpError, from_validation


class _Shortcut:
    """The validators of one route, whose endpoint is async and returns a Response."""

    def __init__(self, route: StrictRoute) -> None:
        self.route = route
        declared = inspect.signature(route.endpoint).parameters
        query, path = route.query_names, marked_parameters(route.endpoint, params.Path)
        is_guarded = len(route.dependencies) > 1  # Every StrictRoute has one of its own.
        if is_guarded or declared.keys() != {"service", "request", "body", *query, *path}:
            raise TypeError(f"The fast path would skip a part of what {route.path} declares.")
        self._query = _model_of(declared[name] for name in query)
        self._path = _model_of(declared[name] for name in path)
        body_type = declared["body"].annotation
        self._body = TypeAdapter(body_type).validator

    def arguments(self, path: str, query: bytes) -> dict[str, Any] | None:
        """The validated parameters, or None if this route is not to answer here."""
        match, pairs = self.route.path_regex.match(path), parse_qsl(query.decode("latin-1"), True)
        if not match or len(dict(pairs)) < len(pairs):
            return None
        try:
            return dict(self._path(**match.groupdict())) | dict(self._query(**dict(pairs)))
        except ValidationError:
            return None

    def body(self, request: Request, decoded: bytes) -> object:
        try:
            return self._body.validate_python(self.route.parse(request, decoded))
        except ValidationError as error:
            raise from_validation(error) from None


def _model_of(parameters: Iterable[inspect.Parameter]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        one.name: (one.annotation, ... if one.default is one.empty else one.default)
        for one in parameters
    }
    return create_model("Parameters", __config__=ConfigDict(extra="forbid"), **fields)


class FastPathMiddleware:
    def __init__(
        self, app: ASGIApp, service: Service, routes: Iterable[StrictRoute], is_traced: bool
    ) -> None:
        self.app = app
        self._service = service
        self._shortcuts = [_Shortcut(route) for route in routes]
        self._find = lru_cache(maxsize=256)(self._match)
        self._is_traced = is_traced

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, service, root = scope["app"], self._service, scope.get("root_path", "")
        if scope.get("method") != "POST" or app.dependency_overrides or app.router.dependencies:
            return await self.app(scope, receive, send)
        found = self._find(scope["path"].removeprefix(root), scope["query_string"])
        if found is None:
            return await self.app(scope, receive, send)

        shortcut, arguments = found
        route = scope["route"] = shortcut.route
        if self._is_traced:  # The router would have named the span.
            trace.get_current_span().update_name(f"POST {root}{route.path}")
            trace.get_current_span().set_attribute("http.route", root + route.path)
        request, intake = Request(scope, receive), service.json_bodies
        try:
            try:
                sent = await intake.read(scope, receive)
                body = shortcut.body(request, await intake.decode(scope, sent))
                response = await route.endpoint(
                    service=service, request=request, body=body, **arguments
                )
                del sent, body  # A reply may wait long for its reader, and no budget counts these.
            except EvocpError as error:
                response = await app.exception_handlers[EvocpError](request, error)
            await response(scope, receive, send)
        finally:
            release(scope)
        return None

    def _match(self, path: str, query: bytes) -> tuple[_Shortcut, dict[str, Any]] | None:
        for shortcut in self._shortcuts:
            if (arguments := shortcut.arguments(path, query)) is not None:
                return shortcut, arguments
        return None
