"""Open Inference Protocol tensors, to and from the prediction path's columns."""

import struct
from itertools import chain
from math import nan
from typing import Annotated, Any, NotRequired

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, WithJsonSchema, with_config
from typing_extensions import TypedDict

from evocp.api.transport.bodies import MAX_BATCH
from evocp.arrays import Floats
from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.forms import GENDERS
from evocp.inference.columns import to_columns, unevolved_columns
from evocp.inference.notes import row_notes, unused_fields
from evocp.inference.outputs import OUTPUTS, UNEVOLVED
from evocp.inference.prediction import Options, Predictions, read_options
from evocp.inference.request.batch import Batch, gender_codes
from evocp.inference.request.fields import FIELD_OF_COLUMN, LARGEST, Kind, about
from evocp.inference.request.row_errors import outside

_INPUT_TYPES = {
    Kind.NAME: "BYTES",
    Kind.WHOLE: "INT64",
    Kind.NUMBER: "FP64",
    Kind.FLAG: "BOOL",
    Kind.GENDER: "BYTES",
    Kind.IVS: "INT64",
}
INPUTS = {column: _INPUT_TYPES[field.kind] for column, field in FIELD_OF_COLUMN.items()}
_OUTPUT_TYPES = {"row": "INT64", "note": "BYTES"} | {
    name: {str: "BYTES", int: "INT64", float: "FP64", bool: "BOOL"}[output.kind]
    for name, output in (OUTPUTS | UNEVOLVED).items()
}

NUMPY_TYPES = {
    "BOOL": "u1",
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}

# Parameters that the protocol's clients add, and that ask nothing of a model.
_OF_CLIENTS = {"content_type", "headers", "priority", "timeout"}

_SCALAR = {"anyOf": [{"type": kind} for kind in ("number", "string", "boolean", "null")]}
_Data = Annotated[
    list[Any], Field(max_length=MAX_BATCH), WithJsonSchema({"type": "array", "items": _SCALAR})
]
_Text = Annotated[str, Field(max_length=200)]
_Parameters = Annotated[
    dict[str, Any] | None, WithJsonSchema({"type": "object", "additionalProperties": _SCALAR})
]


@with_config(ConfigDict(extra="ignore"))
class Tensor(TypedDict):
    """One field of every row, shaped [rows] or [rows, 1]."""

    name: _Text
    shape: Annotated[list[int], Field(max_length=8)]
    datatype: _Text
    data: _Data


@with_config(ConfigDict(extra="ignore"))
class RequestedOutput(TypedDict):
    """An output to return. Without any, all are."""

    name: _Text
    parameters: NotRequired[_Parameters]


_EXAMPLE: Any = {
    "inputs": [
        {"name": "species", "shape": [1], "datatype": "BYTES", "data": ["Pidgey"]},
        {"name": "cp", "shape": [1], "datatype": "INT64", "data": [366]},
    ]
}


@with_config(ConfigDict(extra="forbid", json_schema_extra={"examples": [_EXAMPLE]}))
class InferenceRequest(TypedDict):
    """A tensor for each field. A value that is not known is null, 0, "" or, for an IV, -1."""

    id: NotRequired[_Text | None]
    model_name: NotRequired[Annotated[_Text | None, about("KServe's client repeats the path's.")]]
    model_version: NotRequired[_Text | None]
    parameters: NotRequired[_Parameters]
    inputs: Annotated[list[Tensor], Field(max_length=len(INPUTS), fail_fast=True)]
    outputs: NotRequired[Annotated[list[RequestedOutput], Field(max_length=100)] | None]


class InferenceResponse(TypedDict):
    """An entry in each output for each evolution. `row` gives its input row, from 0."""

    model_name: str
    model_version: str
    id: NotRequired[str]
    parameters: NotRequired[Annotated[dict[str, str], about("`unused` and `tables`, as in `/v1`.")]]
    outputs: list[Tensor]


def output_types(*, exact: bool) -> dict[str, str]:
    """The datatypes of the outputs that a learned model always gives or, if `exact`, `formula`."""
    always = [
        name
        for name, output in OUTPUTS.items()
        if (exact or not output.is_exact) and (output.kind in (str, bool) or not output.is_optional)
    ]
    return {name: _OUTPUT_TYPES[name] for name in ("row", *always)}


def request_options(request: InferenceRequest) -> Options:
    given = request.get("parameters") or {}
    _check_parameters(given, "stages", "leagues", "level_cap", "binary_data_output")
    for output in request.get("outputs") or ():
        _check_parameters(output.get("parameters") or {}, "binary_data")
    stages, leagues = given.get("stages", "next"), given.get("leagues", False)
    return read_options(stages, leagues, given.get("level_cap"))


