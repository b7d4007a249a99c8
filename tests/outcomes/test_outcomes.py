"""Taking outcomes in, and what the monitor makes of them."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import commands
from tests.support.commands import serving
from tests.support.http import assert_problem
from tests.support.in_process import evocp
from tests.support.rebalances import Service
from tests.support.reference import read_csv, read_json
from tests.support.simulated import (
    TEN,
    evolutions,
    ordinary_pairs,
    rebalanced_tables,
    showing,
    with_slips,
)

BOT = {"Authorization": "Bearer bot", "Connection": "close"}
GOOD = {"species": "Pidgey", "cp": 352, "hp": 77, "cp_new": 633}
THREE = {name: TEN[name] for name in ("Machop", "Pidgey", "Swablu")}
RAISED = {target: {"attack": 1.08} for target in THREE.values()}


@pytest.fixture
def writer(store, tmp_path):
    with serving(tmp_path, store=store, outcome_token="bot", auto_fit=False) as running:
        yield running


def post(server, outcomes):
    return server.client.post("/v1/outcomes", json={"outcomes": outcomes}, headers=BOT)


def report(store, rows):
    Service(store).report(showing(rows, "hp", "stardust", "evolves_to", "cp_new"))


def monitor(store, **settings):
    return read_json(evocp("monitor", "--json", store=store, **settings))


def drifted(store, **settings):
    return {one["species"]: one for one in monitor(store, **settings)["drift"]}


def test_an_id_is_stored_once_and_an_impossible_outcome_is_kept(writer, store):
    impossible, new_way = GOOD | {"hp": 20}, {"species": "Girafarig", "evolves_to": "Farigiraf"}
    first = [GOOD | {"id": "a"}, GOOD | {"id": "a"}, impossible, GOOD | new_way]
    assert post(writer, first).json() == {"stored": 3, "repeated": 1}
    assert post(writer, first).json() == {"stored": 2, "repeated": 2}
    assert monitor(store)["outcomes"] == 5


def test_a_malformed_request_stores_nothing_and_names_its_row(writer, store):
    for fault, code, words in (
        ({"species": "Nidoran"}, "ambiguous_species", "Nidoran♀"),
        ({"species": "Nobody", "cp": None}, "missing_field", "cp"),
        ({"species": "Eevee"}, "missing_field", "Vaporeon"),
        ({"species": "Rockruff", "evolves_to": "Lycanroc"}, "invalid_evolution", "ambiguous"),
        ({"hp_new": 0}, "impossible_pokemon", "hp_new"),
        ({"cp_new": 0}, "impossible_pokemon", "cp_new"),
        ({"cp_new": None}, "invalid_request", "cp_new"),
        ({"cp": None}, "missing_field", "cp"),
        ({"time": "2999-01-01T00:00:00Z"}, "invalid_request", "time"),
        ({"time": "20261224"}, "invalid_request", "Write it as"),
        ({"ivs": {"attack": 93, "defense": 0, "stamina": 0}}, "impossible_pokemon", "0 to 15"),
        ({"level": 20.3}, "impossible_pokemon", "steps of 0.5"),
        ({"shadow": True, "purified": True}, "impossible_pokemon", "shadow"),
        ({"time": "yesterday"}, "invalid_request", "time"),
    ):
        assert_problem(post(writer, [GOOD, GOOD | fault]), 422, code, "outcomes.1", words)
    assert writer.client.post("/v1/outcomes", json={"outcomes": [GOOD]}).status_code == 401
    assert monitor(store)["outcomes"] == 0


def test_what_was_acknowledged_survives_a_kill_beside_other_writers(store, tmp_path):
    (file := tmp_path / "log.csv").write_text("species,cp,cp_new\n" + "Pidgey,352,633\n" * 500)
    batches = ([GOOD | {"id": f"{n}-{at}"} for at in range(10)] for n in list(range(30)) * 2)
    with (
        serving(tmp_path, store=store, outcome_token="bot", workers=2) as server,
        ThreadPoolExecutor(6) as pool,
    ):
        command = pool.submit(commands.evocp, "outcomes", "add", file, store=store)
        stored = sum(pool.map(lambda batch: post(server, batch).json()["stored"], batches))
        for pid in (server.process.pid, *server.children("spawn_main")):
            os.kill(pid, signal.SIGKILL)
    assert "Stored 500" in command.result().stdout
    assert (stored, monitor(store)["outcomes"]) == (300, 800)


def test_a_read_only_store_refuses_outcomes_and_still_reports(writer, store):
    post(writer, [GOOD])
    store.chmod(0o555)
    assert_problem(post(writer, [GOOD]), 409, "read_only_store")
    assert writer.client.get("/v1/monitor").json()["outcomes"] == 1
    store.chmod(0o755)


def test_an_export_can_be_trained_on_and_outcomes_are_deleted_or_expire(tmp_path):
    def outcomes(*arguments, **settings):
        return evocp("outcomes", *arguments, cwd=tmp_path, store="a", **settings).stdout

    rows = "".join(
        f"=id{day},2026-12-0{day},Pidgey,{cp},{new},male\n"
        for day, cp, new in ((1, 352, 633), (2, 366, 660), (3, 283, 541))
    )
    (tmp_path / "log.csv").write_text(f"id,time,species,cp,cp_new,gender\n{rows}")
    outcomes("add", "log.csv")
    outcomes("export", "--out", "export.csv")
    exported = (tmp_path / "export.csv").read_text(encoding="utf-8")
    assert (
        read_csv(exported)[0].items()
        >= {"id": "'=id1", "evolves_to": "Pidgeotto", "gender": "male"}.items()
    )
    evocp("train", "gam", "--data", "export.csv", "--name", "own", "--force", cwd=tmp_path)

    assert "Deleted 1" in outcomes("delete", "--since", "2026-12-02", "--until", "2026-12-03")
    (tmp_path / "log.csv").write_text("species,cp,cp_new\nZubat,131,420\n")
    assert '"expired": 1' in outcomes("add", "log.csv", "--json", max_outcomes=2)
    assert [line["cp"] for line in read_csv(outcomes("export"))] == ["283", "131"]


@pytest.mark.parametrize("seed", range(5))
def test_typos_raise_no_drift(rules, tmp_path, seed):
    pairs = ordinary_pairs(rules) if seed % 2 else TEN
    report(tmp_path, with_slips(evolutions(rules, 20_000, seed, pairs), seed))
    found = monitor(tmp_path)
    formula = found["models"][0]
    assert (found["outcomes"], found["drift"], formula["model"]) == (20_000, [], "formula:1")
    assert formula["mae"] < 5
    assert formula["coverage"] > 0.9


def test_drift_names_what_changed_and_clears_when_it_is_explained(writer, rules, store, tmp_path):
    report(store, with_slips(evolutions(rules, 5000)))
    report(store, evolutions(rules, 200, 1, changes=RAISED))
    found = drifted(store)
    assert sorted(found) == list(THREE)
    assert all(17 <= one["rows"] <= 22 and 1.06 < one["ratio"] < 1.09 for one in found.values())
    commands.wait_for(lambda: ("evocp_drift_ratio", "Machoke", "Machop") in writer.samples())

    assert drifted(store, rules=rebalanced_tables(rules, RAISED, tmp_path / "rules")) == {}
    report(store, evolutions(rules, 20, 2, {"Machop": "Machoke"}))
    assert sorted(drifted(store)) == ["Pidgey", "Swablu"]
