"""The top of a box's shortlist, for the terminal: the best Pokémon for each species."""

from typing import Any

from evocp.cli.output import author, percent, print_records, print_remarks, say_some, slashed
from evocp.game.search_strings import STATUSES
from evocp.sheets.results.shortlist import ShortlistLine, entry_of
from evocp.sheets.results.shortlist_result import WORTH_A_LOOK, Shortlist

_LINES = 25
_CURRENCIES = {"stardust": "dust", "candy": "candy", "xl_candy": "XL"}


def print_shortlist(shortlist: Shortlist) -> None:
    lines, league = shortlist["lines"], shortlist["league"]
    worthy = [line for line in lines if line["verdict"] in WORTH_A_LOOK]
    by_species: dict[str | None, ShortlistLine] = {}
    for line in worthy:
        by_species.setdefault(line["outcome"]["species"], line)
    best = list(by_species.values())[:_LINES]
    if not best:
        print(f"Nothing in this file suits {league.title()} League.")
    else:
        print(f"The best for {league.title()} League, by {author(shortlist)}")
        print_records([_cells(line, league) for line in best])
    print_remarks(shortlist, (line["outcome"] for line in best))
    if len(worthy) > len(best):
        print(f"There are {len(worthy) - len(best):,} more. --out writes them all as a CSV.")
    say_some([f"Row {one['row']}: {one['error']['detail']}" for one in lines if "error" in one])


def _cells(line: ShortlistLine, league: str) -> dict[str, object]:
    pokemon, outcome, entry = line["pokemon"], line["outcome"], entry_of(line["outcome"])
    name = " ".join([*map(str.title, filter(pokemon.get, STATUSES)), line["species"]])
    becomes = outcome["species"] or "(not in its data)"
    if "fits" in outcome:
        chance = percent(outcome["fits"][league], "provisional" in outcome)
    else:
        chance = "likely" if line["verdict"] == "fits" else "maybe"
    return {
        "Rank": entry.get("rank", ""),
        "Pokémon": name,
        "IVs": slashed(ivs) if (ivs := pokemon.get("ivs")) else "",
        "Becomes": "(not evolved)" if becomes == line["species"] else becomes,
        "Fits": "would" if chance == "100%" and line.get("conditional") else chance,
        "CP": entry.get("cp", outcome.get("unboosted_cp", outcome["cp"])),
        "Level": f"{entry['level']:g}" if entry else "",
        "Whole cost": _cost(entry) if entry else "",
        "Search": line["search"],
        "Note": " ".join(filter(None, _remarks(line))),
    }


def _remarks(line: ShortlistLine) -> list[str | None]:
    outcome, purified = line["outcome"], entry_of(line.get("if_purified"))
    label = "Better purified" if line.get("purifying_helps") else "Purified"
    return [
        "Provisional." if "provisional" in outcome else None,
        f"{label}: rank {purified['rank']}, for {_cost(purified)}." if purified else None,
        f"Requires: {outcome['requires']}." if "requires" in outcome else None,
        line.get("note"),
    ]


def _cost(entry: Any) -> str:
    amounts = {name: entry.get(key, "?") for key, name in _CURRENCIES.items()}
    return ", ".join(f"{amount} {name}" for name, amount in amounts.items() if amount) or "nothing"
