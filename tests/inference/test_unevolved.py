"""The Pokémon itself, the level cap and provisional answers, through each interface."""

import pytest

import evocp
from evocp.api.open_inference.tensors import read_tensors, write_tensors
from evocp.cli.prediction_table import print_prediction
from evocp.inference.prediction import Options, predict
from evocp.inference.profile import describe_species
from evocp.sheets.results.csv_result import write_csv
from evocp.sheets.results.sheet_result import SheetResult
from evocp.sheets.sheet import read_sheet
from tests.support import reference
from tests.support.commands import evocp as command
from tests.support.doubt import doubting
from tests.support.http import PIDGEY, assert_problem
from tests.support.interfaces import every_way
from tests.support.reference import form_named, named_ivs, read_csv

formula = evocp.load("formula")
INFER = "/v2/models/formula/infer"


def tensors(**columns):
    def tensor(name, data):
        datatype = "BYTES" if name == "species" else "FP64"
        return {"name": name, "shape": [len(data)], "datatype": datatype, "data": data}

    return [tensor(name, data) for name, data in columns.items()]


def outputs(reply):
    return {one["name"]: list(one["data"]) for one in reply["outputs"]}


@pytest.mark.parametrize(
    ("species", "fields", "least", "most"),
    [
        ("Rayquaza", {"level": 20, "ivs": "15/15/15"}, 2191, 2191),
        ("Rayquaza", {"level": 20, "iv_floor": 10}, 2102, 2191),
        ("Azumarill", {"level": 20, "ivs": "1/15/14"}, 805, 805),
        ("Azumarill", {"cp": 805, "ivs": "1/15/14", "power_up_to": 40}, 1410, 1410),
    ],
)
def test_its_own_cp_is_the_same_every_way(server, species, fields, least, most):
    itself = every_way(server, species, **fields)["unevolved"]
    assert itself["bounds"] == {"min": least, "max": most}
    content = f"species,{','.join(fields)}\n{species},{','.join(map(str, fields.values()))}\n"
    (line,) = read_csv(server.client.post("/v1/predict/csv", content=content).text)
    cells = [line[name] for name in ("unevolved", "unevolved_min", "unevolved_max", "evolution")]
    assert cells == [str(itself["cp"]), str(least), str(most), ""]


def test_the_table_has_a_line_for_it():
    printed = command("predict", "Rayquaza", "--level", 20, "--iv-floor", 10).stdout
    assert "Rayquaza, not evolved" in printed
    assert "2102-2191" in printed


def test_it_is_absent_where_it_is_the_cp_given_and_adds_no_line(server):
    assert "unevolved" not in formula.predict(**PIDGEY)
    content = "species,cp,level\nPidgey,366,\nPidgey,,20\nPidgy,,20\n"
    lines = read_csv(server.client.post("/v1/predict/csv", content=content).text)
    assert [line["evolution"] for line in lines] == [*["Pidgeotto", "Pidgeot"] * 2, ""]
    assert [bool(line["unevolved"]) for line in lines] == [False, False, True, True, False]


def test_a_level_that_needs_a_buddy_gives_the_cp_without_the_boost(rules):
    pidgey, ivs = form_named(rules, "Pidgey"), (15, 15, 15)
    itself = formula.predict("Pidgey", 778)["unevolved"]
    assert (itself["cp"], itself["unboosted_cp"]) == (778, reference.cp(pidgey, 50, ivs))


def test_its_tensors_come_by_name_with_a_value_for_each_row(server):
    inputs = tensors(species=["Pidgey", "Rayquaza"], cp=[366, 0], level=[0, 20], iv_floor=[0, 10])
    plain = outputs(server.client.post(INFER, json={"inputs": inputs}).json())
    assert (plain["row"], "unevolved" in plain) == ([0], False)
    named = [{"name": name} for name in ("unevolved_min", "unevolved_max")]
    reply = server.client.post(INFER, json={"inputs": inputs, "outputs": named}).json()
    assert outputs(reply) == {"unevolved_min": [-1, 2102], "unevolved_max": [-1, 2191]}


