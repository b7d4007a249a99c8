"""/v1/models: what can be asked for, and which version is live."""

from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool
from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from evocp.api.admin import admin_router
from evocp.api.problems import declares
from evocp.api.service import Service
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


def model_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["models"])
    registry = service.registry

    @router.get("/v1/models")
    def list_models() -> ModelList:
        """List the models, with the fields that each uses and the game that its data came from."""
        return ModelList(default=service.settings.default_model, models=describe_models(registry))

    @router.get("/v1/models/{name}", responses=declares(404, 422))
    def get_model(name: ModelName) -> ModelInfo:
        """One model and its versions."""
        return describe_model(registry, name)

    @router.get("/v1/models/{name}/versions/{version}", responses=declares(404, 422, 503))
    def get_version(name: ModelName, version: Annotated[int, Path(examples=[1])]) -> VersionInfo:
        """One version's manifest."""
        return describe_version(registry, f"{name}:{version}")

    return router


def promotion_routes(service: Service) -> APIRouter:
    router = admin_router(service.settings, "models")
    registry, store = service.registry, service.registry.store

    async def changed(name: str) -> ModelInfo:
        registry.refresh(name)
        return await run_in_threadpool(describe_model, registry, name)

    @router.put("/v1/models/{name}/live", responses=declares(400, 413))
    async def promote(name: ModelName, body: Promotion) -> ModelInfo:
        """Make a version live, provided that it loads. Every worker follows within a second."""
        await run_in_threadpool(store.promote, name, body["version"], registry.rules)
        return await changed(name)

    @router.post("/v1/models/{name}/rollback", responses=declares(503))
    async def rollback(name: ModelName) -> ModelInfo:
        """Undo the last promotion."""
        await run_in_threadpool(store.rollback, name, registry.rules)
        return await changed(name)

    return router
