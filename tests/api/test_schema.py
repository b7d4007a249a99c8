import json
import subprocess

import pytest

from evocp import ErrorCode
from tests.support.commands import BIN, ROOT, TOKEN, evocp, serving


@pytest.fixture(scope="module")
def schema():
    return json.loads((ROOT / "docs/openapi.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def operations(schema):
    return [(path, one) for path, methods in schema["paths"].items() for one in methods.values()]


def test_the_committed_schema_is_current(schema, server):
    assert json.loads(evocp("openapi").stdout) == schema, "run `make openapi`"
    assert server.client.get("/openapi.json").json() == schema
    assert server.client.get("/docs").is_success


def test_operations_have_short_unique_ids_and_descriptions(operations):
    ids = [operation["operationId"] for _, operation in operations]
    assert len(set(ids)) == len(ids)
    assert max(map(len, ids)) <= 20
    assert all(operation["description"] for _, operation in operations)


def test_no_model_would_trip_a_client_generator(schema):
    models = schema["components"]["schemas"]
    assert not [name for name in models if "-" in name or "__" in name or "ValidationError" in name]
    assert models["ErrorCode"]["enum"] == list(ErrorCode)


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("Pokemon", "/v1/predict"),
        ("BatchRequest", "/v1/predict/batch"),
        ("InferenceRequest", "/v2/models/formula/infer"),
    ],
)
def test_the_examples_are_real(schema, server, model, path):
    (example,) = schema["components"]["schemas"][model]["examples"]
    response = server.client.post(path, json=example)
    assert "Pidgeotto" in response.text
    assert "error" not in response.text


def test_schemathesis_finds_no_server_error_and_no_undescribed_reply(store, tmp_path):
    conforming = ("status_code", "content_type", "response_headers", "response_schema")
    checks = ",".join(["not_a_server_error", *(f"{part}_conformance" for part in conforming)])
    with serving(tmp_path, store=store, admin_token=TOKEN, job_queue=1) as server:
        done = subprocess.run(
            [
                *(BIN / "schemathesis", "run", f"{server.url}/openapi.json", "--checks", checks),
                *(
                    "--header",
                    f"Authorization: Bearer {TOKEN}",
                    "--seed",
                    "0",
                    "--max-examples",
                    "25",
                ),
                *(
                    "--phases",
                    "examples,coverage,fuzzing",
                    "--generation-database",
                    "none",
                    "--no-color",
                ),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout
