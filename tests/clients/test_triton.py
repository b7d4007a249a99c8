"""/v2, through NVIDIA's tritonclient."""

import sys
from importlib.metadata import version

import numpy as np
import pytest
from tritonclient.http import InferenceServerClient, InferInput, InferRequestedOutput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from tests.clients.manual import example, run, shown_output
from tests.support.commands import evocp, serving

MODELS = ["formula", "linear", "tree", "svr", "gam"]
BOX = {"species": ["Pidgey", "Tauros", "Eevee", "Flabébé"], "cp": [366, 900, 770, 500]}


def connect(server):
    return InferenceServerClient(server.url.removeprefix("http://"))


@pytest.fixture
def triton(server):
    with connect(server) as client:
        yield client


def tensors(columns, shape=(-1,), binary=True):
    inputs = []
    for name, values in columns.items():
        array = np.asarray(values).reshape(shape)
        if array.dtype.kind == "U":
            array = array.astype(object)
        inputs.append(InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype)))
        inputs[-1].set_data_from_numpy(array, binary_data=binary)
    return inputs


def rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def evolutions(result):
    names = [output["name"] for output in result.get_response()["outputs"]]
    columns = {name: result.as_numpy(name).tolist() for name in names}
    return rows({name: list(map(as_text, values)) for name, values in columns.items()})


def as_text(value):
    return value.decode() if isinstance(value, bytes) else value


def from_v1(server, pokemon, **query):
    """What /v1 answers, laid out as `evolutions` gives it."""
    return [
        {"row": row, "evolution": found["species"]}
        | {name: found[name] for name in ("cp", "low", "high")}
        | found.get("bounds", {})
        | {f"fits_{league}": chance for league, chance in found.get("fits", {}).items()}
        | {"requires": found.get("requires", ""), "provisional": "provisional" in found}
        for row, result in enumerate(server.results(pokemon, **query))
        for found in result["evolutions"]
    ]


def refusal(call, *arguments, **options):
    with pytest.raises(InferenceServerException) as raised:
        call(*arguments, **options)
    return int(raised.value.status()), raised.value.message()


def test_the_example_prints_what_the_page_shows(server, tmp_path):
    code = example("Open Inference Protocol", "python", server)
    assert run(sys.executable, "-c", code, cwd=tmp_path) == shown_output("Open Inference Protocol")


def test_the_server_is_live_and_ready(triton):
    assert triton.is_server_live()
    assert triton.is_server_ready()


def test_the_server_claims_binary_tensors(triton):
    expected = {"name": "evocp", "version": version("evocp"), "extensions": ["binary_tensor_data"]}
    assert triton.get_server_metadata() == expected


@pytest.mark.parametrize(
    ("name", "number", "ready"),
    [("formula", "", True), ("svr", "1", True), ("svr", "2", False), ("nothing", "", False)],
)
def test_only_a_model_that_exists_is_ready(triton, name, number, ready):
    assert triton.is_model_ready(name, number) is ready


def test_the_metadata_lists_an_input_for_each_field_of_a_request(triton, server):
    schemas = server.client.get("/openapi.json").json()["components"]["schemas"]
    fields = schemas["Pokemon"]["properties"].keys() - {"ivs"}
    described = {one["name"]: one["datatype"] for one in triton.get_model_metadata("svr")["inputs"]}
    assert described.keys() == fields | {"attack_iv", "defense_iv", "stamina_iv"}
    kinds = {"species": "BYTES", "cp": "INT64", "level": "FP64", "lucky": "BOOL"}
    assert described.items() >= kinds.items()


@pytest.mark.parametrize("model", ["formula", "svr"])
def test_the_metadata_describes_the_outputs_that_come(triton, model):
    described = triton.get_model_metadata(model)["outputs"]
    outputs = triton.infer(model, tensors(BOX)).get_response()["outputs"]
    assert described == [
        {"name": output["name"], "datatype": output["datatype"], "shape": [-1]}
        for output in outputs
    ]


