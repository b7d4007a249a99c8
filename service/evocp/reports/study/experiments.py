"""The lecture's experiments."""

from dataclasses import dataclass

import numpy as np

from evocp.arrays import Floats
from evocp.reports.study import families
from evocp.reports.study.families import ModelFamily, ScoredFamily, score_family
from evocp.reports.study.sample import Sample
from evocp.training.descent import DivergenceError, GradientDescentRegressor

DEGREES = range(1, 6)
PENALTIES = [0.0, *(10.0**power for power in range(8))]
START = {"start_weight": -4.0, "start_intercept": -120.0}
RESAMPLES = 100
_MOST_TEST_ROWS = 2_000


@dataclass(frozen=True)
class Resampling:
    """One degree, fitted to many draws of ten rows and judged on the rows not drawn."""

    degree: int
    fits: list[ModelFamily]
    bias: float
    """The root mean square error of the average fit. It includes the data's own noise."""
    deviation: float
    """The root of the variance among the fits."""


@dataclass(frozen=True)
class Study:
    sample: Sample
    descents: dict[str, GradientDescentRegressor | None]
    """None where the descent diverged."""
    degrees: list[ScoredFamily]
    per_species: ScoredFamily
    penalties: list[ScoredFamily]
    """For each of PENALTIES."""
    resamplings: list[Resampling]
    tree: ScoredFamily
    svr: ScoredFamily


def run_study(sample: Sample) -> Study:
    overfitted = families.everything_squared if sample.has_measures else families.quintic
    return Study(
        sample=sample,
        descents=_descents(sample),
        degrees=[score_family(families.polynomial(degree), sample) for degree in DEGREES],
        per_species=score_family(families.line_per_species(), sample),
        penalties=[score_family(overfitted(l2), sample) for l2 in PENALTIES],
        resamplings=[_resample(sample, degree) for degree in DEGREES],
        tree=score_family(families.tree(), sample),
        svr=score_family(families.svr(), sample),
    )


def _descents(sample: Sample) -> dict[str, GradientDescentRegressor | None]:
    raw: dict[str, object] = {"precondition": False, "tol": 0, "max_iter": 100_000}
    runs: dict[str, dict[str, object]] = {
        "plain, rate 1e-6": raw | {"learning_rate": 1e-6},
        "plain, rate 1e-5": raw | {"learning_rate": 1e-5},
        "Adagrad, rate 1": raw | {"learning_rate": 1.0, "optimizer": "adagrad"},
        "standardised (the default)": {},
        "whitened": {"precondition": True},
    }
    descents: dict[str, GradientDescentRegressor | None] = {}
    for name, parameters in runs.items():
        descent = GradientDescentRegressor().set_params(**START, **parameters)
        try:
            descents[name] = descent.fit(sample.train.cp[:, None], sample.train.cp_new)
        except DivergenceError:
            descents[name] = None
    return descents


def _resample(sample: Sample, degree: int) -> Resampling:
    pool = sample.train + sample.test if sample.test else sample.train
    pool = pool[np.arange(min(len(pool), _MOST_TEST_ROWS))]
    draws = np.random.default_rng(0).integers(len(pool), size=(RESAMPLES, len(sample.train)))
    fits = [families.polynomial(degree).fit(pool[draw]) for draw in draws]
    predicted: Floats = np.array([fit.predict(pool) for fit in fits])
    np.put_along_axis(predicted, draws, np.nan, axis=1)
    bias = np.sqrt(np.mean((np.nanmean(predicted, axis=0) - pool.cp_new) ** 2))
    return Resampling(degree, fits, bias, np.sqrt(np.nanvar(predicted, axis=0).mean()))
