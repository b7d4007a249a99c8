"""What to evolve for a league."""

import json

import pytest

from evocp.cli.shortlist_table import print_shortlist
from evocp.inference.prediction import read_options
from evocp.sheets.results.file_reply import write_result
from evocp.sheets.results.sheet_result import SheetResult
from evocp.sheets.sheet import read_sheet
from tests.support import reference
from tests.support.commands import evocp
from tests.support.doubt import doubting
from tests.support.http import assert_problem
from tests.support.interfaces import through_a_file
from tests.support.reference import form_named, read_csv, read_json

HEADER = "species,cp,level,ivs\n"
BOX = HEADER + (
    "Machop,600,,\nMarill,,1,15/15/15\nPidgy,12,,\nLapras,1480,,\nMudkip,427,15,0/14/13\n"
    "Shadow Zubat,131,,5/12/13\nMudkip,,15,15/14/13\n"
)


def judged(server, rows, league="great", **query):
    """The lines, by what each ends as."""
    lines = through_a_file(server, HEADER + rows, shortlist=league, **query)["lines"]
    return {line["outcome"]["species"]: line for line in lines}


def test_the_best_comes_first_with_its_cost_and_search_string(server):
    response = server.client.post("/v1/predict/csv?shortlist=great", content=BOX)
    *lines, failed = read_csv(response.text)
    keys = ("outcome", "great_rank", "great_stardust", "great_candy", "search")
    assert [lines[0][key] for key in keys] == ["Swampert", "9", "16400", "141", "258&cp427"]
    ranks = [int(line["great_rank"]) for line in lines if line["great_rank"]]
    assert ranks == sorted(ranks)
    unranked = [line["outcome"] for line in lines[len(ranks) :]]
    assert unranked == ["Lapras", "Machoke", "Machop", "Machamp"]
    assert lines[-1]["verdict"] == "maybe"
    assert "Marill" not in [line["outcome"] for line in lines]
    assert (failed["row"], failed["error"][:15]) == ("3", "Unknown species")
    assert response.headers["x-rows"] == "7"


def test_the_command_and_the_route_give_the_same(server, tmp_path):
    (box := tmp_path / "box.csv").write_text(BOX)
    words, query = (
        ["predict", "--file", box, "--shortlist=great", "--language=de"],
        {"language": "de"},
    )
    assert read_json(evocp(*words, "--json")) == through_a_file(
        server, BOX, shortlist="great", **query
    )
    evocp(*words, "--out", tmp_path / "list.csv")
    response = server.client.post("/v1/predict/csv?shortlist=great&language=de", content=BOX)
    assert (tmp_path / "list.csv").read_bytes() == response.content

    done = evocp(*words)
    assert done.stdout == evocp(*words, "--url", server.url).stdout
    best = "9 Mudkip 0/14/13 Swampert 100% 1495 19 16400 dust, 141 candy 258&WP427"
    assert done.stdout.splitlines()[2].split() == best.split()
    assert "Row 3: Unknown species 'Pidgy'" in done.stderr


def test_a_real_box_gives_a_short_table_and_loses_no_row(server, data):
    box = data / "boxes/genie-2026.csv"
    assert len(evocp("predict", "--file", box, "--shortlist=great").stdout.splitlines()) < 30
    lines = through_a_file(server, box.read_bytes(), shortlist="great")["lines"]
    assert sorted(line["row"] for line in lines if not line["evolves"]) == list(range(1, 2527))
    assert len({line["row"] for line in lines if "if_purified" in line}) == 208


def test_a_species_that_never_nears_the_cap_is_weak_even_without_ivs(server):
    for league, verdicts in [("little", "fff"), ("great", "wwf"), ("ultra", "www")]:
        lines = judged(server, "Caterpie,10,,\n", league)
        names = ("Caterpie", "Metapod", "Butterfree")
        assert "".join(lines[name]["verdict"][0] for name in names) == verdicts


