"""evocp species"""

from typing import Annotated

from typer import Argument

from evocp.cli.options import JsonOption, LanguageOption, StoreOption, UrlOption, open_local
from evocp.cli.output import print_json, print_remarks, print_table
from evocp.cli.remote import species_at
from evocp.inference.profile import Cutoff, Species, describe_species


def species(
    name: Annotated[list[str], Argument(help="A name in any language, or a dex number.")],
    language: LanguageOption = None,
    url: UrlOption = "",
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a species' stats, its evolutions, and the CPs up to which each fits each league."""
    if registry := open_local(url, store):
        found = describe_species(registry.rules, " ".join(name), language or "en")
    else:
        found = species_at(url, " ".join(name), language)
    (print_json if as_json else _print_species)(found)


def _print_species(found: Species) -> None:
    stats = ", ".join(f"{name} {value}" for name, value in found["stats"].items())
    print(f"{found['name']} (#{found['dex']}): {stats}; CP up to {found['max_cp']}")
    for target in found["evolutions"]:
        requires = f", requires {target['requires']}" if target["requires"] else ""
        doubt = ", provisional" * ("provisional" in target)
        print(f"\n{target['species']} ({target['stage']}{requires}{doubt})")
        print_table(
            ["League", "Always fits to", "Can fit to", "Search: always", "Search: maybe"],
            (_cells(league, cutoff) for league, cutoff in target["cutoffs"].items()),
        )
    if not found["evolutions"]:
        print("It has no evolution.")
    print_remarks(found, found["evolutions"])


def _cells(league: str, cutoff: Cutoff) -> list[object]:
    return [league.title(), *(value or "-" for value in cutoff.values())]
