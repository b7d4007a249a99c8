"""The study as a page."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evocp.reports.layout import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    Section,
    panels,
    render_page,
)
from evocp.reports.study.experiments import DEGREES, PENALTIES, Study
from evocp.reports.study.families import ScoredFamily
from evocp.reports.study.sample import SPECIES, Sample
from evocp.reports.study.summary import PER_SPECIES_NOTE, mae, summarise

_CP = np.linspace(0, 700, 701)
_COLOURS = [BLUE, ORANGE, GREEN, PURPLE, RED]


def render_study(study: Study) -> str:
    tables = summarise(study)
    test = study.sample.test
    lead = "Hung-yi Lee's regression lecture, on ten evolutions that OpenIntro observed in 2016. "
    lead += (
        f"Tests use the file's other {len(test):,} rows." if test else "Tests are leave-one-out."
    )
    overfitted = (
        "With squares of CP, HP, weight and height, 18 weights pass through all ten rows."
        if study.sample.has_measures
        else "A quintic in CP bends to follow the ten rows, and misses any other."
    )
    sections = [
        Section(
            "The loss surface",
            "The line b + w·CP has a long, narrow valley of low loss. Plain steps crawl along it, "
            "and longer ones diverge. Adagrad gives each parameter its own rate. Standardising "
            "the column makes the loss a round bowl, whose bottom is one step away. Whitening "
            "helps only among several correlated columns: here it takes more steps.",
            _surface(study),
            [tables["descents"]],
        ),
        Section(
            "Error by degree",
            "Each degree contains the one before, so squared training error can only fall. "
            "Test error shows where the curve starts to follow noise.",
            _degrees(study),
            [tables["families"]],
        ),
        Section(
            "A line per species",
            "The curve above stood in for a hidden factor: each species has its own multiplier. "
            "A species that training lacks cannot be tested. " + PER_SPECIES_NOTE,
            _species(study),
        ),
        Section(
            "Overfitting, and the penalty that mends it",
            f"{overfitted} The penalty λ·Σw² prefers smoother functions, until it makes them too "
            "flat. Picking λ by the test error shown here would make that error optimistic.",
            _penalties(study),
            [tables["penalties"]],
        ),
        Section(
            "Bias and variance",
            "Each faint curve is fitted to ten rows drawn with replacement, and judged on the "
            "rows not drawn. A line's fits agree with each other; a quintic's go anywhere, "
            "so far that even their average, and with it the bias, is mostly chance.",
            _resamples(study),
            [tables["resamples"]],
        ),
        Section(
            "The tree's steps and the SVR's tube",
            "A tree predicts the mean of each leaf. An SVR ignores errors inside its tube, so "
            "only the ringed rows, its support vectors, shape it.",
            _learners(study),
            [tables["learners"]],
        ),
    ]
    return render_page("Predicting evolved CP: the lecture, rerun", lead, sections)


def _surface(study: Study) -> Figure:
    ten = study.sample.train
    b, w = np.meshgrid(np.linspace(-200, -100, 200), np.linspace(-5, 9, 400))
    loss = ((ten.cp_new - b[..., None] - w[..., None] * ten.cp) ** 2).sum(axis=-1)
    figure, (surface, curves) = panels(2, height=4.3)
    filled = surface.contourf(b, w, np.log10(loss), levels=24, cmap="Greys", alpha=0.6)
    figure.colorbar(filled, label="log₁₀ of the loss", ticks=range(5, 9))
    runs = {name: run for name, run in study.descents.items() if run}
    # The paths coincide in pairs, so a dashed one is drawn over each solid one.
    for (name, run), colour, style in zip(runs.items(), _COLOURS, ["-", "--"] * 2, strict=False):
        surface.plot(*run.path_.T, style, color=colour, linewidth=4 if style == "-" else 2)
        surface.plot(*run.path_[-1], "o", color=colour, markersize=8)
        curves.loglog(np.arange(run.n_iter_ + 1) + 1, run.loss_history_, color=colour, label=name)
    surface.plot(*runs["whitened"].path_[-1], "k*", markersize=9, label="the minimum")
    surface.set(title="Descent paths", xlabel="b", ylabel="w", xlim=(-200, -100), ylim=(-5, 9))
    surface.grid(False)
    surface.legend(loc="lower left")
    curves.set(title="Loss", xlabel="step + 1", ylabel="sum of squared errors")
    curves.legend(frameon=False)
    return figure


def _degrees(study: Study) -> Figure:
    figure, (curves, errors) = panels(2)
    for scored, colour in zip(study.degrees, _COLOURS, strict=True):
        curves.plot(_CP, scored.fitted.curve(_CP), color=colour, label=scored.fitted.name)
    _scatter(curves, study.sample, "Polynomials in CP")
    curves.legend(frameon=False, fontsize=8)
    _error_curves(errors, study.degrees, [str(degree) for degree in DEGREES], "degree")
    return figure


def _species(study: Study) -> Figure:
    figure, (plot,) = panels()
    ten, test = study.sample.train, study.sample.test
    for name, colour in zip(SPECIES, _COLOURS, strict=False):
        style = "--" if name == "Caterpie" else "-"  # Weedle's line lies under it.
        plot.plot(_CP, study.per_species.fitted.curve(_CP, name), style, color=colour, label=name)
        for rows, size, edge in ((test, 14, "none"), (ten, 45, "black")):
            if rows:
                own = rows[rows.species == name]
                plot.scatter(own.cp, own.cp_new, size, colour, edgecolors=edge, zorder=3)
    plot.set(xlabel="CP", ylabel="evolved CP", xlim=(0, 700), title="Training rows are outlined")
    plot.legend(frameon=False)
    return figure


def _penalties(study: Study) -> Figure:
    figure, (plot,) = panels()
    _error_curves(plot, study.penalties, [f"{l2:,.0f}" for l2 in PENALTIES], "λ")
    return figure


def _resamples(study: Study) -> Figure:
    figure, (*plots, errors) = panels(4, columns=2, height=3.2)
    for plot, one in zip(plots, study.resamplings[::2], strict=True):
        plot.plot(_CP, np.array([fit.curve(_CP) for fit in one.fits]).T, color=BLUE, alpha=0.1)
        _scatter(plot, study.sample, f"Degree {one.degree}")
    biases = [one.bias for one in study.resamplings]
    deviations = [one.deviation for one in study.resamplings]
    errors.semilogy(DEGREES, biases, "o-", color=ORANGE, label="bias and noise")
    errors.semilogy(DEGREES, deviations, "o-", color=BLUE, label="standard deviation")
    errors.set(title="By degree", xlabel="degree", ylabel="CP", xticks=DEGREES)
    errors.legend(frameon=False)
    return figure


def _learners(study: Study) -> Figure:
    figure, (steps, tube) = panels(2)
    steps.step(_CP, study.tree.fitted.curve(_CP), color=GREEN, label="tree")
    svr, curve = study.svr.fitted.pipeline[-1], study.svr.fitted.curve(_CP)
    width = svr.regressor_.epsilon * svr.transformer_.scale_[0]
    tube.plot(_CP, curve, color=ORANGE, label="SVR")
    tube.fill_between(_CP, curve - width, curve + width, color=ORANGE, alpha=0.2, linewidth=0)
    vectors = study.sample.train[svr.regressor_.support_]
    tube.scatter(vectors.cp, vectors.cp_new, 130, "none", edgecolors=RED, zorder=4)
    for plot, title in ((steps, "Regression tree"), (tube, "Support vector regression")):
        plot.plot(_CP, study.degrees[0].fitted.curve(_CP), "--", color=BLUE, label="the line")
        _scatter(plot, study.sample, title)
        plot.legend(frameon=False)
    return figure


def _scatter(plot: Axes, sample: Sample, title: str) -> None:
    if sample.test:
        plot.scatter(sample.test.cp, sample.test.cp_new, 10, GREY, label="test rows", zorder=2)
    plot.scatter(sample.train.cp, sample.train.cp_new, 24, "black", label="the ten", zorder=3)
    plot.set(title=title, xlabel="CP", ylabel="evolved CP", xlim=(0, 700), ylim=(-200, 1900))


def _error_curves(plot: Axes, families: list[ScoredFamily], ticks: list[str], label: str) -> None:
    for name, colour, errors in (
        ("training", BLUE, [mae(scored.train_errors) for scored in families]),
        ("test", ORANGE, [mae(scored.test_errors) for scored in families]),
    ):
        plot.plot(ticks, np.array(errors, dtype=np.float64), "o-", color=colour, label=name)
    plot.set(title="Mean absolute error", xlabel=label, ylabel="CP")
    if plot.get_ylim()[1] > 1000:
        plot.set_yscale("log")
    else:
        plot.set_ylim(bottom=0)
    plot.legend(frameon=False)
