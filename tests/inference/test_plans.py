"""Purifying, powering up, rank and cost."""

from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evocp
from tests.support import reference
from tests.support.reference import form_named, named_ivs, read_csv

formula = evocp.load("formula")
CAPS = {"little": 500, "great": 1500, "ultra": 2500}
IVS = st.tuples(*[st.integers(0, 15)] * 3)
PAIRS = st.sampled_from(
    [
        ("Zubat", "Crobat"),
        ("Magikarp", "Gyarados"),
        ("Tyrogue", "Hitmonchan"),
        ("Machop", "Machoke"),
    ]
)


def test_the_known_shadow_zubat():
    known = {"ivs": named_ivs((5, 12, 13)), "evolves_to": "Crobat"}
    replies = [
        formula.predict("Zubat", 131, **known, **{flag: True}) for flag in ("shadow", "purify")
    ]
    assert [reply["evolutions"][0]["cp"] for reply in replies] == [561, 1813]


def test_level_and_ivs_need_no_cp():
    reply = formula.predict("Pidgey", level=20, ivs=named_ivs((10, 10, 10)))
    assert reply["evolutions"][0]["cp"] == 633


@settings(max_examples=60)
@given(
    pair=PAIRS,
    level=st.sampled_from(reference.LEVELS[2:80]),
    ivs=IVS,
    purify=st.booleans(),
    buddy=st.booleans(),
    further=st.none() | st.integers(-4, 20),
)
def test_purify_and_power_up_to_match_brute_force(rules, pair, level, ivs, purify, buddy, further):
    source, target = (form_named(rules, name) for name in pair)
    cp, hp = reference.cp(source, level, ivs), reference.hp(source, level, ivs)
    goal = None if further is None else max(level + further / 2, 1)

    own_levels, outcomes = [], []
    for at, own in reference.candidates(source, cp):
        if reference.hp(source, at, own) == hp and at - buddy >= 1:
            at -= buddy
            if purify:
                at, own = max(at, 25), [min(iv + 2, 15) for iv in own]
            own_levels.append(at)
            if source.name != "Tyrogue" or own[1] == max(own):
                at = max(at, goal or 1)
                outcomes.append(
                    (reference.cp(target, at + buddy, own), reference.cp(target, at, own))
                )

    asked = {"species": source.name, "cp": cp, "hp": hp, "evolves_to": target.name}
    asked |= {"purify": purify, "best_buddy": buddy, "power_up_to": goal}
    (result,) = formula.predict_batch([asked])["results"]
    if goal and min(own_levels) > goal:
        assert result["error"]["field"] == "power_up_to"
    elif not outcomes:
        assert result["error"]["field"] == "evolves_to"
    else:
        (got,), (shown, unboosted) = result["evolutions"], zip(*outcomes, strict=True)
        assert 0 <= min(shown) - got["bounds"]["min"] <= 1
        assert 0 <= got["bounds"]["max"] - max(shown) <= 1
        assert got["cp"] in shown
        assert got.get("unboosted_cp", got["cp"]) in unboosted
        for league, cap in CAPS.items():
            chance = got["fits"][league]
            assert (chance == 1, chance == 0) == (max(unboosted) <= cap, min(unboosted) > cap)


def test_the_known_mudkip():
    asked = {"level": 15, "ivs": named_ivs((0, 14, 13)), "evolves_to": "Swampert", "leagues": True}
    reply = formula.predict("Mudkip", **asked)
    assert reply["evolutions"][0]["leagues"]["great"] == {
        "level": 19,
        "cp": 1495,
        "rank": 9,
        "percent": 99.28,
        "stardust": 16400,
        "candy": 141,
        "xl_candy": 0,
    }
    assert list(reply["evolutions"][0]["leagues"]) == ["great", "ultra"]
    assert list(reply["leagues"]) == ["little", "great", "ultra"]
    assert formula.predict("Mudkip", **asked, power_up_to=45)["evolutions"][0]["leagues"] == {}


@cache
def best_levels(form, cap):
    return {
        ivs: max(at for at in reference.LEVELS[:99] if reference.cp(form, at, ivs) <= cap)
        for ivs in reference.ALL_IVS
    }


