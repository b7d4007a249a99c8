import csv

import pytest

from evocp import EvocpError
from evocp.game.names.lookup import find_form, search


def found(rules, name):
    return rules.forms[find_form(rules.names, name)].name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Nidoran♀", "Nidoran♀"),
        ("nidoran-f", "Nidoran♀"),
        ("Nidoran male", "Nidoran♂"),
        ("Mr_mime", "Mr. Mime"),
        ("mime jr", "Mime Jr."),
        ("Farfetch'd", "Farfetch’d"),
        ("farfetchd galarian", "Galarian Farfetch’d"),
        ("flabebe", "Flabébé"),
        ("Type: Null", "Type: Null"),
        ("Évoli", "Eevee"),
        ("皮卡丘", "Pikachu"),
        ("カラカラ", "Cubone"),
        ("ガラガラ", "Marowak"),
        ("Alolan Vulpix", "Alolan Vulpix"),
        ("Vulpix (Alola)", "Alolan Vulpix"),
        ("Goupix d'Alola", "Alolan Vulpix"),
        ("Lucky Eevee", "Eevee"),
        ("Lucky", "Chansey"),
        ("Rapid Strike Urshifu", "Urshifu"),
        ("16", "Pidgey"),
        ("#016", "Pidgey"),
        (" PIDGEY ", "Pidgey"),
        ("porygon 2", "Porygon2"),
        ("Porygon-Z", "Porygon-Z"),
        ("Pikachu Pop Star", "Pikachu (Costume)"),
        ("Pikachu Libre", "Pikachu (Costume)"),
        ("Slowpoke 2020", "Slowpoke"),
        ("アローラロコン", "Alolan Vulpix"),
        ("ロコン(アローラのすがた)", "Alolan Vulpix"),
        ("ガラルジグザグマ", "Galarian Zigzagoon"),
        ("阿羅拉六尾", "Alolan Vulpix"),
        ("알로라식스테일", "Alolan Vulpix"),
        ("メガリザードンX", "Mega Charizard X"),
        ("メガヤンマ", "Yanmega"),
        ("いーぶい", "Eevee"),
        ("G-Zigzagoon", "Galarian Zigzagoon"),
        ("Vulpix Alo", "Alolan Vulpix"),
        ("Deerling (Winter)", "Deerling"),
        ("Mewtwo Armored", "Armored Mewtwo"),
        ("charizard mega x", "Mega Charizard X"),
        ("Zygarde 50%", "Zygarde (Fifty Percent)"),
        ("Oricorio Pom-Pom", "Oricorio"),
        ("darmanitan galar", "Galarian Darmanitan"),
        ("Calyrex Shadow Rider", "Calyrex (Shadow Rider)"),
        ("Pumpkaboo", "Pumpkaboo (Small)"),
    ],
)
def test_each_spelling_names_one_form(rules, typed, name):
    assert found(rules, typed) == name


def test_every_form_is_found_by_its_own_name_in_any_case(rules):
    assert [found(rules, form.name.upper()) for form in rules.forms] == [
        f.name for f in rules.forms
    ]


def test_every_published_name_finds_its_species(rules, data):
    with (data / "game/species-names.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12 * 1025
    for row in rows:
        assert rules.forms[find_form(rules.names, row["name"])].dex == int(
            row["pokemon_species_id"]
        )


@pytest.mark.parametrize(
    ("typed", "code", "advice"),
    [
        ("Nidoran", "ambiguous_species", "Nidoran♀ or Nidoran♂"),
        ("Mega Charizard", "ambiguous_species", "Mega Charizard X or Mega Charizard Y"),
        ("Pidgy", "unknown_species", "Did you mean Pidgey?"),
        ("Bikachu", "unknown_species", "Pikachu"),
        ("Party Hat Pikachu", "unknown_species", "it may not evolve"),
        ("Charzard", "unknown_species", "Charizard"),
        ("Alolan Pidgey", "unknown_species", "Did you mean Pidgey?"),
        ("0", "unknown_species", "Unknown species '0'."),
        ("-16", "unknown_species", "Unknown"),
        ("9" * 5000, "unknown_species", "Unknown"),
    ],
)
def test_a_name_that_fails_says_what_would_work(rules, typed, code, advice):
    with pytest.raises(EvocpError) as caught:
        find_form(rules.names, typed)
    assert caught.value.code == code
    assert advice in caught.value.detail


@pytest.mark.parametrize(
    "typed",
    [
        "Party Hat Pikachu",
        "Sunglasses Squirtle",
        "Eevee flower crown",
        "Best Buddy Machop",
        "Crypto Machollo",
        "Galarian Vulpix",
        "Galarian Alolan Vulpix",
        "Hat Pikchu",
        "帽子ピカチュウ",
    ],
)
def test_a_suggestion_that_leaves_words_out_is_a_guess(rules, typed):
    assert {suggestion.is_guess for suggestion in search(rules.names, typed)} == {True}


@pytest.mark.parametrize(
    ("typed", "name", "statuses"),
    [
        ("pik", "Pikachu", []),
        ("Vulpix Alo", "Alolan Vulpix", []),
        ("Shadow Mach", "Machop", ["shadow"]),
        ("Mach purifié lucky", "Machop", ["purified", "lucky"]),
        ("Lucky", "Chansey", []),
        ("shadow", "Marshadow", []),
    ],
)
def test_a_half_typed_name_is_completed_with_its_statuses(rules, typed, name, statuses):
    best = next(search(rules.names, typed))
    assert (rules.forms[best.form].name, best.statuses, best.is_guess) == (name, statuses, False)
