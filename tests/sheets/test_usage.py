"""Nothing in a file is dropped in silence."""

import json

import pytest

from tests.support.interfaces import through_a_file as read


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("atk IV,def IV,stam IV", "2,14,13"),
        ("Att,Def,Sta", "2,14,13"),
        ("attack,defence,stamina", "2,14,13"),
        ("IV A,IV D,IV S", "2,14,13"),
        ("iv_hp,iv_def,iv_atk", "13,14,2"),
        ("Atk IV (0-15),Def IV (0-15),Sta IV (0-15)", "2,14,13"),
        ("A,D,S", "2,14,13"),
        ("unique,atk,def,sta", ",2,14,13"),
        ("atk,def,HP", "2,14,13"),
        ("HP,atk,def,HP", "83,2,14,13"),
        ("Angriff,Verteidigung,KP", "2,14,13"),
        ("IVs", "2/14/13"),
        ("atk/def/sta", "2-14-13"),
        ("IV,atk,def,sta", "64%,2,14,13"),
        ("attack,defense,stamina,IVs", "119,91,121,2 / 14 / 13"),
    ],
)
def test_ivs_are_found_by_rule(server, headings, cells):
    (result,) = read(server, f"pokemon,CP,{headings}\ndratini,563,{cells}\n")["results"]
    assert result["evolutions"][1]["bounds"] == {"min": 2256, "max": 2256}


def test_base_stats_and_moves_are_not_taken_for_ivs_and_are_named_as_unused(server):
    for cells in ("119,91,121", "Wrap,,"):
        reply = read(server, f"pokemon,CP,attack,defense,stamina\ndratini,563,{cells}\n")
        assert reply["results"][0]["pokemon"] == {"species": "Dratini", "cp": 563}
        assert reply["summary"]["notes"][0].startswith("Not used: attack")


def test_some_ivs_are_used_and_the_missing_one_is_named(server):
    reply = read(server, "pokemon,CP,atk IV,def IV,toughness\ndratini,563,2,14,13\n")
    bounds = reply["results"][0]["evolutions"][1]["bounds"]
    assert 2200 < bounds["min"] <= 2256 <= bounds["max"]
    assert reply["summary"]["columns_used"] == ["pokemon", "CP", "atk IV", "def IV"]
    assert "no column for stamina_iv" in reply["summary"]["notes"][1]


def test_a_bare_hp_is_an_iv_only_where_it_is_too_low_to_be_hp(server):
    low, usual = (
        read(server, f"pokemon,CP,atk,def,HP\nDratini,563,2,14,{hp}\n") for hp in (13, 83)
    )
    assert low["summary"]["notes"] == ["HP was taken for the stamina IV, since it is 15 or less."]
    assert usual["results"][0]["pokemon"]["hp"] == 83


@pytest.mark.parametrize("date", ["2/14/2013", "14.02.2013", "2013-02-14"])
def test_ivs_that_became_a_date_fail_their_row(server, date):
    (result,) = read(server, f"species,cp,ivs\nDratini,563,{date}\n")["results"]
    assert "a date. Format the column as text" in result["error"]["detail"]


def test_a_bad_iv_fails_its_row(server):
    results = read(server, "species,cp,ivs\nDratini,563,2/14/13\nDratini,563,2/14\n")["results"]
    assert "is not three IVs" in results[1]["error"]["detail"]


def test_the_summary_follows_the_model_and_travels_in_headers(server):
    content = "Pokémon,cp,ivs,déjà\nDratini,563,2/14/13,\n"
    response = server.client.post("/v1/predict/csv?model=svr", content=content)
    assert json.loads(response.headers["x-columns-used"]) == ["Pokémon", "cp"]
    assert json.loads(response.headers["x-notes"]) == [
        "Not used: ivs and déjà.",
        "This model does not use IVs. The model formula does.",
    ]


def test_a_row_keeps_its_status_beside_a_level_and_what_it_requires(server):
    content = "species,cp,level,lucky\nMachop,618,17.5,yes\nRalts,231,,\n"
    machop, ralts = read(server, content)["results"]
    assert machop["pokemon"]["lucky"] is True
    assert machop["evolutions"][1]["fits"]["great"] == 1
    assert ralts["evolutions"][2]["requires"] == "male, a Sinnoh Stone"


