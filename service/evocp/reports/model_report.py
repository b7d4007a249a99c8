"""The page that explains one stored version."""

from evocp.game.stats import evolution_multiplier
from evocp.inference.learned.feature_sets import FirstStatFeatures
from evocp.inference.learned.features import FEATURES
from evocp.reports.algorithm_sections import SECTIONS, evolution_names
from evocp.reports.figure_table import FigureTable, TableRow
from evocp.reports.layout import BLUE, GREY, Section, panels, render_page
from evocp.store.artifact import Artifact, Weights
from evocp.store.manifest import Manifest

_MEASURES = {
    **{name: f"The Pokémon's own {name}." for name in ("cp", "hp", "weight", "height")},
    **dict.fromkeys(("species", "evolution"), "Which evolution it is, as a number."),
}


def render_report(artifact: Artifact) -> str:
    """Everything comes from the manifest and the plain weights, so nothing is unpickled."""
    manifest, weights = artifact.manifest(), artifact.weights()
    data = manifest.data
    rows = f"{data.rows:,} {data.origin} evolutions of {data.species} species"
    if data.outcomes:
        rows += f" and {data.outcomes:,} outcomes"
    lead = (
        f"Algorithm: {manifest.recipe.algorithm}. Its data: {rows}, from {data.game}. "
        f"{_rows_fitted(manifest)} Its output is how far the evolved CP lies from CP times the "
        "evolution's multiplier: the log of their ratio, in standard deviations of what IVs do."
    )
    explain = SECTIONS.get(manifest.recipe.algorithm)
    own = [explain(manifest, weights)] if explain else []
    sections = [_accuracy(manifest, weights), _features(manifest, weights), *own, _recipe(manifest)]
    return render_page(str(artifact.id), lead, sections)


def _rows_fitted(manifest: Manifest) -> str:
    data = manifest.data
    fitted = int(manifest.diagnostics.get("rows_fitted", data.rows))
    if fitted < data.rows:
        return f"The learner was fitted to a sample of {fitted:,} rows."
    how = ", since rows are shown again with fields hidden" if fitted > data.rows else ""
    return f"The learner was fitted to {fitted:,} rows{how}."


def _features(manifest: Manifest, weights: Weights) -> Section:
    meanings = _MEASURES | FEATURES
    if manifest.feature_set == FirstStatFeatures.name:  # It has the same six, under other names.
        meanings = dict(zip(manifest.features, FEATURES.values(), strict=True))
    rows = [[name, meanings[name]] for name in manifest.features]
    tables = [FigureTable("The learner's inputs", ["feature", "meaning"], rows)]
    text = "They are worked out from base stats before any learning. Shifts are in output units."

    arrays = weights.features
    if "source_stats" in arrays and len(arrays["sources"]):
        ratios = evolution_multiplier(arrays["source_stats"], arrays["target_stats"]).tolist()
        evolutions = list(zip(evolution_names(weights), ratios, strict=True))
        tables.append(FigureTable("Its own evolutions", ["evolution", "multiplier"], evolutions))
        text += " Where its data departs from the tables, the stats are those that the data shows."
    return Section("Features", text, None, tables)


def _accuracy(manifest: Manifest, weights: Weights) -> Section:
    actual, predicted = weights.report["actual"], weights.report["predicted"]
    figure, (against, residuals, spread) = panels(3, height=3.5)
    size, alpha = (18, 0.7) if len(actual) < 200 else (5, 0.35)
    against.axline((0, 0), slope=1, color=GREY, linewidth=1)
    against.scatter(actual, predicted, size, BLUE, alpha=alpha, linewidths=0)
    against.set(title="Predicted against actual", xlabel="actual CP", ylabel="predicted CP")
    residuals.axhline(0, color=GREY, linewidth=1)
    residuals.scatter(predicted, actual - predicted, size, BLUE, alpha=alpha, linewidths=0)
    residuals.set(title="Residuals", xlabel="predicted CP", ylabel="actual − predicted")
    spread.hist(100 * (actual - predicted) / actual, bins=41, color=BLUE)
    spread.set(title="Relative residuals", xlabel="% of actual CP", ylabel="evolutions")

    rows: list[TableRow] = []
    for test in manifest.scores:
        own, covers = test.model, f"{test.model.coverage:.1%}"
        rows.append([test.name, own.rows, own.mae, own.rmse, covers, own.width, test.baseline.mae])
    headings = ["test", "rows", "MAE", "RMSE", "90% interval covers", "its width", "baseline MAE"]
    table = FigureTable("Held-out errors, in CP", headings, rows)
    shown = " The plots are from CP and HP." if manifest.data.origin == "simulated" else ""
    text = f"On evolutions that it was neither fitted nor tuned on, beside the multiplier.{shown}"
    return Section("Accuracy", text, figure, [table])


def _recipe(manifest: Manifest) -> Section:
    recipe = manifest.recipe
    parameters = [
        [name, str(value), "cross-validation" if name in recipe.tuned else "the recipe"]
        for name, value in recipe.parameters.items()
    ]
    origin = [
        ["trained", f"{manifest.created:%Y-%m-%d %H:%M} UTC, seed {manifest.seed}"],
        ["data SHA-256", manifest.data.sha256],
        ["features", f"{manifest.feature_set}: {', '.join(manifest.features)}"],
        ["libraries", ", ".join(map(" ".join, manifest.libraries.items()))],
    ]
    tables = [
        FigureTable("Parameters", ["name", "value", "chosen by"], parameters),
        FigureTable("Origin", ["item", "value"], origin),
    ]
    text = " ".join([f"Requests need {', '.join(manifest.required_fields)}.", *manifest.notes])
    return Section("Recipe and data", text, None, tables)
