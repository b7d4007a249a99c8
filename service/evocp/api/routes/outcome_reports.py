"""/v1/outcomes and /v1/monitor: what Pokémon really became, and what that says of the models."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep, require_outcome_token
from evocp.api.problems import BODY_STATUSES, declares
from evocp.api.transport.bodies import MAX_BATCH
from evocp.api.transport.routing import StrictRoute
from evocp.inference.request.fields import STRICT
from evocp.outcomes.monitor import MonitorReport
from evocp.outcomes.receiving import Outcome, OutcomeReceipt, from_json

_EXAMPLE: Any = {"outcomes": [{"species": "Pidgey", "cp": 352, "hp": 77, "cp_new": 633}]}


@with_config(STRICT | ConfigDict(json_schema_extra={"examples": [_EXAMPLE]}))
class OutcomeRequest(TypedDict):
    """Up to 10,000 outcomes."""

    outcomes: Annotated[list[Outcome], Field(max_length=MAX_BATCH, fail_fast=True)]


router = APIRouter(route_class=StrictRoute, tags=["outcomes"])


@router.post(
    "/v1/outcomes",
    dependencies=[Depends(require_outcome_token)],
    responses=declares(401, 403, 409, 507, *BODY_STATUSES),
)
async def add_outcomes(service: ServiceDep, body: OutcomeRequest) -> OutcomeReceipt:
    """Store all of these or, if one is malformed, none. One that the tables rule out is kept."""
    registry, limit = service.registry, service.settings.max_outcomes
    return await asyncio.get_running_loop().run_in_executor(
        service.outcome_thread,
        lambda: from_json(registry.rules, body["outcomes"]).store(registry.store.log, limit),
    )


@router.get("/v1/monitor", responses=declares(422, 503, 507))
async def get_monitor(service: ServiceDep) -> MonitorReport:
    """Each live model's error on recent outcomes, and the evolutions that have drifted."""
    return await service.monitor.report()
