"""evocp predict"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from evocp.cli.field_options import PokemonArgument, read_pokemon_words, with_field_options
from evocp.cli.options import (
    EncodingOption,
    JsonOption,
    LanguageOption,
    LevelCapOption,
    StoreOption,
    UrlOption,
    open_store,
    refuse_unused,
)
from evocp.cli.output import print_json
from evocp.cli.prediction_table import print_further_targets, print_prediction
from evocp.cli.remote import call, species_at
from evocp.game.forms import Stages
from evocp.game.leagues import LeagueName
from evocp.inference.profile import describe_species
from evocp.inference.request.fields import read_fields
from evocp.library import Predictor, use_model


@with_field_options(besides=("species", "cp"))
def predict(
    words: PokemonArgument = None,
    stages: Annotated[
        Stages | None, Option(help="Which stages to list.", show_default="next; all for a file")
    ] = None,
    leagues: Annotated[
        bool, Option("--leagues", help="Add each league's level, rank and cost. Needs IVs.")
    ] = False,
    level_cap: LevelCapOption = None,
    file: Annotated[Path | None, Option(help="A box export, or a CSV or workbook.")] = None,
    shortlist: Annotated[
        LeagueName | None, Option(help="List what in the file to evolve for this league.")
    ] = None,
    out: Annotated[Path | None, Option(help="Where to write the file's result.")] = None,
    encoding: EncodingOption = None,
    language: LanguageOption = None,
    model: Annotated[
        str | None, Option(help="name or name:version.", show_default="formula")
    ] = None,
    url: UrlOption = "",
    store: StoreOption = None,
    as_json: JsonOption = False,
    **fields: Any,
) -> None:
    """Predict one Pokémon's CP after evolution, or a whole file's."""
    query: dict[str, Any] = {
        "model": model,
        "stages": stages or ("all" if file else "next"),
        "leagues": leagues,
        "level_cap": level_cap,
        "language": language,
        "shortlist": shortlist,
    }
    if url:
        refuse_unused("with --url, since the service has its own", store=store)
    if not (leagues or shortlist):
        refuse_unused("without --leagues or --shortlist", level_cap=level_cap)
    if not file:
        refuse_unused(
            "without --file", out=out, encoding=encoding, language=language, shortlist=shortlist
        )
        _predict_one(read_pokemon_words(words, fields), query, url, store, as_json)
        return

    if words:
        raise BadParameter("--file takes its Pokémon from the file. Give it none besides.")
    from evocp.cli.predict_file import predict_file  # Loaded late: one Pokémon needs none of it.

    given = {name: value for name, value in fields.items() if value is not None}
    predict_file(file, encoding, given, query, url=url, store=store, out=out, as_json=as_json)


def _predict_one(
    pokemon: dict[str, Any], query: dict[str, Any], url: str, store: Path | None, as_json: bool
) -> None:
    if url:
        reply = call("POST", url, "/v1/predict", params=query, content=json.dumps(pokemon)).json()
    else:
        settings, registry = open_store(store)
        model = use_model(registry, settings, query["model"])
        read_fields(pokemon)  # The library would take NaN for not given.
        options = {name: query[name] for name in ("stages", "leagues", "level_cap")}
        reply = Predictor(model).predict(**options, **pokemon)
    if as_json:
        print_json(reply)
        return
    if url:
        species = species_at(url, reply["species"])
    else:
        species = describe_species(model.domain.rules, reply["species"])
    print_prediction(reply, species)
    if "evolves_to" not in pokemon:
        print_further_targets(reply, species)
