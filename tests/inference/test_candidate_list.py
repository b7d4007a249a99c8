"""The levels and IVs that a Pokémon could have."""

import pytest

import evocp
from tests.support import reference
from tests.support.commands import evocp as command
from tests.support.doubt import doubting
from tests.support.http import PIDGEY, assert_problem
from tests.support.reference import form_named, read_json

formula = evocp.load("formula")


def found(reply):
    return [(one["level"], tuple(one["ivs"].values())) for one in reply["candidates"]]


def test_they_are_those_of_brute_force_and_the_likeliest_is_first(rules):
    pidgey, reply = form_named(rules, "Pidgey"), formula.candidates(**PIDGEY)
    expected = [
        one for one in reference.candidates(pidgey, 366) if reference.hp(pidgey, *one) == 81
    ]
    assert sorted(found(reply)) == expected
    assert reply["count"] == 53
    assert reply["level_range"] == [expected[0][0], expected[-1][0]]
    chances = [one["chance"] for one in reply["candidates"]]
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1)


def test_their_chances_add_up_to_the_predictions(rules):
    machamp, machop = form_named(rules, "Machamp"), {"species": "Machop", "cp": 600, "hp": 103}
    reply = formula.candidates(**machop, limit=10_000)
    pairs = zip(found(reply), reply["candidates"], strict=True)
    under = sum(one["chance"] for own, one in pairs if reference.cp(machamp, *own) <= 1500)
    (evolved,) = formula.predict(**machop, evolves_to="Machamp")["evolutions"]
    assert 0 < under < 1
    assert evolved["fits"]["great"] == pytest.approx(under, abs=1e-4)


@pytest.mark.parametrize("limit", [3, 1000])
def test_they_are_the_same_every_way(server, limit):
    reply = formula.candidates(**PIDGEY, limit=limit)
    assert (reply["count"], len(reply["candidates"])) == (53, min(limit, 53))
    assert server.client.post(f"/v1/candidates?limit={limit}", json=PIDGEY).json() == reply
    words = ["candidates", "Pidgey", 366, "--hp", 81, "--limit", limit, "--json"]
    assert read_json(command(*words)) == read_json(command(*words, "--url", server.url)) == reply


def test_the_command_prints_a_table_and_counts_the_rest():
    lines = command("candidates", "Lucky", "Machop", 618, "--limit", 1).stdout.splitlines()
    assert lines[0].startswith("Machop: 2 possible")
    assert lines[1].split() == ["Level", "IVs", "Chance"]
    assert lines[3:] == ["For the other 1, raise --limit."]


def test_a_level_alone_leaves_every_triple_from_the_floor():
    assert formula.candidates("Rayquaza", level=20, iv_floor=10)["count"] == 6**3


def test_what_has_no_bearing_is_named():
    reply = formula.candidates(**PIDGEY, evolves_to="Pidgeot", power_up_to=40, weight=2.0)
    assert reply == formula.candidates(**PIDGEY) | {
        "unused": ["evolves_to", "power_up_to", "weight"]
    }


def test_it_refuses_what_a_prediction_would(server, starters):
    for limit in (1, 1000):
        response = server.client.post(f"/v1/candidates?limit={limit}", json=PIDGEY | {"hp": 60})
        assert_problem(response, 422, "impossible_pokemon", "from 71 to 88")
    assert_problem(
        server.client.post("/v1/candidates?limit=0", json=PIDGEY), 422, "invalid_request"
    )
    with pytest.raises(evocp.EvocpError, match="Only the model formula"):
        evocp.load("svr", store=starters).candidates(**PIDGEY)


def test_a_form_in_doubt_is_marked():
    doubtful = evocp.Predictor(doubting("Pidgey"))
    assert doubtful.candidates(**PIDGEY)["provisional"] is True
    assert "provisional" not in doubtful.candidates("Zubat", 300)
