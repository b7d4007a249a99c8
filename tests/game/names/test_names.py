import csv
from collections import defaultdict

import pytest

from evocp import EvocpError
from evocp.game.names.lookup import find_form, search
from tests.support.interfaces import every_way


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
        ("Pumpkaboo XL", "Pumpkaboo (Super)"),
        ("Pitrouille Maxi", "Pumpkaboo (Large)"),
        ("Deoxys Angriff", "Deoxys (Attack)"),
        ("デオキシス スピード", "Deoxys (Speed)"),
        ("ヒヒダルマ(ガラルのすがた・ダルマモード)", "Galarian Darmanitan (Zen)"),
        ("シャドウポリゴン2", "Porygon2"),
        ("ニドランメス", "Nidoran♀"),
        ("NidoranM", "Nidoran♂"),
        ("Rotom-W", "Rotom (Wash)"),
        ("Kyurem-B", "Kyurem (Black)"),
        ("Calyrex-Shadow", "Calyrex (Shadow Rider)"),
        ("Alolan Raichu M", "Alolan Raichu"),
        ("Pikachu F", "Pikachu"),
        ("Galarian Obstagoon", "Obstagoon"),
    ],
)
def test_each_spelling_names_one_form(rules, typed, name):
    assert found(rules, typed) == name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Deoxys-D", "Deoxys (Defense)"),
        ("バケッチャ(おおきいサイズ)", "Pumpkaboo (Large)"),
        ("イエッサン(メス)", "Indeedee (Female)"),
        ("ブラックキュレム", "Kyurem (Black)"),
        ("도롱충이 초목도롱", "Burmy"),
        ("도롱충이 슈레도롱", "Burmy (Trash)"),
        ("Kanto Vulpix", "Vulpix"),
    ],
)
def test_a_forms_words_are_read_alike_through_every_interface(server, typed, name):
    assert every_way(server, typed, level=20, ivs="10/10/10")["species"] == name


@pytest.mark.parametrize("typed", ["Mega Pidgey", "Deoxys-Z", "Pidgey 2", "Lapras Scarf", "Bulb"])
def test_costumes_are_spoken_of_only_where_one_could_stop_an_evolution(rules, typed):
    with pytest.raises(EvocpError) as caught:
        find_form(rules.names, typed)
    assert "costume" not in caught.value.detail


def test_every_published_form_name_finds_the_form_that_its_english_name_finds(rules, data):
    def rows(name):
        with (data / "game" / name).open(encoding="utf-8") as file:
            return [list(row.values()) for row in csv.DictReader(file)]

    species = {(dex, language): name for dex, language, name, _ in rows("species-names.csv")}
    meant = defaultdict(dict)
    for dex, form, language, name in rows("form-names.csv"):
        typed = f"{species[dex, language]} ({name})"
        meant[dex, form][language] = typed, rules.names.read(typed).forms

    checked, differing = 0, set()
    for by_language in meant.values():
        _, forms = by_language.get("9", ("", ()))
        if len(forms) == 1:
            checked += len(by_language)
            differing |= {typed for typed, own in by_language.values() if own != forms}
    assert checked > 3000
    # These do not say which form they are, or are spelt as another form is.
    assert differing == {
        *("Glurak (Mega-Form)", "Mewtu (Mega-Form)", "Pikachu (Cosplayform)"),
        *("Tauros (Forme de Paldéa)", "ケンタロス (パルデアのすがた)"),
        *("Bekaglaçon (Tête de Gel)", "Bekaglaçon (Tête Dégel)", "斯魔茶 (高檔貨的樣子)"),
    }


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
        ("Lycanroc-D", "ambiguous_species", "Lycanroc (Midday) or Lycanroc (Dusk)"),
        ("Necrozma-D", "ambiguous_species", "(Dusk Mane) or Necrozma (Dawn Wings)"),
        ("Gengar-M", "ambiguous_species", "Gengar or Mega Gengar"),
        ("710 Maxi", "ambiguous_species", "(Large) or Pumpkaboo (Super)"),
        ("Bulb", "unknown_species", "Did you mean Bulbasaur?"),
        ("フシギ", "unknown_species", "フシギダネ, フシギソウ or フシギバナ"),
        ("ミュウツ", "unknown_species", "Did you mean ミュウツー"),
        ("Johto Vulpix", "unknown_species", "Vulpix or Alolan Vulpix"),
        ("Kanto Alolan Vulpix", "unknown_species", "Vulpix or Alolan Vulpix"),
        ("male female Combee", "unknown_species", "Did you mean Combee?"),
        ("Pikachu Cape", "unknown_species", "it may not evolve"),
        ("Pikachu D", "unknown_species", "Did you mean Pikachu?"),
        ("Lucky Macho", "unknown_species", "Unknown species 'Lucky Macho'"),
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
        ("Crypto Macho", "Machop", ["shadow"]),
        ("ガラルジグ", "Galarian Zigzagoon", []),
    ],
)
def test_a_half_typed_name_is_completed_with_its_statuses(rules, typed, name, statuses):
    best = next(search(rules.names, typed))
    assert (rules.forms[best.form].name, best.statuses, best.is_guess) == (name, statuses, False)