def test_the_level_cap_counts_in_rank_and_weakness(server):
    lines = judged(server, "Azumarill,,20,1/15/14\nSpinda,,20,15/15/15\n", level_cap=40)
    assert lines["Azumarill"]["outcome"]["leagues"]["great"]["rank"] == 1553
    assert lines["Spinda"]["verdict"] == "weak"
    assert judged(server, "Spinda,,20,15/15/15\n")["Spinda"]["verdict"] == "fits"


def test_a_mega_is_judged_as_the_form_that_it_returns_to(server, rules):
    mega = reference.cp(form_named(rules, "Mega Sharpedo"), 20, (1, 14, 15))
    (line,) = judged(server, f"Mega Sharpedo,{mega},,1/14/15\n").values()
    (plain,) = judged(server, "Sharpedo,,20,1/14/15\n").values()
    assert mega > 1500
    assert (line["verdict"], line["outcome"]) == ("fits", plain["outcome"])
    assert str(mega) not in line["search"]
    bounds = judged(server, f"Mega Sharpedo,{mega},,\n")["Sharpedo"]["outcome"]["bounds"]
    assert bounds["min"] <= plain["outcome"]["cp"] <= bounds["max"] < 1500


def test_a_shadow_has_both_costs_and_a_mark_where_purifying_helps(server):
    row = "Shadow Sableye,,8,13/13/13\n"
    (line,) = judged(server, row).values()
    assert line["if_purified"] == judged(server, row, purify=True)["Sableye"]["outcome"]
    shadow, purified = (line[key]["leagues"]["great"] for key in ("outcome", "if_purified"))
    assert purified["stardust"] < shadow["stardust"]
    assert line["purifying_helps"] is (purified["rank"] < shadow["rank"])

    helped = judged(server, "Shadow Golbat,,8,0/13/13\nShadow Wobbuffet,,8,13/13/13\n", "great")
    assert helped["Wobbuffet"]["purifying_helps"] is True
    crobat = judged(server, "Shadow Zubat,131,,5/12/13\n")["Crobat"]
    assert (crobat["if_purified"]["cp"], crobat["purifying_helps"]) == (1813, False)


def test_a_line_has_only_its_own_notes(server):
    lines = judged(server, "Eevee,300,,\nMachop,300,,\nWurmple,100,,\n")
    assert [name for name, line in lines.items() if "at random" in line.get("note", "")] == [
        name
        for name in lines
        if name in ("Vaporeon", "Jolteon", "Flareon", "Silcoon", "Cascoon", "Beautifly", "Dustox")
    ]
    assert "note" not in lines["Umbreon"].keys() | lines["Machoke"].keys()
    assert "free if traded" in lines["Machamp"]["note"]
    conditional = [lines[name]["conditional"] for name in ("Vaporeon", "Umbreon", "Machamp")]
    assert conditional == [True, True, False]


def test_a_learned_model_gives_verdicts_without_ranks(server):
    lines = judged(server, "Shadow Mudkip,427,15,0/14/13\nLapras,1501,,\n", model="svr")
    assert (lines["Swampert"]["verdict"], lines["Lapras"]["verdict"]) == ("fits", "over")
    assert lines["Swampert"]["outcome"].keys() == {"species", "cp", "low", "high"}


def test_a_best_buddy_is_judged_without_its_boost(server):
    content = "species,cp,best_buddy\nLapras,1510,true\n"
    for model, verdict in [("formula", "fits"), ("svr", "maybe")]:
        (line,) = through_a_file(server, content, shortlist="great", model=model)["lines"]
        assert line["verdict"] == verdict


