"""The protocol's binary tensor extension: JSON, and then each tensor's bytes."""

import struct
from typing import Annotated, Any, NotRequired

import numpy as np
import orjson
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from evocp.api.open_inference.tensors import (
    INPUTS,
    NUMPY_TYPES,
    InferenceRequest,
    InferenceResponse,
    check_datatype,
    invalid_tensors,
)
from evocp.api.transport.bodies import JSON, MAX_BATCH, parse_json
from evocp.errors import from_validation, shorten

JSON_LENGTH_HEADER = "Inference-Header-Content-Length"

_TEXT_LENGTH = struct.Struct("<I")
_ENOUGH = MAX_BATCH + 1  # Values to read: one more than validation will take.
# These types check only what is needed to find the bytes. `InferenceRequest` checks the rest.
_KEEP_THE_REST = with_config(ConfigDict(extra="allow"))


class _Extent(TypedDict):
    binary_data_size: NotRequired[Annotated[int, Field(ge=0)]]


@_KEEP_THE_REST
class _Placeholder(TypedDict):
    name: str
    datatype: str
    parameters: NotRequired[_Extent | None]


@_KEEP_THE_REST
class _Layout(TypedDict):
    inputs: Annotated[list[_Placeholder], Field(max_length=len(INPUTS), fail_fast=True)]


_LAYOUT: TypeAdapter[Any] = TypeAdapter(_Layout)


def parse_binary(body: bytes, json_length: str) -> object:
    """The request as it would have been in JSON alone."""
    if not (json_length.isdecimal() and len(json_length) < 20 and int(json_length) <= len(body)):
        raise invalid_tensors(f"{JSON_LENGTH_HEADER} is not the length of a part of the body.")
    start = end = int(json_length)
    try:
        request = _LAYOUT.validate_python(parse_json(body[:end]))
    except ValidationError as error:
        raise from_validation(error) from None
    spans = []
    for tensor in request["inputs"]:
        if (size := (tensor.get("parameters") or {}).get("binary_data_size")) is not None:
            spans.append((tensor, slice(end, end := end + size)))
    if end != len(body):
        stated, sent = end - start, len(body) - start
        raise invalid_tensors(f"binary_data_size adds up to {stated} bytes, but {sent} were sent.")
    for tensor, span in spans:
        name, datatype = shorten(tensor["name"]), tensor["datatype"]
        if "data" in tensor:
            raise invalid_tensors(f"{name} has both data and a binary_data_size.")
        try:
            tensor["data"] = _values(datatype, body[span])
        except (ValueError, struct.error):
            raise invalid_tensors(f"{name}'s bytes are not whole {datatype} values.") from None
    return request


def write_reply(
    response: InferenceResponse, request: InferenceRequest
) -> tuple[bytes, dict[str, str]]:
    """The reply's body and headers, with each output in the form that `request` asks for."""
    by_default = (request.get("parameters") or {}).get("binary_data_output", False)
    parameters = {one["name"]: one.get("parameters") or {} for one in request.get("outputs") or ()}
    outputs, tails = list[object](), []
    for tensor in response["outputs"]:
        is_binary = parameters.get(tensor["name"], {}).get("binary_data", by_default)
        if not isinstance(is_binary, bool):
            raise invalid_tensors("binary_data and binary_data_output are true or false.")
        if is_binary:
            tails.append(_bytes(tensor["datatype"], tensor["data"]))
            described = {key: value for key, value in tensor.items() if key != "data"}
            outputs.append(described | {"parameters": {"binary_data_size": len(tails[-1])}})
        else:
            outputs.append(tensor)
    head = orjson.dumps({**response, "outputs": outputs}, option=orjson.OPT_SERIALIZE_NUMPY)
    if not tails:
        return head, {"Content-Type": JSON}
    headers = {"Content-Type": "application/octet-stream", JSON_LENGTH_HEADER: str(len(head))}
    return b"".join([head, *tails]), headers


def _bytes(datatype: str, values: list[Any]) -> bytes:
    if datatype == "BYTES":
        return b"".join(_TEXT_LENGTH.pack(len(text)) + text for text in map(str.encode, values))
    return np.asarray(values, NUMPY_TYPES[datatype]).tobytes()


def _values(datatype: str, data: bytes) -> list[Any]:
    check_datatype(datatype)
    if datatype == "BYTES":
        return _texts(data)
    numbers: list[Any] = np.frombuffer(data, NUMPY_TYPES[datatype])[:_ENOUGH].tolist()
    return numbers


def _texts(data: bytes) -> list[str]:
    """Each is its length and then its UTF-8."""
    texts, end = [], 0
    for _ in range(_ENOUGH):
        if end == len(data):
            break
        start = end + _TEXT_LENGTH.size
        end = start + _TEXT_LENGTH.unpack_from(data, end)[0]
        texts.append(data[start:end].decode())
    return texts
