import pytest

from tests.support import reference
from tests.support.commands import evocp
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


@pytest.mark.parametrize("species", ["Pumpkaboo", "Burmy"])
def test_a_string_that_finds_several_forms_is_safe_for_them_all(server, species):
    matches = server.client.get("/v1/species", params={"q": species}).json()["species"]
    great = [
        target["cutoffs"]["great"]
        for match in matches
        for target in server.client.get(f"/v1/species/{match['name']}").json()["evolutions"]
        if target["species"] != "Mothim"
    ]
    safe = [one["always_fits"] for one in great]
    assert min(safe) < max(safe)
    assert {one["always_search"] for one in great} == {f"{matches[0]['dex']}&cp-{min(safe)}"}
