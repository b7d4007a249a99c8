"""evocp evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evocp.cli.options import EncodingOption, JsonOption, StoreOption, open_store, refuse_unused
from evocp.cli.output import SCORE_HEADINGS, print_json, print_table, say_some, score_cells
from evocp.datasets.observations import read_observations
from evocp.datasets.reported import FOR_FITTING, review_outcomes
from evocp.evaluation.comparison import (
    Standing,
    compare,
    observed_test_set,
    outcome_test_set,
    simulated_test_set,
)
from evocp.jobs.starters import try_starters
from evocp.library import use_model
from evocp.sheets.sheet import open_sheet


def evaluate(
    models: Annotated[list[str] | None, Argument(show_default="every model")] = None,
    data: Annotated[
        Path | None,
        Option(help="Observed evolutions, or a box export with IVs.", show_default="simulated"),
    ] = None,
    outcomes: Annotated[bool, Option("--outcomes", help="Score on the stored outcomes.")] = False,
    seed: Annotated[
        int | None, Option(min=0, help="Of the simulated evolutions.", show_default="0")
    ] = None,
    untrained: Annotated[
        bool, Option("--untrained", help="Also rank the features with no learner.")
    ] = False,
    encoding: EncodingOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank models beside formula and the multiplier baseline."""

    settings, registry = open_store(store)
    rules = registry.rules
    if data:
        refuse_unused("with --data", seed=seed, outcomes=outcomes)
        test_set = observed_test_set(read_observations(rules, open_sheet(data, encoding)))
    elif outcomes:
        refuse_unused("with --outcomes", seed=seed, encoding=encoding)
        current = review_outcomes(rules, registry.store.log, FOR_FITTING).review.kept()
        test_set = outcome_test_set(current)
    else:
        refuse_unused("without --data", encoding=encoding)
        test_set = simulated_test_set(rules, seed or 0)
    if models:
        models = [str(use_model(registry, settings, reference).id) for reference in models]
    else:
        try_starters(registry.store)
    evaluation = compare(registry, test_set, models or registry.store.names(), untrained=untrained)
    if as_json:
        print_json(evaluation)
        return

    say_some(evaluation.notes)
    print(f"On {evaluation.data}")
    for ranking in evaluation.rankings:
        print(f"\nFields: {ranking.fields}. Ranked on the {ranking.rows:,} rows that all answer.")
        headings = ["Unanswered", "Fields used", "Worst coverage", "Worst species (MAE)"]
        print_table(["Model", *SCORE_HEADINGS, *headings], map(_cells, ranking.standings))


def _cells(standing: Standing) -> list[object]:
    return [
        standing.model + ("" if standing.is_ranked else " (not ranked)"),
        *score_cells(standing.scores),
        standing.unanswered,
        "+".join(standing.fields),
        ", ".join(f"{name} {share:.0%}" for name, share in standing.worst_coverage.items()) or "-",
        ", ".join(f"{name} {mae:.0f}" for name, mae in standing.worst_species.items()),
    ]
