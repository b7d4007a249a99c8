import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

from evocp.training.descent import DivergenceError, GradientDescentRegressor
from evocp.training.terms import PolynomialTerms

CP = np.array([338, 333, 328, 207, 226, 25, 179, 60, 208, 606.0])[:, None]
CP_NEW = np.array([640, 633, 619, 393, 428, 27, 193, 66, 226, 1591.0])
TEXTBOOK = {
    "precondition": False,
    "tol": 0,
    "start_weight": -4,
    "start_intercept": -120,
    "max_iter": 100_000,
}


@parametrize_with_checks(
    [GradientDescentRegressor(), GradientDescentRegressor(optimizer="adagrad"), PolynomialTerms(2)]
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options", [{}, {"precondition": True}, {"precondition": True, "optimizer": "adagrad"}], ids=str
)
@pytest.mark.parametrize(
    ("coefficients", "lecture_error"),
    [
        ([-188.433, 2.669455], 31.9),
        ([-10.3027, 1.032637, 2.664399e-3], 15.4),
        ([6.40120, 0.656171, 4.302842e-3, -1.771211e-6], 15.3),
        ([81.2858, -2.155840, 2.691085e-2, -6.430122e-5, 5.370814e-8], 14.9),
        ([-101.283, 7.949846, -0.1314481, 8.706690e-4, -2.173710e-6, 1.768527e-9], 12.8),
    ],
)
def test_descent_reaches_the_lectures_polynomials(options, coefficients, lecture_error):
    descent = GradientDescentRegressor(**options)
    model = make_pipeline(PolynomialTerms(len(coefficients) - 1), descent).fit(CP, CP_NEW)
    assert [descent.intercept_, *descent.coef_] == pytest.approx(
        coefficients, rel=1e-5 if options else 1e-4
    )
    assert np.linalg.norm(model.predict(CP) - CP_NEW) / 10 == pytest.approx(lecture_error, abs=0.05)


def test_the_default_really_descends_so_a_harder_problem_takes_more_steps():
    def steps(degree, **options):
        terms = PolynomialTerms(degree).fit_transform(CP)
        return GradientDescentRegressor(**options).fit(terms, CP_NEW).n_iter_

    assert steps(1) < steps(2) < steps(3) < steps(3, momentum=False) / 10
    assert steps(1, precondition=True) == steps(3, precondition=True)


@pytest.mark.parametrize(
    ("optimizer", "rate", "b", "w"),
    [("plain", 1e-6, -149.229, 2.55679), ("adagrad", 1, -188.367, 2.66926)],
)
def test_the_textbooks_raw_steps(optimizer, rate, b, w):
    descent = GradientDescentRegressor(optimizer=optimizer, learning_rate=rate, **TEXTBOOK).fit(
        CP, CP_NEW
    )
    assert (descent.intercept_, descent.coef_[0]) == pytest.approx((b, w), rel=5e-6)
    assert descent.path_.shape == (100_001, 2)
    assert descent.path_[0].tolist() == [-120, -4]


@pytest.mark.parametrize(
    "parameters",
    [
        TEXTBOOK | {"learning_rate": 1e-5},
        {"learning_rate": 1.5},
        {"learning_rate": 1e9, "optimizer": "adagrad", "max_iter": 1},
    ],
)
def test_a_diverging_run_names_the_learning_rate(parameters):
    with pytest.raises(DivergenceError, match="learning rate"):
        GradientDescentRegressor(**parameters).fit(CP, CP_NEW)


def test_andrew_ngs_first_exercise(data):
    x, y = np.loadtxt(data / "evolutions/ex1data1.txt", delimiter=",", unpack=True)
    scale = 2 * len(x)  # His cost is the sum of squares over 2n.
    descent = GradientDescentRegressor(
        precondition=False, learning_rate=0.01 / scale, tol=0, max_iter=1000
    )
    descent.fit(x[:, None], y)
    assert descent.loss_history_[[0, -1]] / scale == pytest.approx([32.0727, 4.51596], rel=2e-6)
    assert (descent.coef_[0], descent.intercept_) == pytest.approx((1.12729, -3.24140), rel=5e-6)


@pytest.mark.parametrize("precondition", ["standardize", True, False])
def test_the_penalty_is_ridges_and_the_history_is_the_true_loss(precondition):
    random = np.random.default_rng(0)
    X, y = random.normal(1, 1, (40, 3)), random.normal(50, 1, 40)
    descent = GradientDescentRegressor(l2=7, precondition=precondition, start_weight=[1, 2, 3]).fit(
        X, y
    )
    ridge = Ridge(alpha=7).fit(X, y)
    assert [descent.intercept_, *descent.coef_] == pytest.approx(
        [ridge.intercept_, *ridge.coef_], abs=1e-6
    )
    losses = [((y - b - X @ w) ** 2).sum() + 7 * np.dot(w, w) for b, *w in descent.path_]
    assert descent.loss_history_ == pytest.approx(losses)


def test_constant_and_repeated_columns_do_no_harm():
    X = np.hstack([CP, CP, np.full((10, 1), 0.1)])
    predicted = GradientDescentRegressor().fit(X, CP_NEW).predict(X)
    assert predicted == pytest.approx(-188.433 + 2.669455 * CP[:, 0], abs=0.01)


def test_numpys_values_mean_what_pythons_do():
    options = {"precondition": False, "tol": 0, "max_iter": 50, "l2": 3}
    from_a_grid = {name: np.array([value])[0] for name, value in options.items()}
    one, other = (GradientDescentRegressor(**own).fit(CP, CP_NEW) for own in (options, from_a_grid))
    assert one.path_.tolist() == other.path_.tolist()


def test_running_out_of_steps_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        GradientDescentRegressor(max_iter=3).fit(np.hstack([CP, CP**2]), CP_NEW)


@pytest.mark.parametrize("only", [False, True])
def test_interaction_terms_are_scikit_learns(only):
    X = np.random.default_rng(0).normal(size=(5, 3))
    expected = PolynomialFeatures(4, interaction_only=only, include_bias=False).fit_transform(X)
    assert PolynomialTerms(4, interactions=True, interaction_only=only).fit_transform(
        X
    ) == pytest.approx(expected)
