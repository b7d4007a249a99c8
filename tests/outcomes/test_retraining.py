"""Which outcomes a fit learns from, and a model is judged by."""

import pytest

import evocp as library
from tests.support.in_process import evocp
from tests.support.reference import read_json
from tests.support.simulated import (
    TEN,
    as_csv,
    evolutions,
    ordinary_pairs,
    rebalanced_tables,
    score,
    showing,
    with_slips,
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


def error_of(model, store, rows):
    return score(library.load(model, store=store), showing(rows, *SEEN), rows).mae


def fitted_error(store, rows):
    evocp("rules", "fit", "--promote", store=store)
    return error_of("formula", store, rows)


def monitor(store, **settings):
    return read_json(evocp("monitor", "--json", store=store, **settings))


def test_outcomes_from_before_new_tables_do_not_count_against_them(rules, store, add, tmp_path):
    changes = raised(1.08, DRATINI, MACHOP)
    tables = rebalanced_tables(rules, changes, tmp_path / "rules")
    add(evolutions(rules, 1000))
    add(evolutions(rules, 8, 1, MACHOP, changes))
    found = monitor(store, rules=tables)
    assert (found["drift"], found["models"][0]["coverage"] > 0.9) == ([], True)
    assert "No outcome calls" in evocp("rules", "fit", store=store, rules=tables).stdout

    # Tables that have been replaced are still held to what came after them.
    add(evolutions(rules, 20, 3, DRATINI, changes), rules=tables)
    stale = monitor(store)["drift"]
    assert [one["species"] for one in stale] == ["Dratini", "Machop"]


@pytest.mark.parametrize(("first", "then"), [(1.08, 0.95), (1.1, 1.04)])
def test_after_a_second_change_the_first_is_forgotten(rules, store, add, first, then):
    add(evolutions(rules, 600, 0, DRATINI, raised(first, DRATINI)))
    add(evolutions(rules, 100, 1, DRATINI, raised(then, DRATINI)))
    assert fitted_error(store, evolutions(rules, 300, 2, DRATINI, raised(then, DRATINI))) < 8


@pytest.mark.parametrize("times", [1, 2])
def test_one_typo_rewrites_no_species(rules, store, add, times):
    (typo,) = evolutions(rules, 1, 5, DRATINI)
    typo["cp_new"] = round(typo["cp_new"] * 1.25)
    add(evolutions(rules, 300, 0, MACHOP, raised(1.08, MACHOP)) + [typo] * times)
    assert fitted_error(store, evolutions(rules, 300, 2, DRATINI)) < 8


def test_a_retrained_starter_follows_the_outcomes_and_keeps_the_rest(rules, store, add):
    changes, common = raised(1.08, DRATINI), dict([*ordinary_pairs(rules).items()][:150])
    add(with_slips(evolutions(rules, 6000, 0, common)))
    add(with_slips(evolutions(rules, 100, 1, DRATINI, changes)))
    evocp("train", "svr", "--outcomes", "--promote", store=store)

    def errors(rows):
        return [error_of(f"svr:{version}", store, rows) for version in (1, 2)]

    before, after = errors(evolutions(rules, 500, 2, DRATINI, changes))
    assert after <= before / 6
    others = {one: to for one, to in ordinary_pairs(rules).items() if {one, to}.isdisjoint(changes)}
    before, after = errors(evolutions(rules, 3000, 3, others))
    assert after <= 1.15 * before

    # The gate sees a loss on one drifted evolution among many.
    refused = evocp("models", "promote", "svr:1", store=store, status=1).stderr
    assert "clearly worse than svr:2" in refused
    assert "forms whose stats changed" in refused
    add(evolutions(rules, 200, 4, DRATINI, changes))
    ranked = read_json(evocp("evaluate", "svr", "--outcomes", "--json", store=store))
    assert "fitted to" in " ".join(ranked["notes"])
    best = ranked["rankings"][0]["standings"][0]
    assert (best["model"], best["unanswered"]) == ("svr:2", 0)


def test_a_retrained_starter_answers_for_what_the_outcomes_showed_to_exist(rules, store, add):
    changes, pairs = {"Zubat": {"stamina": 1.4}}, {"Zubat": "Golbat", "Girafarig": "Farigiraf"}
    add(evolutions(rules, 400, 0, pairs, changes))
    assert [one["species"] for one in monitor(store)["drift"]] == ["Girafarig", "Zubat"]
    evocp("train", "gam", "--outcomes", "--promote", store=store)
    test, model = evolutions(rules, 400, 1, pairs, changes), library.load("gam", store=store)
    found = score(model, showing(test, *SEEN), test)
    assert (found.rows, found.mae < 8) == (400, True)
    assert model.predict("Eevee", 500)["evolutions"]
    assert {one["model"]: one["unanswered"] for one in monitor(store)["models"]}["gam:2"] == 0


def test_an_outcome_with_a_plan_is_no_slip(store, tmp_path):
    rows = "species,cp,purify,evolves_to,cp_new\nShadow Zubat,131,yes,Crobat,1813"
    (tmp_path / "log.csv").write_text(rows)
    evocp("outcomes", "add", tmp_path / "log.csv", store=store)
    found = monitor(store)
    assert (found["slips"], found["models"][0]["rows"]) == (0, 1)
