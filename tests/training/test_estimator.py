"""model.joblib, and the library, in a notebook."""

import pickle
import tomllib
from importlib.metadata import version

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from packaging.requirements import Requirement
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_html_repr

import evocp
from evocp.training.estimator import EvolutionRegressor
from evocp.training.parameters import PARAMETERS
from tests.support.commands import ROOT
from tests.support.commands import evocp as command
from tests.support.http import MODELS, PIDGEY
from tests.support.simulated import as_csv, evolutions, showing

TRUSTED = ["evocp.training.estimator.EvolutionRegressor"]
MAE = {"scoring": "neg_mean_absolute_error", "error_score": "raise"}


def frame_and_target(rows, *fields):
    return pd.DataFrame(showing(rows, *fields)), [row["cp_new"] for row in rows]


@pytest.fixture(scope="module")
def stored(starters):
    return joblib.load(starters / "svr/1/model.joblib")


def test_it_takes_dicts_or_a_frame_and_gives_the_served_cp(stored, starters):
    rows = [
        PIDGEY,
        {"species": "Eevee", "cp": 500, "evolves_to": "Umbreon", "lucky": True},
        {"species": "Tyrogue", "cp": 250, "attack_iv": 15, "defense_iv": 0, "stamina_iv": 0},
    ]
    frame, served = pd.DataFrame(rows), evocp.load("svr", store=starters)
    expected = [one["evolutions"][0]["cp"] for one in served.predict_batch(rows)["results"]]
    for given in (rows, frame, frame.convert_dtypes(), frame.to_dict("records")):
        assert stored.predict(given).tolist() == expected
        assert served.predict_batch(given) == served.predict_batch(rows)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"species": "Eevee", "cp": 500}, "Row 1: Eevee has 8 evolutions"),
        ({"species": "Pidgey", "cp": 9999}, "Row 1: Pidgey cannot have CP"),
        (PIDGEY | {"colour": "brown"}, "colour: Unknown field"),
    ],
)
def test_it_refuses_a_row_without_exactly_one_answer(stored, row, message):
    with pytest.raises(evocp.EvocpError, match=message):
        stored.predict([PIDGEY, row])


def test_it_can_be_cloned_and_cross_validated(stored, rules):
    frame, cp_new = frame_and_target(evolutions(rules, 600), "hp", "stardust")
    scores = cross_val_score(stored, frame, cp_new, cv=KFold(3), **MAE)
    assert np.all(-scores < 6)
    assert clone(stored).get_params() == stored.get_params()


def test_a_fold_is_scored_whole_though_its_training_rows_lack_an_evolution(rules):
    rare = [("Abra", "Kadabra"), ("Pidgey", "Pidgeot"), ("Eevee", "Umbreon")]
    rows = evolutions(rules, 200) + evolutions(rules, 3, pairs=rare)
    frame, cp_new = frame_and_target(rows, "hp", "evolves_to")
    assert np.all(-cross_val_score(EvolutionRegressor("gam"), frame, cp_new, cv=3, **MAE) < 15)


def test_the_rows_of_2016_can_be_cross_validated_species_by_species(data):
    frame = pd.read_csv(data / "evolutions/openintro-2016.csv")
    pokemon, cp_new = frame[["species", "cp", "hp"]], frame["cp_new"]
    assert np.isfinite(cross_val_score(EvolutionRegressor(), pokemon, cp_new, cv=5, **MAE)).all()


def test_after_fit_an_unseen_evolution_gets_the_multiplier_and_a_false_one_is_refused(
    rules, caplog
):
    fitted = EvolutionRegressor().fit(*frame_and_target(evolutions(rules, 100), "hp"))
    (abra,) = evolutions(rules, 1, pairs={"Abra": "Kadabra"}, catch=lambda _: (25, [7, 8, 7]))
    cps = fitted.predict([{"species": "Abra", "cp": abra["cp"]}, PIDGEY]).tolist()
    assert cps == [pytest.approx(abra["cp_new"], rel=0.01), *fitted.predict([PIDGEY])]
    assert "lack an evolution of Abra" in caplog.text
    for row in (
        {"species": "Pidgeot", "cp": 900},
        PIDGEY | {"evolves_to": "Kadabra"},
        PIDGEY | {"evolves_to": "Nobody"},
        {"species": "Abra"},
        {"species": "Abra", "level": 20},
        {"species": "Combee", "cp": 200, "gender": "male", "evolves_to": "Vespiquen"},
    ):
        with pytest.raises(evocp.EvocpError, match="Row 0"):
            fitted.predict([row])


