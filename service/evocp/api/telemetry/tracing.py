"""OpenTelemetry spans. FastAPI makes them, and this fills in what it cannot know."""

from opentelemetry import trace
from starlette.types import Scope


def is_traced() -> bool:
    """Whether a tracer provider is set. FastAPI would ask on every request, which is slow."""
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)


def name_span(scope: Scope) -> None:
    """As FastAPI's router would, for a request that does not reach it."""
    span, route = trace.get_current_span(), scope.get("root_path", "") + scope["route"].path
    span.update_name(f"{scope['method']} {route}")
    span.set_attribute("http.route", route)


def flush_spans() -> None:
    """A worker process ends by a signal, and so without the exporter's own flush at exit."""
    if flush := getattr(trace.get_tracer_provider(), "force_flush", None):
        flush()
