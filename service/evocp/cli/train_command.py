"""evocp train"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from evocp.cli.options import (
    EncodingOption,
    ForceOption,
    JsonOption,
    StoreOption,
    open_store,
    refuse_unused,
)
from evocp.cli.output import print_json, print_manifest, say, say_some
from evocp.datasets.observations import read_observations
from evocp.errors import listing
from evocp.inference.request.fields import Role, field_names
from evocp.sheets.sheet import open_sheet
from evocp.sheets.usage import usage_notes, used_headings
from evocp.store.catalog import describe_version
from evocp.training.parameters import PARAMETERS
from evocp.training.recipe import read_recipe


def train(
    algorithm: Annotated[str, Argument(help=f"{listing(PARAMETERS)}.")],
    data: Annotated[
        Path | None,
        Option(
            help="A CSV with species, cp and cp_new; or a box with IVs.", show_default="simulated"
        ),
    ] = None,
    outcomes: Annotated[
        bool, Option("--outcomes", help="Learn from the stored outcomes too.")
    ] = False,
    name: Annotated[str | None, Option(help="The model's name. --data needs one.")] = None,
    features: Annotated[
        str, Option(help="Any of hp,weight,height, from --data, that requests must then give.")
    ] = "",
    parameters: Annotated[
        list[str] | None, Option("--set", help="A parameter, such as C=10. Repeat for more.")
    ] = None,
    tune: Annotated[bool, Option("--tune", help="Cross-validate the unset parameters.")] = False,
    promote: Annotated[bool, Option("--promote", help="Make the new version live.")] = False,
    force: ForceOption = False,
    seed: Annotated[int, Option(help="The same seed and data give the same weights.")] = 0,
    simulated_rows: Annotated[
        int | None, Option(help="How many evolutions to simulate.", show_default="60000")
    ] = None,
    encoding: EncodingOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a model, score it on held-out evolutions, and store it as a new version."""

    recipe = read_recipe(
        algorithm=algorithm,
        name=name,
        parameters=_read_parameters(parameters or []),
        features=features.lower().replace(",", " ").split(),
        tune=tune,
        promote=promote,
        force=force,
        outcomes=outcomes,
        seed=seed,
        simulated_rows=simulated_rows,
    )
    recipe.check(observed=data is not None)
    if not data:
        refuse_unused("without --data", encoding=encoding)
    _, registry = open_store(store)
    observations = None
    if data:
        sheet = open_sheet(data, encoding)
        observations = read_observations(registry.rules, sheet, recipe.features)
        before = field_names(Role.SUBJECT, Role.CLUE, Role.HIDDEN)
        fields = {*before, "cp_new", "hp_new", "time", *recipe.features}
        say(f"Columns used: {', '.join(used_headings(sheet, fields))}.")
        say_some(usage_notes(sheet, fields))

    from evocp.training import trainer  # scikit-learn is slow to load, so mistakes come first.

    id, left_out, notes, refusal = trainer.train(
        recipe, registry, observations, lambda done, step: say(f"{done:4.0%} {step}")
    )
    say_some(left_out)
    say_some(notes)
    stored = describe_version(registry, *id)
    advice = "" if stored.is_live or refusal else f" To use it: evocp models promote {id}"
    say(f"Stored {id}.{advice}")
    if as_json:
        print_json(
            stored.model_dump() | {"left_out": left_out, "refusal": refusal and refusal.detail}
        )
    elif stored.manifest:
        print_manifest(id, stored.manifest)
    if refusal:
        raise refusal


def _read_parameters(assignments: list[str]) -> dict[str, object]:
    parameters = dict(map(_read_parameter, assignments))
    if len(parameters) < len(assignments):
        raise BadParameter("A parameter is set more than once.", param_hint="--set")
    return parameters


def _read_parameter(assignment: str) -> tuple[str, object]:
    name, equals, text = map(str.strip, assignment.partition("="))
    if not equals:
        raise BadParameter(f"'{assignment}' is not of the form name=value.", param_hint="--set")
    for read in (int, float, lambda word: json.loads(word.lower().replace("none", "null"))):
        with suppress(ValueError):
            return name, read(text)
    return name, text
