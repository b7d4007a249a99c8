"""evocp predict"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option, Typer

from evocp.cli.field_options import with_field_options
from evocp.cli.options import (
    EncodingOption,
    JsonOption,
    LanguageOption,
    StoreOption,
    open_store,
    refuse_unused,
)
from evocp.cli.output import print_json
from evocp.cli.prediction_table import print_further_targets, print_prediction
from evocp.cli.remote import call, species_at
from evocp.errors import shorten
from evocp.game.forms import Stages
from evocp.game.profile import describe_species
from evocp.inference.request.fields import read_fields
from evocp.library import Predictor, use_model

app = Typer(add_completion=False)


@app.command()
@with_field_options(besides=("species", "cp"))
def predict(
    words: Annotated[
        list[str] | None,
        Argument(metavar="SPECIES CP", help="A name in any language or a dex number, and its CP."),
    ] = None,
    stages: Annotated[
        Stages | None, Option(help="Which stages to list.", show_default="next; all for a file")
    ] = None,
    leagues: Annotated[
        bool, Option("--leagues", help="Add each league's level, rank and cost. Needs IVs.")
    ] = False,
    file: Annotated[Path | None, Option(help="A box export, or a CSV or workbook.")] = None,
    out: Annotated[Path | None, Option(help="Where to write the file's result.")] = None,
    encoding: EncodingOption = None,
    language: LanguageOption = None,
    model: Annotated[
        str | None, Option(help="name or name:version.", show_default="formula")
    ] = None,
    url: Annotated[str | None, Option(help="Ask the service at this address.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
    **fields: Any,
) -> None:
    """Predict one Pokémon's CP after evolution, or a whole file's."""
    given = {name: value for name, value in fields.items() if value is not None}
    query: dict[str, Any] = {"model": model or "", "stages": stages or ("all" if file else "next")}
    query |= {"leagues": "true"} if leagues else {}
    query |= {"language": language} if language else {}
    if url:
        refuse_unused("with --url, since the service has its own", store=store)
    if not file:
        refuse_unused("without --file", out=out, encoding=encoding, language=language)
        _predict_one(_pokemon(words or [], given), query, url, store, as_json)
        return

    if words:
        raise BadParameter("--file takes its Pokémon from the file. Give it none besides.")
    from evocp.cli.predict_file import predict_file  # Loaded late: one Pokémon needs none of it.

    predict_file(file, encoding, given, query, url=url, store=store, out=out, as_json=as_json)


def _pokemon(words: list[str], fields: dict[str, Any]) -> dict[str, Any]:
    """A name may be several words, and needs no quotes."""
    if len(words) > 1 and words[-1].isascii() and words[-1].isdigit():
        return {"species": " ".join(words[:-1]), "cp": int(words[-1][:20]), **fields}
    if words and fields.keys() >= {"level", "ivs"}:
        return {"species": " ".join(words), **fields}
    found = f" '{shorten(words[-1])}' is no CP." if len(words) > 1 else ""
    raise BadParameter(f"Give a species and a CP (or --level and --ivs), or else --file.{found}")


def _predict_one(
    pokemon: dict[str, Any],
    query: dict[str, Any],
    url: str | None,
    store: Path | None,
    as_json: bool,
) -> None:
    if url:
        reply = call("POST", url, "/v1/predict", params=query, content=json.dumps(pokemon)).json()
    else:
        settings, registry = open_store(store)
        predictor = Predictor(use_model(registry, settings, query["model"]))
        read_fields(pokemon)  # The library would take NaN for not given.
        reply = predictor.predict(stages=query["stages"], leagues="leagues" in query, **pokemon)
    if as_json:
        print_json(reply)
        return
    print_prediction(reply)
    if "evolves_to" not in pokemon:
        name = reply["species"]
        if url:
            print_further_targets(reply, species_at(url, name))
        else:
            rules = registry.rules
            print_further_targets(reply, describe_species(rules, rules.names.index[name]))
