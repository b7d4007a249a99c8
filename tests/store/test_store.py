import errno
import gc
import hashlib
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import weakref

import joblib
import numpy as np
import pytest
from sklearn.base import clone

import evocp as library
from evocp import EvocpError
from evocp.evaluation.gate import promote
from evocp.store.registry import Registry
from evocp.store.versions import Store
from tests.support.commands import EVOCP, ROOT, environment, serving
from tests.support.http import PIDGEY, assert_problem
from tests.support.in_process import evocp
from tests.support.reference import read_csv, read_json

FILES = ["manifest.json", "model.joblib", "weights.npz"]
RELEASES = sorted((ROOT / "tests/store/released").iterdir())

# Publishes a copy of svr:1, and is killed at its nth step that touches the file system.
DOOMED_WRITER = """
import os, pathlib, sys
import filelock
from evocp.evaluation.gate import promote
from evocp.store.registry import Registry
from evocp.store.versions import Store
root, steps = pathlib.Path(sys.argv[1]), [int(sys.argv[2])]
files = {path.name: path.read_bytes() for path in (root / "svr/1").iterdir()}
def count(event, arguments):
    if event == "open" or event.startswith(("os.", "shutil.")) and event != "os.kill":
        steps[0] -= 1
        if steps[0] == 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
Store(root).publish(sys.argv[3], files)
"""


def add_version(root, name="svr", like="svr"):
    return Store(root).publish(
        name, {file: (root / like / "1" / file).read_bytes() for file in FILES}
    )


def reseal(folder, **changes):
    """Rewrite a manifest so that its hashes and checksum hold, as a deliberate tamperer would."""
    manifest = json.loads((folder / "manifest.json").read_text()) | changes
    del manifest["checksum"]
    manifest["files"] = {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in FILES[1:]
    }
    manifest["checksum"] = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_the_life_of_a_version(store):
    def models(*arguments, status=0):
        return evocp("models", *arguments, store=store, status=status)

    def live():
        return library.load("svr", store=store).id

    assert [add_version(store), add_version(store)] == [2, 3]
    assert live() == "svr:1"
    assert "was live before" in models("rollback", "svr", status=1).stderr
    models("promote", "svr:2")
    models("promote", "svr", 3)
    assert live() == "svr:3"
    assert "is live" in models("delete", "svr:3", status=1).stderr
    models("delete", "svr:2")
    models("rollback", "svr")
    assert live() == "svr:1"
    models("delete", "svr:3")
    assert add_version(store) == 4
    (svr,) = [one for one in read_json(models("list", "--json")) if one["name"] == "svr"]
    assert (svr["live"], svr["versions"]) == (1, [1, 4])


def test_a_manifest_holds_no_path_and_no_rows(store):
    text = (store / "svr/1/manifest.json").read_text()
    assert sorted(path.name for path in (store / "svr/1").iterdir()) == FILES
    assert str(store.parent.parent) not in text
    assert len(text) < 6000
    assert json.loads(text)["libraries"].keys() >= {"numpy", "scikit-learn"}


@pytest.mark.parametrize("name", ["svr", "new"])
def test_a_writer_killed_at_any_step_leaves_only_whole_versions(store, rules, name):
    before = Store(store).versions(name)
    for step in range(1, 200):
        writer = subprocess.run([sys.executable, "-c", DOOMED_WRITER, store, str(step), name])
        versions = Store(store).versions(name)
        assert set(versions) >= set(before)
        for version in versions:
            Store(store).artifact(name, version).load(rules)
        assert Store(store).live_version(name) == (1 if name == "svr" else None)
        before = versions
        if writer.returncode == 0:
            break
        assert writer.returncode == -9
    assert 15 < step < 199
    assert not (store / ".scratch").exists()


@pytest.mark.parametrize("failing", range(3))
def test_a_full_disk_stores_nothing_and_loses_nothing(store, monkeypatch, failing):
    calls, fsync = iter(range(99)), os.fsync

    def filling(descriptor):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    before = sorted(store.rglob("*"))
    monkeypatch.setattr(os, "fsync", filling)
    with pytest.raises(EvocpError, match="No space left"):
        add_version(store)
    assert sorted(store.rglob("*")) == before
    assert add_version(store) == 2


