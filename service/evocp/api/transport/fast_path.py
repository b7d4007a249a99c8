"""Taking a prediction request straight to its endpoint.

FastAPI's router and dependency solver take longer than a prediction does. This middleware, the
innermost, stands in for them on the routes that it is given. Those remain ordinary routes, and
anything unusual is left to them, so removing it changes only the speed.
"""

import inspect
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, get_type_hints
from urllib.parse import parse_qsl

from fastapi import Request, Response, params
from pydantic import ConfigDict, TypeAdapter, ValidationError, create_model
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from evocp.api.dependencies import ServiceDep
from evocp.api.telemetry.tracing import is_traced, name_span
from evocp.api.transport.budget import release
from evocp.api.transport.routing import StrictRoute, marked_parameters
from evocp.errors import EvocpError, from_validation


class FastEndpoint:
    """A route's endpoint, with what is needed to call it.

    It must be async, return a Response, and take only `service`, `request`, a `body`, and query
    and path parameters. Any other declaration is a TypeError here, before the app starts.
    """

    def __init__(self, route: BaseRoute) -> None:
        if not isinstance(route, StrictRoute) or route.methods != {"POST"}:
            raise TypeError(f"The fast path takes only a POST on a StrictRoute, not {route}.")
        self.route = route
        hints = get_type_hints(route.endpoint, include_extras=True)
        signature = inspect.signature(route.endpoint).parameters
        query, path = (
            marked_parameters(route.endpoint, kind) for kind in (params.Query, params.Path)
        )
        unhonoured = {
            "dependencies": route.dependencies,
            "max_body_size": route.max_body_size is not None,
            "an endpoint that is not async": not inspect.iscoroutinefunction(route.endpoint),
            "a reply that is not a Response": hints.get("return") is not Response,
            "a `service` that is not ServiceDep": hints.get("service") != ServiceDep,
            "a `request` that is not a Request": hints.get("request") is not Request,
            "a `body` that is not a plain model": not isinstance(hints.get("body"), type),
        } | {
            f"the parameter `{name}`": name not in ("service", "request", "body", *query, *path)
            for name in signature
        }
        for declaration in filter(unhonoured.get, unhonoured):
            raise TypeError(f"The fast path cannot honour {declaration}, on {route.path}.")

        def model_of(names: list[str]) -> Any:
            fields: dict[str, Any] = {}
            for name in names:
                default = signature[name].default
                fields[name] = (hints[name], ... if default is inspect.Parameter.empty else default)
            return create_model("Parameters", __config__=ConfigDict(extra="forbid"), **fields)

        self._query, self._path = model_of(query), model_of(path)
        self._body = TypeAdapter(hints["body"]).validator

    def arguments(self, path: str, query: bytes) -> dict[str, Any] | None:
        """The validated parameters, or None if the ordinary route is to answer."""
        match, pairs = self.route.path_regex.match(path), parse_qsl(query.decode("latin-1"), True)
        if not match or len(dict(pairs)) < len(pairs):
            return None
        try:
            from_path = self._path.model_validate(match.groupdict())
            return dict(from_path) | dict(self._query.model_validate(dict(pairs)))
        except ValidationError:
            return None

    async def call(self, request: Request, arguments: dict[str, Any]) -> Response:
        route, service = self.route, request.app.state.service
        try:
            body = self._body.validate_python(
                route.parse(request, await service.json_bodies.read(request))
            )
        except ValidationError as error:
            raise from_validation(error) from None
        response: Response = await route.endpoint(
            service=service, request=request, body=body, **arguments
        )
        return response


class FastPathMiddleware:
    def __init__(self, app: ASGIApp, endpoints: Iterable[FastEndpoint]) -> None:
        self.app = app
        self._endpoints = list(endpoints)
        self._find = lru_cache(maxsize=256)(self._match)
        self._is_traced = is_traced()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = None
        app = scope["app"]
        if scope.get("method") == "POST" and not (
            app.dependency_overrides or app.router.dependencies
        ):
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            found = self._find(path, scope["query_string"])
        if found is None:
            return await self.app(scope, receive, send)
        endpoint, arguments = found
        scope["route"], request = endpoint.route, Request(scope, receive)
        if self._is_traced:
            name_span(scope)
        try:
            try:
                response = await endpoint.call(request, arguments)
            except EvocpError as error:
                response = await app.exception_handlers[EvocpError](request, error)
            return await response(scope, receive, send)
        finally:
            release(scope)

    def _match(self, path: str, query: bytes) -> tuple[FastEndpoint, dict[str, Any]] | None:
        for endpoint in self._endpoints:
            if (arguments := endpoint.arguments(path, query)) is not None:
                return endpoint, arguments
        return None
