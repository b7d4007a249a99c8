"""Outcomes, the monitor and retraining, through a service with two workers."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import evocp as library
from tests.support.commands import ADMIN, TOKEN, evocp, serving, wait_for
from tests.support.http import assert_problem
from tests.support.reference import read_csv, read_json
from tests.support.simulated import (
    TEN,
    evolutions,
    ordinary_pairs,
    rebalanced_tables,
    score,
    showing,
    with_slips,
)

BOT = {"Authorization": "Bearer bot"}
CLOSE = {"Connection": "close"}
SEEN = ("hp", "stardust", "evolves_to")
GOOD = {"species": "Pidgey", "cp": 352, "hp": 77, "cp_new": 633}
THREE = {name: TEN[name] for name in ("Machop", "Pidgey", "Swablu")}
RAISED = {target: {"attack": 1.08} for target in THREE.values()}


@pytest.fixture
def service(store, tmp_path):
    settings = {"admin_token": TOKEN, "outcome_token": "bot", "workers": 2, "auto_fit": False}
    with serving(tmp_path, store=store, **settings) as running:
        yield running


def post(server, outcomes):
    return server.client.post("/v1/outcomes", json={"outcomes": outcomes}, headers=BOT | CLOSE)


def report(server, rows):
    for start in range(0, len(rows), 5000):
        some = showing(rows[start : start + 5000], *SEEN, "cp_new")
        assert post(server, some).json() == {"stored": len(some), "repeated": 0}


def monitor(store, **settings):
    return read_json(evocp("monitor", "--json", store=store, **settings))


def drifted(store, **settings):
    return {one["species"]: one for one in monitor(store, **settings)["drift"]}


def test_an_id_is_stored_once_and_an_impossible_outcome_is_kept(service, store):
    impossible, new_way = GOOD | {"hp": 20}, {"species": "Girafarig", "evolves_to": "Farigiraf"}
    first = [GOOD | {"id": "a"}, GOOD | {"id": "a"}, impossible, GOOD | new_way]
    assert post(service, first).json() == {"stored": 3, "repeated": 1}
    assert post(service, first).json() == {"stored": 2, "repeated": 2}
    assert monitor(store)["outcomes"] == 5


def test_a_malformed_request_stores_nothing_and_names_its_row(service, store):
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
        assert_problem(post(service, [GOOD, GOOD | fault]), 422, code, "outcomes.1", words)
    assert service.client.post("/v1/outcomes", json={"outcomes": [GOOD]}).status_code == 401
    assert monitor(store)["outcomes"] == 0


def test_what_was_acknowledged_survives_a_kill_beside_other_writers(service, store, tmp_path):
    (tmp_path / "log.csv").write_text("species,cp,cp_new\n" + "Pidgey,352,633\n" * 500)
    with ThreadPoolExecutor(6) as pool:
        command = pool.submit(evocp, "outcomes", "add", tmp_path / "log.csv", store=store)
        batches = ([GOOD | {"id": f"{n}-{at}"} for at in range(10)] for n in list(range(30)) * 2)
        stored = sum(
            reply.json()["stored"] for reply in pool.map(lambda b: post(service, b), batches)
        )
    for pid in (service.process.pid, *service.children("spawn_main")):
        os.kill(pid, signal.SIGKILL)
    assert "Stored 500" in command.result().stdout
    assert (stored, monitor(store)["outcomes"]) == (300, 800)


def test_a_read_only_store_refuses_outcomes_and_still_reports(service, store):
    post(service, [GOOD])
    store.chmod(0o555)
    assert_problem(post(service, [GOOD]), 409, "read_only_store")
    assert service.client.get("/v1/monitor").json()["outcomes"] == 1
    store.chmod(0o755)


def test_export_add_delete_and_the_limit(rules, tmp_path):
    def outcomes(*arguments, store="a", **settings):
        return evocp("outcomes", *arguments, cwd=tmp_path, store=store, **settings).stdout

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
    assert "Stored 0 outcomes; 3" in outcomes("add", "export.csv")
    outcomes("add", "export.csv", store="b")
    assert outcomes("export", store="b") == exported
    evocp("train", "gam", "--data", "export.csv", "--name", "own", "--force", cwd=tmp_path)

    assert "Deleted 1" in outcomes("delete", "--since", "2026-12-02", "--until", "2026-12-03")
    (tmp_path / "log.csv").write_text("species,cp,cp_new\nZubat,131,420\n")
    assert '"expired": 1' in outcomes("add", "log.csv", "--json", max_outcomes=2)
    assert [line["cp"] for line in read_csv(outcomes("export"))] == ["283", "131"]


@pytest.mark.parametrize("seed", range(5))
def test_typos_raise_no_drift(service, rules, store, seed):
    pairs = ordinary_pairs(rules) if seed % 2 else TEN
    report(service, with_slips(evolutions(rules, 20_000, seed, pairs), seed))
    found = service.client.get("/v1/monitor").json()
    formula = found["models"][0]
    assert (found["outcomes"], found["drift"], formula["model"]) == (20_000, [], "formula:1")
    assert formula["mae"] < 5
    assert formula["coverage"] > 0.9


def test_drift_names_what_changed_and_clears_when_it_is_explained(service, rules, store, tmp_path):
    report(service, with_slips(evolutions(rules, 5000)))
    report(service, evolutions(rules, 200, 1, changes=RAISED))
    found = drifted(store)
    assert sorted(found) == list(THREE)
    assert all(17 <= one["rows"] <= 22 and 1.06 < one["ratio"] < 1.09 for one in found.values())
    assert (
        'evocp_drift_ratio{evolution="Machoke",species="Machop"}'
        in service.client.get("/metrics").text
    )

    assert drifted(store, rules=rebalanced_tables(rules, RAISED, tmp_path / "rules")) == {}
    report(service, evolutions(rules, 20, 2, {"Machop": "Machoke"}))
    assert sorted(drifted(store)) == ["Pidgey", "Swablu"]


@pytest.mark.parametrize("algorithm", ["svr", "tree"])
def test_retraining_follows_the_outcomes_and_keeps_the_rest(service, rules, store, algorithm):
    report(service, with_slips(evolutions(rules, 5000)))
    report(service, with_slips(evolutions(rules, 600, 1, THREE, RAISED)))
    recipe = {"algorithm": algorithm, "outcomes": True, "promote": True}
    place = service.client.post("/v1/jobs", json=recipe, headers=ADMIN).headers["location"]
    job = wait_for(
        lambda: (job := service.client.get(place, headers=ADMIN).json())["step"] == "Ended" and job
    )
    assert (job["status"], job["is_live"]) == ("succeeded", True), job

    def errors(rows):
        models = (library.load(f"{algorithm}:{version}", store=store) for version in (1, 2))
        return [score(model, showing(rows, *SEEN), rows).mae for model in models]

    before, after = errors(evolutions(rules, 1500, 2, THREE, RAISED))
    assert after <= before / 6
    others = {one: to for one, to in ordinary_pairs(rules).items() if {one, to}.isdisjoint(RAISED)}
    before, after = errors(evolutions(rules, 3000, 3, others))
    assert after <= 1.15 * before

    refused = evocp("models", "promote", f"{algorithm}:1", store=store, status=1)
    assert f"clearly worse than {algorithm}:2" in refused.stderr
    report(service, evolutions(rules, 200, 4, THREE, RAISED))
    ranked = read_json(evocp("evaluate", algorithm, "--outcomes", "--json", store=store))
    assert "fitted to" in " ".join(ranked["notes"])
    best = ranked["rankings"][0]["standings"][0]
    assert (best["model"], best["unanswered"]) == (f"{algorithm}:2", 0)
    assert {one["model"]: one["unanswered"] for one in monitor(store)["models"]}[best["model"]] == 0


def test_a_retrained_starter_answers_for_what_the_outcomes_showed_to_exist(service, rules, store):
    changes = {"Zubat": {"stamina": 1.4}}
    pairs = {"Zubat": "Golbat", "Girafarig": "Farigiraf"}
    report(service, evolutions(rules, 400, 0, pairs, changes))
    assert sorted(drifted(store)) == ["Girafarig", "Zubat"]
    evocp("train", "gam", "--outcomes", "--promote", store=store)
    test, model = evolutions(rules, 400, 1, pairs, changes), library.load("gam", store=store)
    found = score(model, showing(test, *SEEN), test)
    assert (found.rows, found.mae < 8) == (400, True)
    assert model.predict("Eevee", 500)["evolutions"]
