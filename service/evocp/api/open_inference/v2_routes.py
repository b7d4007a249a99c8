"""/v2: the Open Inference Protocol's REST routes."""

from collections.abc import Iterator
from importlib.metadata import version as installed
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep
from evocp.api.open_inference.binary_tensors import JSON_LENGTH_HEADER, parse_binary, write_reply
from evocp.api.open_inference.tensors import (
    INPUTS,
    InferenceRequest,
    InferenceResponse,
    output_types,
    read_tensors,
    request_options,
    write_tensors,
)
from evocp.api.problems import BODY_STATUSES, declares
from evocp.api.transport.bodies import parse_json
from evocp.api.transport.routing import StrictRoute
from evocp.inference.model_id import FORMULA
from evocp.store.catalog import describe_model

Name = Annotated[str, Path(examples=["formula"])]
Version = Annotated[str, Path(examples=["1"])]


class ServerMetadata(TypedDict):
    name: str
    version: str
    extensions: list[str]


class Live(TypedDict):
    live: bool


class Ready(TypedDict):
    ready: bool


class ModelReady(TypedDict):
    name: str
    ready: bool


class TensorMetadata(TypedDict):
    name: str
    datatype: str
    shape: list[int]


class ModelMetadata(TypedDict):
    """Of the inputs, only `species` and `cp` are always required."""

    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


class _TensorRoute(StrictRoute):
    def parse(self, request: Request, body: bytes) -> object:
        json_length = request.headers.get(JSON_LENGTH_HEADER)
        return parse_json(body) if json_length is None else parse_binary(body, json_length)


router = APIRouter(route_class=StrictRoute, prefix="/v2", tags=["open-inference"])
inference_router = APIRouter(
    route_class=_TensorRoute,
    prefix="/v2",
    tags=["open-inference"],
    responses=declares(404, *BODY_STATUSES, v2=True),
)
_OF_MODEL = declares(404, 422, 503, v2=True)


@router.get("/", include_in_schema=False)  # The protocol's schema has it; clients do not.
@router.get("")
async def v2_server() -> ServerMetadata:
    """The server's name and version."""
    return {"name": "evocp", "version": installed("evocp"), "extensions": ["binary_tensor_data"]}


@router.get("/health/live")
async def v2_live() -> Live:
    """Whether the process answers."""
    return {"live": True}


@router.get("/health/ready", responses=declares(503, v2=True))
async def v2_ready(service: ServiceDep) -> Ready:
    """Whether the default model can predict."""
    service.check_ready()
    return {"ready": True}


@router.get("/models/{name}", responses=_OF_MODEL)
def v2_model(service: ServiceDep, name: Name) -> ModelMetadata:
    """A model's versions and tensors."""
    name = service.model(name).id.name
    return {
        "name": name,
        "versions": [str(version) for version in describe_model(service.registry, name).versions],
        "platform": "evocp",
        "inputs": _described(INPUTS),
        "outputs": _described(output_types(exact=name == FORMULA)),
    }


@router.get("/models/{name}/versions/{version}", responses=_OF_MODEL)
def v2_version(service: ServiceDep, name: Name, version: Version) -> ModelMetadata:
    """The same, for one version."""
    return v2_model(service, f"{name}:{version}")


@router.get("/models/{name}/ready", responses=_OF_MODEL)
async def v2_model_ready(service: ServiceDep, name: Name) -> ModelReady:
    """Whether a model can predict."""
    return {"name": service.model(name).id.name, "ready": True}


@router.get("/models/{name}/versions/{version}/ready", responses=_OF_MODEL)
async def v2_version_ready(service: ServiceDep, name: Name, version: Version) -> ModelReady:
    """The same, for one version."""
    return await v2_model_ready(service, f"{name}:{version}")


@inference_router.post("/models/{name}/infer", response_model=InferenceResponse)
async def v2_infer(
    service: ServiceDep, request: Request, name: Name, body: InferenceRequest
) -> Response:
    """Predict. Its parameters are `stages`, `leagues`, `level_cap` and `binary_data_output`."""
    model, batch = service.model_for(request, name), read_tensors(body["inputs"])
    options, headers = request_options(body), dict[str, str]()

    def write() -> Iterator[bytes]:
        response = write_tensors(service.predict(model, batch, options), body)
        content, described = write_reply(response, body)
        headers.update(described)
        yield content

    is_quick = len(batch) <= model.quick_rows
    return await service.batches.reply(request, write(), headers, is_quick=is_quick)


@inference_router.post("/models/{name}/versions/{version}/infer", response_model=InferenceResponse)
async def v2_version_infer(
    service: ServiceDep, request: Request, name: Name, version: Version, body: InferenceRequest
) -> Response:
    """The same, with one version."""
    return await v2_infer(service, request, f"{name}:{version}", body)


def _described(tensors: dict[str, str]) -> list[TensorMetadata]:
    return [
        {"name": name, "datatype": datatype, "shape": [-1]} for name, datatype in tensors.items()
    ]
