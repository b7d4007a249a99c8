"""Fair rankings."""

import numpy as np
import pytest

from tests.support.in_process import evocp
from tests.support.reference import read_json
from tests.support.simulated import as_csv, evolutions, showing

MEMORISE = ("--set=min_samples_split=2", "--set=min_samples_leaf=1", "--set=max_depth=none")


@pytest.fixture
def run(store, tmp_path):
    def run(command, rows, *options):
        (tmp_path / "log.csv").write_text(as_csv(showing(rows, "hp", "cp_new")))
        return read_json(evocp(command, *options, "--data", "log.csv", "--json", cwd=tmp_path))

    return run


def standings(evaluation):
    return {one["model"]: one for one in evaluation["rankings"][0]["standings"]}


def test_models_are_ranked_on_the_rows_that_all_answer(rules, run):
    rows = evolutions(rules, 2000)
    rows[0] |= {"hp": 11, "cp": 700}
    evaluation = run("evaluate", rows, "svr")
    found = standings(evaluation)
    assert list(found) == ["formula:1", "svr:1", "multiplier"]
    assert {one["scores"]["rows"] for one in found.values()} == {1999}
    assert [one["unanswered"] for one in found.values()] == [1, 1, 0]
    assert [one["fields"] for one in found.values()] == [["cp", "hp"], ["cp", "hp"], ["cp"]]
    (worst,) = found["svr:1"]["worst_coverage"].values()
    assert worst < found["svr:1"]["scores"]["coverage"]


def test_a_model_is_never_scored_on_what_it_was_fitted_to(rules, run, store):
    seen, fresh = evolutions(rules, 1000), evolutions(rules, 1000, seed=1)
    run("train", seen, "tree", "--name", "own", "--force", *MEMORISE)
    truth = standings(run("evaluate", fresh, "own"))["own:1"]["scores"]

    but_one = run("evaluate", seen[1:], "own")
    assert "by cross-validation" in but_one["notes"][0]
    assert standings(but_one)["own:1"]["scores"]["mae"] == pytest.approx(truth["mae"], rel=0.2)
    mixed = run("evaluate", seen + fresh, "own")
    assert "They are left out" in mixed["notes"][0]
    assert standings(mixed)["own:1"]["scores"] == truth

    with np.load(store / "own/1/weights.npz") as weights:
        assert weights["training.digests"].min() > 10**9


def test_the_features_alone_can_be_ranked_beside_the_learners(starters):
    evaluation = read_json(evocp("evaluate", "gam", "--untrained", "--json", store=starters))
    assert list(standings(evaluation)) == ["formula:1", "gam:1", "untrained", "multiplier"]
