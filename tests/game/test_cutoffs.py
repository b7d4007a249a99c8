from typing import get_args

import pytest

from evocp.game.search_strings import Language
from tests.support import reference
from tests.support.commands import evocp
from tests.support.interfaces import through_a_file
from tests.support.reference import form_named, read_json


@pytest.mark.parametrize(
    ("source", "target", "best_iv"),
    [
        ("Pidgey", "Pidgeot", None),
        ("Scyther", "Scizor", None),
        ("Magikarp", "Mega Gyarados", None),
        ("Tyrogue", "Hitmonchan", 1),
    ],
)
def test_cutoffs_match_trying_every_pokemon(server, rules, source, target, best_iv):
    before, after = form_named(rules, source), form_named(rules, target)
    pairs = {
        (reference.cp(before, level, ivs), reference.cp(after, level, ivs))
        for level in reference.LEVELS
        for ivs in reference.ALL_IVS
        if best_iv is None or ivs[best_iv] == max(ivs)
    }
    evolutions = server.client.get(f"/v1/species/{source}").json()["evolutions"]
    (cutoffs,) = [one["cutoffs"] for one in evolutions if one["species"] == target]
    for league, cap in {"little": 500, "great": 1500, "ultra": 2500}.items():
        failing = min((now for now, evolved in pairs if evolved > cap), default=10**6)
        assert {key: cutoffs[league][key] for key in ("always_fits", "can_fit")} == {
            "always_fits": max((now for now, _ in pairs if now < failing), default=None),
            "can_fit": max((now for now, evolved in pairs if evolved <= cap), default=None),
        }


def test_cutoffs_come_with_the_games_search_strings_in_the_terminal_too(server):
    mudkip = server.client.get("/v1/species/Mudkip").json()
    assert mudkip["evolutions"][1]["cutoffs"]["great"] == {
        "always_fits": 519,
        "can_fit": 564,
        "always_search": "258&cp-519",
        "maybe_search": "258&cp520-564",
    }
    assert read_json(evocp("species", "Mudkip", "--json")) == mudkip
    assert "258&cp520-564" in evocp("species", "gobou", "--url", server.url).stdout
    assert "37&alola&cp-" in evocp("species", "Alolan", "Vulpix").stdout
    assert "37&!alola&cp-" in evocp("species", "Vulpix").stdout


@pytest.mark.parametrize(
    ("species", "start"), [("Pumpkaboo", "710"), ("Burmy", "412&female"), ("Tyrogue", "236")]
)
def test_a_string_that_finds_several_kinds_is_safe_for_them_all(server, species, start):
    matches = server.client.get("/v1/species", params={"q": species}).json()["species"]
    great = [
        target["cutoffs"]["great"]
        for match in matches
        for target in server.client.get(f"/v1/species/{match['name']}").json()["evolutions"]
        if target["species"] != "Mothim"
    ]
    safe = [one["always_fits"] for one in great]
    assert min(safe) < max(safe)
    assert {one["always_search"] for one in great} == {f"{start}&cp-{min(safe)}"}


@pytest.mark.parametrize(
    ("species", "language", "target", "start"),
    [
        ("Lechonk", "en", "Oinkologne (Female)", "915&female&cp-381"),
        ("Lechonk", "de", "Oinkologne (Male)", "915&männlich&WP-"),
        ("Ralts", "fr", "Gallade", "280&mâle&PC-"),
        ("Ralts", "it", "Mega Gallade", "280&maschio&!ombra&PL-"),
        ("Meowth", "ja", "Persian", "52&!アローラ&!ガラル&CP-"),
    ],
)
def test_a_string_holds_every_condition_in_the_players_language(
    server, species, language, target, start
):
    found = server.client.get(f"/v1/species/{species}", params={"language": language}).json()
    (cutoffs,) = [one["cutoffs"] for one in found["evolutions"] if one["species"] == target]
    assert cutoffs["great"]["always_search"].startswith(start)
    for where in ((), ("--url", server.url)):
        assert (
            read_json(evocp("species", species, "--language", language, "--json", *where)) == found
        )


@pytest.mark.parametrize("language", get_args(Language))
def test_a_rows_string_is_in_the_language_whose_words_name_it_too(server, language):
    content = "species,cp,hp,gender,purified\nAlolan Vulpix,307,62,F,yes\n"
    (row,) = through_a_file(server, content, language=language)["results"]
    *words, cp, hp = row["search"].split("&")
    assert (cp[-3:], hp[-2:]) == ("307", "62")
    (again,) = through_a_file(server, f"species,cp,hp\n{' '.join(words)},307,62\n")["results"]
    assert again["search"] == "37&alola&purified&female&cp307&hp62"


def test_a_files_strings_follow_the_language_and_a_csv_has_none(server, tmp_path):
    (tmp_path / "box.csv").write_text(content := "species,cp,hp\nShadow Zubat,131,\n")
    asked = ("predict", "--file", tmp_path / "box.csv", "--language", "de")
    for where in ((), ("--url", server.url)):
        assert (
            read_json(evocp(*asked, "--json", *where))["results"][0]["search"] == "41&Crypto&WP131"
        )
    assert "no effect" in evocp(*asked, status=2).stderr
    assert server.client.post("/v1/predict/csv?language=de", content=content).status_code == 422
    assert server.client.get("/v1/species/Zubat?language=xx").status_code == 422
