"""One contract for every algorithm."""

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.pipeline import Pipeline

import evocp
from evocp.datasets.observations import read_observations
from evocp.datasets.simulation import Purpose, hide_at_random, simulate
from evocp.evaluation.scores import multiplier_answers
from evocp.game.rules import load_rules
from evocp.inference.learned.feature_sets import StatFeatures, plain_arrays
from evocp.inference.learned.regression import REGRESSION_FUNCTIONS
from evocp.sheets.sheet import read_sheet
from evocp.store.registry import Registry
from evocp.store.versions import Store
from evocp.training.algorithms import LEARNERS
from evocp.training.learning import fit_learner
from evocp.training.own_data import screen
from evocp.training.parameters import PARAMETERS
from evocp.training.recipe import Recipe
from evocp.training.trainer import train
from evocp.training.validation import train_on_own_data
from tests.support import simulated

OPTIONS = [
    *((algorithm, {}) for algorithm in PARAMETERS),
    ("linear", {"degree": 5, "precondition": True}),
    ("linear", {"degree": 3, "interactions": True, "l2": 1.0}),
    ("linear", {"degree": 3, "interaction_only": True, "optimizer": "adagrad", "tol": 1e-3}),
    ("linear", {"precondition": False, "tol": 0.0, "max_iter": 500}),
    ("tree", {"criterion": "squared_error", "max_depth": 4}),
    ("tree", {"splitter": "random", "max_depth": None, "min_samples_leaf": 1}),
    ("tree", {"min_weight_fraction_leaf": 0.5, "min_samples_split": 10**6}),
    ("svr", {"kernel": "linear"}),
    ("svr", {"kernel": "poly", "degree": 2, "coef0": 1.0, "gamma": "auto"}),
    ("svr", {"kernel": "sigmoid"}),
    ("svr", {"gamma": "scale", "epsilon": 0.0}),
    ("svr", {"epsilon": 100.0}),
    ("gam", {"knots": 2}),
    ("gam", {"knots": 20, "l2": 0.01}),
]
PER_SPECIES = ("linear", {"per_species": True, "degree": 2})
TARGETS = {"Pidgey": "Pidgeotto", "Eevee": "Jolteon"}
ASKED = [
    {"species": name, "cp": cp, "hp": hp, "weight": 2.0, "evolves_to": TARGETS[name]}
    for name, cp, hp in (("Pidgey", 10, 11), ("Pidgey", 366, 81), ("Eevee", 770, 111))
]


@pytest.fixture(scope="module")
def openintro(data):
    return (data / "evolutions/openintro-2016.csv").read_bytes()


@pytest.fixture(scope="module")
def log(rules):
    made = simulated.evolutions(rules, 80, pairs=TARGETS)
    rows = simulated.showing(made, "hp", "evolves_to", "cp_new")
    return simulated.as_csv([row | {"weight": 1 + at % 7} for at, row in enumerate(rows)]).encode()


def cross_validated(recipe, rules, observations):
    return train_on_own_data(recipe, rules, *screen(rules, observations, ()), lambda *_: None)


def observed(rules, content, features=()):
    return read_observations(rules, read_sheet(content), features)


def assert_pipeline_gives_the_served_cp(root, name):
    stored = joblib.load(root / name / "1/model.joblib")
    predictor = evocp.load(f"{name}:1", store=root)
    design, model = predictor.design(ASKED), Store(root).artifact(name, 1).load(load_rules())
    cp = design.to_cp(stored.pipeline_.predict(design.features))
    assert isinstance(stored.pipeline_, Pipeline)
    assert design.to_cp(model.regression(design.features)) == pytest.approx(cp, rel=1e-9)
    served = [result["evolutions"][0] for result in predictor.predict_batch(ASKED)["results"]]
    assert [one["cp"] for one in served] == stored.predict(ASKED).tolist()
    assert all(10 <= one["low"] <= one["cp"] <= one["high"] for one in served)


