"""The real Dockerfile and Compose file, built and run by a Docker engine, on a minimal Debian.

Every test of a container belongs in this file, so that one process builds the image, once.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import httpx
import pytest
from packaging.utils import canonicalize_name

from tests.support import reference
from tests.support.callers import Caller
from tests.support.commands import ADMIN, BIN, ROOT, TOKEN, free_port, require_tool, wait_for
from tests.support.docker import BASE, IMAGE, engine_with_image
from tests.support.http import PIDGEY
from tests.support.rebalances import Game, masterfile_with_machoke

USER = 10001
PERFECT = reference.named_ivs((15, 15, 15))
STARTERS = ["gam", "linear", "svr", "tree"]
COMPOSE_ON_LOOPBACK = """
services:
  evocp:
    build: {{network: host, args: {{BASE_IMAGE: {base}}}}}
    network_mode: host
    ports: !reset []
    environment: {{EVOCP_HOST: 127.0.0.1, EVOCP_PORT: {port}}}
    healthcheck: {{interval: 1s}}
"""


@pytest.fixture(scope="module")
def engine():
    with engine_with_image() as running:
        yield running


@pytest.fixture(scope="module")
def served(engine):
    with engine.serving(admin_token=TOKEN) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    """An empty folder that belongs to the image's user."""
    os.chown(tmp_path, USER, USER)
    return tmp_path


@pytest.fixture
def writer_and_replica(engine, folder):
    """Two servers on one new volume. The first takes outcomes; the second can only read."""
    volume = f"--volume={engine.docker('volume', 'create')}:/models"
    log = f"--volume={folder}:/outcomes"
    with (
        engine.serving(volume, log, admin_token=TOKEN, outcomes="/outcomes") as writer,
        engine.serving(f"{volume}:ro") as replica,
    ):
        yield writer, replica


def train(client, **recipe):
    """The job, once it has ended."""
    recipe = {"algorithm": "linear", "simulated_rows": 500} | recipe
    path = client.post("/v1/jobs", json=recipe, headers=ADMIN).headers["location"]

    def ended():
        job = client.get(path, headers=ADMIN).json()
        return job["status"] not in ("queued", "running") and job

    return wait_for(ended)


def test_hadolint_finds_nothing():
    command = [BIN / "hadolint", "--failure-threshold=style", ROOT / "Dockerfile"]
    assert subprocess.check_output(command) == b""


def test_the_image_predicts_by_the_formula(served):
    reply = served.predict(**PIDGEY).json()
    assert reply["model"] == "formula:1"
    assert reply["evolutions"][0]["species"] == "Pidgeotto"
    assert reply["evolutions"][0]["bounds"] == {"min": 656, "max": 695}


@pytest.mark.parametrize("model", STARTERS)
def test_the_starters_were_trained_by_the_build(served, model):
    reply = served.predict(model, **PIDGEY).json()
    assert reply["model"] == f"{model}:1"
    assert 656 <= reply["evolutions"][0]["cp"] <= 695
    assert "Training" not in served.log.read_text()


def test_the_image_serves_the_page(served):
    assert served.client.get("/").headers["content-type"].startswith("text/html")


def test_the_server_is_not_root(engine, served):
    status = engine.docker("exec", served.name, "cat", "/proc/1/status")
    assert re.search(r"^Uid:(.*)", status, re.MULTILINE)[1].split() == [str(USER)] * 4


def test_the_user_owns_the_store_and_not_the_code(engine):
    def owners(folder):
        return set(engine.execute("find", folder, "-printf", r"%U\n").stdout.split())

    assert (owners("/opt"), owners("/models")) == ({"0"}, {str(USER)})


def test_training_on_a_read_only_root_is_refused(served):
    response = served.client.post("/v1/jobs", json={"algorithm": "linear"}, headers=ADMIN)
    assert (response.status_code, response.json()["code"]) == (409, "read_only_store")


def test_the_image_listens_on_its_exposed_port_and_has_no_token(engine):
    config = engine.inspect(IMAGE)["Config"]
    settings = {entry for entry in config["Env"] if entry.startswith("EVOCP_")}
    assert settings == {"EVOCP_HOST=0.0.0.0", "EVOCP_STORE=/models"}
    assert list(config["ExposedPorts"]) == ["8000/tcp"]


def test_every_dependency_is_the_pinned_version_and_no_tool_is_left(engine):
    pins = set(re.findall(r"(\S+)==(\S+)", (ROOT / "constraints.txt").read_text()))
    listing = engine.execute("sh", "-c", "ls /opt/evocp/lib/*/site-packages").stdout
    found = re.findall(r"(\S+)-(\S+)\.dist-info", listing)
    installed = {canonicalize_name(name): version for name, version in found}
    assert {name for name, _ in installed.items() - pins} == {"evocp"}
    assert not installed.keys() & {"pip", "pytest", "matplotlib"}


