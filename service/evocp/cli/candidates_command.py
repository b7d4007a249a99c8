"""evocp candidates"""

import json
from typing import Annotated, Any

from typer import Option

from evocp.cli.field_options import PokemonArgument, read_pokemon_words, with_field_options
from evocp.cli.options import JsonOption, StoreOption, UrlOption, open_local
from evocp.cli.output import percent, print_json, print_remarks, print_table, slashed, span
from evocp.cli.remote import call
from evocp.inference.candidate_list import WITHOUT_BEARING, CandidateList, candidates_of
from evocp.inference.model_id import FORMULA
from evocp.inference.request.batch import batch_of
from evocp.inference.request.fields import read_fields


@with_field_options(besides=("species", "cp", *WITHOUT_BEARING))
def candidates(
    words: PokemonArgument = None,
    limit: Annotated[int, Option(help="How many to list.")] = 100,
    url: UrlOption = "",
    store: StoreOption = None,
    as_json: JsonOption = False,
    **fields: Any,
) -> None:
    """List the levels and IVs that a Pokémon could have, the likeliest first."""
    pokemon = read_pokemon_words(words, fields)
    if registry := open_local(url, store):
        found = candidates_of(registry.get(FORMULA), batch_of([read_fields(pokemon)]), limit)
    else:
        query, body = {"limit": limit}, json.dumps(pokemon)
        found = call("POST", url, "/v1/candidates", params=query, content=body).json()
    (print_json if as_json else _print_candidates)(found)


def _print_candidates(found: CandidateList) -> None:
    levels, rows = span(*found["level_range"]), []
    print(f"{found['species']}: {found['count']:,} possible, at level {levels}")
    for one in found["candidates"]:
        chance = percent(one["chance"], "provisional" in found)
        rows.append([f"{one['level']:g}", slashed(one["ivs"]), chance])
    print_table(["Level", "IVs", "Chance"], rows)
    if left := found["count"] - len(rows):
        print(f"For the other {left:,}, raise --limit.")
    print_remarks(found)