def test_training_that_the_system_stops_from_writing_says_so(store):
    limited = [
        "sh",
        "-c",
        'ulimit -f 8; exec "$@"',
        "sh",
        EVOCP,
        "train",
        "svr",
        "--simulated-rows",
        "500",
    ]
    done = subprocess.run(limited, env=environment(store=store), capture_output=True, text=True)
    assert done.stderr.endswith("Cannot write to the model store: File too large.\n")
    assert Store(store).versions("svr") == [1]


def test_eight_racing_trainers_each_get_a_version_of_their_own(tmp_path, rules):
    command = [EVOCP, "train", "linear", "--simulated-rows", "300", "--store", tmp_path, "--seed"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    trainers = [subprocess.Popen([*command, str(seed)], **quiet) for seed in range(8)]
    assert [trainer.wait() for trainer in trainers] == [0] * 8
    artifacts = [Store(tmp_path).artifact("linear", version) for version in range(1, 9)]
    assert sorted(artifact.manifest().seed for artifact in artifacts) == list(range(8))
    assert all(artifact.load(rules) for artifact in artifacts)


def test_damage_takes_out_only_its_own_version(store, tmp_path):
    damages = {
        "cut short": lambda path: path.write_bytes(path.read_bytes()[:200]),
        "altered": lambda path: path.write_bytes(path.read_bytes().replace(b"0", b"1", 1)),
        "missing": lambda path: path.unlink(),
    }
    damaged = {}
    for file in FILES:
        for damage in damages.values():
            damaged[version := add_version(store)] = file
            damage(store / f"svr/{version}" / file)
    damaged[version := add_version(store)] = "newer release"
    reseal(store / f"svr/{version}", format_version=99)
    (store / "tree/1/weights.npz").write_bytes(b"")
    (store / "gam/state.json").write_text("{")

    with serving(tmp_path, store=store) as server:
        for version, cause in damaged.items():
            assert_problem(
                server.predict(f"svr:{version}", **PIDGEY), 503, "model_unavailable", cause
            )
        assert_problem(server.predict("tree", **PIDGEY), 503, "model_unavailable", "tree:1")
        assert_problem(server.predict("gam", **PIDGEY), 503, "model_unavailable", "state.json")
        assert all(
            server.predict(model, **PIDGEY).is_success for model in ("svr", "linear", "gam:1")
        )
        listed = server.client.get("/v1/models").json()["models"]
        assert [model["name"] for model in listed if model["error"]] == ["gam", "tree"]

    verdicts = read_json(evocp("models", "verify", "svr", "--json", store=store, status=1))
    assert [one["model"] for one in verdicts if one["ok"]] == ["svr:1"]
    assert (
        "Nothing was changed" in evocp("models", "promote", "svr:2", store=store, status=1).stderr
    )
    evocp("models", "promote", "gam:1", store=store)
    assert library.load("gam", store=store).id == "gam:1"


def test_a_damaged_pointer_is_reported_and_brings_no_number_back(store, rules):
    Store(store).delete("svr", add_version(store))
    (store / "svr/state.json").write_text("")
    assert "state.json" in evocp("models", "verify", "svr", store=store, status=1).stdout
    promote(Registry(Store(store)), "svr", 1)
    assert add_version(store) == 3


def test_a_damaged_live_version_gives_way_to_the_one_live_before_it(store, rules, caplog):
    promote(Registry(Store(store)), "svr", add_version(store))
    (store / "svr/2/weights.npz").unlink()
    assert library.load("svr", store=store).id == "svr:1"
    assert "svr:2 cannot be used" in caplog.text


def test_weights_changed_under_valid_hashes_fail_their_probes(store):
    with np.load(store / "svr/1/weights.npz") as npz:
        arrays = dict(npz)
    np.savez(store / "svr/1/weights.npz", **arrays | {"kernel.dual": arrays["kernel.dual"] * 2})
    reseal(store / "svr/1")
    assert "probe rows" in evocp("models", "verify", "svr", store=store, status=1).stdout


def test_a_planted_pickle_runs_only_under_verify_pipeline(store, tmp_path):
    marker = tmp_path / "ran"

    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(marker),)

    (store / "svr/1/model.joblib").write_bytes(pickle.dumps(Planted()))
    np.savez(content := io.BytesIO(), **{"kernel.value": np.array([Planted()], dtype=object)})
    (store / "tree/1/weights.npz").write_bytes(content.getvalue())
    reseal(store / "svr/1")
    reseal(store / "tree/1")

    with serving(tmp_path, store=store) as server:
        assert server.predict("svr", **PIDGEY).is_success
        assert_problem(server.predict("tree", **PIDGEY), 503, "model_unavailable")
    for command in (["models", "verify", "svr"], ["evaluate"], ["report", "svr"]):
        evocp(*command, cwd=tmp_path)
    assert not marker.exists()
    evocp("models", "verify", "linear", "--pipeline", store=store)
    evocp("models", "verify", "svr", "--pipeline", store=store, status=1)
    assert marker.exists()


