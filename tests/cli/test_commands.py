import json
import socket
import subprocess

import pytest

from tests.support.commands import EVOCP, evocp
from tests.support.http import PIDGEY
from tests.support.reference import read_csv, read_json


def test_predict_prints_a_table_and_needs_no_store(tmp_path):
    done = evocp("predict", "Pidgey", 352, "--level", 20, "--ivs", "10/10/10", cwd=tmp_path)
    line = " ".join(done.stdout.splitlines()[2].split())
    assert line == "Pidgeotto 633 0% 100% 100% (stays weak)"
    assert (done.stderr, list(tmp_path.iterdir())) == ("", [])


def test_a_missing_starter_is_trained_at_first_use(tmp_path):
    asked = ("predict", "Pidgey", 366, "--model", "tree", "--json")
    first, second = evocp(*asked, cwd=tmp_path), evocp(*asked, cwd=tmp_path)
    assert "simulated" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert read_json(first)["model"] == "tree:1"


def test_local_and_remote_answers_are_the_services(server, starters, tmp_path):
    asked = ("predict", "Pidgey", 366, "--hp", 81, "--model", "svr", "--json")
    expected = server.predict("svr", **PIDGEY).json()
    assert read_json(evocp(*asked, store=starters)) == expected
    assert read_json(evocp(*asked, "--url", server.url, cwd=tmp_path)) == expected
    assert (
        "Did you mean Pidgey?"
        in evocp("predict", "Pidgy", 10, "--url", server.url, status=1).stderr
    )

    (tmp_path / "box.csv").write_text("species,cp\nPidgey,366\nMewtwo,2369\nPidgy,1\n")
    local, remote = (
        evocp("predict", "--file", "box.csv", *url, cwd=tmp_path)
        for url in ([], ["--url", server.url])
    )
    assert (local.stdout, local.stderr) == (remote.stdout, remote.stderr)
    assert local.stderr.splitlines() == [
        "3 rows: 1 predicted, 1 with no evolution, 1 with an error.",
        "Columns used: species, cp.",
    ]


def test_a_files_json_is_the_routes_and_has_numbers_as_numbers(server, tmp_path):
    content = "name,cp,level,atk iv,def iv,sta iv\nroucool,352,20,10,10,10\nPidgy,1,,,,\n"
    (tmp_path / "box.csv").write_text(content)
    accept = {"Accept": "application/json"}
    response = server.client.post("/v1/predict/csv", content=content, headers=accept)
    for url in ([], ["--url", server.url]):
        done = evocp("predict", "--file", "box.csv", "--json", *url, cwd=tmp_path)
        assert done.stdout == response.text

    pidgey, unknown = response.json()["results"]
    ivs = {"attack": 10, "defense": 10, "stamina": 10}
    assert pidgey["pokemon"] == {"species": "Pidgey", "cp": 352, "level": 20, "ivs": ivs}
    assert (pidgey["row"], pidgey["species"], pidgey["evolutions"][0]["cp"]) == (1, "Pidgey", 633)
    assert (unknown["row"], unknown["error"]["code"]) == (2, "unknown_species")
    assert response.json()["summary"].items() >= {"rows": 2, "errors": 1}.items()


def test_health_tells_a_ready_service_from_none(server):
    assert "ready" in evocp("health", port=server.client.base_url.port).stdout
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "Cannot reach" in evocp("health", port=silent.getsockname()[1], status=1).stderr


def test_train_shows_progress_and_held_out_error_beside_the_baseline(store):
    done = evocp(
        "train",
        "svr",
        "--set",
        "C=10",
        "--set",
        "kernel=linear",
        "--simulated-rows",
        500,
        store=store,
    )
    assert "Fitting" in done.stderr
    assert "evocp models promote svr:2" in done.stderr
    assert "kernel=linear, C=10.0" in done.stdout
    assert "Baseline MAE" in done.stdout
    assert evocp("models", "show", "svr:2", store=store).stdout.startswith(done.stdout)

    tuned = read_json(
        evocp(
            "train",
            "tree",
            "--tune",
            "--promote",
            "--force",
            "--simulated-rows",
            2000,
            "--json",
            store=store,
        )
    )
    assert (tuned["version"], tuned["is_live"]) == (2, True)
    assert tuned["manifest"]["recipe"]["tuned"] == ["max_depth", "min_samples_leaf"]