def test_an_unknown_costume_may_not_evolve_and_a_known_one_does_not(server):
    content = "name,form,cp\nPikachu,Party Hat,400\nPikachu,Flying,400\nPikachu,Normal,400\n"
    unknown, known, plain = read(server, content)["results"]
    assert unknown["evolutions"] == plain["evolutions"] != known["evolutions"] == []
    assert "'party hat': a costume may not evolve" in unknown["note"]
    assert "note" not in plain


def test_calcys_history_nickname_and_a_search_string_come_with_the_row(server):
    content = "Ancestor?,Name,Nickname,CP,HP\n0,Staravia,Ace,398,72\n1,Starly,Ace,211,60\n"
    now, before = read(server, content)["results"]
    assert (now["nickname"], now["search"], "history" in now) == ("Ace", "397&cp398&hp72", False)
    assert before["history"] is True


@pytest.mark.parametrize(
    "path", ["/v1/predict?modle=svr", "/v1/predict/batch?stage=all", "/v1/predict/csv?stage=all"]
)
def test_an_unknown_query_parameter_is_refused(server, path):
    refusal = server.client.post(path, json={"species": "Pidgey", "cp": 366})
    assert refusal.status_code == 422
    assert "Unknown query parameter" in refusal.json()["detail"]


def test_a_tensor_request_honours_or_refuses_each_option(server):
    def infer(query="", **rest):
        columns = {"species": ("BYTES", "Combee"), "cp": ("INT64", 200), "weight": ("FP64", 5)}
        inputs = [
            {"name": name, "shape": [1], "datatype": kind, "data": [value]}
            for name, (kind, value) in columns.items()
        ]
        return server.client.post(f"/v2/models/svr/infer{query}", json={"inputs": inputs, **rest})

    for refused in (infer("?stages=all"), infer(stages="all"), infer(parameters={"stage": "all"})):
        assert refused.status_code == 422
    reply = infer().json()
    assert reply["parameters"] == {"unused": "weight"}
    assert {one["name"]: one["data"] for one in reply["outputs"]}["requires"] == ["female"]


@pytest.mark.parametrize(
    "content",
    [
        "species,cp\nMale Combee,200",
        "species,cp\nCombee ♂,200",
        "species,form,cp\nCombee,Male,200",
        "species,gender,cp\nCombee,Männlich,200",
    ],
)
def test_a_gender_counts_wherever_it_is_written(server, content):
    (result,) = read(server, content)["results"]
    assert (result["evolutions"], result["note"]) == ([], "A male Combee cannot evolve.")


def test_a_gender_that_is_unclear_is_named(server):
    content = "species,gender,cp\nCombee,1,200\nMale Combee,F,200\nMagnemite,genderless,200"
    unread, both, neither = read(server, content)["results"]
    assert unread["note"] == "The gender '1' was not understood."
    assert (
        both["error"]["detail"] == "The name says male, and the field gender says that it is not."
    )
    assert "note" not in neither


@pytest.mark.parametrize(
    ("headings", "cells", "note"),
    [
        ("Shadow/Purified,stats", "0,great", "Not used: stats."),
        ("unique,Atk IV,Def IV,Sta IV", "no,2,14,13", "IVs are not used where unique is 0."),
        ("dex", "19", "only tells the Nidorans apart"),
    ],
)
def test_a_players_sheet_with_an_apps_heading_loses_nothing_in_silence(
    server, headings, cells, note
):
    (said,) = read(server, f"species,cp,{headings}\nDratini,563,{cells}")["summary"]["notes"]
    assert note in said


def test_a_status_that_denies_the_name_fails_its_row_unless_it_is_an_apps_default(server):
    (own,) = read(server, "species,cp,shadow\nShadow Zubat,131,no")["results"]
    (apps,) = read(server, "species,cp,Shadow/Purified\nShadow Zubat,131,0")["results"]
    assert "The name says shadow" in own["error"]["detail"]
    assert apps["pokemon"]["shadow"] is True
