"""A rebalance as an operator lives it: a writer with two workers, and a replica."""

import os
import signal

import pytest

from tests.support import reference
from tests.support.commands import ADMIN, TOKEN, serving, wait_for
from tests.support.in_process import evocp
from tests.support.rebalances import Game, Service, masterfile_with_machoke
from tests.support.reference import named_ivs, read_json
from tests.support.simulated import TEN, as_csv, masterfile, ordinary_pairs, rebalanced_tables

CHANGES = {"Machoke": {"attack": 1.08}}
MACHOP = {"species": "Machop", "level": 17, "ivs": named_ivs((10, 10, 10))}
PAIR = [("Machop", "Machoke")]


def report(server, outcomes):
    reply = server.client.post("/v1/outcomes", json={"outcomes": outcomes}, headers=ADMIN)
    assert reply.status_code == 200, reply.text
    return reply.json()


def live(server):
    return server.client.get("/v1/models/formula", headers={"Connection": "close"}).json()["live"]


@pytest.fixture
def machop(rules):
    return MACHOP | {"cp": reference.cp(reference.form_named(rules, "Machop"), 17, (10, 10, 10))}


@pytest.fixture
def game(rules):
    return Game(rules, 1, CHANGES)


def test_the_default_heals_itself_everywhere_and_a_rollback_sticks(
    rules, store, game, machop, tmp_path_factory
):
    settings = {"store": store, "outcomes": tmp_path_factory.mktemp("log")}
    truth = reference.cp(game.forms["Machoke"], 17, (10, 10, 10))
    with (
        serving(
            tmp_path_factory.mktemp("writer"), admin_token=TOKEN, workers=2, **settings
        ) as writer,
        serving(tmp_path_factory.mktemp("replica"), store=store) as replica,
    ):
        before = replica.predict(**machop).json()
        report(writer, Game(rules, 0).drawn(list(TEN.items()), 1000))
        report(writer, game.of_each(PAIR, 20))
        version = wait_for(lambda: (version := live(replica)) != 1 and version)
        wait_for(lambda: replica.predict("gam", **machop).json().get("tables"))
        assert not (store / "outcomes.sqlite").exists()

        for server in (writer, replica):
            reply = wait_for(
                lambda at=server: (
                    (one := at.predict(**machop).json())["model"] != "formula:1" and one
                )
            )
            assert reply["model"] == f"formula:{version}"
            assert (reply["evolutions"][0]["cp"], reply["evolutions"][0]["provisional"]) == (
                truth,
                True,
            )
        learned = replica.predict("gam", **machop).json()
        assert learned["tables"] == f"formula:{version}"
        assert learned["evolutions"][0]["cp"] == pytest.approx(truth, rel=0.02)
        assert replica.predict("formula:1", **machop).json() == before
        assert replica.samples()["evocp_fitted_forms",] == 1

        found = read_json(evocp("monitor", "--json", **settings))
        assert (found["drift"], [one["form"] for one in found["fitted"]]) == ([], ["Machoke"])
        shown = evocp("models", "show", "formula", store=store).stdout
        assert "Machoke: attack 177 to 191 (pinned, from 20 outcomes)" in shown
        assert "automatic" in shown

        assert writer.client.post("/v1/models/formula/rollback", headers=ADMIN).json()["live"] == 1
        report(
            writer,
            game.of_each(PAIR, 50)
            + Game(rules, 2, {"Golbat": {"attack": 1.1}}).of_each([("Zubat", "Golbat")], 20),
        )
        wait_for(
            lambda: (
                "provisional" in replica.predict(species="Zubat", cp=300).json()["evolutions"][0]
            )
        )
        reply = replica.predict(**machop).json()
        assert (reply["model"], reply["evolutions"][0]["provisional"]) == ("formula:1", True)
        assert read_json(evocp("monitor", "--json", **settings))["is_auto_fit_paused"]
        assert live(writer) == 1

        evocp("models", "promote", "formula:1", **settings)
        wait_for(lambda: replica.samples()["evocp_fitted_forms",] == 2)


