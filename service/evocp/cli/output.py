"""Results go to standard output, and everything else to standard error.

A user's text may hold control characters. These functions spell them out for the terminal.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from evocp.errors import listing, printable

if TYPE_CHECKING:
    from evocp.inference.model_id import ModelId
    from evocp.store.manifest import Manifest, Scores

SCORE_HEADINGS = ["MAE", "RMSE", "Relative", "Coverage", "Width"]
_PROVISIONAL = "Provisional figures rest on stats that are disputed, or fitted and not published."
_LISTED_NOTES = 50


def say(message: str) -> None:
    print(printable(message, keep="\n"), file=sys.stderr)


def say_some(messages: Sequence[str]) -> None:
    for message in messages[:_LISTED_NOTES]:
        say(message)
    if len(messages) > _LISTED_NOTES:
        say(f"…and {len(messages) - _LISTED_NOTES:,} more. --json lists them all.")


def print_json(content: object) -> None:
    from pydantic_core import to_json

    print_data([to_json(content, indent=2) + b"\n"])


def print_data(pieces: Iterable[bytes]) -> None:
    """Whole lines of CSV or JSON. A file or a pipe gets them exactly."""
    for piece in pieces:
        if sys.stdout.isatty():
            piece = printable(piece.decode().replace("\r\n", "\n"), keep="\n").encode()
        sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, never cut or wrapped, so that the output can be piped."""
    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_records(records: Sequence[Mapping[str, object]]) -> None:
    """A table with a column for each key that has a value in any record."""
    keys = dict.fromkeys(key for record in records for key in record)
    headings = [key for key in keys if any(record.get(key, "") != "" for record in records)]
    print_table(headings, ([record.get(heading, "") for heading in headings] for record in records))


def print_remarks(reply: Mapping[str, Any], parts: Iterable[Mapping[str, Any]] = ()) -> None:
    """What follows a table: whether the reply or a part is provisional, and what was not used."""
    if any("provisional" in one for one in (reply, *parts)):
        print(_PROVISIONAL)
    if "note" in reply:
        print(reply["note"])
    if unused := reply.get("unused"):
        advice = " Ranks and costs need --ivs." * ("leagues" in unused)
        say(f"Not used by {reply['model']} here: {listing(unused, 'and')}.{advice}")


def author(reply: Mapping[str, Any]) -> str:
    tables = f" with the tables of {reply['tables']}" if "tables" in reply else ""
    return f"{reply['model']}{tables}"


def slashed(ivs: Mapping[str, object]) -> str:
    return "{attack}/{defense}/{stamina}".format_map(ivs)


def span(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g}-{high:g}"


def percent(chance: float, is_provisional: bool = False) -> str:
    """Only certainty reads 0% or 100%."""
    if chance in (0, 1):
        return ("unlikely", "likely")[int(chance)] if is_provisional else f"{chance:.0%}"
    return "<1%" if chance < 0.01 else f"{min(chance, 0.99):.0%}"


def score_cells(scores: "Scores | None") -> list[str]:
    if scores is None:
        return ["-"] * len(SCORE_HEADINGS)
    return [
        f"{scores.mae:.2f}",
        f"{scores.rmse:.2f}",
        f"{scores.relative_error:.2%}",
        "-" if scores.coverage is None else f"{scores.coverage:.1%}",
        "-" if scores.width is None else f"{scores.width:.1f}",
    ]


def print_manifest(id: "ModelId", manifest: "Manifest") -> None:
    recipe, data = manifest.recipe, manifest.data
    parameters = (
        f"{name}={value}{' (tuned)' * (name in recipe.tuned)}"
        for name, value in recipe.parameters.items()
    )
    print(f"{id}: {recipe.algorithm}, seed {manifest.seed}, trained {manifest.created:%Y-%m-%d}")
    print(f"Parameters: {', '.join(parameters)}")
    print(f"Data: {data.rows:,} {data.origin} evolutions of {data.species} species; {data.game}")
    if data.outcomes:
        print(f"Outcomes: {data.outcomes:,}")
    print(f"Needs: {', '.join(manifest.required_fields)}")
    print(f"Uses where given: {', '.join(manifest.optional_fields) or 'nothing more'}")
    for note in manifest.notes:
        print(f"Note: {note}")
    print()
    print_table(
        ["Held out", "Rows", *SCORE_HEADINGS, "Baseline MAE"],
        (
            [held.name, held.model.rows, *score_cells(held.model), f"{held.baseline.mae:.2f}"]
            for held in manifest.scores
        ),
    )
    print("The baseline is CP times the species' multiplier.")