def test_no_module_is_compiled_at_start(engine):
    done = engine.execute("python", "-v", "-c", "import evocp.api.app, evocp.cli.main")
    sources = re.findall(r"^# code object from '?([^'\n]+)", done.stderr, re.MULTILINE)
    assert {Path(source).suffix for source in sources} == {".pyc"}


def test_the_engine_finds_it_healthy_until_it_stops_answering(engine):
    def health():
        return engine.inspect(server.name)["State"]["Health"]["Status"]

    with engine.serving("--health-interval=1s", "--health-retries=1") as server:
        wait_for(lambda: health() == "healthy")
        engine.docker("kill", "--signal=STOP", server.name)
        wait_for(lambda: health() == "unhealthy")
        engine.docker("kill", "--signal=CONT", server.name)


def test_docker_stop_finishes_the_request_in_flight_and_exits_with_zero(engine):
    body = json.dumps(PIDGEY).encode()
    with engine.serving() as server, Caller(server) as caller:
        assert caller.offer("/v1/predict", len(body))
        stop = ["docker", "stop", server.name]
        with subprocess.Popen(stop, env=engine.variables, stdout=subprocess.DEVNULL):
            wait_for(lambda: "Shutting down" in server.log.read_text())
            caller.sendall(body)
            assert "Pidgeotto" in caller.reply().text
    assert server.process.returncode == 0


def test_an_empty_folder_gets_the_starters(engine, folder):
    with engine.serving(f"--volume={folder}:/models") as server:
        assert server.predict("svr", **PIDGEY).json()["model"] == "svr:1"
    assert sorted(path.parts[-3] for path in folder.glob("*/1/weights.npz")) == STARTERS


def test_an_empty_folder_that_belongs_to_root_leaves_the_formula(engine, tmp_path):
    tmp_path.chmod(0o755)
    with engine.serving(f"--volume={tmp_path}:/models") as server:
        assert server.predict(**PIDGEY).status_code == 200
        assert server.predict("svr", **PIDGEY).json()["code"] == "unknown_model"
        assert "read-only" in server.log.read_text()


def test_a_read_only_replica_follows_its_writer(writer_and_replica):
    writer, replica = writer_and_replica
    assert replica.predict("linear", **PIDGEY).json()["model"] == "linear:1"
    assert train(writer.client, promote=True, force=True)["is_live"]
    wait_for(lambda: replica.predict("linear", **PIDGEY).json()["model"] == "linear:2")
    assert replica.predict("linear", **PIDGEY).json() == writer.predict("linear:2", **PIDGEY).json()


def test_a_writer_and_its_replica_go_through_a_whole_rebalance(
    engine, writer_and_replica, rules, data, folder
):
    writer, replica = writer_and_replica
    changes = {"Machoke": {"attack": 1.08}}
    game, machop = Game(rules, 1, changes), {"species": "Machop", "level": 20, "ivs": PERFECT}
    truth = reference.cp(game.forms["Machoke"], 20, (15, 15, 15))

    def answer():
        (machoke,) = replica.predict(**machop).json()["evolutions"]
        return machoke["cp"] == truth, "provisional" in machoke

    assert answer() == (False, False)
    outcomes = {"outcomes": game.of_each([("Machop", "Machoke")], 20)}
    writer.client.post("/v1/outcomes", json=outcomes, headers=ADMIN).raise_for_status()
    wait_for(lambda: answer() == (True, True))

    (folder / "master.json").write_text(masterfile_with_machoke(data))
    importing = ["evocp", "rules", "import", "/outcomes/master.json"]
    engine.docker("exec", writer.name, *importing)
    wait_for(lambda: answer() == (True, False))


def test_several_workers_need_only_a_writable_tmp(engine, folder):
    with engine.serving(f"--volume={folder}:/tmp", workers=2) as server:
        assert server.predict("svr", **PIDGEY).status_code == 200
        assert server.client.get("/metrics").status_code == 200
    assert server.process.returncode == 0
    assert list(folder.iterdir()) == []


def test_compose_builds_a_healthy_server_whose_store_outlasts_it(engine, tmp_path):
    port, override = free_port(), tmp_path / "override.yaml"
    override.write_text(COMPOSE_ON_LOOPBACK.format(base=BASE, port=port))
    files = [f"--file={ROOT}/deploy/compose.yaml", f"--file={override}"]
    compose = [require_tool("docker-compose"), *files]
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
        try:
            engine.run(*compose, "up", "--build", "--wait", EVOCP_ADMIN_TOKEN=TOKEN)
            assert train(client)["model"] == "linear:2"
            engine.run(*compose, "down")

            engine.run(*compose, "up", "--wait", EVOCP_WORKERS="2")
            assert "Pidgeotto" in client.post("/v1/predict?model=linear:2", json=PIDGEY).text
            assert client.get("/v1/jobs", headers=ADMIN).json()["code"] == "admin_disabled"
        finally:
            engine.run(*compose, "down")