@settings(max_examples=20)
@given(name=st.sampled_from(["Azumarill", "Mewtwo"]), ivs=IVS)
def test_rank_matches_brute_force(rules, name, ivs):
    form = form_named(rules, name)
    levels = best_levels(form, 1500)

    def product(own):
        stats = (form.attack + own[0]) * (form.defense + own[1])
        return stats * reference.hp(form, levels[own], own) * reference.multiplier(levels[own]) ** 2

    entry = formula.predict(name, level=1, ivs=named_ivs(ivs), leagues=True)["leagues"]["great"]
    assert (entry["level"], entry["cp"]) == (levels[ivs], reference.cp(form, levels[ivs], ivs))
    assert entry["rank"] == 1 + sum(product(other) > product(ivs) for other in levels)


@pytest.mark.parametrize(
    ("species", "level", "flags", "cost"),
    [
        ("Pidgey", 49, {}, (30_000, 0, 40)),
        ("Pidgey", 39, {"lucky": True}, (135_000, 30, 296)),
        ("Pidgey", 49.5, {"shadow": True}, (18_000, 0, 24)),
        ("Pidgey", 49.5, {"purified": True}, (13_500, 0, 18)),
        ("Pidgey", 49.5, {"purify": True}, (14_500, 1, 18)),
        ("Pidgey", 50.5, {"best_buddy": True}, (15_000, 0, 20)),
        ("Pidgey", 51, {}, (0, 0, 0)),
    ],
)
def test_the_cost_follows_the_status(species, level, flags, cost):
    reply = formula.predict(species, level=level, ivs=named_ivs((12,) * 3), leagues=True, **flags)
    entry = reply["leagues"]["ultra"]
    assert (entry["stardust"], entry["candy"], entry["xl_candy"]) == cost


def test_eternatus_gets_no_candy_figure():
    reply = formula.predict("Eternatus", level=1, ivs=named_ivs((10,) * 3), leagues=True)
    assert list(reply["leagues"]["ultra"]) == ["level", "cp", "rank", "percent", "stardust"]


def test_without_certain_ivs_there_are_no_leagues_and_the_reply_says_so():
    reply = formula.predict("Mudkip", 400, leagues=True)
    assert "leagues" not in reply.keys() | reply["evolutions"][0].keys()
    assert reply["unused"] == ["leagues"]


def test_a_file_has_a_line_for_not_evolving(server):
    content = "species,level,ivs\nMudkip,15,0/14/13\n"
    lines = read_csv(server.client.post("/v1/predict/csv?leagues=true", content=content).text)
    assert [line["evolution"] for line in lines] == ["", "Marshtomp", "Swampert"]
    assert (lines[2]["great_rank"], lines[2]["little_rank"]) == ("9", "")


def test_rank_stardust_and_candy_agree_with_poke_genie(rules, server, data):
    content = (data / "boxes/genie-2026.csv").read_bytes()
    answers = {
        purify: server.client.post(
            "/v1/predict/csv",
            params={"leagues": True, "purify": purify},
            content=content,
            headers={"Accept": "application/json"},
        ).json()["results"]
        for purify in (False, True)
    }
    tally = Counter()
    for at, row in enumerate(read_csv(content.decode())):
        for league in CAPS:
            theirs = {
                key: row[f"{key} ({league[0].upper()})"]
                for key in ("Name", "Form", "Sha/Pur", "Rank #", "Dust Cost", "Candy Cost")
            }
            if not theirs["Rank #"]:
                continue
            is_shadow = row["Shadow/Purified"] == "1"
            result = answers[is_shadow and theirs["Sha/Pur"] == "2"][at]
            named = rules.names.read(f"{theirs['Name']} {theirs['Form']}").forms
            ways = [result, *result["evolutions"]]
            ours = [
                way["leagues"][league]
                for way in ways
                if rules.names.index[way["species"]] in named and league in way.get("leagues", ())
            ]
            tally["entries"] += 1
            for entry in ours[:1]:
                excess = entry["stardust"] - int(theirs["Dust Cost"])
                tally["rank"] += entry["rank"] == int(theirs["Rank #"])
                tally["stardust"] += 0 <= excess <= 12 * is_shadow
                tally["candy"] += entry.get("candy") == int(theirs["Candy Cost"])
    assert tally["entries"] > 5400
    assert min(tally[key] for key in ("rank", "stardust", "candy")) >= 0.99 * tally["entries"], (
        tally
    )
