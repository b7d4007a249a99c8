import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evocp
from evocp.inference.candidates import list_candidates
from evocp.inference.formula import Formula
from evocp.inference.prediction import prepare
from evocp.inference.prior import WEIGHTS
from evocp.inference.request.batch import batch_of
from tests.support import reference
from tests.support.reference import form_named, named_ivs

formula = evocp.load("formula")


def targets(species, cp, **fields):
    return [one["species"] for one in formula.predict(species, cp, **fields)["evolutions"]]


def refusal(species, cp, model=formula, **fields):
    with pytest.raises(evocp.EvocpError) as caught:
        model.predict(species, cp, **fields)
    return caught.value


def test_level_and_ivs_fix_the_evolved_cp():
    reply = formula.predict("Pidgey", 352, hp=77, level=20, ivs=named_ivs((10, 10, 10)))
    (evolution,) = reply["evolutions"]
    assert (evolution["low"], evolution["cp"], evolution["high"]) == (633, 633, 633)
    assert evolution["bounds"] == {"min": 633, "max": 633}


def test_the_known_pidgey_has_53_candidates(rules):
    domain = Formula(rules).domain
    rows = prepare(domain, batch_of([{"species": "Pidgey", "cp": 366, "hp": 81}])).rows
    assert len(list_candidates(rows, domain.form_table)) == 53


@settings(max_examples=60)
@given(
    choice=st.integers(0, 10**6),
    level=st.sampled_from(reference.LEVELS),
    ivs=st.tuples(*[st.integers(0, 15)] * 3),
    fields=st.sets(st.sampled_from(["hp", "stardust", "level", "ivs"]), max_size=2),
)
def test_formula_matches_brute_force(rules, choice, level, ivs, fields):
    chains = [chain for chain in rules.chains.all if chain.best_iv < 0]
    chain = chains[choice % len(chains)]
    source, target = rules.forms[chain.source], rules.forms[chain.target]

    def visible(level, ivs):
        every = {
            "hp": reference.hp(source, level, ivs),
            "stardust": reference.stardust(level),
            "level": level,
            "ivs": named_ivs(ivs),
        }
        return {field: every[field] for field in fields}

    cp, seen = reference.cp(source, level, ivs), visible(level, ivs)
    fitting = [one for one in reference.candidates(source, cp) if visible(*one) == seen]
    outcomes = np.array([reference.cp(target, *one) for one in fitting])
    weights = np.array([WEIGHTS[0, int(min(iv) >= 10), int(at * 2 - 2)] for at, iv in fitting])

    (got,) = formula.predict(source.name, cp, evolves_to=target.name, **seen)["evolutions"]
    quantiles = np.quantile(outcomes, [0.05, 0.5, 0.95], weights=weights, method="inverted_cdf")
    assert [got["low"], got["cp"], got["high"]] == quantiles.tolist()
    lowest = min(reference.cp(target, *one, slack=-2e-7) for one in fitting)
    highest = max(reference.cp(target, *one, slack=2e-7) for one in fitting)
    assert got["bounds"] == {"min": lowest, "max": highest}
    for chance, cap in zip(got["fits"].values(), (500, 1500, 2500), strict=True):
        assert chance == pytest.approx(np.average(outcomes <= cap, weights=weights), abs=1e-4)
        assert (chance == 1, chance == 0) == (highest <= cap, lowest > cap)


@pytest.mark.parametrize(("species", "hp"), [("Pidgey", 11), ("Magikarp", 10)])
def test_every_value_clamped_up_to_ten_is_a_candidate(rules, species, hp):
    source = form_named(rules, species)
    (got,) = formula.predict(species, 10, hp=hp)["evolutions"]
    fitting = [one for one in reference.candidates(source, 10) if reference.hp(source, *one) == hp]
    outcomes = [reference.cp(form_named(rules, got["species"]), *one) for one in fitting]
    assert got["bounds"] == {"min": min(outcomes), "max": max(outcomes)}


