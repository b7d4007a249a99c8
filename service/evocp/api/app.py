"""The FastAPI app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from pydantic import TypeAdapter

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
from evocp.settings import Settings
from evocp.tables.results import SUMMARY_HEADERS

_DESCRIPTION = """\
Predicts a Pokémon GO creature's Combat Power (CP) after evolution.

Errors outside `/v2` are RFC 9457 problem documents with a stable `code`. A fan project, with no \
tie to the game's owners."""


class _App(FastAPI):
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
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()

    # Routes are tried in order, so the busiest come first.
    routers = [
        prediction_routes(service),
        open_inference_routes(service),
        species_routes(service),
        model_routes(service),
        promotion_routes(service),
        job_routes(service),
        operation_routes(service),
        page_routes(),
    ]
    routes = [route for router in routers for route in router.routes]
    for route in routes:
        if isinstance(route, APIRoute):
            route.operation_id = route.name
    app = _App(
        title="evocp",
        version=version("evocp"),
        description=_DESCRIPTION,
        license_info={"name": "MIT", "identifier": "MIT"},
        routes=routes,
        exception_handlers=HANDLERS,
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    if origins := settings.cors_origins.replace(",", " ").split():
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["X-Request-ID", "Location", *SUMMARY_HEADERS.values()],
        )
    access_log = settings.access_log and settings.log_level in ("debug", "info")
    app.add_middleware(Observer, metrics=service.metrics, access_log=access_log)
    return app
