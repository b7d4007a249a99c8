"""The client that openapi-python-client generates, used as docs/clients.md shows."""

import json
import sys

import pytest

from tests.clients.manual import example, run, shown_output

_ROUND_TRIP = """
import asyncio, importlib, json, sys
from evocp_client import Client

url, module, arguments = sys.argv[1:]
route = importlib.import_module(f"evocp_client.api.{module}")

async def call():
    async with Client(url, raise_on_unexpected_status=True) as client:
        return await route.asyncio(client=client, **json.loads(arguments))

reply = asyncio.run(call())
print(json.dumps([type(reply).__name__, reply.to_dict()]))
"""
_BATCH = """
import sys
from evocp_client import Client
from evocp_client.api.predictions import predict_batch
from evocp_client.models import BatchRequest, Pokemon

body = BatchRequest([Pokemon(species="Pidgey", cp=366), Pokemon(species="Pidgy", cp=366)])
with Client(sys.argv[1]) as client:
    good, bad = predict_batch.sync(client=client, body=body, model="svr").results
print(good.evolutions[0].species, bad.error.code)
"""
_OTHER_ROUTES = """
import io, sys
from evocp_client import Client
from evocp_client.api.predictions import list_candidates, predict, predict_csv
from evocp_client.models import Pokemon
from evocp_client.types import File

with Client(sys.argv[1]) as client:
    print(list_candidates.sync(client=client, body=Pokemon(species="Pidgey", cp=366, hp=81)).count)
    print(predict.sync(client=client, body=Pokemon(species="Pidgy", cp=366)).code)
    box = io.BytesIO("Name,CP\\nFlabébé,500\\n".encode())
    print("Florges" in predict_csv.sync(client=client, body=File(box)))
"""
_SHORTLIST = """
import csv, io, sys, httpx
from evocp_client import Client
from evocp_client.api.predictions import predict_csv
from evocp_client.models import PredictCsvShortlistType0 as League, Shortlist
from evocp_client.types import File

box = b"species,level,ivs\\nMudkip,15,0/14/13\\nShadow Zubat,8,15/2/3\\nPidgy,,"
with Client(sys.argv[1]) as client:
    table = predict_csv.sync(client=client, body=File(io.BytesIO(box)), shortlist=League.GREAT)
best = next(csv.DictReader(io.StringIO(table)))
print(best["outcome"], best["great_rank"])
url, headers = f"{sys.argv[1]}/v1/predict/csv?shortlist=great", {"Accept": "application/json"}
reply = httpx.post(url, content=box, headers=headers).json()
assert Shortlist.from_dict(reply).to_dict() == reply
"""
_TRAINING = """
import os, sys, time
from evocp_client import AuthenticatedClient
from evocp_client.api.jobs import get_job, start_job
from evocp_client.models import Algorithm, JobRequest, JobStatus

with AuthenticatedClient(sys.argv[1], os.environ["EVOCP_ADMIN_TOKEN"]) as client:
    job = start_job.sync(client=client, body=JobRequest(Algorithm.LINEAR, simulated_rows=500))
    while job.status in (JobStatus.QUEUED, JobStatus.RUNNING):
        time.sleep(0.2)
        job = get_job.sync(job.id, client=client)
print(job.status, job.model)
"""


@pytest.fixture(scope="module")
def project(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python-client")
    run("sh", "-ec", example("Python", "sh", server), cwd=folder)
    return folder


def test_every_operation_is_generated(project, server):
    paths = server.client.get("/openapi.json").json()["paths"]
    operations = {
        operation["operationId"] for path in paths.values() for operation in path.values()
    }
    assert {module.stem for module in project.glob("evocp_client/api/*/[!_]*.py")} == operations


def test_the_example_prints_what_the_page_shows(project, server):
    code = example("Python", "python", server)
    assert run(sys.executable, "-c", code, cwd=project) == shown_output("Python")


def test_candidates_a_refusal_and_a_file(project, server):
    printed = run(sys.executable, "-c", _OTHER_ROUTES, server.url, cwd=project)
    assert printed.split() == ["53", "unknown_species", "True"]


def test_a_batch_has_answers_and_errors(project, server):
    printed = run(sys.executable, "-c", _BATCH, server.url, cwd=project)
    assert printed == "Pidgeotto unknown_species\n"


def test_a_shortlist_comes_as_csv_and_its_json_is_read_whole(project, server):
    assert run(sys.executable, "-c", _SHORTLIST, server.url, cwd=project) == "Swampert 9\n"


def test_a_training_job_can_be_started_and_followed(project, admin_server):
    command = [sys.executable, "-c", _TRAINING, admin_server.url]
    assert run(*command, cwd=project) == "succeeded linear:2\n"


@pytest.mark.parametrize(
    ("module", "arguments", "path", "kind"),
    [
        ("species.get_species", {"name": "Mr. Mime"}, "/v1/species/Mr. Mime", "Species"),
        ("species.get_species", {"name": "Eevee"}, "/v1/species/Eevee", "Species"),
        ("species.search_species", {"q": "pidg"}, "/v1/species?q=pidg", "SpeciesList"),
        (
            "species.get_ranks",
            {"name": "Mew", "cap": 2500},
            "/v1/species/Mew/ranks?cap=2500",
            "RankList",
        ),
        ("models.list_models", {}, "/v1/models", "ModelList"),
        ("models.get_model", {"name": "nothing"}, "/v1/models/nothing", "Problem"),
        ("open_inference.v2_model", {"name": "svr"}, "/v2/models/svr", "ModelMetadata"),
    ],
)
def test_the_asynchronous_client_reads_a_reply_whole(
    project, server, module, arguments, path, kind
):
    command = [sys.executable, "-c", _ROUND_TRIP, server.url, module, json.dumps(arguments)]
    read = run(*command, cwd=project).replace("+00:00", "Z")
    assert json.loads(read) == [kind, server.client.get(path).json()]