def test_every_algorithm_has_parameters_a_learner_and_a_regression_function():
    assert PARAMETERS.keys() == LEARNERS.keys() == REGRESSION_FUNCTIONS.keys()


@pytest.mark.parametrize(("algorithm", "parameters"), OPTIONS, ids=str)
def test_a_simulated_model_serves_what_its_pipeline_predicts(
    rules, tmp_path, algorithm, parameters
):
    train(
        Recipe(algorithm=algorithm, parameters=parameters, simulated_rows=600),
        Registry(Store(tmp_path)),
    )
    assert_pipeline_gives_the_served_cp(tmp_path, algorithm)


@pytest.mark.parametrize(("algorithm", "parameters"), [*OPTIONS, PER_SPECIES], ids=str)
def test_an_observed_model_serves_what_its_pipeline_predicts(
    rules, log, tmp_path, algorithm, parameters
):
    recipe = Recipe(
        algorithm=algorithm, name="own", parameters=parameters, features=["hp", "weight"]
    )
    train(recipe, Registry(Store(tmp_path)), observed(rules, log, recipe.features))
    assert_pipeline_gives_the_served_cp(tmp_path, "own")


@settings(max_examples=80)
@given(
    option=st.sampled_from([*OPTIONS, PER_SPECIES]),
    seed=st.integers(0, 99),
    width=st.integers(1, 4),
)
def test_weights_agree_with_the_pipeline_inside_and_beyond_the_data(option, seed, width):
    (algorithm, parameters), random = option, np.random.default_rng(seed)
    features = np.column_stack([random.normal(size=(300, width)), random.integers(3, size=300)])
    features[100:, :-1] *= 3
    learner = LEARNERS[algorithm](PARAMETERS[algorithm](**parameters), seed, species=3)
    target = np.sin(features[:100].sum(axis=1))
    pipeline = learner.pipeline(features[:100]).fit(features[:100], target)
    outputs = REGRESSION_FUNCTIONS[algorithm](learner.weights(pipeline), features.shape[1])(
        features
    )
    assert outputs == pytest.approx(pipeline.predict(features), rel=1e-9, abs=1e-10)


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_the_same_seed_gives_the_same_model(rules, tmp_path, algorithm):
    store = Store(tmp_path)
    for seed in (1, 1, 2):
        train(Recipe(algorithm=algorithm, seed=seed, simulated_rows=600), Registry(store))
    first, again, other = (
        store.artifact(algorithm, n).manifest().files["weights.npz"] for n in (1, 2, 3)
    )
    assert first == again != other
    assert store.artifact(algorithm).version == 1


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_a_learner_beats_the_multiplier_on_species_that_it_never_saw(rules, algorithm):
    chains = np.arange(rules.chains.staying)
    is_seen = rules.dex[rules.chains.source[chains]] < 500
    seen, unseen = (
        simulate(rules, chains[own], 5000, 0, Purpose.FIT) for own in (is_seen, ~is_seen)
    )
    features = StatFeatures(rules, plain_arrays())
    fitted = fit_learner(Recipe(algorithm=algorithm), features, hide_at_random(seen, 0))
    outputs = fitted.outputs(unseen.showing(["cp", "hp"]))
    error = outputs.answers(outputs.calibrate()).scores().mae
    assert error < 0.8 * multiplier_answers(rules, unseen).scores().mae


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_a_starters_intervals_hold_nine_in_ten(starters, algorithm):
    manifest = Store(starters).artifact(algorithm).manifest()
    assert manifest.data.origin == "simulated"
    assert all(0.87 < held.model.coverage < 0.95 for held in manifest.scores)


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_the_left_out_pidgey_is_served_within_three_percent(
    rules, openintro, admin_server, store, algorithm
):
    rest = b"".join(
        line for line in openintro.splitlines(keepends=True) if not line.startswith(b"Pidgey4,")
    )
    train(Recipe(algorithm=algorithm, name="old"), Registry(Store(store)), observed(rules, rest))
    assert Store(store).artifact("old").manifest().data.rows == 74
    (evolution,) = admin_server.predict("old", species="Pidgey", cp=338).json()["evolutions"]
    assert evolution["cp"] == pytest.approx(640, rel=0.03)