def test_the_level_cap_reaches_every_interface(server):
    ivs, query = named_ivs((1, 15, 14)), "?leagues=true&level_cap=40"
    pokemon = {"species": "Azumarill", "level": 20, "ivs": ivs}
    post = server.client.post
    (in_batch,) = post(f"/v1/predict/batch{query}", json={"pokemon": [pokemon]}).json()["results"]
    (in_library,) = formula.predict_batch([pokemon], leagues=True, level_cap=40)["results"]
    for reply in (post(f"/v1/predict{query}", json=pokemon).json(), in_batch, in_library):
        assert reply["leagues"]["great"]["rank"] == 1553
    content = "species,level,ivs\nAzumarill,20,1/15/14\n"
    assert (
        read_csv(post(f"/v1/predict/csv{query}", content=content).text)[0]["great_rank"] == "1553"
    )
    inputs = tensors(species=["Azumarill"], level=[20], **{f"{k}_iv": [v] for k, v in ivs.items()})
    body = {"inputs": inputs, "parameters": {"leagues": True, "level_cap": 40}}
    assert outputs(post(INFER, json=body).json())["great_rank"] == [1553]
    words = ["predict", "Azumarill", "--level=20", "--ivs=1/15/14", "--leagues", "--level-cap=40"]
    assert " 1553 " in command(*words).stdout
    assert command(*words, "--url", server.url).stdout == command(*words).stdout


@pytest.mark.parametrize("query", ["level_cap=40", "leagues=true&level_cap=52"])
def test_a_level_cap_that_cannot_be_used_is_refused(server, query):
    for route, body in [("", {"json": PIDGEY}), ("/csv", {"content": "species,cp\nPidgey,366\n"})]:
        response = server.client.post(f"/v1/predict{route}?{query}", **body)
        assert_problem(response, 422, "invalid_request", "level_cap")


@pytest.mark.parametrize(("level", "best", "stardust"), [(49, 50.5, 15_000), (50, 50, 0)])
def test_a_buddys_level_is_offered_only_where_it_can_still_be_reached(level, best, stardust):
    asked = {"level": level, "ivs": named_ivs((4, 15, 15)), "leagues": True, "level_cap": 51}
    entry = formula.predict("Medicham", **asked)["leagues"]["great"]
    assert (entry["level"], entry["stardust"]) == (best, stardust)


def test_the_table_marks_what_stays_weak():
    _, _, metapod, butterfree = command(
        "predict", "Caterpie", 10, "--stages=all"
    ).stdout.splitlines()
    assert (metapod.count("stays weak"), butterfree.count("stays weak")) == (2, 1)


def test_provisional_is_a_column_and_a_tensor():
    model, content = doubting("Machoke"), b"species,level\nMachop,20\nMachoke,20\nZubat,20\n"
    written = b"".join(write_csv(SheetResult(model, read_sheet(content), Options())))
    marks = [
        (one["provisional"], one["unevolved_provisional"]) for one in read_csv(written.decode())
    ]
    assert marks == [("true", ""), ("true", "true"), ("", "")]
    inputs = tensors(species=["Machop", "Zubat"], cp=[600, 300])
    reply = write_tensors(predict(model, read_tensors(inputs)), {"inputs": inputs})
    assert outputs(reply)["provisional"] == [True, False]


def test_the_table_calls_nothing_provisional_certain(capsys):
    model = doubting("Machoke")
    species = describe_species(model.domain.rules, "Machop")
    print_prediction(evocp.Predictor(model).predict("Machop", 600), species)
    printed = capsys.readouterr().out
    assert "Provisional" in printed
    assert "Certain" not in printed
    assert printed.splitlines()[2].split()[4:6] == ["unlikely", "likely"]


@pytest.mark.parametrize("doubted", ["Mudkip", "Swampert"])
def test_cutoffs_promise_nothing_against_the_margin(rules, doubted):
    model = doubting(doubted)
    mudkip, swampert = form_named(rules, "Mudkip"), form_named(rules, "Swampert")
    species = describe_species(model.domain.rules, "Mudkip")
    marked = [one.get("provisional", False) for one in (species, *species["evolutions"][:2])]
    assert marked == [doubted == "Mudkip"] * 2 + [True]

    cutoff = species["evolutions"][1]["cutoffs"]["great"]
    assert cutoff["always_search"] == f"258&cp-{cutoff['always_fits']}"
    assert cutoff["always_fits"] > 450
    for factor in (1.05, 1 / 1.05):
        slack = {name: (factor - 1) * (name == doubted) for name in ("Mudkip", "Swampert")}
        for level in reference.LEVELS[26:48]:
            for ivs in reference.ALL_IVS[::7]:
                now = reference.cp(mudkip, level, ivs, slack["Mudkip"])
                fits = reference.cp(swampert, level, ivs, slack["Swampert"]) <= 1500
                assert now <= cutoff["can_fit"] if fits else now > cutoff["always_fits"]
    asked = {"cp": cutoff["always_fits"], "evolves_to": "Swampert"}
    assert evocp.Predictor(model).predict("Mudkip", **asked)["evolutions"][0]["fits"]["great"] == 1