def test_with_auto_fit_off_answers_turn_provisional_and_a_job_fits(store, game, machop, tmp_path):
    with serving(tmp_path, store=store, admin_token=TOKEN, auto_fit=False) as server:
        report(server, game.of_each(PAIR, 20))
        for model in ("formula", "svr"):
            wait_for(
                lambda name=model: (
                    "provisional" in server.predict(name, **machop).json()["evolutions"][0]
                )
            )
        machoke = {"species": "Machoke", "level": 50, "ivs": named_ivs((15, 15, 15))}
        strongest = reference.cp(game.forms["Machoke"], 50, (15, 15, 15))
        for model in ("formula", "svr"):
            assert server.predict(model, cp=strongest, **machoke).status_code == 200
        assert live(server) == 1

        recipe = {"algorithm": "formula", "outcomes": True, "promote": True}
        place = server.client.post("/v1/jobs", json=recipe, headers=ADMIN).headers["location"]
        job = wait_for(
            lambda: (
                (job := server.client.get(place, headers=ADMIN).json())["step"] == "Ended" and job
            )
        )
        assert (job["status"], job["is_live"], job["model"]) == (
            "succeeded",
            True,
            f"formula:{live(server)}",
        )
        assert job["notes"] == ["Machoke: attack 177 to 191 (pinned, from 20 outcomes)"]
        scores = server.client.get(f"/v1/models/formula/versions/{live(server)}").json()["tables"][
            "fit"
        ]["scores"]
        assert scores[0]["model"]["rows"] == 6
        assert scores[0]["model"]["mae"] < scores[0]["baseline"]["mae"] / 2


def test_published_tables_that_explain_the_outcomes_replace_the_fitted_ones(
    rules, data, store, game, machop, tmp_path
):
    def imported(attack, *options, status=0):
        (tmp_path / "master.json").write_text(masterfile_with_machoke(data, attack))
        return evocp(
            "rules", "import", tmp_path / "master.json", *options, store=store, status=status
        )

    with serving(tmp_path, store=store, admin_token=TOKEN) as server:
        report(server, Game(rules, 0).of_each(PAIR, 50) + game.of_each(PAIR, 20))
        fitted = wait_for(lambda: (version := live(server)) != 1 and version)
        for wrong in (177, 210):
            assert "Machop to Machoke" in imported(wrong, "--promote", status=1).stderr
        assert live(server) == fitted

        assert (
            "differ from the fitted stats of Machoke"
            in imported(190, "--out", tmp_path / "x").stderr
        )

        # An unexplained drift elsewhere does not keep them waiting.
        report(server, game.of_each([("Zubat", "Golbat")], 20, power_ups=4))
        found = read_json(imported(191, "--json"))
        assert (found["changes"], found["unconfirmed"]) == (["Machoke: attack 177 to 191"], [])
        version = found["version"]
        reply = wait_for(
            lambda: (
                (one := server.predict(**machop).json())["model"] == f"formula:{version}" and one
            )
        )
        assert "provisional" not in reply["evolutions"][0]
        assert server.samples()["evocp_fitted_forms",] == 0


def test_a_fit_that_is_killed_is_made_again(store, game, tmp_path):
    with serving(tmp_path, store=store, admin_token=TOKEN) as server:
        report(server, game.of_each(PAIR, 20))
        (fitting,) = wait_for(lambda: server.children("jobs.worker"))
        os.kill(fitting, signal.SIGKILL)
        wait_for(lambda: live(server) != 1)
        assert "were not refitted" in server.log.read_text()


