"""Models that a user trains on a file."""

import pytest

import evocp
from evocp import EvocpError
from evocp.datasets.observations import read_observations
from evocp.sheets.sheet import read_sheet
from evocp.store.registry import Registry
from evocp.store.versions import Store
from evocp.training.recipe import read_recipe
from evocp.training.trainer import train

HEADER = "species,cp,cp_new,hp\n"
ROWS = "".join(
    f"Pidgey,{cp},{2 * cp + cp % 3},{cp // 5}\nEevee,{cp},{3 * cp},{cp // 6}\n"
    for cp in range(100, 300, 20)
)


@pytest.fixture
def fit(rules, tmp_path):
    def fit(text, algorithm="linear", name="own", **recipe):
        recipe = read_recipe(algorithm=algorithm, name=name, **recipe)
        observations = read_observations(rules, read_sheet(text.encode()), recipe.features)
        stored = train(recipe, Registry(Store(tmp_path)), observations)
        return evocp.load(str(stored.id), store=tmp_path), stored.left_out

    return fit


def test_it_answers_for_its_own_species_by_its_own_data(fit, tmp_path):
    model, _ = fit(HEADER + ROWS)
    (pidgey,) = model.predict("roucool", 500, hp=3)["evolutions"]  # Impossible in today's game.
    assert (pidgey["species"], pidgey["cp"]) == ("Pidgeotto", pytest.approx(1000, rel=0.02))
    with pytest.raises(EvocpError, match="No Pidgey of this model's game has CP 5000"):
        model.predict("Pidgey", 5000)
    (eevee,) = model.predict("Eevee", 150)["evolutions"]
    assert (eevee["species"], eevee["cp"]) == (None, pytest.approx(450, abs=3))
    assert Store(tmp_path).artifact("own").manifest().data.game.startswith("another edition")

    with pytest.raises(EvocpError, match=r"no Weedle\. It knows Eevee and Pidgey"):
        model.predict("Weedle", 100)
    with pytest.raises(EvocpError, match="does not say what Eevee became"):
        model.predict("Eevee", 100, evolves_to="Jolteon")


def test_a_named_target_is_learned_apart(fit):
    rows = [
        f"Eevee,{cp},{cp * times},{to}\n"
        for cp in (100, 200, 300)
        for to, times in (("jolteon", 2), ("Umbreon", 3))
    ]
    model, _ = fit("species,cp,cp_new,evolves_to\n" + "".join(rows))
    answers = {one["species"]: one["cp"] for one in model.predict("Eevee", 250)["evolutions"]}
    assert answers == pytest.approx({"Jolteon": 500, "Umbreon": 750}, abs=3)


def test_data_from_todays_game_is_recognised(fit, data, tmp_path):
    model, omissions = fit((data / "evolutions/pairs-2026.csv").read_text(encoding="utf-8"))
    assert omissions == []
    assert Store(tmp_path).artifact("own").manifest().data.game == "today's game (rules 1)"
    (kommo,) = model.predict("Jangmo-o", 400, evolves_to="Kommo-o")["evolutions"]
    assert kommo["cp"] == pytest.approx(1440, rel=0.05)


def test_a_feature_that_it_was_trained_with_must_be_given(fit):
    model, _ = fit(HEADER + ROWS, features=["hp"])
    assert model.predict("Pidgey", 200, hp=40)["evolutions"]
    with pytest.raises(EvocpError, match="hp is missing"):
        model.predict("Pidgey", 200)


def test_unusable_rows_are_left_out_and_listed(fit):
    _, omissions = fit(
        HEADER + "Pidgy,100,200,1\nPidgey,,200,1\nPidgey,100,-4,1\nPidgey,100,200,\n" + ROWS
    )
    assert [note.split(" was left out: ")[0] for note in omissions] == ["Row 1", "Row 2", "Row 3"]
    assert "Did you mean Pidgey?" in omissions[0]


def test_too_many_rows_for_an_exact_svr_are_sampled_and_the_manifest_says_so(fit, tmp_path):
    fit(HEADER + ROWS * 1000, "svr")
    assert "a random 4,000 of the" in Store(tmp_path).artifact("own").manifest().notes[0]


def test_tuning_leaves_a_set_parameter_alone(fit, tmp_path):
    fit(HEADER + ROWS, "gam", tune=True, parameters={"knots": 4})
    recipe = Store(tmp_path).artifact("own").manifest().recipe
    assert (recipe.tuned, recipe.parameters["knots"]) == (["l2"], 4)


@pytest.mark.parametrize(
    ("text", "recipe", "message"),
    [
        ("species,cp\nPidgey,100\n", {}, "no 'cp_new' column"),
        (HEADER + ROWS, {"features": ["weight"]}, "no 'weight' column"),
        (HEADER + ROWS, {"features": ["colour"]}, "features.0"),
        (HEADER + ROWS + "Pidgey,100,lots,3\n", {}, "Row 21: cp_new: 'lots' is not a number"),
        (HEADER, {}, "no rows"),
        (HEADER + "Pidgey,100,200,3\n", {}, "at least 3 usable rows"),
        (HEADER + "Pidgy,100,200,3\n", {}, "Unknown species 'Pidgy'"),
        (HEADER + "Pidgey,100,200,3\nEevee,110,300,4\nWeedle,50,55,5\n", {}, "more than one row"),
        (HEADER + "Pidgey,100,200,3\nPidgey,100,201,4\n" * 3, {}, "cp is constant"),
        (
            HEADER + "Pidgey,100,200,3\nPidgey,110,220,3\n" * 3,
            {"features": ["hp"]},
            "hp is constant",
        ),
        (HEADER + ROWS, {"parameters": {"depth": 3}}, "no parameter 'depth'. It has degree"),
        (
            HEADER + ROWS,
            {"parameters": {"degree": 6}},
            "degree: Input should be less than or equal to 5",
        ),
        (HEADER + ROWS, {"parameters": {"learning_rate": 50}}, "learning rate 50"),
        (
            HEADER + ROWS,
            {"algorithm": "tree", "parameters": {"criterion": "mse"}},
            "'squared_error'",
        ),
        (
            HEADER + ROWS,
            {"algorithm": "tree", "parameters": {"criterion": "mae"}},
            "'absolute_error'",
        ),
        (
            HEADER + ROWS,
            {"algorithm": "svr", "parameters": {"C": 0}},
            "C: Input should be greater than 0",
        ),
        (HEADER + ROWS, {"algorithm": "forest"}, "'linear', 'tree', 'svr', 'gam' or 'formula'"),
        (HEADER + ROWS, {"name": None}, "needs a name"),
        (HEADER + ROWS, {"name": "linear"}, "built-in"),
        (HEADER + ROWS, {"name": "formula"}, "built-in"),
        (HEADER + ROWS, {"name": "../out"}, "cannot name a model"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "",
)
def test_bad_training_input_is_named_and_stores_nothing(fit, tmp_path, text, recipe, message):
    with pytest.raises(EvocpError) as caught:
        fit(text, **recipe)
    assert message in caught.value.detail
    assert list(tmp_path.rglob("manifest.json")) == []
