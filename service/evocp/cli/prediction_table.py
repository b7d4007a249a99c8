"""One Pokémon's prediction, for the terminal."""

from collections.abc import Iterator, Mapping

from evocp.cli.output import PROVISIONAL, percent, print_records, say, span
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
    if outcomes := ways | ({itself: prediction["unevolved"]} if "unevolved" in prediction else {}):
        tables = f" with the tables of {prediction['tables']}" if "tables" in prediction else ""
        print(f"{prediction['species']}, by {prediction['model']}{tables}")
        is_exact = all(len({*one.get("bounds", {}).values()}) == 1 for one in outcomes.values())
        print_records(
            [
                {"Evolution": name} | _cells(one, is_exact, weak_in.get(name, []))
                for name, one in outcomes.items()
            ]
        )
    if not ways:
        print(f"No evolution is open to this {prediction['species']}.")
    if "leagues" in prediction:
        print()
        if lines := list(_league_lines(ways | {itself: prediction}, weak_in)):
            print_records(lines)
        else:
            print("It has no rank in any league: its CP or its level is too high.")
    if any("provisional" in one for one in (prediction, *outcomes.values())):
        print(PROVISIONAL)
    if note := prediction.get("note"):
        print(note)
    if unused := prediction.get("unused"):
        advice = " Ranks and costs need --ivs." * ("leagues" in unused)
        say(f"Not used by {prediction['model']} here: {listing(unused, 'and')}.{advice}")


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


def _cells(evolution: Evolution, is_exact: bool, weak_in: list[str]) -> dict[str, object]:
    is_provisional = "provisional" in evolution
    bounds = (
        span(evolution["bounds"]["min"], evolution["bounds"]["max"])
        if "bounds" in evolution
        else ""
    )
    return {
        "CP": evolution["cp"],
        "90% range": "" if is_exact else span(evolution["low"], evolution["high"]),
        "Certain": "" if is_exact or is_provisional else bounds,
        "Provisional": bounds or "yes" if is_provisional else "",
        "Without boost": evolution.get("unboosted_cp", ""),
        **{
            name.title(): percent(chance, is_provisional) + _WEAK * (chance > 0 and name in weak_in)
            for name, chance in evolution.get("fits", {}).items()
        },
        "Requires": evolution.get("requires", ""),
    }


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