@pytest.mark.parametrize("name", ["../outside", "svr/../../outside", "..", "{outside}", ".scratch"])
def test_a_name_cannot_reach_outside_the_store(store, rules, name):
    outside = (store / "gam").rename(store.parent / "outside")
    name = name.format(outside=outside)
    for attempt in (
        lambda: library.load(name, store=store),
        lambda: promote(Registry(Store(store)), name, 1),
        lambda: Store(store).delete(name, 1),
        lambda: Registry(Store(store)).rollback(name),
    ):
        with pytest.raises(EvocpError, match="Unknown model"):
            attempt()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_store_gives_the_predictions_that_it_always_gave(release):
    expected = json.loads((release / "predictions.json").read_text(encoding="utf-8"))
    assert sorted(expected["results"]) == Store(release / "models").names()
    for name, results in expected["results"].items():
        model = library.load(name, store=release / "models", rules=release / "rules")
        assert [
            result["error"]["code"]
            if "error" in result
            else [list(one.values())[:4] for one in result["evolutions"]]
            for result in model.predict_batch(expected["pokemon"], stages="all")["results"]
        ] == results


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_stores_pipelines_open_and_it_can_be_added_to(release, tmp_path):
    shutil.copytree(release, tmp_path, dirs_exist_ok=True)
    settings = {"cwd": tmp_path, "rules": "rules"}
    evocp("models", "verify", "--pipeline", **settings)
    for path in (tmp_path / "models").glob("*/*/model.joblib"):
        assert clone(joblib.load(path)).get_params()
    for name in ("svr", "made-up-linear"):
        evocp("report", name, **settings)
    evocp("train", "gam", "--promote", **settings)
    history = read_json(evocp("models", "show", "gam", "--json", **settings))["history"]
    assert [one["version"] for one in history] == [1, 2]


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_a_released_stores_outcomes_and_estimators_are_whole(release, tmp_path):
    shutil.copytree(release, tmp_path, dirs_exist_ok=True)
    evocp("outcomes", "export", "--out", "export.csv", cwd=tmp_path)
    exported, expected = (
        read_csv((tmp_path / name).read_text(encoding="utf-8"))
        for name in ("export.csv", "outcomes.csv")
    )
    assert all(one.items() >= own.items() for one, own in zip(exported, expected, strict=True))

    expected = json.loads((release / "predictions.json").read_text(encoding="utf-8"))
    for name, results in expected["results"].items():
        estimator = joblib.load(release / "models" / name / "1/model.joblib")
        assert estimator.predict([expected["pokemon"][1]]).tolist() == [results[1][0][1]]


def test_loaded_versions_are_bounded_by_their_size(store, rules, monkeypatch):
    monkeypatch.setattr("evocp.store.registry._MOST_BYTES", 4 * 2**20)
    registry = Registry(Store(store))
    models = [weakref.ref(registry.get(f"svr:{add_version(store)}")) for _ in range(30)]
    gc.collect()
    assert 2 <= sum(model() is not None for model in models) <= 8
