"""One Pokémon's prediction, for the terminal."""

from collections.abc import Iterator, Mapping

from evocp.cli.output import author, percent, print_records, print_remarks, span
from evocp.errors import listing
from evocp.inference.outputs import Evolution
from evocp.inference.profile import Species
from evocp.inference.replies import Prediction

_WEAK = " (stays weak)"


def print_prediction(prediction: Prediction, species: Species) -> None:
    weak_in = {one["species"]: one["weak_in"] for one in species["evolutions"]}
    ways = {one["species"] or "(not in its data)": one for one in prediction["evolutions"]}
    itself = f"{prediction['species']}, not evolved"
    weak_in[itself] = species["weak_in"]
    outcomes = dict(ways)
    if "unevolved" in prediction:
        outcomes[itself] = prediction["unevolved"]
    if outcomes:
        print(f"{prediction['species']}, by {author(prediction)}")
        is_exact = all(_bounds(one).isdecimal() for one in outcomes.values())
        print_records(
            [_cells(name, one, is_exact, weak_in.get(name, [])) for name, one in outcomes.items()]
        )
    if not ways:
        print(f"No evolution is open to this {prediction['species']}.")
    if "leagues" in prediction:
        print()
        if lines := list(_league_lines(ways | {itself: prediction}, weak_in)):
            print_records(lines)
        else:
            print("It has no rank in any league: its CP or its level is too high.")
    print_remarks(prediction, outcomes.values())


def print_further_targets(prediction: Prediction, species: Species) -> None:
    """Say how to see what the prediction left out."""
    shown = {one["species"] for one in prediction["evolutions"]}
    rest = [one for one in species["evolutions"] if one["species"] not in shown]
    later = [one["species"] for one in rest if one["stage"] == "later" and not one["by_name"]]
    has_later = any(one["stage"] == "later" for one in species["evolutions"] if one not in rest)
    if later and shown and not has_later:
        print(f"For {listing(later, 'and')}, add --stages all.")
    if named := [one["species"] for one in rest if one["by_name"]]:
        print(f"For {listing(named)}, add --evolves-to and its name.")


def _cells(name: str, outcome: Evolution, is_exact: bool, weak_in: list[str]) -> dict[str, object]:
    is_provisional = "provisional" in outcome
    cells = {
        "Evolution": name,
        "CP": outcome["cp"],
        "90% range": "" if is_exact else span(outcome["low"], outcome["high"]),
        "Certain": "" if is_exact or is_provisional else _bounds(outcome),
        "Provisional": (_bounds(outcome) or "yes") if is_provisional else "",
        "Without boost": outcome.get("unboosted_cp", ""),
    }
    for league, chance in outcome.get("fits", {}).items():
        is_weak = chance > 0 and league in weak_in
        cells[league.title()] = percent(chance, is_provisional) + _WEAK * is_weak
    return cells | {"Requires": outcome.get("requires", "")}


def _bounds(outcome: Evolution) -> str:
    bounds = outcome.get("bounds")
    return span(bounds["min"], bounds["max"]) if bounds else ""


def _league_lines(
    ways: Mapping[str, Prediction | Evolution], weak_in: dict[str, list[str]]
) -> Iterator[dict[str, object]]:
    for name, way in ways.items():
        for league, entry in way["leagues"].items():
            yield {
                "As": name,
                "League": league.title() + _WEAK * (league in weak_in[name]),
                "Rank": entry["rank"],
                "Percent": f"{entry['percent']:.2f}",
                "Level": f"{entry['level']:g}",
                "CP": entry["cp"],
                "Stardust": entry.get("stardust", "?"),
                "Candy": entry.get("candy", "?"),
                "XL candy": entry.get("xl_candy", "?"),
                "Provisional": "yes" * ("provisional" in way),
            }
