"""What a name says besides its form reaches the prediction."""

import pytest

from tests.support.interfaces import every_way


@pytest.mark.parametrize(
    "name", ["Crypto-Zubat", "シャドウズバット", "그림자 주뱃", "Nosferapti obscur"]
)
def test_a_status_counts_in_any_language(server, name):
    # Only a shadow pays 960 stardust for a power-up.
    shadow = server.predict(species="Zubat", cp=131, stardust=960, shadow=True).json()
    assert every_way(server, name, cp=131, stardust=960)["evolutions"][0] == shadow["evolutions"][0]


def test_a_word_without_bearing_is_named(server):
    assert every_way(server, "Shiny Pidgey", cp=366)["note"] == "Being shiny has no bearing on CP."


def test_a_gigantamax_pokemon_may_not_evolve(server):
    reply = every_way(server, "Gigantamax Meowth", cp=400)
    assert reply["evolutions"][0]["species"] == "Persian"
    assert reply["note"] == "A Gigantamax Pokémon may not evolve."
    assert reply["may_not_evolve"] is True
    assert "may_not_evolve" not in server.predict(species="Shiny Meowth", cp=400).json()


@pytest.mark.parametrize(
    ("name", "evolutions"),
    [
        ("female Combee", ["Vespiquen"]),
        ("Combee ♂", []),
        ("Lechonk (F)", ["Oinkologne (Female)"]),
        ("Nidoran male", ["Nidorino", "Nidoking"]),
    ],
)
def test_a_gender_in_a_name_opens_and_closes_evolutions(server, name, evolutions):
    assert [one["species"] for one in every_way(server, name, cp=200)["evolutions"]] == evolutions


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [("female Combee", "gender", "male"), ("Shadow Zubat", "shadow", False)],
)
def test_a_field_must_not_deny_the_name(server, name, field, value):
    refusal = server.predict(species=name, cp=200, **{field: value}).json()
    assert (refusal["field"], refusal["detail"][:13]) == (field, "The name says")


def test_a_name_changes_no_other_row(server):
    pokemon = [
        {"species": name, "cp": 200} for name in ("male Combee", "Combee", "Gigantamax Eevee")
    ]
    assert server.results(pokemon) == [server.results([one])[0] for one in pokemon]
