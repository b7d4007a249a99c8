"""Each algorithm's fitted model, evaluated from plain arrays.

A regression function takes features shaped (rows, features) and gives one output a row. Training
checks that it agrees with the scikit-learn pipeline that its arrays came from. Compiled loops do
not check their indices, so each function checks those that its arrays hold.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from evocp.arrays import Arrays, Floats, IntMatrix, IntVector, Matrix, Vector
from evocp.compiling import entry_point

RegressionFunction = Callable[[Floats], Floats]

_Pieces = Annotated[Floats, np.empty((0, 0, 0))]
_KERNEL_BLOCK = 2**16  # This many of an SVR's kernel values stay in the processor's cache.


def linear(weights: Arrays, width: int) -> RegressionFunction:
    """`factors`, shaped (terms, degree), holds the indices of features, with -1 for no factor.

    `coefficients` has a row for each species, given by the last feature, or one row for all.
    """
    factors, coefficients = (
        _indices(weights["factors"], -1, width),
        _floats(weights["coefficients"]),
    )
    coefficients, intercept = coefficients.reshape(-1, len(factors)), float(weights["intercept"])
    return lambda features: sum_terms(features, factors, coefficients, intercept)


@entry_point
def sum_terms(
    features: Matrix, factors: IntMatrix, coefficients: Matrix, intercept: float
) -> Vector:
    output = np.empty(len(features))
    for row in range(len(features)):
        species, total = max(min(int(features[row, -1]), len(coefficients) - 1), 0), 0.0
        for term in range(len(factors)):
            product = coefficients[species, term]
            for factor in factors[term]:
                product *= features[row, factor] if factor >= 0 else 1.0
            total += product
        output[row] = total + intercept
    return output


def gam(weights: Arrays, width: int) -> RegressionFunction:
    """`pieces`, shaped (4, features, intervals), holds each spline as cubics on unit intervals."""
    pieces, intercept = (
        _floats(weights["pieces"]).reshape(4, width, -1),
        float(weights["intercept"]),
    )
    scale, offset = (_floats(weights[name]).reshape(width) for name in ("scale", "offset"))
    return lambda features: sum_splines(features, scale, offset, pieces, intercept)


@entry_point
def sum_splines(
    features: Matrix, scale: Vector, offset: Vector, pieces: _Pieces, intercept: float
) -> Vector:
    output, intervals = np.empty(len(features)), pieces.shape[2]
    for row in range(len(features)):
        total = 0.0
        for column in range(len(scale)):
            position = (features[row, column] * scale[column] + offset[column]) * intervals
            position = min(position, intervals) if position > 0 else 0.0
            piece, value = min(int(position), intervals - 1), 0.0
            for power in range(len(pieces)):
                value = value * (position - piece) + pieces[power, column, piece]
            total += value
        output[row] = total + intercept
    return output


def tree(weights: Arrays, width: int) -> RegressionFunction:
    """`children` is shaped (nodes, 2), and a leaf is both its own children."""
    value = _floats(weights["value"])
    feature = _indices(weights["feature"], 0, width).reshape(len(value))
    threshold = _floats(weights["threshold"]).reshape(len(value))
    children = _indices(weights["children"], 0, len(value)).reshape(len(value), 2)
    return lambda features: walk_tree(features, feature, threshold, children, value)


@entry_point
def walk_tree(
    features: Matrix, feature: IntVector, threshold: Vector, children: IntMatrix, value: Vector
) -> Vector:
    output = np.empty(len(features))
    for row in range(len(features)):
        parent, node = -1, 0
        while node > parent:
            # scikit-learn compares in float32.
            is_right = np.float32(features[row, feature[node]]) > threshold[node]
            parent, node = node, children[node, int(is_right)]
        output[row] = value[node]
    return output


def svr(weights: Arrays, width: int) -> RegressionFunction:
    """Its kernel stays in NumPy, whose matrix product and exp work on several values at once."""
    mean, scale = (_floats(weights[name]).reshape(width) for name in ("mean", "scale"))
    vectors, dual, intercept = weights["vectors"], weights["dual"], float(weights["intercept"])
    kind, gamma, degree = str(weights["kernel"]), float(weights["gamma"]), int(weights["degree"])

    # With the two columns that `extend_rows` adds, one product gives the kernel's whole argument.
    if kind == "rbf":
        slope, by_norm, constant = 2 * gamma, -gamma, -gamma * (vectors * vectors).sum(axis=1)
    else:
        slope, by_norm, constant = (1, 0, 0) if kind == "linear" else (gamma, 0, weights["coef0"])
    ones = np.ones(len(vectors))
    projection = np.array([*(slope * vectors.T), by_norm * ones, constant * ones])
    kernel: Callable[[Floats], Floats] = {
        "linear": lambda z: z,
        "poly": lambda z: z**degree,
        "rbf": lambda z: np.exp(z, z),
        "sigmoid": lambda z: np.tanh(z, z),
    }[kind]
    block = max(_KERNEL_BLOCK // max(len(vectors), 1), 16)

    def evaluate(features: Floats) -> Floats:
        if len(features) > block:
            starts = range(0, len(features), block)
            return np.concatenate([evaluate(features[start : start + block]) for start in starts])
        output: Floats = kernel(extend_rows(features, mean, scale).dot(projection)).dot(dual)
        return output + intercept

    return evaluate


@entry_point
def extend_rows(features: Matrix, mean: Vector, scale: Vector) -> Matrix:
    """Each row scaled, and then its squared length and a 1."""
    extended = np.empty((len(features), len(mean) + 2))
    for row in range(len(features)):
        norm = 0.0
        for column in range(len(mean)):
            extended[row, column] = scaled = (features[row, column] - mean[column]) / scale[column]
            norm += scaled * scaled
        extended[row, -2], extended[row, -1] = norm, 1.0
    return extended


REGRESSION_FUNCTIONS: dict[str, Callable[[Arrays, int], RegressionFunction]] = {
    "linear": linear,
    "tree": tree,
    "svr": svr,
    "gam": gam,
}
"""Each is made from its algorithm's arrays, and the number of features."""


def _floats(values: Any) -> Floats:
    return np.array(values, dtype=np.float64, order="C")


def _indices(values: Any, lowest: int, stop: int) -> Any:
    if not (lowest <= values.min() and values.max() < stop):
        raise ValueError("an index is out of range")
    return np.array(values, dtype=np.int64, order="C")
