"""Which outcomes a starter learns from, and is judged by."""

import pytest

import evocp as library
from tests.support.commands import evocp
from tests.support.reference import read_json
from tests.support.simulated import (
    TEN,
    as_csv,
    evolutions,
    ordinary_pairs,
    rebalanced_tables,
    score,
    showing,
)

SEEN = ("hp", "stardust", "evolves_to")
DRATINI, MACHOP = ({name: TEN[name]} for name in ("Dratini", "Machop"))


def raised(by, *pairs):
    return {target: {"attack": by} for own in pairs for target in own.values()}


@pytest.fixture
def add(store, tmp_path):
    def add(rows, **settings):
        (tmp_path / "log.csv").write_text(as_csv(showing(rows, *SEEN, "cp_new")))
        evocp("outcomes", "add", tmp_path / "log.csv", store=store, **settings)

    return add


def retrained_error(store, rows, rules=None):
    settings = {"rules": rules} if rules else {}
    evocp("train", "gam", "--outcomes", "--promote", store=store, **settings)
    return score(library.load("gam", store=store, rules=rules), showing(rows, *SEEN), rows).mae


def test_outcomes_from_before_new_tables_do_not_count_against_them(rules, store, add, tmp_path):
    changes = raised(1.08, DRATINI, MACHOP)
    tables = rebalanced_tables(rules, changes, tmp_path / "rules")
    add(evolutions(rules, 1000))
    add(evolutions(rules, 8, 1, MACHOP, changes))
    found = read_json(evocp("monitor", "--json", store=store, rules=tables))
    assert (found["drift"], found["models"][0]["coverage"] > 0.9) == ([], True)
    assert retrained_error(store, evolutions(rules, 300, 2, DRATINI, changes), tables) < 8

    # Tables that have been replaced are still held to what came after them.
    add(evolutions(rules, 20, 3, DRATINI, changes), rules=tables)
    stale = read_json(evocp("monitor", "--json", store=store))["drift"]
    assert [one["species"] for one in stale] == ["Dratini", "Machop"]


@pytest.mark.parametrize(("first", "then"), [(1.08, 0.95), (1.1, 1.04)])
def test_after_a_second_change_the_first_is_forgotten(rules, store, add, first, then):
    add(evolutions(rules, 600, 0, DRATINI, raised(first, DRATINI)))
    add(evolutions(rules, 100, 1, DRATINI, raised(then, DRATINI)))
    assert retrained_error(store, evolutions(rules, 300, 2, DRATINI, raised(then, DRATINI))) < 8


@pytest.mark.parametrize("times", [1, 2])
def test_one_typo_rewrites_no_species(rules, store, add, times):
    (typo,) = evolutions(rules, 1, 5, DRATINI)
    typo["cp_new"] = round(typo["cp_new"] * 1.25)
    add(evolutions(rules, 300, 0, MACHOP, raised(1.08, MACHOP)) + [typo] * times)
    assert retrained_error(store, evolutions(rules, 300, 2, DRATINI)) < 8


def test_the_gate_sees_a_loss_on_one_drifted_evolution_among_many(rules, store, add):
    add(evolutions(rules, 12_000, 0, list(ordinary_pairs(rules).items())[:150]))
    add(evolutions(rules, 100, 1, DRATINI, raised(1.08, DRATINI)))
    evocp("train", "gam", "--outcomes", "--promote", store=store)
    refused = evocp("train", "gam", "--seed", "3", "--promote", store=store, status=1)
    assert "forms whose stats changed" in refused.stderr


def test_an_outcome_with_a_plan_is_no_slip(store, tmp_path):
    rows = "species,cp,purify,evolves_to,cp_new\nShadow Zubat,131,yes,Crobat,1813"
    (tmp_path / "log.csv").write_text(rows)
    evocp("outcomes", "add", tmp_path / "log.csv", store=store)
    found = read_json(evocp("monitor", "--json", store=store))
    assert (found["slips"], found["models"][0]["rows"]) == (0, 1)