def read_tensors(tensors: list[Tensor]) -> Batch:
    columns = {tensor["name"]: _flat(tensor) for tensor in tensors}
    if len(columns) < len(tensors) or "species" not in columns:
        raise invalid_tensors("The inputs must include species, and name no tensor twice.")
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(values)}" for name, values in columns.items())
        raise invalid_tensors(f"Every tensor needs one value a row, but {lengths}.")

    texts, numbers = {}, {}
    for name, values in columns.items():
        if INPUTS[name] == "BYTES":
            texts[name] = _texts(name, values)
        else:
            numbers[name] = _numbers(name, values)
    if "cp" not in numbers:
        numbers["cp"] = np.full(len(texts["species"]), np.nan)
    if "gender" in texts:
        if not set(texts["gender"]) <= {"", *GENDERS}:
            raise invalid_tensors("gender is 'male', 'female' or ''.")
        numbers["gender"] = gender_codes(texts["gender"])
    return Batch(texts["species"], numbers, texts.get("evolves_to"))


def write_tensors(predictions: Predictions, request: InferenceRequest) -> InferenceResponse:
    """Tensors have no room for a row's error, so any fails the request."""
    if errors := predictions.errors:
        row = next(iter(errors))
        others = f" ({len(errors) - 1} more rows fail too.)" if len(errors) > 1 else ""
        raise EvocpError(errors[row].code, f"Row {row}: {errors[row]}{others}")

    columns = to_columns(predictions, unnamed="")
    named = [output["name"] for output in request.get("outputs") or ()]
    if not UNEVOLVED.keys().isdisjoint(named):
        columns |= unevolved_columns(predictions)
    if "note" in named:
        notes = columns["note"] = np.full(len(predictions.rows), "", dtype=object)
        for row, note in row_notes(predictions).items():
            notes[row] = note
    outputs = {
        name: Tensor(name=name, shape=[len(data)], datatype=_OUTPUT_TYPES[name], data=_data(data))
        for name, data in columns.items()
    }
    wanted = named or list(outputs)
    if unknown := [name for name in wanted if name not in outputs]:
        known = listing(dict.fromkeys([*outputs, "note", *UNEVOLVED]))
        raise invalid_tensors(f"Unknown output '{shorten(unknown[0])}'. Choose from {known}.")

    name, version = predictions.model.id
    response = InferenceResponse(
        model_name=name, model_version=str(version), outputs=[outputs[name] for name in wanted]
    )
    if (id := request.get("id")) is not None:
        response["id"] = id
    if tables := predictions.model.signature.get("tables"):
        response["parameters"] = {"tables": tables}
    if unused := {name for own in unused_fields(predictions).values() for name in own}:
        response.setdefault("parameters", {})["unused"] = ",".join(sorted(unused))
    return response


def check_datatype(datatype: str) -> None:
    if datatype != "BYTES" and datatype not in NUMPY_TYPES:
        known = listing(["BYTES", *NUMPY_TYPES])
        raise invalid_tensors(f"Unknown datatype '{shorten(datatype)}'. Choose from {known}.")


def _check_parameters(given: dict[str, Any], *known: str) -> None:
    for name in given.keys() - _OF_CLIENTS - set(known):
        raise invalid_tensors(f"Unknown parameter '{shorten(name)}'. Choose from {listing(known)}.")


def _flat(tensor: Tensor) -> list[Any]:
    name, shape, data = tensor["name"], tensor["shape"], tensor["data"]
    if name not in INPUTS:
        raise invalid_tensors(f"Unknown input '{shorten(name)}'. Choose from {listing(INPUTS)}.")
    check_datatype(datatype := tensor["datatype"])
    if (datatype == "BYTES") != (INPUTS[name] == "BYTES"):
        raise invalid_tensors(f"{name} should be {INPUTS[name]}, not {datatype}.")
    if all(isinstance(row, list) and len(row) == 1 for row in data):
        data = list(chain.from_iterable(data))
    if shape not in ([size := len(data)], [size, 1]):
        detail = f"{name} has {size} values, so its shape must be [{size}], not {shape}."
        raise invalid_tensors(shorten(detail, 200))
    return data


def _numbers(name: str, values: list[Any]) -> Floats:
    try:
        numbers = np.frombuffer(struct.pack(f"{len(values)}d", *values))
    except struct.error:
        if None in values:
            return _numbers(name, [nan if value is None else value for value in values])
        raise invalid_tensors(f"{name} holds a value that is not a number.") from None
    if (np.abs(numbers) > LARGEST).any():
        raise invalid_tensors(f"{name} holds a value that is far too large.")
    kind = FIELD_OF_COLUMN[name].kind
    if kind is not Kind.FLAG:
        return np.where(numbers == (-1 if kind is Kind.IVS else 0), np.nan, numbers)
    if outside(numbers, 0, 1).any():
        raise invalid_tensors(f"{name} holds a value that is neither true nor false.")
    return np.where(numbers > 0, 1.0, np.nan)


def _texts(name: str, values: list[Any]) -> list[str]:
    try:
        "".join(values)  # The quickest test that every value is text.
    except TypeError:
        if None in values:
            return _texts(name, ["" if value is None else value for value in values])
        raise invalid_tensors(f"{name} holds a value that is not text.") from None
    return values


def _data(column: NDArray[Any]) -> Any:
    """orjson writes an array of numbers directly, provided that it lies in one piece."""
    return column.tolist() if column.dtype == object else np.ascontiguousarray(column)


def invalid_tensors(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_REQUEST, detail)