def test_a_cp_within_float32_of_a_whole_number_may_show_either_way(rules):
    pawniard = {"level": 49.5, "ivs": named_ivs((4, 15, 14))}
    assert (
        targets("Pawniard", 1500, **pawniard)
        == targets("Pawniard", 1501, **pawniard)
        == ["Bisharp"]
    )
    tangela = {"level": 49.5, "ivs": named_ivs((15, 15, 13))}
    assert targets("Tangela", 2501, **tangela) == ["Tangrowth"]
    assert refusal("Tangela", 2500, **tangela).code == "impossible_pokemon"


def test_bounds_cover_both_values_of_an_evolved_cp_on_the_edge(rules):
    before, after = form_named(rules, "Pidgey"), form_named(rules, "Pidgeot")

    def is_on_edge(level, ivs):
        stats = (after.attack + ivs[0]) * (
            (after.defense + ivs[1]) * (after.stamina + ivs[2])
        ) ** 0.5
        raw = stats * reference.multiplier(level) ** 2 / 10
        return abs(raw / round(raw) - 1) < 1e-7

    level, ivs = next(
        (at, iv) for at in (30, 35, 40) for iv in reference.ALL_IVS if is_on_edge(at, iv)
    )
    known = {"level": level, "ivs": named_ivs(ivs), "evolves_to": "Pidgeot"}
    (got,) = formula.predict("Pidgey", reference.cp(before, level, ivs), **known)["evolutions"]
    assert got["bounds"]["max"] - got["bounds"]["min"] == 1


def test_a_status_in_the_name_counts_as_its_flag():
    named = formula.predict("Shadow Pidgey", 366, stardust=3000)
    assert named == formula.predict("Pidgey", 366, stardust=3000, shadow=True)
    assert named != formula.predict("Pidgey", 366, stardust=3000)


def test_shedinjas_hp_is_always_ten(rules):
    cp = reference.cp(form_named(rules, "Shedinja"), 27, (15, 15, 15))
    assert targets("Shedinja", cp, hp=10, level=27, ivs=named_ivs((15, 15, 15))) == []
    assert refusal("Shedinja", cp, hp=11).field == "hp"


@pytest.mark.parametrize(
    ("level", "stardust", "flags"),
    [
        (20, 1250, ["lucky"]),
        (20, 3000, ["shadow"]),
        (8, 960, ["shadow"]),
        (8, 961, ["shadow"]),
        (13, 1921, ["shadow"]),
        (20, 2250, ["purified"]),
        (11, 585, ["lucky", "purified"]),
        (21, 2500, ["best_buddy"]),
        (51, 15000, ["best_buddy"]),
    ],
)
def test_status_changes_the_stardust_and_not_the_cp(rules, level, stardust, flags):
    cp = reference.cp(form_named(rules, "Pidgey"), level, (13, 13, 13))
    ivs = named_ivs((13, 13, 13))
    flagged = formula.predict(
        "Pidgey", cp, level=level, ivs=ivs, stardust=stardust, **dict.fromkeys(flags, True)
    )
    (plain,) = formula.predict("Pidgey", cp, level=level, ivs=ivs)["evolutions"]
    assert flagged["evolutions"][0]["cp"] == plain["cp"]
    if level <= 50:
        assert refusal("Pidgey", cp, level=level, stardust=stardust).field == "stardust"


