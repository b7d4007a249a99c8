"""evocp species"""

from typing import Annotated

from typer import Argument, Option, Typer

from evocp.cli.options import JsonOption, LanguageOption
from evocp.cli.output import print_json, print_table
from evocp.cli.remote import species_at
from evocp.game.names.lookup import find_form
from evocp.game.profile import Species, describe_species
from evocp.game.rules import load_rules
from evocp.settings import read_settings

app = Typer(add_completion=False)


@app.command()
def species(
    name: Annotated[list[str], Argument(help="A name in any language, or a dex number.")],
    language: LanguageOption = None,
    url: Annotated[str | None, Option(help="Ask the service at this address.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a species' stats, its evolutions, and the CPs up to which each fits each league."""
    if url:
        found = species_at(url, " ".join(name), language)
    else:
        rules = load_rules(read_settings().rules)
        found = describe_species(rules, find_form(rules.names, " ".join(name)), language or "en")
    (print_json if as_json else _print_species)(found)


def _print_species(found: Species) -> None:
    stats = ", ".join(f"{name} {value}" for name, value in found["stats"].items())
    print(f"{found['name']} (#{found['dex']}): {stats}; CP up to {found['max_cp']}")
    if "note" in found:
        print(found["note"])
    for target in found["evolutions"]:
        requires = f", requires {target['requires']}" if target["requires"] else ""
        print(f"\n{target['species']} ({target['stage']}{requires})")
        print_table(
            ["League", "Always fits to", "Can fit to", "Search: always", "Search: maybe"],
            (
                [league.title(), *(value or "-" for value in cutoff.values())]
                for league, cutoff in target["cutoffs"].items()
            ),
        )
    if not found["evolutions"]:
        print("It has no evolution.")