def test_a_stored_version_refuses_a_species_that_the_service_refuses(rules, tmp_path):
    (tmp_path / "own.csv").write_text(as_csv(showing(evolutions(rules, 100), "hp", "cp_new")))
    command("train", "gam", "--data", "own.csv", "--name", "own", cwd=tmp_path)
    with pytest.raises(evocp.EvocpError, match="data has no Abra"):
        joblib.load(tmp_path / "models/own/1/model.joblib").predict([PIDGEY | {"species": "Abra"}])


@pytest.mark.parametrize(
    "grid",
    [
        {"parameters__max_depth": np.arange(1, 6, 4), "seed": np.arange(1)},
        {"parameters": [{"max_depth": depth} for depth in np.arange(1, 6, 4)]},
    ],
    ids=["by name", "whole"],
)
def test_a_grid_may_hold_numpys_numbers(rules, grid):
    estimator = EvolutionRegressor("tree", {"min_samples_leaf": 2})
    search = GridSearchCV(estimator, grid, cv=2, **MAE)
    search.fit(*frame_and_target(evolutions(rules, 1000), "hp", "stardust"))
    assert search.best_estimator_.pipeline_["tree"].get_depth() == 5
    assert estimator.parameters == {"min_samples_leaf": 2}


@pytest.mark.parametrize("name", PARAMETERS)
@pytest.mark.parametrize("released", [False, True])
def test_it_is_plain_data_so_mlflows_format_need_trust_one_type(starters, name, released):
    store = ROOT / "tests/store/released/format-2/models" if released else starters
    model = joblib.load(store / name / "1/model.joblib")
    assert isinstance(model.pipeline_, Pipeline)
    assert skops.io.get_untrusted_types(data=(saved := skops.io.dumps(model))) == TRUSTED
    assert skops.io.loads(saved, TRUSTED).predict([PIDGEY]) == model.predict([PIDGEY])


@pytest.mark.parametrize("name", PARAMETERS)
def test_it_loads_predicts_and_displays_where_no_pipeline_can_be_unpickled(
    starters, monkeypatch, name
):
    def refuse(self, state):
        raise TypeError("Another release saved this.")

    monkeypatch.setattr(Pipeline, "__setstate__", refuse)
    model = joblib.load(starters / name / "1/model.joblib")
    (served,) = evocp.load(name, store=starters).predict(**PIDGEY)["evolutions"]
    assert model.predict([PIDGEY]).tolist() == [served["cp"]]
    assert "EvolutionRegressor" in estimator_html_repr(model)
    with pytest.raises(TypeError, match="predict does not"):
        _ = model.pipeline_


@pytest.mark.parametrize("library", ["scikit-learn", "scipy"])
def test_only_the_minor_release_that_opens_the_released_stores_here_is_declared(library):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (declared,) = (
        one.specifier
        for one in map(Requirement, project["dependencies"])
        if one.name == library and (not one.marker or one.marker.evaluate())
    )
    major, minor = map(int, version(library).split(".")[:2])
    nearby = [f"{major}.{minor + step}.0" for step in (-1, 0, 1)]
    assert list(declared.filter(nearby)) == [nearby[1]]


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_can_be_pickled_and_needs_no_store_afterwards(store, name):
    model = evocp.load(name, store=store)
    pickled = pickle.dumps(model)
    store.rename(store.with_name("gone"))
    assert pickle.loads(pickled).predict(**PIDGEY) == model.predict(**PIDGEY)
