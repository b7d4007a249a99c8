"""/v1/outcomes and /v1/monitor: what Pokémon really became, and what that says of the models."""

from typing import Annotated, Any, NotRequired

from fastapi import APIRouter, Depends
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep, require_outcome_token
from evocp.api.problems import BODY_STATUSES, declares
from evocp.api.transport.bodies import MAX_BATCH
from evocp.api.transport.routing import StrictRoute
from evocp.evaluation.monitor import MonitorReport
from evocp.evaluation.outcomes import Outcome, from_json
from evocp.inference.request.fields import STRICT, about
from evocp.store.outcome_log import OutcomeLog

_EXAMPLE: Any = {"outcomes": [{"species": "Pidgey", "cp": 352, "hp": 77, "cp_new": 633}]}


@with_config(STRICT | ConfigDict(json_schema_extra={"examples": [_EXAMPLE]}))
class OutcomeRequest(TypedDict):
    """Up to 10,000 outcomes."""

    outcomes: Annotated[list[Outcome], Field(max_length=MAX_BATCH, fail_fast=True)]


class OutcomeReceipt(TypedDict):
    """They are on disk."""

    stored: int
    repeated: Annotated[int, about("Those whose `id` was already stored.")]
    expired: NotRequired[Annotated[int, about("Old ones that made room, at the store's limit.")]]


router = APIRouter(route_class=StrictRoute, tags=["outcomes"])


@router.post(
    "/v1/outcomes",
    response_model=OutcomeReceipt,
    dependencies=[Depends(require_outcome_token)],
    responses=declares(401, 403, 409, 507, *BODY_STATUSES),
)
def add_outcomes(service: ServiceDep, body: OutcomeRequest) -> dict[str, int]:
    """Store all of these or, if one is malformed, none. One that the tables rule out is kept."""
    with service.checking_outcomes:
        outcomes = from_json(service.registry.rules, body["outcomes"])
    return OutcomeLog(service.registry.store).add(outcomes, service.settings.max_outcomes).counts()


@router.get("/v1/monitor", responses=declares(422, 507))
def get_monitor(service: ServiceDep) -> MonitorReport:
    """Each live model's error on recent outcomes, and the evolutions that have drifted."""
    return service.monitor.report()
