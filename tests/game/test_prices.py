"""What the game charges for evolving and purifying."""

import pytest

from tests.support.interfaces import every_way

KNOWN = {"level": 15, "ivs": "12/15/15", "leagues": True}


def great_candy(reply, stage=0):
    return reply["evolutions"][stage]["leagues"]["great"]["candy"]


@pytest.mark.parametrize("flag", ["lucky", "traded"])
def test_a_traded_pokemon_evolves_free(server, flag):
    reply = every_way(server, "Phantump", **KNOWN, **{flag: True})
    assert (great_candy(reply), reply.get("note")) == (22, None)


def test_one_that_was_not_traded_is_told_that_it_would_be_free(server):
    reply = every_way(server, "Phantump", **KNOWN)
    assert great_candy(reply) == 222
    assert reply["note"] == "Evolving into Trevenant is free if traded."
    assert server.client.get("/v1/species/Phantump").json()["note"] == reply["note"]


def test_a_trade_frees_only_its_own_stage(server):
    usual, traded = (
        every_way(server, "Machop", **KNOWN, **more) for more in ({}, {"traded": True})
    )
    assert [great_candy(usual, at) - great_candy(traded, at) for at in (0, 1)] == [0, 100]
    assert "note" not in server.predict(species="Machop", cp=600).json()
    assert "note" not in server.predict(species="Shadow Machoke", cp=600).json()


@pytest.mark.parametrize(
    "fields", [{"shadow": True, "traded": True}, {"lucky": True, "traded": False}]
)
def test_a_trade_that_a_status_contradicts_is_refused(server, fields):
    refusal = server.predict(species="Machop", cp=618, **fields).json()
    assert (refusal["code"], refusal["field"]) == ("impossible_pokemon", "traded")


def test_a_learned_model_says_that_it_does_not_use_a_trade(server):
    assert server.predict("svr", species="Machoke", cp=600, traded=True).json()["unused"] == [
        "traded"
    ]


@pytest.mark.parametrize(
    ("usual", "apex"), [("Lugia", "Lugia (S)"), ("Ho-Oh", "Ho-Oh Apex Shadow")]
)
def test_purifying_costs_the_forms_own_price(server, usual, apex):
    dear, cheap = (
        every_way(server, name, level=8, ivs="0/0/0", purify=True, leagues=True)["leagues"]["ultra"]
        for name in (usual, apex)
    )
    assert dear["stardust"] - cheap["stardust"] == 20_000 - 5000
    assert dear["candy"] - cheap["candy"] == 20 - 5


def test_a_cost_that_is_left_out_comes_with_its_reason(server):
    reply = every_way(server, "Sprigatito", **KNOWN, purify=True)
    assert "stardust" not in reply["leagues"]["great"]
    assert "no price for purifying Sprigatito: they know no shadow of it" in reply["note"]
    reply = every_way(server, "Eternatus", level=5, ivs="1/1/1", leagues=True)
    assert "candy" not in reply["leagues"]["great"]
    assert "candy of its own" in reply["note"]
