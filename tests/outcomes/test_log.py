"""The outcome log under locks, crashes, damage, wrong clocks and backups."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.support.commands import (
    ADMIN,
    EVOCP,
    ROOT,
    TOKEN,
    environment,
    require_tool,
    serving,
    wait_for,
)
from tests.support.http import assert_problem
from tests.support.in_process import evocp
from tests.support.rebalances import Game, Service
from tests.support.reference import read_csv, read_json

GOOD = {"species": "Pidgey", "cp": 352, "hp": 77, "cp_new": 633}
# Root writes anywhere, until it gives up the capability to.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
DOOMED_WRITER = """
import os, sys
from pathlib import Path
from evocp.store.outcome_log import OutcomeLog, StoredOutcome

class Dying(list):
    def __iter__(self):
        yield from [StoredOutcome(None, 1e9, "Pidgey", "Pidgeotto", "x" * 4000)] * 20_000
        os.kill(os.getpid(), 9)

OutcomeLog(Path(sys.argv[1]), None).add(Dying([None]), 10**6)
"""


def post(server, outcomes):
    return server.client.post("/v1/outcomes", json={"outcomes": outcomes}, headers=ADMIN)


def rows_of(store):
    with closing(sqlite3.connect(store / "outcomes.sqlite")) as database:
        return database.execute("SELECT id, time, species, evolution FROM outcomes").fetchall()


def test_a_commit_is_synced_before_the_command_says_so(tmp_path):
    (tmp_path / "log.csv").write_text("species,cp,cp_new\nPidgey,352,633\n")
    Service(tmp_path / "models").report([GOOD])
    # While another connection is open, nothing but the commit itself can sync the new row.
    with closing(sqlite3.connect(tmp_path / "models/outcomes.sqlite")) as reader:
        reader.execute("SELECT count(*) FROM outcomes").fetchall()
        trace = [
            require_tool("strace"),
            "-y",
            "-e",
            "fsync,fdatasync,pwrite64,write",
            "-o",
            "trace",
        ]
        command = [*trace, EVOCP, "outcomes", "add", "log.csv"]
        subprocess.run(command, cwd=tmp_path, env=environment(), check=True, capture_output=True)
    calls = (tmp_path / "trace").read_text().partition("Stored 1")[0].splitlines()
    assert [call for call in calls if "sqlite-wal" in call][-1].startswith(("fsync", "fdatasync"))


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_read_only_reader_gets_the_last_commit(tmp_path, is_killed):
    Service(tmp_path).report([GOOD] * 3)
    if is_killed:
        assert subprocess.run([sys.executable, "-c", DOOMED_WRITER, tmp_path]).returncode == -9
        assert max(path.stat().st_size for path in tmp_path.glob("outcomes.*")) > 10**7
    for path in (*tmp_path.iterdir(), tmp_path):
        path.chmod(0o555)
    command = [*UNPRIVILEGED, EVOCP, "monitor", "--json"]
    done = subprocess.run(command, env=environment(store=tmp_path), capture_output=True, text=True)
    tmp_path.chmod(0o755)
    assert read_json(done)["outcomes"] == 3, done.stderr


def test_no_route_waits_for_a_locked_log_unless_it_needs_it(admin_server, store):
    client = admin_server.client
    post(admin_server, [GOOD])

    def abandon(number):
        with suppress(httpx.TimeoutException):
            method, path = [("GET", "/v1/monitor"), ("POST", "/v1/outcomes")][number % 2]
            body = {"outcomes": [GOOD | {"id": "same"}]} if number % 2 else None
            client.request(method, path, json=body, headers=ADMIN, timeout=0.5)

    with closing(sqlite3.connect(store / "outcomes.sqlite", timeout=30)) as holder:
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;")
        assert_problem(post(admin_server, [GOOD]), 503, "overloaded")
        with ThreadPoolExecutor(50) as pool:
            list(pool.map(abandon, range(100)))
        for path in ("/", "/v1/models", "/metrics", "/health/ready"):
            assert client.get(path, timeout=20).status_code == 200
        assert_problem(
            client.post("/v1/models/gam/rollback", headers=ADMIN, timeout=20), 409, "conflict"
        )
    assert post(admin_server, [GOOD]).json()["stored"] == 1


def test_a_damaged_row_costs_only_itself(admin_server, store):
    post(admin_server, [GOOD] * 6)
    with closing(sqlite3.connect(store / "outcomes.sqlite")) as database, database:
        for arrival, junk in enumerate(['{"cp": 3', "[]", '{"cp": "x", "cp_new": 5}', b"\xff"], 1):
            database.execute("UPDATE outcomes SET numbers = ? WHERE arrival = ?", (junk, arrival))
    wait_for(lambda: admin_server.samples().get(("evocp_outcomes_damaged",)) == 4)
    assert admin_server.client.get("/v1/monitor").json()["models"][0]["rows"] == 2
    exported = evocp("outcomes", "export", store=store)
    assert (len(read_csv(exported.stdout)), "4 damaged" in exported.stderr) == (2, True)


def test_a_damaged_log_costs_no_other_metric_and_blocks_no_forced_promotion(admin_server, store):
    (store / "outcomes.sqlite").write_bytes(b"not a database" * 100)
    assert admin_server.samples()["evocp_monitor_up",] == 0
    evocp("train", "linear", "--simulated-rows", 2000, store=store)

    def promote(**body):
        return admin_server.client.put(
            "/v1/models/linear/live", json={"version": 2, **body}, headers=ADMIN
        )

    assert_problem(promote(), 507, "store_failure", "outcomes.sqlite")
    assert promote(force=True).json()["live"] == 2


@pytest.mark.parametrize("hours", [9, -9])
def test_a_reporters_clock_does_not_decide_what_is_latest(rules, tmp_path, hours):
    service, pair = Service(tmp_path), [("Machop", "Machoke")]
    ahead, right = (
        datetime.now(UTC) + timedelta(hours=own) for own in (max(hours, 0), min(hours, 0))
    )
    service.report([one | {"time": ahead} for one in Game(rules, 0).of_each(pair, 21)])
    changed = Game(rules, 1, {"Machoke": {"attack": 1.08}}).of_each(pair, 500)
    assert len(service.report([one | {"time": right} for one in changed]).drifts[pair[0]]) >= 495

    # An old file, added later, is history.
    old = [one | {"time": right - timedelta(days=30)} for one in Game(rules, 2).of_each(pair, 50)]
    assert len(service.report(old).drifts[pair[0]]) >= 495


def test_an_export_is_read_back_exactly(rules, tmp_path):
    ids = [
        "a",
        "a ",
        " a",
        "NA",
        "-",
        "?",
        "'",
        "'a",
        "=1+1",
        "-5",
        "a\nb",
        'a"b',
        "1e3",
        "é",
        None,
    ]
    outcomes = [GOOD | {"id": id, "reporter": id} for id in ids]
    outcomes += [
        GOOD
        | {
            "level": 20,
            "stardust": 2500,
            "gender": "male",
            "hp_new": 108,
            "weight": 1.234567891234,
        },
        GOOD | {"species": "=Nobody", "evolves_to": "NA", "lucky": False},
        GOOD | {"species": "Shadow Zubat", "time": datetime(2026, 12, 1, 1, 2, 3, 456789, UTC)},
    ]
    Service(tmp_path / "a").report(outcomes)
    evocp("outcomes", "export", "--out", "a.csv", store="a", cwd=tmp_path)
    evocp("outcomes", "add", "a.csv", store="b", cwd=tmp_path)
    evocp("outcomes", "export", "--out", "b.csv", store="b", cwd=tmp_path)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert sorted(rows_of(tmp_path / "a"), key=str) == sorted(rows_of(tmp_path / "b"), key=str)
    lines = read_csv((tmp_path / "b.csv").read_text(encoding="utf-8"))
    assert sum(line["allowed_by"] == "1" for line in lines) >= len(ids)
    assert (
        "Stored 4 outcomes; 14 had"
        in evocp("outcomes", "add", "a.csv", store="a", cwd=tmp_path).stdout
    )

    assert (
        "Deleted 1 "
        in evocp("outcomes", "delete", "--reporter", "a ", store="b", cwd=tmp_path).stdout
    )


def test_an_export_that_a_spreadsheet_has_saved_is_read_right_or_refused(tmp_path):
    Service(tmp_path / "a").report([{"species": "Machoke", "cp": 840, "cp_new": 1185}])
    exported = evocp("outcomes", "export", store=tmp_path / "a").stdout
    saved = exported.replace(",1185,", ',"1,185",').replace(",Machoke", ", Machoke")
    assert saved != exported
    (tmp_path / "saved.csv").write_text(saved, encoding="utf-8")
    evocp("outcomes", "add", "saved.csv", store="b", cwd=tmp_path)
    assert evocp("outcomes", "export", store=tmp_path / "b").stdout == exported

    (tmp_path / "saved.csv").write_text(exported.replace(",840,", ",,"), encoding="utf-8")
    refused = evocp("outcomes", "add", "saved.csv", store="b", cwd=tmp_path, status=1)
    assert "Row 1 is not as it was exported" in refused.stderr


def test_a_backup_of_a_running_store_restores(admin_server, store, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [post(admin_server, [GOOD] * 100) for _ in range(60)])
        wait_for(lambda: (store / "outcomes.sqlite").exists() and post(admin_server, [GOOD] * 100))
        shutil.copytree(
            store, tmp_path / "copy", ignore=shutil.ignore_patterns("outcomes.sqlite*", "*.part")
        )
        evocp("outcomes", "backup", tmp_path / "copy/outcomes.sqlite", store=store)
        writing.result()
    count = read_json(evocp("monitor", "--json", store=tmp_path / "copy"))["outcomes"]
    assert (count >= 100, count % 100) == (True, 0)
    evocp("models", "verify", store=tmp_path / "copy")


def test_a_released_log_moves_to_its_own_place_with_the_first_write(tmp_path):
    store = shutil.copytree(ROOT / "tests/store/released/format-2/models", tmp_path / "models")
    before, settings = rows_of(store), {"store": store, "outcomes": tmp_path / "log"}
    assert read_json(evocp("monitor", "--json", **settings))["outcomes"] == len(before)
    (tmp_path / "log.csv").write_text("species,cp,cp_new\nPidgey,352,633\n")
    evocp("outcomes", "add", tmp_path / "log.csv", **settings)
    assert rows_of(tmp_path / "log")[:-1] == rows_of(store) == before


def test_a_writer_that_cannot_write_is_not_ready(store, tmp_path):
    (log := tmp_path / "log").mkdir()
    with serving(tmp_path, store=store, outcomes=log, outcome_token=TOKEN) as server:
        for folder in (log, store):
            folder.chmod(0o555)
            assert_problem(
                server.client.get("/health/ready"), 503, "model_unavailable", "read-only"
            )
            folder.chmod(0o755)
        assert server.client.get("/health/ready").status_code == 200