@pytest.mark.parametrize(
    ("species", "cp", "fields", "expected"),
    [
        ("Kirlia", 500, {}, ["Gardevoir", "Gallade"]),
        ("Kirlia", 500, {"gender": "female"}, ["Gardevoir"]),
        ("Ralts", 200, {"gender": "female", "stages": "all"}, ["Kirlia", "Gardevoir"]),
        ("Combee", 200, {"gender": "male"}, []),
        ("Burmy", 200, {"gender": "male"}, ["Mothim"]),
        ("Lechonk", 200, {"gender": "female"}, ["Oinkologne (Female)"]),
        ("Lechonk", 200, {"gender": "male", "evolves_to": "oinkologne"}, ["Oinkologne (Male)"]),
        ("Charmander", 500, {"evolves_to": "Mega Charizard Y"}, ["Mega Charizard Y"]),
        ("Charmander", 500, {"evolves_to": "Dracaufeu"}, ["Charizard"]),
        ("Alolan Vulpix", 300, {"evolves_to": "Ninetales"}, ["Alolan Ninetales"]),
        ("Exeggcute", 300, {"evolves_to": "exeggutor"}, ["Exeggutor"]),
        ("Charizard", 1500, {"stages": "all"}, []),
    ],
)
def test_only_open_evolutions_are_listed(species, cp, fields, expected):
    assert targets(species, cp, **fields) == expected


@pytest.mark.parametrize(
    ("ivs", "expected"),
    [
        ((15, 1, 1), ["Hitmonlee"]),
        ((1, 15, 1), ["Hitmonchan"]),
        ((9, 1, 9), ["Hitmonlee", "Hitmontop"]),
    ],
)
def test_tyrogue_follows_its_highest_iv(rules, ivs, expected):
    cp = reference.cp(form_named(rules, "Tyrogue"), 20, ivs)
    assert targets("Tyrogue", cp, ivs=named_ivs(ivs)) == expected


def test_each_of_tyrogues_branches_counts_only_its_own_candidates(rules):
    fitting = reference.candidates(form_named(rules, "Tyrogue"), 250)
    evolutions = formula.predict("Tyrogue", 250)["evolutions"]
    assert len(evolutions) == 3
    for best, got in enumerate(evolutions):
        target = form_named(rules, got["species"])
        outcomes = [reference.cp(target, at, ivs) for at, ivs in fitting if ivs[best] == max(ivs)]
        assert got["bounds"] == {"min": min(outcomes), "max": max(outcomes)}


@pytest.mark.parametrize(
    ("species", "cp", "fields", "field", "advice"),
    [
        ("Pidgey", 779, {}, "cp", "10 to 778"),
        ("Mewtwo", 70, {}, "cp", "The nearest is 59 or 108"),
        ("Pidgey", 384, {"hp": 56}, "hp", "Its HP would be"),
        ("Pidgey", 366, {"hp": 81, "stardust": 200}, "stardust", "2500, 3000, 3500 or 4000"),
        ("Pidgey", 366, {"hp": 81, "level": 5}, "level", "Its level would be 20.5"),
        ("Pidgey", 366, {"stardust": 2501}, "stardust", "lucky, shadow or purified"),
        ("Pidgey", 366, {"level": 20.3}, "level", "steps of 0.5"),
        ("Pidgey", 366, {"level": 0}, "level", "from 1 to 51"),
        ("Pidgey", 366, {"ivs": named_ivs((16, 0, 0))}, "ivs", "0 to 15"),
        ("Pidgey", 353, {"level": 20, "ivs": named_ivs((10, 10, 10))}, "ivs", "CP 352 at level 20"),
        ("Pidgey", 352, {"hp": 78, "level": 20, "ivs": named_ivs((10, 10, 10))}, "hp", "be 77."),
        ("Pidgey", 366, {"shadow": True, "purified": True}, "shadow", "cannot also"),
        (
            "Pidgey",
            366,
            {"evolves_to": "Raichu"},
            "evolves_to",
            "Pidgeotto, Pidgeot or Mega Pidgeot",
        ),
        (
            "Kirlia",
            500,
            {"evolves_to": "Gallade", "gender": "female"},
            "evolves_to",
            "must be male",
        ),
        (
            "Rockruff",
            300,
            {"evolves_to": "Lycanroc"},
            "evolves_to",
            "(Midday) or Lycanroc (Midnight)",
        ),
    ],
)
def test_what_cannot_exist_names_the_field_and_what_would_be_valid(
    species, cp, fields, field, advice
):
    error = refusal(species, cp, **fields)
    assert error.field == field
    assert advice in error.detail