@pytest.mark.parametrize(
    ("algorithm", "most"), [("linear", 2.6), ("tree", 2.5), ("svr", 2.6), ("gam", 2.7)]
)
def test_nested_error_on_2016_without_eevee(rules, openintro, algorithm, most):
    lines = openintro.splitlines(keepends=True)
    some = observed(rules, b"".join(line for line in lines if not line.startswith(b"Eevee")))
    with joblib.parallel_config(backend="sequential"):
        recipes = (
            Recipe(algorithm=algorithm, name="own", tune=True, seed=seed) for seed in range(3)
        )
        scores = [cross_validated(one, rules, some).scores[0] for one in recipes]
    assert {(held.name, held.model.rows) for held in scores} == {("nested 5-fold", 69)}
    assert np.mean([held.model.mae for held in scores]) <= most


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_a_few_simulated_rows_of_another_edition_are_enough(rules, algorithm):
    other = {name: {"stamina": 0.66} for name in ("Pidgey", "Pidgeotto", "Zubat", "Golbat")}
    pairs = {"Pidgey": "Pidgeotto", "Zubat": "Golbat"}
    rows = simulated.showing(
        simulated.evolutions(rules, 70, 0, pairs, other), "hp", "stardust", "cp_new"
    )
    observations = observed(rules, simulated.as_csv(rows).encode())
    trained = cross_validated(Recipe(algorithm=algorithm, name="own"), rules, observations)
    assert trained.data.game.startswith("another edition")
    assert trained.scores[0].model.mae < trained.scores[0].baseline.mae


@pytest.mark.parametrize("algorithm", PARAMETERS)
@pytest.mark.parametrize("floor", [{"lucky": True}, {"iv_floor": 10}])
def test_a_starters_intervals_hold_under_a_floor(starters, rules, algorithm, floor):
    def catch(chance):
        return chance.randint(1, 30), [
            chance.randint(floor.get("iv_floor", 12), 15) for _ in range(3)
        ]

    rows = simulated.evolutions(rules, 1500, pairs=simulated.ordinary_pairs(rules), catch=catch)
    model = evocp.load(algorithm, store=starters)
    for fields in ((), ("hp",)):
        asked = [one | floor for one in simulated.showing(rows, *fields)]
        assert simulated.score(model, asked, rows).coverage > 0.85


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_a_starters_intervals_hold_for_species_with_very_low_stats(starters, rules, algorithm):
    weak = {"Magikarp": "Gyarados", "Feebas": "Milotic", "Happiny": "Chansey"}
    rows = simulated.evolutions(rules, 1500, pairs=weak)
    model = evocp.load(algorithm, store=starters)
    assert simulated.score(model, simulated.showing(rows), rows).coverage > 0.85


def test_the_svrs_optimality_figures_tell_a_solved_problem_from_a_stopped_one():
    random = np.random.default_rng(0)
    features = random.normal(size=(200, 2))
    target = features[:, 0] ** 2 + random.normal(size=200)
    learner = LEARNERS["svr"](PARAMETERS["svr"](gamma=0.5), 0, 0)
    figures = [
        learner.explain(
            learner.pipeline(features).set_params(svr__regressor__tol=tol).fit(features, target),
            features,
            target,
        )[0]
        for tol in (1e-6, 1.0)
    ]
    assert -1e-6 < figures[0]["duality_gap"] < 1e-3 < 1 < figures[1]["duality_gap"]
    assert figures[0]["largest_kkt_violation"] < 1e-4 < 0.1 < figures[1]["largest_kkt_violation"]
