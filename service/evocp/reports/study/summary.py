"""The study's figures as tables."""

import numpy as np

from evocp.arrays import Floats
from evocp.reports.figure_table import Cell, FigureTable
from evocp.reports.study.experiments import RESAMPLES, Study
from evocp.reports.study.families import ScoredFamily

_ERRORS = ["train MAE", "train RMSE", "test MAE", "test RMSE", "test rows"]
# The lecture's published training errors: degrees 1 to 5, and then a line per species.
_PUBLISHED = [31.9, 15.4, 15.3, 14.9, 12.8, 3.8]
PER_SPECIES_NOTE = (
    "A line per species has a training error of 0.34 here, where the lecture gives 3.8. The family "
    "and the measure are the same, and 0.34 is the least-squares optimum, so the lecture's fit had "
    "not reached the minimum."
)


def summarise(study: Study) -> dict[str, FigureTable]:
    test = "on the file's other rows" if study.sample.test else "by leave-one-out"
    terms = "Squares of CP, HP, weight and height" if study.sample.has_measures else "A quintic"
    lecture = zip([*study.degrees, study.per_species], _PUBLISHED, strict=True)
    return {
        "descents": FigureTable(
            "Gradient descent from w = -4, b = -120",
            ["descent", "steps", "b", "w", "loss"],
            [
                [name, run.n_iter_, run.intercept_, run.coef_[0], run.loss_history_[-1]]
                if run
                else [name, "diverges", None, None, None]
                for name, run in study.descents.items()
            ],
        ),
        "families": FigureTable(
            f"Richer functions, tested {test}",
            ["model", *_ERRORS, "train sqrt(SSE)/n", "the lecture's"],
            [[*_errors(scored), scored.lecture_error, published] for scored, published in lecture],
        ),
        "penalties": FigureTable(
            f"{terms}, by penalty",
            ["penalty", *_ERRORS],
            [_errors(scored) for scored in study.penalties],
        ),
        "resamples": FigureTable(
            f"Bias and variance over {RESAMPLES} resamples of ten rows, in CP",
            ["degree", "bias and noise", "standard deviation"],
            [[one.degree, one.bias, one.deviation] for one in study.resamplings],
        ),
        "learners": FigureTable(
            f"Other learners on CP alone, tested {test}",
            ["model", *_ERRORS],
            [_errors(scored) for scored in (study.degrees[0], study.tree, study.svr)],
        ),
    }


def mae(errors: Floats) -> float | None:
    return float(np.abs(errors).mean()) if len(errors) else None


def _rmse(errors: Floats) -> float | None:
    return float(np.sqrt(np.mean(errors**2))) if len(errors) else None


def _errors(scored: ScoredFamily) -> list[Cell]:
    train, test = scored.train_errors, scored.test_errors
    return [scored.fitted.name, mae(train), _rmse(train), mae(test), _rmse(test), len(test)]
