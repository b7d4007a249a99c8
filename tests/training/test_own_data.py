"""Training on a log of simulated evolutions, as a user would: slips, rebalances and all."""

import pytest

import evocp as library
from evocp import EvocpError
from evocp.datasets.observations import read_observations
from evocp.sheets.sheet import read_sheet
from evocp.store.registry import Registry
from evocp.store.versions import Store
from evocp.training.parameters import PARAMETERS
from evocp.training.recipe import Recipe
from evocp.training.trainer import train
from tests.support import simulated
from tests.support.commands import evocp
from tests.support.reference import read_json
from tests.support.simulated import TEN, as_csv, evolutions, score, showing, with_slips

SEEN = ("hp", "stardust")
STRONGER = {target: {"attack": 1.1} for target in TEN.values()}
STURDIER = {name: {"stamina": 1.1} for name in TEN} | {
    target: {"attack": 1.1, "stamina": 1.1} for target in TEN.values()
}


@pytest.fixture
def fit(rules, tmp_path):
    def fit(rows, algorithm="gam", fields=SEEN, **recipe):
        content = as_csv(rows if fields is None else showing(rows, *fields, "cp_new")).encode()
        observations = read_observations(rules, read_sheet(content))
        recipe = Recipe(algorithm=algorithm, name="own", **recipe)
        stored = train(recipe, Registry(Store(tmp_path / "own")), observations)
        assert stored.refusal is None
        return library.load(str(stored.id), store=tmp_path / "own"), stored.left_out

    return fit


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_a_log_with_slips_trains_a_model_nearly_as_good_as_the_starter(
    rules, starters, fit, algorithm
):
    model, left_out = fit(with_slips(evolutions(rules, 4000)), algorithm)
    test = evolutions(rules, 3000, seed=1)
    assert len(left_out) == 40
    for fields in (SEEN, ("hp",), ()):
        own, starter = (
            score(one, showing(test, *fields), test)
            for one in (model, library.load(algorithm, store=starters))
        )
        assert own.mae <= 1.25 * starter.mae
        assert 0.85 < own.coverage < 0.95
    with pytest.raises(EvocpError, match="Its HP would be"):
        model.predict("Machop", 600, hp=30)


@pytest.mark.parametrize("algorithm", PARAMETERS)
@pytest.mark.parametrize("changes", [STRONGER, STURDIER], ids=["attack", "stamina too"])
def test_after_a_rebalance_it_errs_a_tenth_as_much_as_formula(rules, fit, algorithm, changes):
    model, left_out = fit(with_slips(evolutions(rules, 4000, changes=changes)), algorithm)
    test = evolutions(rules, 3000, seed=1, changes=changes)
    own, exact = (
        score(one, showing(test, *SEEN), test) for one in (model, library.load("formula"))
    )
    assert len(left_out) <= 40
    assert own.rows == 3000
    assert own.mae <= exact.mae / 10


def test_one_changed_species_among_ten_is_evidence_and_no_slip(rules, fit):
    changes = {"Zubat": {"stamina": 1.3}, "Golbat": {"attack": 1.2}}
    model, left_out = fit(evolutions(rules, 300, changes=changes))
    test = evolutions(rules, 300, 1, {"Zubat": "Golbat"}, changes)
    assert left_out == []
    assert score(model, showing(test, *SEEN), test).mae < 12


