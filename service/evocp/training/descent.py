"""Linear regression by gradient descent, as a scikit-learn estimator."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from evocp.arrays import Floats

_MOST_KEPT_VALUES = 2_000_000
_ROUNDING = 1e-9

_Steps = Iterator[tuple[Floats, Floats]]
"""An endless descent from 0: the point after each step, and the gradient there."""


class DivergenceError(ValueError):
    """The steps were so long that the loss grew."""


class GradientDescentRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Minimises `sum((y - b - X @ w)**2) + l2 * sum(w**2)` by full-batch gradient descent.

    Parameters
    ----------
    l2 : the penalty on the weights. The intercept is not penalised.
    optimizer : "plain" steps, or "adagrad", which divides each coordinate's step by the root of
        its summed squared gradients.
    learning_rate : None picks one that is sure to converge.
    precondition : the coordinates to descend in; each point is mapped back to `b` and `w`.
        "standardize" centres each column and gives it unit length. True whitens the columns, which
        makes the loss a round bowl. False takes the textbook's steps, on `b` and `w` themselves.
    momentum : Nesterov's, restarted whenever it carries a plain step uphill. None uses it on
        standardised columns, which may still form a long, narrow valley.
    start_weight, start_intercept : the starting point; one weight for all features, or one each.
    tol : stop once the gradient has shrunk to this share of its first length. 0 never stops early.
    max_iter : the most steps to take.

    Attributes
    ----------
    coef_, intercept_ : `w` and `b`.
    n_iter_ : the steps taken.
    learning_rate_ : the rate used.
    loss_history_ : the loss at the start and after each step, shaped (n_iter_ + 1,).
    path_ : `(b, *w)` at the steps in `path_steps_`: the last, and the earlier ones up to two
        million values.
    """

    momentum: bool | None = None  # For the estimators that format 1 pickled without it.

    def __init__(
        self,
        *,
        l2: float = 0.0,
        optimizer: str = "plain",
        learning_rate: float | None = None,
        precondition: bool | str = "standardize",
        momentum: bool | None = None,
        start_weight: ArrayLike = 0.0,
        start_intercept: float = 0.0,
        tol: float = 1e-10,
        max_iter: int = 1_000_000,
    ) -> None:
        self.l2 = l2
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.precondition = precondition
        self.momentum = momentum
        self.start_weight = start_weight
        self.start_intercept = start_intercept
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        start = np.append(self.start_intercept, np.broadcast_to(self.start_weight, X.shape[1]))
        # The penalty is the squared error of further rows, one for each weight, whose target is 0.
        penalty = np.sqrt(self.l2) * np.identity(len(start))[1:]
        rows = np.vstack([np.column_stack([np.ones(len(X)), X]), penalty])
        residual = np.append(y, np.zeros(len(penalty))) - rows @ start

        # Preconditioning rescales the target too, so that one learning rate suits any data.
        basis, unit = np.identity(len(start)), 1.0
        if self.precondition:
            basis, unit = _standardizing(X, self.l2), float(np.linalg.norm(residual)) or 1.0
            if self.precondition != "standardize":
                basis = basis @ _whitening(rows @ basis)
        points, losses = self._descend(_SquaredError(rows @ basis, residual / unit))

        self.path_ = start + points @ basis.T * unit
        self.loss_history_ = losses * unit**2
        self.intercept_, self.coef_ = float(self.path_[-1, 0]), self.path_[-1, 1:].copy()
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        output: Floats = validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_
        return output + self.intercept_

    def _descend(self, loss: "_SquaredError") -> tuple[Floats, Floats]:
        """Returns the points at `path_steps_`, and every loss."""
        momentum = self.precondition == "standardize" if self.momentum is None else self.momentum
        if self.optimizer == "adagrad":
            take_steps, usual_rate = _adagrad_steps, 1.0
        elif momentum:
            take_steps, usual_rate = _momentum_steps, loss.highest_stable_rate / 2
        else:
            take_steps, usual_rate = _plain_steps, loss.highest_stable_rate / 4
        rate = self.learning_rate_ = self.learning_rate or usual_rate

        points, losses = {0: loss.origin}, [loss.at_origin]
        converged = self.tol**2 * loss.squared_gradient_at_origin
        for step, (point, gradient) in enumerate(take_steps(loss, rate), 1):
            losses.append(loss.value(point, gradient))
            has_converged = self.tol > 0 and gradient @ gradient <= converged
            is_last = has_converged or step >= self.max_iter
            # Adagrad's first steps may overshoot, since its later ones are shorter.
            has_grown = not losses[-1] <= loss.at_origin * (1 + _ROUNDING)
            if has_grown and (is_last or self.optimizer == "plain"):
                raise DivergenceError(
                    f"The descent diverged by step {step}: the learning rate {rate:g} "
                    f"(learning_rate) is too large. Try {min(usual_rate, rate / 2):.3g}."
                )
            if is_last or step * len(point) <= _MOST_KEPT_VALUES:
                points[step] = point
            if is_last:
                break
        if self.tol and not has_converged:
            message = f"The descent had not converged after max_iter={self.max_iter} steps."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.n_iter_, self.path_steps_ = step, np.array(list(points))
        return np.array(list(points.values())), np.maximum(losses, 0)

    def _check_parameters(self) -> None:
        rules = {
            "optimizer must be 'plain' or 'adagrad'": self.optimizer in ("plain", "adagrad"),
            "learning_rate must be positive": self.learning_rate is None or self.learning_rate > 0,
            "precondition must be 'standardize', True or False": self.precondition
            in ("standardize", True, False),
            "momentum goes with plain steps": not (self.momentum and self.optimizer != "plain"),
            "l2 must not be negative": self.l2 >= 0,
            "tol must not be negative": self.tol >= 0,
            "max_iter must be at least 1": self.max_iter >= 1,
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(f"{rule}.")


class _SquaredError:
    """|rows @ point - target|², in a form whose cost does not depend on the number of rows."""

    def __init__(self, rows: Floats, target: Floats) -> None:
        self._gram, self._moments = rows.T @ rows, rows.T @ target
        self.origin, self.at_origin = np.zeros(rows.shape[1]), float(target @ target)
        self.highest_stable_rate = 1 / float(np.linalg.norm(self._gram, 2))
        # A start at the minimum has a gradient of mere rounding errors, which cannot shrink.
        least = 1e-8 * self.at_origin / self.highest_stable_rate
        self.squared_gradient_at_origin = max(4 * float(self._moments @ self._moments), least)

    def gradient(self, point: Floats) -> Floats:
        return 2 * (self._gram @ point - self._moments)

    def value(self, point: Floats, gradient: Floats) -> float:
        return float(self.at_origin + point @ (gradient / 2 - self._moments))


def _plain_steps(loss: _SquaredError, rate: float) -> _Steps:
    point, gradient = loss.origin, loss.gradient(loss.origin)
    while True:
        point = point - rate * gradient
        yield point, (gradient := loss.gradient(point))


def _adagrad_steps(loss: _SquaredError, rate: float) -> _Steps:
    point, gradient = loss.origin, loss.gradient(loss.origin)
    summed_squares = np.full_like(point, np.finfo(np.float64).tiny)
    while True:
        summed_squares += gradient**2
        point = point - rate * gradient / np.sqrt(summed_squares)
        yield point, (gradient := loss.gradient(point))


def _momentum_steps(loss: _SquaredError, rate: float) -> _Steps:
    """Each step starts from a point ahead, the further the more steps in a row went downhill."""
    point, ahead, downhill = loss.origin, loss.origin, 0
    while True:
        previous, point = point, ahead - rate * loss.gradient(ahead)
        yield point, (gradient := loss.gradient(point))
        move = point - previous
        downhill = downhill + 1 if gradient @ move < 0 else 0
        ahead = point + max(downhill - 1, 0) / (downhill + 2) * move


def _standardizing(X: Floats, l2: float) -> Floats:
    """A change of coordinates that centres the columns and gives each unit length.

    Each column of the result is what a unit step does to (b, w). A constant column of `X` has
    none, unless the penalty bears on it.
    """
    centring = np.identity(X.shape[1] + 1)
    centring[0, 1:] = -X.mean(axis=0)
    lengths = np.sqrt(np.append(len(X), len(X) * X.var(axis=0) + l2))
    matters = np.append(True, (np.ptp(X, axis=0) > 0) | (l2 > 0))
    basis: Floats = centring[:, matters] / lengths[matters]
    return basis


def _whitening(rows: Floats) -> Floats:
    """A change of coordinates that makes the columns orthonormal. Flat directions are dropped."""
    _, widths, directions = np.linalg.svd(np.linalg.qr(rows, mode="r"), full_matrices=False)
    curved = widths > widths[0] * 1e-10
    basis: Floats = directions[curved].T / widths[curved]
    return basis
