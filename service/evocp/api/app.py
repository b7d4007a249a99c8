"""The FastAPI app."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, params
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from opentelemetry import trace
from pydantic import TypeAdapter

from evocp.api.open_inference import v2_routes
from evocp.api.problems import HANDLERS, InferenceError, Problem
from evocp.api.routes import (
    calculator,
    iv_lists,
    models,
    operations,
    outcome_reports,
    predictions,
    species,
    training_jobs,
    uploads,
)
from evocp.api.service import Service
from evocp.api.telemetry.logs import log_writer
from evocp.api.telemetry.middleware import TelemetryMiddleware
from evocp.api.transport.fast_path import FastPathMiddleware
from evocp.compiling import compile_loops
from evocp.settings import Settings, read_settings
from evocp.sheets.results.json_result import FilePrediction
from evocp.sheets.results.sheet_result import SUMMARY_HEADERS
from evocp.sheets.results.shortlist_result import Shortlist

_ROUTERS = [
    predictions.router,
    uploads.router,
    species.router,
    iv_lists.router,
    models.router,
    models.admin_router,
    training_jobs.router,
    outcome_reports.router,
    v2_routes.router,
    v2_routes.inference_router,
    operations.router,
    calculator.router,
]
_FAST_ROUTES: list[Any] = [*predictions.router.routes, *v2_routes.inference_router.routes]

_DESCRIPTION = """\
Predicts a Pokémon GO creature's Combat Power (CP) after evolution.

Errors outside `/v2` are RFC 9457 problem documents with a stable `code`. A fan project, with no \
tie to the game's owners."""


def create_app(
    settings: Settings | None = None, *, dependencies: Sequence[params.Depends] = ()
) -> FastAPI:
    """The app, by default with the `EVOCP_` variables' settings. It trains no starter.

    `dependencies` run before every route, as FastAPI's own argument of that name has them do.
    """
    service = Service(settings or read_settings())
    # Left to itself, FastAPI would ask this on every request, which is slow.
    is_traced = not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
    app = FastAPIOffline(  # A FastAPI whose /docs needs no other host.
        title="evocp",
        version=version("evocp"),
        description=_DESCRIPTION,
        license_info={"name": "MIT", "identifier": "MIT"},
        dependencies=dependencies,
        middleware=_middleware(service, is_traced),
        exception_handlers=HANDLERS,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
        redoc_url=None,
        static_url="/docs/static",
        redirect_slashes=False,
        separate_input_output_schemas=False,
        telemetry={"tracing": is_traced, "metrics": False, "logs": False},
    )
    app.state.service = service
    for router in _ROUTERS:
        app.include_router(router)
    _declare_models(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    compile_loops()
    app.state.service.watcher.start()
    log_writer().on_drop = app.state.service.metrics.count_dropped_lines
    yield
    app.state.service.close()
    # A worker process ends by a signal, and so without the flushes that an exit would bring.
    if flush_spans := getattr(trace.get_tracer_provider(), "force_flush", None):
        flush_spans()
    log_writer().flush()


def _middleware(service: Service, is_traced: bool) -> list[Middleware]:
    """The outermost first. Any that is added later goes outside them all."""
    stack = [Middleware(TelemetryMiddleware, service.requests)]
    if origins := service.settings.cors_origins.replace(",", " ").split():
        exposed = ["X-Request-ID", "Location", "Retry-After", *SUMMARY_HEADERS]
        stack.append(Middleware(CORSMiddleware, origins, ["*"], ["*"], expose_headers=exposed))
    return [*stack, Middleware(FastPathMiddleware, service, _FAST_ROUTES, is_traced)]


def _declare_models(app: FastAPI) -> None:
    """Add to the schema the models that no route's signature names."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        schema = generate()
        for kind in (Problem, InferenceError, FilePrediction, Shortlist):
            own = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
            for name, model in (own.pop("$defs", {}) | {kind.__name__: own}).items():
                schema["components"]["schemas"].setdefault(name, model)
        return schema

    app.openapi = openapi  # type: ignore[method-assign]
