"""The routes that only read: species, models, health."""

import pytest

from tests.support.commands import serving
from tests.support.http import PIDGEY, assert_problem
from tests.support.interfaces import through_a_file
from tests.support.simulated import rebalanced_tables


def search(server, **query):
    return server.client.get("/v1/species", params=query).json()["species"]


@pytest.mark.parametrize(
    ("typed", "name", "matched"),
    [
        ("pidgey", "Pidgey", "Pidgey"),
        ("evol", "Eevee", "Évoli"),
        ("皮卡", "Pikachu", "皮卡丘"),
        ("alolan vul", "Alolan Vulpix", "Alolan Vulpix"),
        ("Vulpix Alo", "Alolan Vulpix", "Alolan Vulpix"),
        ("ガラルジグザグマ", "Galarian Zigzagoon", "Galarian Zigzagoon"),
        ("ガラルジグ", "Galarian Zigzagoon", "ジグザグマ"),
        ("Shadow Mach", "Machop", "Machop"),
        ("mew", "Mew", "Mew"),
        ("25", "Pikachu", "Pikachu"),
        ("charizrad", "Charizard", "Charizard"),
    ],
)
def test_search_puts_the_best_match_first(server, typed, name, matched):
    first = search(server, q=typed)[0]
    assert (first["name"], first["matched"]) == (name, matched)


def test_search_lists_everything_nothing_or_a_few(server):
    assert len({match["dex"] for match in search(server)}) == 1025
    assert search(server, q="qqqqzzzz") == search(server, q=".*") == []
    assert len(search(server, q="a", limit=3)) == 3
    assert_problem(server.client.get("/v1/species?limit=0"), 422, "invalid_request", "limit")


def test_a_species_has_its_stats_and_every_target(server):
    ralts = server.client.get("/v1/species/tarsal").json()
    assert (ralts["name"], ralts["dex"]) == ("Ralts", 280)
    assert ralts["stats"] == {"attack": 79, "defense": 59, "stamina": 99}
    assert [(one["species"], one["stage"], one["requires"]) for one in ralts["evolutions"]] == [
        ("Kirlia", "next", None),
        ("Gardevoir", "later", None),
        ("Gallade", "later", "male, a Sinnoh Stone"),
        ("Mega Gardevoir", "mega", "Mega Energy"),
        ("Mega Gallade", "mega", "male, a Sinnoh Stone, Mega Energy"),
    ]
    assert_problem(server.client.get("/v1/species/Pidgy"), 404, "unknown_species", "Pidgey")
    assert_problem(server.client.get("/v1/species/Nidoran"), 422, "ambiguous_species")


def test_no_word_of_a_name_is_dropped_in_silence(server):
    def get(path):
        return server.client.get(f"/v1/species/{path}").json()

    assert get("Shadow Sableye")["unused"] == get("Shadow Sableye/ranks")["unused"] == ["shadow"]
    assert "may not evolve" in get("Gigantamax Meowth")["note"]
    assert get("Lucky Azumarill/ranks") == get("Azumarill/ranks?iv_floor=12")


def test_every_reply_names_the_tables_that_made_it(rules, store, tmp_path):
    folder = rebalanced_tables(rules, {"Golbat": {"attack": 1.1}}, tmp_path / "rules")
    with serving(tmp_path, store=store, rules=folder) as server:
        tables = server.predict(**PIDGEY).json()["model"]
        assert tables != "formula:1"
        for path in ("/v1/species?q=zub", "/v1/species/Zubat", "/v1/species/Zubat/ranks"):
            assert server.client.get(path).json()["model"] == tables
        learned = [
            server.predict("svr", **PIDGEY).json(),
            server.client.post("/v1/predict/batch?model=svr", json={"pokemon": [PIDGEY]}).json(),
            through_a_file(server, "species,cp\nZubat,131\n", model="svr"),
            through_a_file(server, "species,cp\nZubat,131\n", model="svr", shortlist="great"),
        ]
        assert [reply["tables"] for reply in learned] == [tables] * 4


def test_the_listing_says_what_each_model_uses_and_where_its_data_came_from(server):
    listing = server.client.get("/v1/models").json()
    models = {model["name"]: model for model in listing["models"]}
    assert (listing["default"], sorted(models)) == (
        "formula",
        ["formula", "gam", "linear", "svr", "tree"],
    )
    assert server.client.get("/v1/models/svr").json() == models["svr"]
    assert (models["svr"]["data"], models["svr"]["game"]) == ("simulated", "today's game (rules 1)")
    assert "stardust" in models["svr"]["optional_fields"]
    assert "ivs" not in models["svr"]["optional_fields"]


def test_a_version_has_its_manifest(server):
    version = server.client.get("/v1/models/tree/versions/1").json()
    assert version["is_live"]
    assert version["manifest"]["recipe"]["parameters"]["min_samples_split"] == 6
    assert server.client.get("/v1/models/formula/versions/1").json()["manifest"] is None
    assert_problem(server.client.get("/v1/models/tree/versions/2"), 404, "unknown_model", "only 1")
    assert_problem(server.client.get("/v1/models/%2E%2E"), 404, "unknown_model")


@pytest.mark.parametrize("path", ["/health/live", "/health/ready"])
def test_health(server, path):
    assert server.client.get(path).json() == {"status": "ok"}
