"""The FastAPI app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.routing import BaseRoute
from starlette.types import ASGIApp

from evocp.api.observer import Observer
from evocp.api.problems import HANDLERS, InferenceError, Problem
from evocp.api.routes.jobs import job_routes
from evocp.api.routes.models import model_routes, promotion_routes
from evocp.api.routes.open_inference import open_inference_routes
from evocp.api.routes.operations import operation_routes
from evocp.api.routes.page import page_routes
from evocp.api.routes.predictions import prediction_routes
from evocp.api.routes.species import species_routes
from evocp.api.service import Service
from evocp.api.shortcut import Shortcut
from evocp.settings import Settings
from evocp.tables.results import SUMMARY_HEADERS

_DESCRIPTION = """\
Predicts a Pokémon GO creature's Combat Power (CP) after evolution.

Errors outside `/v2` are RFC 9457 problem documents with a stable `code`. A fan project, with no \
tie to the game's owners."""


class _App(FastAPI):
    def __init__(self, service: Service) -> None:
        @asynccontextmanager
        async def lifespan(app: FastAPI) -> AsyncIterator[None]:
            yield
            service.close()

        super().__init__(
            title="evocp",
            version=version("evocp"),
            description=_DESCRIPTION,
            license_info={"name": "MIT", "identifier": "MIT"},
            routes=_routes(service),
            exception_handlers=HANDLERS,
            lifespan=lifespan,
            redoc_url=None,
            redirect_slashes=False,
            separate_input_output_schemas=False,
            telemetry={"tracing": False, "metrics": False, "logs": False},
        )
        self._service = service

    def build_middleware_stack(self) -> ASGIApp:
        """Observer, then CORS, then the shortcut, and only then FastAPI's own layers."""
        settings = self._service.settings
        app: ASGIApp = Shortcut(super().build_middleware_stack(), self.routes)
        if origins := settings.cors_origins.replace(",", " ").split():
            exposed = ["X-Request-ID", "Location", *SUMMARY_HEADERS.values()]
            app = CORSMiddleware(app, origins, ["*"], ["*"], expose_headers=exposed)
        access_log = settings.access_log and settings.log_level in ("debug", "info")
        return Observer(app, self._service.metrics, access_log)

    def openapi(self) -> dict[str, Any]:
        """The schema, with the models that `declares` refers to."""
        if self.openapi_schema is None:
            schema = super().openapi()
            for kind in (Problem, InferenceError):
                own = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
                schema["components"]["schemas"] |= own.pop("$defs", {}) | {kind.__name__: own}
        return super().openapi()


def create_app(settings: Settings) -> FastAPI:
    """The app. Building it writes nothing and trains nothing."""
    return _App(Service(settings))


def _routes(service: Service) -> list[BaseRoute]:
    routers = [
        prediction_routes(service),
        species_routes(service),
        model_routes(service),
        promotion_routes(service),
        job_routes(service),
        open_inference_routes(service),
        operation_routes(service),
        page_routes(),
    ]
    routes = [route for router in routers for route in router.routes]
    for route in routes:
        if isinstance(route, APIRoute):
            route.operation_id = route.name
    return routes
