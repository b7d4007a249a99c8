"""The part of a report that is particular to each algorithm."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from evocp.arrays import Floats
from evocp.inference.learned.regression import gam
from evocp.reports.figure_table import FigureTable, TableRow
from evocp.reports.layout import BLUE, GREY, ORANGE, Section, panels
from evocp.store.artifact import Weights
from evocp.store.manifest import Manifest

_BARS = 12
_TREE_LEVELS = 3
_POWERS = {1: "", 2: "²", 3: "³", 4: "⁴", 5: "⁵"}


def _linear(manifest: Manifest, weights: Weights) -> Section:
    names = [_term_name(manifest, factors) for factors in weights.regression["factors"].tolist()]
    if manifest.recipe.parameters["per_species"]:
        names = [f"{group}: {name}" for group in evolution_names(weights) for name in names]
    coefficients = weights.regression["coefficients"].ravel()

    figure, (curve, bars) = panels(2)
    curve.plot(weights.report["steps"], weights.report["losses"], color=BLUE)
    curve.set(title="Loss curve", xlabel="step", ylabel="sum of squared errors + penalty")
    curve.set_xscale("symlog" if manifest.diagnostics["steps"] > 1000 else "linear")
    curve.set_xlim(left=0)
    largest = np.abs(coefficients).argsort()[-_BARS:]
    labels = [names[at] for at in largest]
    bars.barh(range(len(largest)), coefficients[largest], color=BLUE, tick_label=labels)
    bars.set(title="Largest coefficients", xlabel="output for each unit of the term")

    rows: list[TableRow] = [("intercept", float(weights.regression["intercept"]))]
    rows += zip(names, coefficients.tolist(), strict=True)
    table = FigureTable("Coefficients", ["term", "coefficient"], rows)
    steps, rate = manifest.diagnostics["steps"], manifest.diagnostics["learning_rate"]
    text = f"Gradient descent took {steps:,.0f} steps at a learning rate of {rate:.3g}."
    return Section("Loss curve and coefficients", text, figure, [table])


def _term_name(manifest: Manifest, factors: list[int]) -> str:
    powers = Counter(manifest.features[at] for at in factors if at >= 0)
    return "·".join(name + _POWERS[power] for name, power in powers.items()) or "constant"


def _gam(manifest: Manifest, weights: Weights) -> Section:
    arrays, count = weights.regression, len(manifest.features)
    # Each column runs over its feature's whole range. One varies, while the rest stay put.
    ranges = (np.linspace(0, 1, 201)[:, None] - arrays["offset"]) / arrays["scale"]
    figure, plots = panels(count, height=2.9)
    for at, (name, plot) in enumerate(zip(manifest.features, plots, strict=True)):
        effect = gam(arrays, count)(np.where(np.arange(count) == at, ranges, ranges[0]))
        plot.sharey(plots[0])
        plot.plot(_in_own_units(weights, name, ranges[:, at]), effect - effect.mean(), color=BLUE)
        plot.set(xlabel=name, ylabel="added to the output")
    text = "The output is the sum of these curves, drawn to one scale. A flat one does not matter."
    return Section("Splines", text, figure)


def _tree(manifest: Manifest, weights: Weights) -> Section:
    figure, (plot,) = panels(height=4.2)
    plot.set(xlim=(0, 1), ylim=(-_TREE_LEVELS - 0.4, 0.4))
    plot.axis("off")
    _draw_node(plot, manifest, weights, node=0, x=0.5, level=0)
    depth, leaves = manifest.diagnostics["depth"], manifest.diagnostics["leaves"]
    text = f"Depth {depth:.0f}, with {leaves:,.0f} leaves. A row goes left where the test holds."
    return Section("Top splits", text, figure)


def _draw_node(
    plot: Axes, manifest: Manifest, weights: Weights, node: int, x: float, level: int
) -> None:
    tree = weights.regression
    label = f"{weights.report['samples'][node]:,} rows\noutput {tree['value'][node]:+.2f}"
    splits = tree["children"][node, 0] != node and level < _TREE_LEVELS
    if splits:
        at = tree["feature"][node]
        threshold = _in_own_units(weights, manifest.features[at], tree["threshold"][node])
        label = f"{manifest.features[at]} ≤ {threshold:.3g}\n{label}"
        for child, side in zip(tree["children"][node], (-1, 1), strict=True):
            below = x + side / 2 ** (level + 2)
            plot.plot([x, below], [-level, -level - 1], color=GREY, linewidth=1)
            _draw_node(plot, manifest, weights, child, below, level + 1)
    box = {"boxstyle": "round,pad=0.4", "fc": "#e8effd" if splits else "white", "ec": GREY}
    plot.text(x, -level, label, ha="center", va="center", fontsize=9, bbox=box)


def _svr(manifest: Manifest, weights: Weights) -> Section:
    residuals, duals = weights.report["residuals"], weights.report["duals"]
    epsilon = float(manifest.recipe.parameters["epsilon"] or 0)
    figure, (counts, conditions) = panels(2)
    for plot in (counts, conditions):
        plot.axvspan(-epsilon, epsilon, color=GREY, alpha=0.15, linewidth=0)
        plot.set_xlabel("target − output, in standard deviations (tube shaded)")
    groups = [residuals[duals == 0], residuals[duals != 0]]
    counts.hist(
        groups, bins=61, stacked=True, color=[BLUE, ORANGE], label=["other rows", "support vectors"]
    )
    counts.set(title="Support vectors lie on or outside the tube", ylabel="rows")
    counts.legend(frameon=False)
    conditions.scatter(residuals, duals, 10, np.where(duals == 0, BLUE, ORANGE), linewidths=0)
    conditions.set(title="The KKT conditions make this a staircase", ylabel="dual coefficient / C")

    figures = manifest.diagnostics
    rows: list[TableRow] = [
        ["support vectors", f"{figures['support_vectors']:,.0f} of {len(duals):,} rows"],
        ["of which at the limit C", f"{figures['support_vectors_at_c']:,.0f}"],
        ["primal objective", figures["primal_objective"]],
        ["duality gap", figures["duality_gap"]],
        ["largest KKT violation", figures["largest_kkt_violation"]],
    ]
    table = FigureTable("Optimality, on the scaled problem", ["figure", "value"], rows)
    text = "The gap and the violation are 0 at the optimum. The solver stops at about 0.001."
    return Section("Support vectors", text, figure, [table])


def _in_own_units(weights: Weights, feature: str, values: Floats) -> Floats:
    """A measure, such as weight, is scaled to -1..1 for the learner. This undoes that."""
    fields = list(weights.features.get("fields", ()))
    if feature not in fields:
        return values
    extent = [weights.features[end][fields.index(feature)] for end in ("lowest", "highest")]
    return np.asarray(np.interp(values, (-1, 1), extent))


def evolution_names(weights: Weights) -> list[str]:
    pairs = zip(weights.features["sources"], weights.features["targets"], strict=True)
    return [f"{source} → {target}" if target else str(source) for source, target in pairs]


SECTIONS: dict[str, Callable[[Manifest, Weights], Section]] = {
    "linear": _linear,
    "tree": _tree,
    "svr": _svr,
    "gam": _gam,
}
