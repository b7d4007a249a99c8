"""Ranks under any CP cap, level cap and IV floor."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import evocp
from tests.support import reference
from tests.support.commands import evocp as command
from tests.support.commands import require_tool
from tests.support.doubt import doubting
from tests.support.http import assert_problem
from tests.support.reference import form_named, named_ivs, read_json

formula = evocp.load("formula")
CLOSE = 2e-7


@pytest.mark.parametrize(
    ("species", "ivs", "level_cap", "rank"),
    [
        ("Medicham", (4, 15, 15), 51, 1),
        ("Medicham", (4, 15, 15), 50, 15),
        ("Azumarill", (1, 15, 14), 50, 12),
        ("Azumarill", (1, 15, 14), 40, 1553),
    ],
)
def test_the_known_ranks_are_the_same_every_way(server, species, ivs, level_cap, rank):
    reply = formula.ranks(species, ivs=named_ivs(ivs), level_cap=level_cap)
    (own,) = reply["ranks"]
    assert own["rank"] == rank

    query = {"ivs": "/".join(map(str, ivs)), "level_cap": level_cap}
    assert server.client.get(f"/v1/species/{species}/ranks", params=query).json() == reply
    words = ["ranks", species, "--ivs", query["ivs"], "--level-cap", level_cap, "--json"]
    assert read_json(command(*words)) == read_json(command(*words, "--url", server.url)) == reply

    asked = {"level": 1, "ivs": named_ivs(ivs), "leagues": True, "level_cap": level_cap}
    entry = formula.predict(species, **asked)["leagues"]["great"]
    assert all(entry[key] == own[key] for key in ("rank", "level", "cp", "percent"))


def test_the_command_prints_a_table_with_the_battle_stats():
    lines = command("ranks", "Azumarill", "--ivs", "1/15/14").stdout.splitlines()
    assert "out of 4,096" in lines[0]
    assert lines[2].split() == ["12", "1/15/14", "45", "1500", "99.25", "92.13", "136.16", "194"]
    assert "is over CP 20" in command("ranks", "Mewtwo", "--cap", 20).stdout


def test_a_long_list_is_whole_and_best_first(server):
    reply = server.client.get("/v1/species/Mew/ranks?iv_floor=10&limit=5000&cap=10000").json()
    assert reply["count"] == len(reply["ranks"]) == 6**3
    assert reply["ranks"][0]["ivs"] == named_ivs((15, 15, 15))
    assert [one["rank"] for one in reply["ranks"]] == sorted(one["rank"] for one in reply["ranks"])
    assert len(server.client.get("/v1/species/Mew/ranks").json()["ranks"]) == 10


def test_ivs_that_are_over_the_cap_at_level_1_have_no_rank(rules):
    mewtwo = form_named(rules, "Mewtwo")
    fitting = [ivs for ivs in reference.ALL_IVS if reference.cp(mewtwo, 1, ivs) <= 55]
    assert 0 < formula.ranks("Mewtwo", cap=55)["count"] == len(fitting) < 4096
    assert formula.ranks("Mewtwo", cap=55, ivs=named_ivs((15, 15, 15)))["ranks"] == []


@pytest.mark.parametrize(
    "query",
    [
        *("cap=9", "cap=1e99", "level_cap=39", "level_cap=50.2", "level_cap=nan", "iv_floor=16"),
        *("limit=0", "ivs=1/15", "ivs=", "ivs=1/16/1", "ivs=1/15/14&iv_floor=10", "league=great"),
    ],
)
def test_a_bad_parameter_is_named(server, query):
    response = server.client.get(f"/v1/species/Mew/ranks?{query}")
    assert_problem(response, 422, "invalid_request")
    assert response.json()["field"] == query.partition("=")[0]


def test_an_unknown_species_is_not_found(server):
    for limit in (1, 1000):
        response = server.client.get(f"/v1/species/Pidgy/ranks?limit={limit}")
        assert_problem(response, 404, "unknown_species", "Pidgey")


@pytest.mark.parametrize("bad", [{"cap": 1500.5}, {"iv_floor": -1}, {"ivs": {"attack": 1}}])
def test_the_library_refuses_the_same(bad):
    with pytest.raises(evocp.EvocpError) as refusal:
        formula.ranks("Mew", **bad)
    assert refusal.value.field in bad


def test_many_caps_do_not_grow_the_server(server):
    before = server.memory("VmRSS")
    for cap in range(1000, 2500):
        server.client.get(f"/v1/species/Mew/ranks?cap={cap}&limit=1").raise_for_status()
    assert server.memory("VmRSS") < before + 8  # A table for each would take 12 MiB.


def test_in_doubt_the_level_is_safe_and_the_rank_is_the_likeliest():
    doubtful, ivs = evocp.Predictor(doubting("Azumarill")), named_ivs((1, 15, 14))
    reply = doubtful.ranks("Azumarill", ivs=ivs)
    predicted = doubtful.predict("Azumarill", 805, ivs=ivs, leagues=True)
    assert reply["provisional"] is predicted["provisional"] is True
    for entry in (reply["ranks"][0], predicted["leagues"]["great"]):
        assert (entry["rank"], entry["percent"]) == (12, 99.25)
        assert 1480 < entry["cp"] * 1.05 < 1501
    assert "provisional" not in doubtful.ranks("Medicham")


def random_cases(rules, count):
    """ohbem gives Shedinja the usual HP, and cannot rank where any IVs are over at level 1."""
    chance, forms = random.Random(0), [form for form in rules.forms if form.dex != 292]
    for _ in range(count):
        form = chance.choice(forms)
        cap = chance.choice([500, 1500, 2500, 10_000, *chance.sample(range(150, 5000), 4)])
        level_cap = chance.choice([40, 41, 50, 51, chance.randrange(80, 103) / 2])
        floor = chance.choice([0, 0, 1, 4, 10, 12, chance.randrange(16)])
        yield form, {"cap": cap, "level_cap": level_cap, "iv_floor": floor}


def test_ranks_agree_with_ohbem_but_for_its_breaking_of_ties(rules, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("ohbem"), tmp_path / "ohbem")
    install = [require_tool("npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=folder, check=True, timeout=600)
    cases = list(random_cases(rules, 1000))
    asked = [
        {"stats": named_ivs((form.attack, form.defense, form.stamina)), **options}
        for form, options in cases
    ]
    with (folder / "ranks.jsonl").open("w+") as lines:
        node = [require_tool("node"), "ranks.js"]
        subprocess.run(node, cwd=folder, input=json.dumps(asked).encode(), stdout=lines, check=True)
        lines.seek(0)
        for (form, options), line in zip(cases, lines, strict=True):
            ours = formula.ranks(form.name, limit=4096, **options)["ranks"]
            assert_same_ranks(form, options["cap"], ours, np.array(json.loads(line)))
    shutil.rmtree(folder)


def assert_same_ranks(form, cap, entries, theirs):
    keys = ("rank", "level", "cp", "percent", "attack")
    ours = {tuple(one["ivs"].values()): [one[key] for key in keys] for one in entries}
    assert len(ours) == len(theirs)
    triples = [reference.ALL_IVS[int(index)] for index in theirs[:, 0]]
    rank, level, cp, percent, attack = np.array([ours[ivs] for ivs in triples]).T
    _, their_rank, their_level, their_cp, product, their_attack = theirs.T

    # ohbem rounds half levels' multipliers to float32, so products this close are a tie too.
    first_tied = np.searchsorted(-product, -product * (1 + CLOSE))
    last_tied = np.searchsorted(-product, -product * (1 - CLOSE), side="right") - 1
    assert ((their_rank[first_tied] <= rank) & (rank <= last_tied + 1)).all(), (form, cap)
    is_exact_tie = np.diff(product, prepend=np.inf) > -1e-13 * product
    assert (rank == np.maximum.accumulate(their_rank * ~is_exact_tie)).mean() > 0.97
    assert np.abs(percent - 100 * product / product[0]).max() < 0.00502
    assert np.abs(attack - their_attack)[level == their_level].max() < 0.00502

    # The two differ only on a CP that the game could show either way. If that could put it over
    # the cap, evocp stops half a level sooner.
    for at in np.flatnonzero((level != their_level) | (cp != their_cp)):
        low, high = (reference.cp(form, their_level[at], triples[at], s) for s in (-CLOSE, CLOSE))
        assert high == low + 1
        assert level[at] == their_level[at] - 0.5 * (high > cap)