def test_provisional_lines_are_marked(capsys):
    def written(as_json):
        sheet = read_sheet(f"{HEADER}Mudkip,427,15,0/14/13\nSwampert,1180,15,0/14/13\n".encode())
        result = SheetResult(doubting("Swampert"), sheet, read_options("all"), shortlist="great")
        return b"".join(write_result(result, None, as_json)).decode()

    marks = [(line["outcome"], line["provisional"]) for line in read_csv(written(False))]
    assert marks == [("Swampert", "true"), ("Swampert", "true"), ("Marshtomp", "")]
    print_shortlist(json.loads(written(True)))
    swampert, marshtomp = capsys.readouterr().out.splitlines()[2:4]
    assert [word in swampert for word in ("likely", "Provisional", "100%")] == [True, True, False]
    assert "100%" in marshtomp


def test_a_users_text_stays_text_and_an_empty_box_gives_no_lines(server):
    content = "species,cp,nickname\nLapras,1480,=1+1\n=2+2,10,\n"
    lines = read_csv(server.client.post("/v1/predict/csv?shortlist=great", content=content).text)
    assert (lines[0]["nickname"], lines[1]["species"]) == ("'=1+1", "'=2+2")
    assert through_a_file(server, "species,cp\n", shortlist="great")["lines"] == []


def test_a_list_that_is_too_long_to_sort_is_refused(server):
    content, headers = "species,cp\n" + "Eevee,300\n" * 40_000, {"Accept": "application/json"}
    response = server.client.post(
        "/v1/predict/csv?shortlist=great", content=content, headers=headers
    )
    assert_problem(response, 413, "too_large", "Split the file")


@pytest.mark.parametrize(
    ("query", "code", "field"),
    [
        ("power_up_to=60", "impossible_pokemon", "power_up_to"),
        ("power_up_to=20.3&shortlist=great", "impossible_pokemon", "power_up_to"),
        ("purify=true&model=svr", "invalid_request", "purify"),
        ("evolves_to=Pidgy", "unknown_species", "evolves_to"),
        ("shortlist=master", "invalid_request", "shortlist"),
    ],
)
def test_one_bad_value_for_a_whole_file_is_one_error(server, query, code, field):
    response = server.client.post(f"/v1/predict/csv?{query}", content=BOX)
    assert_problem(response, 422, code)
    assert response.json()["field"] == field


def test_the_command_writes_nothing_for_one_bad_level(tmp_path):
    (box := tmp_path / "box.csv").write_text(BOX)
    done = evocp("predict", "--file", box, "--power-up-to", 60, status=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


@pytest.mark.parametrize("error", [0.96, 1, 1.04])
def test_a_megas_doubt_reaches_the_form_that_it_returns_to(rules, error):
    """The game's mega differs from the tables' by `error`, and its usual form does not."""
    truth = reference.cp(form_named(rules, "Sharpedo"), 20, (1, 14, 15))
    mega = reference.cp(form_named(rules, "Mega Sharpedo"), 20, (1, 14, 15))
    sheet = read_sheet(f"{HEADER}Mega Sharpedo,{int(mega * error)},,1/14/15\n".encode())
    result = SheetResult(doubting("Mega Sharpedo"), sheet, read_options("all"), shortlist="great")
    (line,) = json.loads(b"".join(write_result(result, None, True)))["lines"]
    bounds = line["outcome"]["bounds"]
    assert line["outcome"]["provisional"]
    assert 0.85 * truth < bounds["min"] <= truth <= bounds["max"] < 1.15 * truth


def test_one_that_may_not_evolve_is_conditional(server):
    lines = judged(server, "Gigantamax Meowth,400,,\nPikachu party hat,400,,\nShiny Abra,400,,\n")
    conditional = [lines[name]["conditional"] for name in ("Persian", "Raichu", "Kadabra")]
    assert conditional == [True, True, False]


def test_a_csv_is_not_written_under_a_json_name(tmp_path):
    (box := tmp_path / "box.csv").write_text(BOX)
    done = evocp("predict", "--file", box, "--json", "--out", tmp_path / "list.json", status=2)
    assert "The result is a CSV" in done.stderr
    assert not (tmp_path / "list.json").exists()