def test_evaluate_ranks_formula_first_and_the_multiplier_last(starters):
    rankings = read_json(evocp("evaluate", "--json", store=starters))["rankings"]
    assert [ranking["fields"] for ranking in rankings] == ["cp", "cp+hp", "cp+hp+stardust"]
    for ranking in rankings:
        first, *learned, last = ranking["standings"]
        assert (first["model"], len(learned), last["model"]) == ("formula:1", 4, "multiplier")
        assert (first["unanswered"], len(first["worst_species"])) == (0, 3)


def test_evaluate_hides_a_boxs_ivs(starters, data):
    evaluation = read_json(
        evocp("evaluate", "svr", "--data", data / "boxes/genie-2026.csv", "--json", store=starters)
    )
    errors = [
        [one["scores"]["mae"] for one in ranking["standings"]] for ranking in evaluation["rankings"]
    ]
    assert errors[0][0] > errors[1][0] > errors[2][0] > 1
    assert errors[0][-1] == errors[2][-1] == pytest.approx(15.3, abs=0.5)


def test_evaluate_refuses_a_file_with_no_usable_row(starters, tmp_path):
    (tmp_path / "own.csv").write_text("species,cp,cp_new\nPidgy,333,633\n")
    assert (
        "Pidgy"
        in evocp("evaluate", "--data", "own.csv", cwd=tmp_path, store=starters, status=1).stderr
    )


def test_a_model_that_answers_few_rows_is_listed_and_not_ranked(store, data):
    file = data / "evolutions/openintro-2016.csv"
    evocp("train", "gam", "--data", file, "--name", "own", store=store)
    printed = evocp("evaluate", "own", "--data", file, store=store).stdout.splitlines()
    assert printed[-1].startswith("formula:1 (not ranked)")  # 2016's Pokémon cannot exist today.
    assert printed[-3].startswith("own:1")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("predict Pidgy 366", 1, "Did you mean Pidgey?"),
        ("predict Pidgey 9999", 1, "10 to 778"),
        ("predict Pidgey 366 --level nan", 1, "level"),
        ("predict Pidgey 366 --model nope", 1, "Unknown model 'nope'"),
        ("predict Pidgey 366 --url nonsense", 1, "Cannot reach"),
        ("predict Pidgey", 2, "species and a CP"),
        ("predict Pidgey lots", 2, "lots"),
        ("predict Pidgey 366 --ivs 15", 2, "10/14/15"),
        ("predict --file missing.csv", 1, "missing.csv: No such file"),
        ("predict --file .", 1, "directory"),
        ("predict Pidgey 366 --out x.csv", 2, "--out has no effect"),
        ("predict Pidgey 366 --url http://127.0.0.1:1 --store x", 2, "--store has no effect"),
        ("predict --file box.csv --hp 3", 2, "--hp has no effect"),
        ("study --encoding utf-8", 2, "--encoding has no effect"),
        ("models verify --store nothere", 1, "no model store at nothere"),
        ("models verify --store .", 1, "no model to verify"),
        ("models list --store nothere", 1, "no model store at nothere"),
        ("train forest", 1, "'linear', 'tree', 'svr', 'gam' or 'formula'"),
        ("train svr --set C=1 --set C=2", 2, "more than once"),
        ("train svr --encoding utf-8", 2, "--encoding has no effect"),
        ("train svr --outcomes", 1, "no outcomes yet"),
        ("evaluate --data x.csv --seed 1", 2, "--seed has no effect"),
        ("outcomes delete", 2, "--since"),
        ("train svr --set C", 2, "name=value"),
        ("train svr --set C=nan", 1, "C"),
        ("train svr --set C=[1]", 1, "C"),
        ("train svr --data missing.csv", 1, "--name"),
        ("train svr --features hp", 1, "observed rows"),
        ("models show nope", 1, "Unknown model"),
        ("models promote svr", 2, "which version"),
        ("models delete formula:1", 1, "is live"),
        ("evaluate nope", 1, "Unknown model"),
    ],
)
def test_a_mistake_gets_one_clear_message(tmp_path, arguments, status, message):
    done = evocp(*arguments.split(), cwd=tmp_path, status=status)
    assert message in done.stderr
    assert done.stdout == ""
    assert status == 2 or done.stderr.count("\n") == 1


