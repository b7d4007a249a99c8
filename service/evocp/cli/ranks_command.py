"""evocp ranks"""

from typing import Annotated, Any

from typer import Argument, Option

from evocp.cli.field_options import parse_ivs
from evocp.cli.options import JsonOption, LevelCapOption, StoreOption, UrlOption, open_local
from evocp.cli.output import print_json, print_remarks, print_table, slashed
from evocp.cli.remote import call, species_path
from evocp.inference.rank_list import RankList, list_ranks


def ranks(
    words: Annotated[list[str], Argument(metavar="SPECIES", help="A name or a dex number.")],
    cap: Annotated[int, Option(help="Any CP; 10000 serves for Master League.")] = 1500,
    level_cap: LevelCapOption = None,
    iv_floor: Annotated[int, Option(help="Rank only the IVs from this one up.")] = 0,
    ivs: Annotated[
        Any, Option(parser=parse_ivs, metavar="1/15/14", help="Show only these IVs.")
    ] = None,
    limit: Annotated[int, Option(help="How many to list.")] = 10,
    url: UrlOption = "",
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a species' best IVs under a CP cap."""
    name = " ".join(words)
    if registry := open_local(url, store):
        found = list_ranks(registry.rules, name, cap, level_cap, iv_floor, ivs, limit)
    else:
        query = {"cap": cap, "level_cap": level_cap, "iv_floor": iv_floor, "limit": limit}
        params = query | {"ivs": ivs and slashed(ivs)}
        found = call("GET", url, f"{species_path(name)}/ranks", params=params).json()
    if as_json:
        print_json(found)
    elif found["ranks"]:
        _print_ranks(found, cap)
    else:
        print(f"Even at level 1, such a {found['species']} is over CP {cap}.")


def _print_ranks(found: RankList, cap: int) -> None:
    print(f"{found['species']} up to CP {cap}, out of {found['count']:,} triples of IVs")
    line = "{rank} {0} {level:g} {cp} {percent:.2f} {attack:.2f} {defense:.2f} {hp}"
    print_table(
        ["Rank", "IVs", "Level", "CP", "Percent", "Attack", "Defence", "HP"],
        (line.format(slashed(one["ivs"]), **one).split() for one in found["ranks"]),
    )
    print_remarks(found)
