import pytest

from tests.support import reference
from tests.support.reference import form_named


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
        assert cutoffs[league] == {
            "always_fits": max((now for now, _ in pairs if now < failing), default=None),
            "can_fit": max((now for now, evolved in pairs if evolved <= cap), default=None),
        }
