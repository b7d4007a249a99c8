"""/v2 as other clients than tritonclient write it, and binary tensors that do not add up."""

import json
import struct

import pytest

from tests.support.http import PIDGEY, TENSORS

INFER = "/v2/models/formula/infer"
NAME, CP = b"\6\0\0\0Pidgey", struct.pack("<q", 366)


def outputs(response):
    return {one["name"]: one["data"] for one in response.raise_for_status().json()["outputs"]}


def evolved_cps(server, pokemon):
    return [one["cp"] for result in server.results(pokemon) for one in result["evolutions"]]


def post_binary(server, data, json_length=None, species=(), cp=()):
    """A Pidgey as KServe's client sends it, but for the keys given for each tensor."""
    inputs = [
        {"name": name, "shape": [1], "datatype": kind, "parameters": {"binary_data_size": size}}
        | dict(changes)
        for name, kind, size, changes in (("species", "BYTES", 10, species), ("cp", "INT64", 8, cp))
    ]
    start = json.dumps({"id": "1", "model_name": "formula", "inputs": inputs}).encode()
    headers = {"Inference-Header-Content-Length": json_length or str(len(start))}
    return server.client.post(INFER, content=start + data, headers=headers)


def sized(size):
    return {"parameters": {"binary_data_size": size}}


def test_the_server_is_described_with_or_without_a_slash(server):
    assert server.client.get("/v2/").json() == server.client.get("/v2").json()
    assert server.client.get("/v2/").json()["name"] == "evocp"


@pytest.mark.parametrize(
    ("name", "datatype", "value", "missing"),
    [
        ("hp", "FP64", 81.0, None),
        ("hp", "FP64", 81.0, float("nan")),
        ("purify", "BOOL", True, None),
        ("evolves_to", "BYTES", "Pidgeot", None),
    ],
)
def test_null_is_a_value_that_is_not_known(server, name, datatype, value, missing):
    columns = [
        ("species", "BYTES", ["Pidgey"] * 2),
        ("cp", "INT64", [366] * 2),
        (name, datatype, [value, missing]),
    ]
    # Laid out as MLServer's PandasCodec does.
    inputs = [{"name": n, "shape": [2, 1], "datatype": t, "data": data} for n, t, data in columns]
    body = json.dumps({"parameters": {"content_type": "pd"}, "inputs": inputs})
    plain = {"species": "Pidgey", "cp": 366}
    cps = outputs(server.client.post(INFER, content=body))["cp"]
    assert cps == evolved_cps(server, [plain | {name: value}, plain])
    assert cps[0] != cps[1]


def test_a_null_does_not_excuse_a_value_of_the_wrong_type(server):
    inputs = [
        {"name": "species", "shape": [2], "datatype": "BYTES", "data": ["Pidgey"] * 2},
        {"name": "cp", "shape": [2], "datatype": "INT64", "data": [None, "366"]},
    ]
    response = server.client.post(INFER, json={"inputs": inputs})
    assert response.json() == {"error": "cp holds a value that is not a number."}


def test_binary_tensors_are_read(server):
    assert outputs(post_binary(server, NAME + CP))["cp"] == evolved_cps(
        server, [PIDGEY | {"hp": None}]
    )


@pytest.mark.parametrize(
    ("data", "changes", "words"),
    [
        (NAME + CP, {"json_length": "-1"}, "Inference-Header-Content-Length"),
        (NAME + CP, {"json_length": "9" * 5000}, "Inference-Header-Content-Length"),
        (NAME + CP[:4], {}, "18 bytes, but 14"),
        (NAME + CP * 2, {}, "18 bytes, but 26"),
        (NAME + CP, {"cp": sized(-8)}, "binary_data_size"),
        (NAME + CP, {"cp": {"parameters": 1}}, "parameters"),
        (NAME + CP[:7], {"cp": sized(7)}, "cp's bytes are not whole INT64"),
        (NAME + CP * 2, {"cp": sized(16)}, "its shape must be [2]"),
        (NAME + CP, {"cp": {"data": [366]}}, "both"),
        (NAME + CP, {"cp": {"datatype": "INT128"}}, "Unknown datatype"),
        (b"\7\0\0\0Pidgey" + CP, {}, "species's bytes"),
        (b"\5\0\0\0Pidgey" + CP, {}, "species's bytes"),
        (b"\6\0\0\0Pidge\xff" + CP, {}, "species's bytes"),
        (NAME + struct.pack("<d", float("inf")), {"cp": {"datatype": "FP64"}}, "too large"),
    ],
    ids=range(14),
)
def test_binary_tensors_that_do_not_add_up_are_explained(server, data, changes, words):
    response = post_binary(server, data, **changes)
    assert response.status_code == 422
    assert words in response.json()["error"]


@pytest.mark.parametrize("datatype", ["BANANA", "int64", ""])
def test_a_datatype_must_be_one_of_the_protocols(server, datatype):
    species, cp = TENSORS["inputs"]
    response = server.client.post(INFER, json={"inputs": [species, cp | {"datatype": datatype}]})
    assert response.status_code == 422
    assert f"Unknown datatype '{datatype}'" in response.json()["error"]


@pytest.mark.parametrize("id", ["", "0", None])
def test_the_id_comes_back_as_it_was_given(server, id):
    assert server.client.post(INFER, json=TENSORS | {"id": id}).json().get("id") == id


def test_an_outputs_own_choice_of_binary_outranks_the_requests(server):
    wanted = [{"name": "evolution"}, {"name": "row", "parameters": {"binary_data": False}}]
    request = TENSORS | {"parameters": {"binary_data_output": True}, "outputs": wanted}
    response = server.client.post(INFER, json=request)
    length = int(response.headers["inference-header-content-length"])
    assert json.loads(response.content[:length])["outputs"] == [
        {"name": "evolution", "shape": [1], "datatype": "BYTES"} | sized(13),
        {"name": "row", "shape": [1], "datatype": "INT64", "data": [0]},
    ]
    assert response.content[length:] == b"\x09\0\0\0Pidgeotto"
    assert response.headers["content-type"] == "application/octet-stream"


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"parameters": {"binary_data_output": "no"}}, "true or false"),
        ({"outputs": [{"name": "cp", "parameters": {"classification": 2}}]}, "'classification'"),
    ],
)
def test_a_parameter_that_cannot_be_honoured_is_refused(server, asked, words):
    assert words in server.client.post(INFER, json=TENSORS | asked).json()["error"]
