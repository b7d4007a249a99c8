"""/v1/models: what can be asked for, and which version is live."""

from typing import Annotated, NotRequired

from fastapi import APIRouter, Depends, Path
from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep, require_admin
from evocp.api.problems import ADMIN_ERRORS, BODY_STATUSES, declares
from evocp.api.transport.routing import StrictRoute
from evocp.evaluation import gate
from evocp.inference.request.fields import about
from evocp.store.catalog import (
    ModelInfo,
    VersionInfo,
    describe_model,
    describe_models,
    describe_version,
)
from evocp.store.manifest import Record

ModelName = Annotated[str, Path(examples=["svr"])]


class ModelList(Record):
    """Every model, and the one that answers when a request names none."""

    default: str
    models: list[ModelInfo]


@with_config(
    ConfigDict(extra="forbid", strict=True, json_schema_extra={"examples": [{"version": 1}]})
)
class Promotion(TypedDict):
    """The version to make live."""

    version: int
    force: NotRequired[Annotated[bool, about("Make it live even if the gate refuses it.")]]


router = APIRouter(route_class=StrictRoute, tags=["models"])
admin_router = APIRouter(
    route_class=StrictRoute,
    tags=["models"],
    dependencies=[Depends(require_admin)],
    responses=ADMIN_ERRORS,
)


@router.get("/v1/models")
def list_models(service: ServiceDep) -> ModelList:
    """List the models, with the fields that each uses and the game that its data came from."""
    models = describe_models(service.registry)
    return ModelList(default=service.settings.default_model, models=models)


@router.get("/v1/models/{name}", responses=declares(404, 422))
def get_model(service: ServiceDep, name: ModelName) -> ModelInfo:
    """One model and its versions."""
    return describe_model(service.registry, name)


@router.get("/v1/models/{name}/versions/{version}", responses=declares(404, 422, 503))
def get_version(
    service: ServiceDep, name: ModelName, version: Annotated[int, Path(examples=[1])]
) -> VersionInfo:
    """One version's manifest."""
    return describe_version(service.registry, name, version)


@admin_router.put("/v1/models/{name}/live", responses=declares(*BODY_STATUSES))
def promote(service: ServiceDep, name: ModelName, body: Promotion) -> ModelInfo:
    """Make a version live, if the gate passes it. Every worker follows within a second."""
    gate.promote(service.registry, name, body["version"], force=body.get("force", False))
    return describe_model(service.registry, name)


@admin_router.post("/v1/models/{name}/rollback", responses=declares(503))
def rollback(service: ServiceDep, name: ModelName) -> ModelInfo:
    """Undo the last promotion."""
    service.registry.rollback(name)
    return describe_model(service.registry, name)