def test_each_row_counts_with_whichever_fields_it_has(rules, fit):
    rows = evolutions(rules, 3000)
    kept = [("hp",), ("stardust",), ("hp", "level"), ()]
    mixed = [showing([row], *kept[at // 10 % 4], "cp_new")[0] for at, row in enumerate(rows)]
    model, left_out = fit(mixed, fields=None)
    test = evolutions(rules, 1000, seed=1)
    errors = [score(model, showing(test, *fields), test).mae for fields in ((), ("hp", "level"))]
    assert left_out == []
    assert errors[1] < errors[0] / 2


def test_a_field_that_the_data_lacked_is_named_as_unused(rules, fit):
    model, _ = fit(evolutions(rules, 200), fields=())
    assert model.predict("Pidgey", 366, hp=81, stardust=2500)["unused"] == ["hp", "stardust"]


def test_one_typo_among_the_rows_of_2016_moves_nothing(data, tmp_path):
    text = (data / "evolutions/openintro-2016.csv").read_text(encoding="utf-8")
    answers = []
    without = "".join(line for line in text.splitlines(True) if not line.startswith("Pidgey1,"))
    for name, content in (("rest", without), ("typo", text.replace(",30,694,", ",30,6940,"))):
        (tmp_path / "own.csv").write_text(content, encoding="utf-8")
        done = evocp("train", "gam", "--data", "own.csv", "--name", name, cwd=tmp_path)
        model = library.load(name, store=tmp_path / "models")
        answers.append(model.predict("Pidgey", 366)["evolutions"][0]["cp"])
    assert "Row 1 was left out: CP 384 to 6940 looks like a slip" in done.stderr
    assert answers[1] == answers[0] == pytest.approx(683, rel=0.01)


def test_a_cp_that_falls_today_and_rose_in_the_files_edition_is_no_swap(fit):
    pairs = {
        "Pidgey": [(333, 633), (328, 619), (207, 393)],
        "Weedle": [(25, 27), (179, 193), (60, 66), (208, 226)],
    }
    rows = [{"species": name, "cp": cp, "cp_new": new} for name in pairs for cp, new in pairs[name]]
    model, left_out = fit(rows, fields=())
    assert left_out == []
    assert model.predict("Weedle", 100)["evolutions"][0]["cp"] == pytest.approx(108, abs=2)


@pytest.mark.parametrize("pairs", [{"Weedle": "Kakuna"}, {"Weedle": "Kakuna", "Zubat": "Golbat"}])
def test_swapped_cps_are_refused_even_where_they_then_rise(rules, fit, pairs):
    rows = evolutions(rules, 100, pairs=pairs)
    with pytest.raises(EvocpError, match="cp and cp_new look swapped"):
        fit([row | {"cp": row["cp_new"], "cp_new": row["cp"]} for row in rows], fields=())


@pytest.mark.parametrize("columns", [("cp", "cp_new"), ("cp", "hp")])
def test_swapped_columns_are_refused(rules, fit, columns):
    one, other = columns
    with pytest.raises(EvocpError, match=f"{one} and {other} look swapped"):
        fit([row | {one: row[other], other: row[one]} for row in evolutions(rules, 200)])


def test_a_file_with_times_is_followed_from_its_drift_on(rules, fit):
    before, after = evolutions(rules, 2000), evolutions(rules, 500, 1, changes=STRONGER)
    timed = [row | {"time": "2026-12-01"} for row in before]
    timed += [row | {"time": "2026-12-20"} for row in after]
    model, left_out = fit(timed[::-1], fields=(*SEEN, "time"))
    test = evolutions(rules, 1000, 2, changes=STRONGER)
    assert "before most species drifted" in left_out[0]
    assert score(model, showing(test, *SEEN), test).mae < 8


def test_a_box_with_ivs_is_training_data(rules, tmp_path):
    (tmp_path / "box.csv").write_text(as_csv(showing(evolutions(rules, 1000), "hp", "ivs")))
    done = evocp("train", "linear", "--data", "box.csv", "--name", "box", "--json", cwd=tmp_path)
    assert "worked out from the box's IVs" in read_json(done)["manifest"]["notes"][-1]
    test = evolutions(rules, 1000, seed=1)
    assert score(library.load("box", store=tmp_path / "models"), showing(test, *SEEN), test).mae < 5


def test_new_tables_leave_its_answers_alone_and_its_listing_says_so(rules, fit, store, tmp_path):
    model, _ = fit(evolutions(rules, 500, changes=STRONGER))
    folder = simulated.rebalanced_tables(rules, STRONGER, tmp_path / "rules")
    later = library.load("own", store=tmp_path / "own", rules=folder)
    assert later.predict("Machop", 600, hp=103) == model.predict("Machop", 600, hp=103)
    for root in (tmp_path / "own", store):
        listed = read_json(evocp("models", "list", "--json", store=root, rules=folder))
        assert "Charmeleon, Pidgeotto" in listed[-1]["stale"]
    assert read_json(evocp("models", "list", "--json", store=store))[-1]["stale"] is None
