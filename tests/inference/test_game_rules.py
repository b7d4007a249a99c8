"""Only what the game will do, with what it depends on."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evocp
from tests.support import reference
from tests.support.http import MODELS, assert_problem
from tests.support.reference import form_named, named_ivs

formula = evocp.load("formula")


def only(species, cp, **fields):
    (evolution,) = formula.predict(species, cp, **fields)["evolutions"]
    return evolution


def requirements(species, cp, **fields):
    evolutions = formula.predict(species, cp, **fields)["evolutions"]
    return {one["species"]: one.get("requires") for one in evolutions}


@pytest.mark.parametrize(
    ("species", "fields"),
    [("Machop", {"lucky": True}), ("Machop", {"iv_floor": 12}), ("Lucky Machop", {})],
)
def test_a_floor_on_the_ivs_is_certain(species, fields):
    machamp = only(species, 618, evolves_to="Machamp", **fields)
    assert (machamp["bounds"], machamp["fits"]["great"]) == ({"min": 1495, "max": 1497}, 1)


@pytest.mark.parametrize(
    ("fields", "field", "advice"),
    [
        ({"lucky": True, "ivs": named_ivs((11, 15, 15))}, "ivs", "no IV below 12"),
        ({"iv_floor": 16}, "iv_floor", "0 to 15"),
        ({"lucky": True, "level": 21}, "level", "Its level would be"),
        ({"iv_floor": 15}, "iv_floor", "at most"),
        ({"purify": True, "purified": True}, "purify", "Only a shadow"),
        ({"purify": True, "shadow": False}, "purify", "Only a shadow"),
        ({"power_up_to": 10}, "power_up_to", "past 10"),
        ({"power_up_to": 24, "purify": True}, "power_up_to", "Purified, it will be at level 25"),
        ({"power_up_to": 51}, "power_up_to", "1 to 50"),
        ({"level": 52}, "level", "1 to 51"),
    ],
)
def test_what_the_game_rules_out_is_refused(fields, field, advice):
    with pytest.raises(evocp.EvocpError, match=advice) as caught:
        formula.predict("Machop", 618, **fields)
    assert caught.value.field == field


def test_a_shadows_usual_levels_weigh_in_and_leave_the_bounds_alone(rules):
    zubat, crobat = form_named(rules, "Zubat"), form_named(rules, "Crobat")
    at_8 = [reference.cp(crobat, *one) for one in reference.candidates(zubat, 131) if one[0] == 8]
    plain, shadow = (only(name, 131, evolves_to="Crobat") for name in ("Zubat", "Shadow Zubat"))
    assert plain["bounds"] == shadow["bounds"]
    assert min(at_8) <= shadow["low"] <= shadow["high"] <= max(at_8) < plain["high"]


def test_a_costume_does_not_evolve_and_says_why():
    for name in ("Flying Pikachu", "Pikachu Libre", "Bulbasaur Fall 2019", "Onix Costume 2020"):
        reply = formula.predict(name, 400, stages="all")
        assert reply["evolutions"] == []
        assert "costume cannot evolve" in reply["note"]
    assert list(requirements("Slowpoke 2020", 400)) == ["Slowbro", "Slowking"]
    with pytest.raises(evocp.EvocpError, match="costume cannot evolve"):
        formula.predict("Charizard Copy 2019", 1600, evolves_to="Mega Charizard Y")


def test_every_form_of_the_masterfile_evolves_only_if_it_lists_evolutions(data):
    master = json.loads((data / "game/masterfile-2026-08-21.json").read_bytes())
    costumes = [
        f"{dex} {form['formName']}"
        for dex, species in master["pokemon"].items()
        for form in (master["forms"].get(str(at), {}) for at in species["forms"])
        if form.get("isCostume") and "evolutions" not in form and "attack" not in form
    ]
    results = formula.predict_batch(
        [{"species": name, "level": 20, "ivs": named_ivs((1, 1, 1))} for name in costumes]
    )
    assert len(costumes) > 70
    assert [result["evolutions"] for result in results["results"]] == [[]] * len(costumes)


@pytest.mark.parametrize(
    ("species", "ordinary", "event"),
    [
        ("Goomy", ["Sliggoo", "Goodra"], "Hisuian Goodra"),
        ("Pikachu", ["Raichu"], "Alolan Raichu"),
        ("Scyther", ["Scizor"], "Kleavor"),
        ("Basculin White Striped", [], "Basculegion (Male)"),
    ],
)
def test_an_events_branch_comes_only_by_name(species, ordinary, event):
    assert list(requirements(species, 700, stages="all")) == ordinary
    assert "an event" in only(species, 700, evolves_to=event)["requires"]


def test_each_evolution_says_what_it_takes():
    assert requirements("Combee", 200) == {"Vespiquen": "female"}
    assert requirements("Ralts", 200, stages="all") == {
        "Kirlia": None,
        "Gardevoir": None,
        "Gallade": "male, a Sinnoh Stone",
    }
    eevee = requirements("Eevee", 500)
    assert (eevee["Espeon"], eevee["Leafeon"]) == ("a buddy task, daytime", "a Mossy Lure")
    assert "at random among Vaporeon" in formula.predict("Eevee", 500)["note"]
    assert formula.predict("Combee", 200, gender="male")["note"] == "A male Combee cannot evolve."


def test_a_best_buddy_fits_without_its_boost(starters):
    asked = {"best_buddy": True, "evolves_to": "Machamp"}
    machamp = only("Machop", 628, ivs=named_ivs((1, 15, 14)), **asked)
    assert (machamp["cp"], machamp["unboosted_cp"], machamp["fits"]["great"]) == (1562, 1480, 1)
    (learned,) = evocp.load("gam", store=starters).predict("Machop", 628, **asked)["evolutions"]
    assert learned["unboosted_cp"] / learned["cp"] == pytest.approx(1480 / 1562, abs=0.01)


@pytest.mark.parametrize("model", MODELS)
def test_a_shadow_cannot_mega_evolve(server, model):
    asked = {"cp": 1600, "evolves_to": "Mega Charizard Y"}
    for fields in ({"species": "Charizard", "shadow": True}, {"species": "Shadow Charizard"}):
        refusal = server.predict(model, **asked, **fields)
        assert_problem(refusal, 422, "invalid_evolution", "until it is purified")
    assert server.predict(species="Charizard", purify=True, **asked).is_success


def test_fusions_and_form_changes_come_by_name():
    perfect = {"level": 20, "ivs": named_ivs((15, 15, 15))}
    assert requirements("Necrozma", 2104, stages="all") == {}
    fused = only("Necrozma", 2104, evolves_to="Dusk Mane Necrozma", **perfect)
    assert (fused["cp"], fused["requires"]) == (2342, "a fusion with Solgaleo, Fusion Energy")
    for source, target in (
        ("Kyurem White", "Kyurem"),
        ("Zacian", "Crowned Sword Zacian"),
        ("Hoopa", "Hoopa Unbound"),
        ("Shaymin", "Shaymin Sky"),
        ("Keldeo", "Keldeo Resolute"),
        ("Zygarde 10%", "Zygarde Complete"),
    ):
        assert "form change" in only(source, None, evolves_to=target, **perfect)["requires"]


def test_only_a_mega_reaches_level_53():
    assert requirements("Mega Dragonite", 5583) == {}
    assert requirements("Mega Dragonite", 5583, level=53, stardust=15000) == {}


def test_gender_settles_which_nidoran():
    assert list(requirements("Nidoran", 300, gender="male")) == ["Nidorino"]


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=60)
@given(
    species=st.sampled_from(["Machop", "Magikarp", "Chansey", "Mewtwo"]),
    cp=st.integers(10, 900),
    hp=st.integers(10, 150),
    stardust=st.sampled_from([None, 200, 1300, 2500, 5000]),
)
def test_every_model_refuses_fields_that_share_no_level(
    server, rules, model, species, cp, hp, stardust
):
    form, worst, best = form_named(rules, species), (0, 0, 0), (15, 15, 15)
    shared = any(
        reference.cp(form, level, worst) <= cp <= reference.cp(form, level, best)
        and reference.hp(form, level, worst) <= hp <= reference.hp(form, level, best)
        and stardust in (None, reference.stardust(level))
        for level in reference.LEVELS
    )
    reply, exact = (
        server.predict(name, species=species, cp=cp, hp=hp, stardust=stardust).json()
        for name in (model, "formula")
    )
    if not shared:
        assert (reply["code"], reply) == ("impossible_pokemon", exact)
    elif model != "formula":
        assert "evolutions" in reply


@pytest.mark.parametrize("fields", [{"purify": True}, {"power_up_to": 30}, {"cp": None}])
def test_a_learned_model_refuses_what_needs_the_hidden_values(server, fields):
    known = {"species": "Pidgey", "cp": 352, "level": 20, "ivs": named_ivs((10, 10, 10))}
    refusal = server.predict("svr", **known | fields)
    assert (refusal.status_code, refusal.json()["field"]) == (422, next(iter(fields)))
    assert "formula" in refusal.json()["detail"]
    for path, body in (
        ("", {"json": known}),
        ("/batch", {"json": {"pokemon": []}}),
        ("/csv", {"content": "species,cp"}),
    ):
        response = server.client.post(f"/v1/predict{path}?model=svr&leagues=true", **body)
        assert_problem(response, 422, "invalid_request", "formula")


def test_a_field_that_had_no_effect_is_named(server):
    known = {"species": "Pidgey", "cp": 352, "ivs": named_ivs((10, 10, 10)), "weight": 2}
    assert server.predict("svr", **known).json()["unused"] == ["ivs", "weight"]
    assert server.predict(**known).json()["unused"] == ["weight"]
    assert formula.predict("Mewtwo", 2369, leagues=True)["unused"] == ["leagues"]


@pytest.mark.parametrize("fields", [{"level": 51}, {}, {"best_buddy": True}])
def test_past_level_50_it_is_a_best_buddy_and_fits_without_the_boost(rules, fields):
    ivs = (0, 0, 7)
    boosted, own = (reference.cp(form_named(rules, "Azumarill"), at, ivs) for at in (51, 50))
    assert own <= 1500 < boosted
    found = only("Azurill", 260, ivs=named_ivs(ivs), evolves_to="Azumarill", **fields)
    assert (found["cp"], found["unboosted_cp"], found["fits"]["great"]) == (boosted, own, 1)


@pytest.mark.parametrize("status", ["lucky", "shadow", "purified"])
def test_a_status_that_denies_the_name_is_refused(status):
    with pytest.raises(evocp.EvocpError, match=f"The name says {status}"):
        formula.predict(f"{status} Machop", 618, **{status: False})


def test_a_gender_that_denies_the_name_is_said_not_to_be_used():
    assert "gender was not used" in formula.predict("Nidoran♀", 300, gender="male")["note"]
    assert "note" not in formula.predict("Nidoran♀", 300, gender="female")