@pytest.mark.parametrize(
    "file", ["{}/forms.csv", "{}/manifest.json", ".disputes/{}.json", "state.json"]
)
def test_damage_makes_no_answer_certain_and_is_mended(rules, game, tmp_path, file):
    service, zubats = Service(tmp_path), [("Zubat", "Golbat")]
    service.report(game.of_each(PAIR, 20) + game.of_each(zubats, 20, power_ups=4))
    service.heal()
    fitted = service.model().id
    (tmp_path / "formula" / file.format(fitted.partition(":")[2])).write_text("{")

    restarted = Service(tmp_path)
    for species in ("Machop", "Zubat"):
        assert restarted.model().predict(species, 300)["evolutions"][0]["provisional"]
    if file == "state.json":
        evocp("models", "promote", fitted, store=tmp_path)
    restarted.report([])
    restarted.heal()
    assert restarted.model().id == fitted
    assert "provisional" not in restarted.model().predict("Pidgey", 366)["evolutions"][0]
    evocp("models", "verify", store=tmp_path)


def test_tables_are_versions_on_the_command_line(rules, store, game, tmp_path):
    def run(*arguments, **settings):
        return evocp(*arguments, cwd=tmp_path, store=store, **settings)

    def model(**settings):
        return read_json(run("predict", "Machop", 600, "--json", **settings))["model"]

    assert "no outcomes yet" in run("rules", "fit", status=1).stderr
    (tmp_path / "log.csv").write_text("species,cp,cp_new,trainer\nNobody,100,200,Ann\n")
    refused = run("rules", "fit", "--data", "log.csv", status=1).stderr
    assert "Not used: trainer" in refused
    assert "No row is usable" in refused
    (tmp_path / "log.csv").write_text(as_csv(game.of_each(PAIR, 20)))
    run("outcomes", "add", "log.csv")
    assert "in dispute" in run("predict", "Machop", 600).stdout
    stored = run("rules", "fit")
    assert stored.stdout == "Machoke: attack 177 to 191 (pinned, from 20 outcomes)\n"
    fitted = stored.stderr.split()[-1]
    assert model() == "formula:1"
    run("models", "promote", fitted)
    assert model() == fitted
    assert "is live" in run("models", "delete", fitted, status=1).stderr
    assert "rules out the latest outcomes" in run("models", "promote", "formula:1", status=1).stderr
    assert fitted in run("models", "verify").stdout

    # Tables that EVOCP_RULES newly names are the ones to start from.
    folder = rebalanced_tables(rules, {"Golbat": {"attack": 1.1}}, tmp_path / "rules")
    own = model(rules=folder)
    assert own not in ("formula:1", fitted)
    run("rules", "fit", "--promote", rules=folder)
    assert model(rules=folder) == model() not in (own, fitted)
    run("models", "rollback", "formula")
    assert model() == own

    (store / "formula" / own.partition(":")[2] / "forms.csv").write_text("damaged")
    assert model() == "formula:1"
    assert "altered" in run("models", "verify", "formula", status=1).stdout


def test_an_unknown_species_is_kept_counted_and_used_once_the_tables_know_it(
    rules, store, game, tmp_path
):
    small = {name: target for name, target in ordinary_pairs(rules).items() if name == "Pidgey"}
    (tmp_path / "master.json").write_text(masterfile(rules, small, {}))
    evocp("rules", "import", "master.json", "--out", "old", cwd=tmp_path)
    outcomes = [*game.of_each(PAIR, 20), {"species": "Pidgey", "cp": 352, "cp_new": 633}]
    outcomes += [{"species": "Pidgey", "cp": 352, "cp_new": 900, "evolves_to": "Pidgeonaut"}]
    with serving(tmp_path, store=store, admin_token=TOKEN, rules=tmp_path / "old") as server:
        assert report(server, outcomes) == {
            "stored": 22,
            "repeated": 0,
            "unknown": ["Machop", "Pidgeonaut"],
        }
        assert server.client.get("/v1/monitor").json()["unknown_species"] == {
            "Machop": 20,
            "Pidgeonaut": 1,
        }
    found = read_json(evocp("monitor", "--json", store=store))
    assert (found["unknown_species"], found["drift"][0]["rows"]) == ({"Pidgeonaut": 1}, 20)
