"""Taking a POST straight to its `DirectRoute`.

FastAPI's layers between a request and its route (error middleware, exit stacks, the router's
walk) take as long as a whole prediction, and a direct route uses none of them. The same handler
answers either way, so removing this changes only the speed.
"""

from collections.abc import Sequence
from functools import lru_cache

from fastapi import Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from evocp.api.direct import DirectRoute, Handler
from evocp.api.problems import problem_response
from evocp.errors import EvocpError


class Shortcut:
    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._posts = [
            (route, route.get_route_handler())
            for route in routes
            if isinstance(route, DirectRoute) and route.methods == {"POST"}
        ]
        self._find = lru_cache(maxsize=64)(self._match)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = scope.get("method") == "POST" and self._find(scope["path"])
        if not found:
            return await self._app(scope, receive, send)
        scope["route"], scope["path_params"], handle = found
        try:
            response = await handle(Request(scope, receive))
        except EvocpError as error:
            response = problem_response(scope, error)
        return await response(scope, receive, send)

    def _match(self, path: str) -> tuple[DirectRoute, dict[str, str], Handler] | None:
        for route, handle in self._posts:
            if match := route.path_regex.match(path):
                return route, match.groupdict(), handle
        return None
