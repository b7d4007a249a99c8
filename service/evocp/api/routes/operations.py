"""Health and metrics."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep
from evocp.api.problems import declares


class Health(TypedDict):
    """The check passed."""

    status: Literal["ok"]


router = APIRouter(tags=["operations"])


@router.get("/health/live")
async def live() -> Health:
    """Whether the process answers."""
    return {"status": "ok"}


@router.get("/health/ready", responses=declares(503))
async def ready(service: ServiceDep) -> Health:
    """Whether the default model can predict and, with an outcome token, the store takes writes."""
    service.check_ready()
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: ServiceDep, response: Response) -> Response:
    """Prometheus metrics, summed over the workers."""
    service.requests.flush()
    text = await asyncio.to_thread(service.metrics.render) + await service.monitor.render()
    return Response(text, headers=response.headers, media_type=CONTENT_TYPE_LATEST)
