"""What may go live."""

import json
import shutil

import pytest

import evocp as library
from evocp import EvocpError
from evocp.store.versions import Store
from tests.support.commands import ADMIN, ROOT, wait_for
from tests.support.http import PIDGEY, assert_problem
from tests.support.in_process import evocp
from tests.support.reference import read_json
from tests.support.simulated import TEN, as_csv, evolutions, showing

SEEN = ("hp", "stardust")
STUMP = ("tree", "--set", "max_depth=1")
WILD = ("--set", "start_weight=3", "--set", "max_iter=1", "--set", "learning_rate=1e-9")


@pytest.fixture
def train_on(rules, tmp_path):
    def train_on(*options, rows=1000, seed=0, pairs=TEN, changes=None, status=0, seen=SEEN):
        made = evolutions(rules, rows, seed, pairs, changes)
        (tmp_path / "log.csv").write_text(as_csv(showing(made, *seen, "cp_new")))
        own = ("--data", "log.csv", "--name", "own", "--promote")
        return evocp("train", *options, *own, cwd=tmp_path, status=status).stderr

    return train_on


def test_a_first_version_that_is_worse_than_its_baseline_is_stored_and_not_live(train_on, tmp_path):
    assert "clearly worse than its baseline" in train_on("linear", *WILD, status=1)
    with pytest.raises(EvocpError, match="own has no live version"):
        library.load("own", store=tmp_path / "models")
    assert library.load("own:1", store=tmp_path / "models").id == "own:1"
    assert (
        "own:1 is live (forced)"
        in evocp("models", "promote", "own:1", "--force", cwd=tmp_path).stderr
    )


def test_own_data_is_held_to_the_live_version(train_on, tmp_path):
    train_on("gam")
    assert "worse than own:1" in train_on(*STUMP, status=1)
    assert "worse than own:1" in train_on(*STUMP, seed=1, status=1)
    assert "worse than own:1" in evocp("models", "promote", "own:3", cwd=tmp_path, status=1).stderr
    fewer = {name: TEN[name] for name in list(TEN)[2:]}
    assert "not answer for Pidgey and Rattata" in train_on("gam", pairs=fewer, status=1)
    assert "It needs hp" in train_on("gam", "--features", "hp", status=1)
    assert "own:6 is live" in train_on("gam", seed=2)
    stronger = {target: {"attack": 1.1} for target in TEN.values()}
    assert "own:7 is live" in train_on("gam", rows=200, changes=stronger)


def test_a_version_that_loses_by_not_using_a_field_is_refused(train_on):
    train_on("gam")
    assert "worse than own:1" in train_on("gam", rows=60, seed=1, seen=(), status=1)


def test_a_starter_is_held_to_the_live_one_over_http_and_each_change_is_kept(admin_server, store):
    def promote(**body):
        return admin_server.client.put("/v1/models/tree/live", json=body, headers=ADMIN)

    job = {"algorithm": "tree", "parameters": {"max_depth": 1}, "promote": True}
    place = admin_server.client.post("/v1/jobs", json=job, headers=ADMIN).headers["location"]
    wait_for(lambda: admin_server.client.get(place, headers=ADMIN).json()["status"] == "failed")
    (job,) = admin_server.client.get("/v1/jobs", headers=ADMIN).json()["jobs"]
    assert (job["model"], job["is_live"]) == ("tree:2", False)
    assert "clearly worse than tree:1" in job["error"]

    assert_problem(promote(version=2), 409, "promotion_refused", "errs by")
    assert admin_server.predict("tree", **PIDGEY).json()["model"] == "tree:1"
    assert promote(version=2, force=True).json()["live"] == 2
    history = admin_server.client.post("/v1/models/tree/rollback", headers=ADMIN).json()["history"]
    assert [(one["version"], one["action"]) for one in history] == [
        (1, "promoted"),
        (2, "forced"),
        (1, "rolled_back"),
    ]
    assert read_json(evocp("models", "show", "tree", "--json", store=store))["history"] == history
    assert "tree:1 is live (rolled back), in place of tree:2." in admin_server.log.read_text()


def test_another_seed_is_within_noise(store):
    assert "gam:2 is live" in evocp("train", "gam", "--seed", 7, "--promote", store=store).stderr


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("harm", ["remove the live version", "empty the pointer", "remove it"])
def test_a_version_that_was_never_promoted_never_goes_live(store, tmp_path, format, harm):
    if format == 1:
        store = shutil.copytree(ROOT / "tests/store/released/format-1/models", tmp_path / "old")
    shutil.copytree(store / "gam/1", store / "gam/2")
    if harm == "remove the live version":
        shutil.rmtree(store / "gam/1")
    elif harm == "empty the pointer":
        (store / "gam/state.json").write_text(json.dumps({}))
    elif format == 1:  # It has no pointer to remove, and version 1 is live.
        assert Store(store).live_version("gam") == 1
        return
    else:
        (store / "gam/state.json").unlink()
    with pytest.raises(EvocpError, match="Promote"):
        library.load("gam", store=store)
    assert "gam" in evocp("models", "verify", "gam", store=store, status=1).stdout