@pytest.mark.parametrize("stages", ["next", "all"])
@pytest.mark.parametrize("model", MODELS)
def test_inference_equals_v1(triton, server, model, stages):
    found = evolutions(triton.infer(model, tensors(BOX), parameters={"stages": stages}))
    assert found == from_v1(server, rows(BOX), model=model, stages=stages)
    assert {entry["row"] for entry in found} == {0, 2, 3}


@pytest.mark.parametrize(
    ("species", "cp", "field", "value", "unknown"),
    [
        ("Pidgey", 366, "hp", 81, 0),
        ("Pidgey", 366, "stardust", 2500, 0),
        ("Pidgey", 366, "level", 20.0, 0.0),
        ("Pidgey", 366, "level", 20.0, np.nan),
        ("Pidgey", 366, "evolves_to", "Pidgeot", ""),
        ("Kirlia", 500, "gender", "female", ""),
    ],
)
def test_an_optional_tensor_counts_in_the_rows_that_have_a_value(
    triton, server, species, cp, field, value, unknown
):
    columns = {"species": [species] * 2, "cp": [cp] * 2, field: [value, unknown]}
    plain = {"species": species, "cp": cp}
    found = evolutions(triton.infer("formula", tensors(columns)))
    assert found == from_v1(server, [plain | {field: value}, plain])
    assert found != from_v1(server, [plain, plain])


def test_a_flag_counts_in_its_own_row(triton, server):
    # Level 20 costs 2,500 stardust, or half of that when lucky.
    columns = {"species": ["Pidgey"] * 2, "cp": [366] * 2}
    columns |= {"stardust": [1250, 2500], "lucky": [True, False]}
    found = evolutions(triton.infer("formula", tensors(columns)))
    assert found == from_v1(server, rows(columns))
    assert found[0]["max"] != found[1]["max"]


def test_an_iv_of_zero_is_known_and_one_of_minus_one_is_not(triton, server):
    # A level 20 Pidgey with no IVs: floor(85 * sqrt(73 * 120) * 0.5974**2 / 10).
    plain = {"species": "Pidgey", "cp": 283}
    columns = {name: [value] * 2 for name, value in plain.items()}
    columns |= {name: [0, -1] for name in ("attack_iv", "defense_iv", "stamina_iv")}
    known, unknown = evolutions(triton.infer("formula", tensors(columns)))
    ivs = {"attack": 0, "defense": 0, "stamina": 0}
    assert [known, unknown] == from_v1(server, [plain | {"ivs": ivs}, plain])
    assert known["min"] == known["max"]
    assert unknown["min"] < unknown["max"]


def test_columns_shaped_n_by_1_are_read_like_flat_ones(triton, server):
    result = triton.infer("svr", tensors(BOX, shape=(-1, 1)))
    assert evolutions(result) == from_v1(server, rows(BOX), model="svr")


@pytest.mark.parametrize(
    "dtype", [np.int16, np.int32, np.uint16, np.uint64, np.float16, np.float32]
)
def test_any_numeric_datatype_will_do(triton, server, dtype):
    result = triton.infer("formula", tensors(BOX | {"cp": np.array(BOX["cp"], dtype)}))
    assert evolutions(result) == from_v1(server, rows(BOX))


def test_pokemon_that_do_not_evolve_give_empty_outputs(triton):
    result = triton.infer("formula", tensors({"species": ["Tauros"], "cp": [900]}))
    assert result.as_numpy("cp").shape == result.as_numpy("evolution").shape == (0,)


@pytest.mark.parametrize("binary", [False, True])
def test_only_the_requested_outputs_come_with_the_requests_id(triton, server, binary):
    outputs = [InferRequestedOutput(name, binary_data=binary) for name in ("high", "row")]
    result = triton.infer("formula", tensors(BOX), outputs=outputs, request_id="box-7")
    expected = from_v1(server, rows(BOX))
    assert evolutions(result) == [{"high": each["high"], "row": each["row"]} for each in expected]
    assert result.get_response()["id"] == "box-7"