def test_json_output_is_only_json(starters):
    for command in (["models", "list"], ["models", "show", "svr"], ["models", "verify"]):
        assert json.loads(evocp(*command, "--json", store=starters).stdout)


def test_a_name_needs_no_quotes_and_further_targets_are_pointed_to():
    assert "Alolan Ninetales" in evocp("predict", "Alolan", "Vulpix", 400).stdout
    printed = evocp("predict", "Ralts", 231).stdout
    assert "For Gardevoir and Gallade, add --stages all." in printed
    assert "Mega Gardevoir or Mega Gallade, add --evolves-to" in printed
    assert "female" in evocp("predict", "Combee", 200).stdout
    assert "costume cannot evolve" in evocp("predict", "Flying", "Pikachu", 400).stdout


def test_leagues_are_a_table_and_need_no_cp():
    printed = evocp(
        "predict", "Mudkip", "--level", 15, "--ivs", "0/14/13", "--stages", "all", "--leagues"
    )
    assert "Swampert Great 9 99.28 19 1495 16400 141 0" in " ".join(printed.stdout.split())


def test_a_learned_model_says_that_it_did_not_use_the_ivs(starters):
    done = evocp("predict", "Pidgey", 352, "--ivs", "10/10/10", "--model", "svr", store=starters)
    assert done.stderr == "Not used by svr:1 here: ivs.\n"


def test_a_file_takes_the_options_that_hold_for_every_row(server, tmp_path):
    (tmp_path / "box.csv").write_text(
        "species,cp,ivs\nShadow Zubat,131,5/12/13\nZubat,131,5/12/13\n"
    )
    for url in ([], ["--url", server.url]):

        def cps(*options, url=url):
            done = evocp("predict", "--file", "box.csv", *url, *options, cwd=tmp_path)
            return [(line["evolution"], line["predicted_cp"]) for line in read_csv(done.stdout)]

        assert cps("--evolves-to", "Crobat", "--purify") == [("Crobat", "1813"), ("Crobat", "561")]
        assert [name for name, _ in cps("--stages", "next")] == ["Golbat"] * 2


@pytest.mark.parametrize(
    "out", ["own.csv", "./sub/../own.csv", "no/../own.csv", "link.csv", "hard.csv"]
)
@pytest.mark.parametrize("command", [("predict", "--file"), ("study", "--data")])
def test_no_command_overwrites_its_input_by_any_path(tmp_path, command, out):
    (file := tmp_path / "own.csv").write_text(content := "species,cp,cp_new\nPidgey,333,633\n")
    (tmp_path / "sub").mkdir()
    (tmp_path / "link.csv").symlink_to(file)
    (tmp_path / "hard.csv").hardlink_to(file)
    assert "is an input" in evocp(*command, file, "--out", out, cwd=tmp_path, status=1).stderr
    assert file.read_text() == content


def test_neither_the_store_nor_a_masterfile_is_overwritten(store, tmp_path):
    manifest = store / "svr/1/manifest.json"
    assert "is an input" in evocp("report", "svr", "--out", manifest, store=store, status=1).stderr
    (tmp_path / "rules.json").write_text("{}")
    done = evocp("rules", "import", "rules.json", "--out", ".", cwd=tmp_path, status=1)
    assert "is an input" in done.stderr


@pytest.mark.parametrize("redirect", ["--out /dev/stdout >> log", "--out /dev/fd/3 3>> log"])
def test_writing_to_a_stream_keeps_what_its_file_held(tmp_path, redirect):
    (tmp_path / "box.csv").write_text("species,cp\nPidgey,366\n")
    (tmp_path / "log").write_text("earlier\n")
    subprocess.run(
        ["sh", "-c", f"{EVOCP} predict --file box.csv {redirect}"], cwd=tmp_path, check=True
    )
    log = (tmp_path / "log").read_text(encoding="utf-8")
    assert log.startswith("earlier\n")
    assert "Pidgeotto" in log