@pytest.mark.parametrize(
    ("outputs", "text"),
    [
        (None, b"Floette"),
        ([InferRequestedOutput("evolution")], b"Floette"),
        ([InferRequestedOutput("evolution", binary_data=False)], "Floette"),
    ],
)
def test_text_comes_as_bytes_unless_json_is_asked_for(triton, outputs, text):
    assert triton.infer("formula", tensors(BOX), outputs=outputs).as_numpy("evolution")[-1] == text


def test_a_version_can_be_fixed_and_the_live_one_is_the_default(store, tmp_path):
    evocp("train", "tree", "--set", "max_depth=1", store=store)
    with serving(tmp_path, store=store) as server, connect(server) as triton:
        assert triton.get_model_metadata("tree", "2")["versions"] == ["1", "2"]
        live, fixed = (triton.infer("tree", tensors(BOX), number) for number in ("", "2"))
        assert [each.get_response()["model_version"] for each in (live, fixed)] == ["1", "2"]
        assert evolutions(fixed) == from_v1(server, rows(BOX), model="tree:2")
        assert evolutions(fixed) != evolutions(live)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"species": ["Eevee", "Pidgy"], "cp": [500, 366]}, "Row 1: Unknown species 'Pidgy'"),
        ({"species": ["Pidgey"], "cp": [9000]}, "Row 0: "),
        ({"species": ["Pidgey"]}, "cp is missing"),
        ({"species": ["Pidgey"], "cp": [366, 367]}, "species has 1, cp has 2"),
        ({"species": ["Pidgey"], "cp": ["366"]}, "cp should be INT64"),
        ({"species": ["Pidgey"], "cp": [366], "candy": [12]}, "Unknown input 'candy'"),
    ],
)
def test_a_bad_input_is_explained(triton, columns, message):
    status, said = refusal(triton.infer, "formula", tensors(columns))
    assert status == 422
    assert message in said


def test_a_matrix_is_refused(triton):
    assert refusal(triton.infer, "formula", tensors(BOX, shape=(2, 2))) == (
        422,
        "species has 4 values, so its shape must be [4], not [2, 2].",
    )


def test_a_learned_model_has_no_certain_bounds_to_ask_for(triton):
    status, said = refusal(triton.infer, "svr", tensors(BOX), outputs=[InferRequestedOutput("min")])
    assert status == 422
    assert said.startswith("Unknown output 'min'")


def test_an_unknown_model_or_version_is_not_found(triton):
    status, said = refusal(triton.get_model_metadata, "nothing")
    assert status == 404
    assert said.startswith("Unknown model 'nothing'")
    assert refusal(triton.infer, "svr", tensors(BOX), "9") == (404, "svr has no version 9, only 1.")


@pytest.mark.parametrize("size", [0, 1, 10_000])
def test_binary_and_json_tensors_are_answered_alike_and_can_be_mixed(triton, size):
    species = {"species": np.array(["Flabébé"] * size, dtype=object)}
    numbers = {"cp": np.full(size, 500), "lucky": np.full(size, False)}
    plain = triton.infer("svr", tensors(species | numbers, binary=False))
    assert len(evolutions(plain)) == size
    for inputs in (tensors(species | numbers), tensors(species, binary=False) + tensors(numbers)):
        assert evolutions(triton.infer("svr", inputs)) == evolutions(plain)


def test_binary_tensors_have_the_same_limit(triton):
    columns = {"species": ["Pidgey"] * 10_001, "cp": [366] * 10_001}
    status, said = refusal(triton.infer, "formula", tensors(columns))
    assert status == 413
    assert "10000" in said


@pytest.mark.parametrize("algorithm", ["gzip", "deflate"])
def test_a_request_can_be_compressed(triton, server, algorithm):
    result = triton.infer("formula", tensors(BOX), request_compression_algorithm=algorithm)
    assert evolutions(result) == from_v1(server, rows(BOX))
