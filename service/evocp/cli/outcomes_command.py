"""evocp outcomes"""

from math import inf
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from evocp.cli.options import EncodingOption, JsonOption, StoreOption, guard_inputs, open_store
from evocp.cli.output import print_data, print_json, say
from evocp.evaluation.outcome_files import read_outcomes, write_outcomes
from evocp.files import write_whole
from evocp.inference.request.fields import FIELDS
from evocp.sheets.cells import moment
from evocp.sheets.sheet import open_sheet
from evocp.sheets.usage import usage_notes, used_headings
from evocp.store.outcome_log import OutcomeLog

app = Typer(help="What Pokémon really became.", no_args_is_help=True, add_completion=False)


def _read_time(text: str) -> float:
    try:
        if (seconds := moment(text)) == seconds:
            return seconds
    except ValueError:
        pass
    raise BadParameter("Give a time such as 2027-01-02 or 2027-01-02T18:30:00Z.")


Since = Annotated[
    float | None, Option(parser=_read_time, metavar="TIME", help="From then on (UTC).")
]
Until = Annotated[
    float | None, Option(parser=_read_time, metavar="TIME", help="Before then (UTC).")
]


@app.command()
def add(
    file: Annotated[Path, Argument(help="A CSV or workbook with species, cp and cp_new.")],
    encoding: EncodingOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a file's outcomes: all of them or, if a row is malformed, none."""
    settings, registry = open_store(store)
    sheet, fields = open_sheet(file, encoding), {*FIELDS, "cp_new", "id", "time"}
    outcomes = read_outcomes(registry.rules, sheet)
    added = OutcomeLog(registry.store).add(outcomes, settings.max_outcomes)
    say(f"Columns used: {', '.join(used_headings(sheet, fields))}.")
    for note in usage_notes(sheet, fields):
        say(note)
    if as_json:
        print_json(added.counts())
    else:
        print(f"Stored {added.stored:,} outcomes; {added.repeated:,} had an id already stored.")


@app.command()
def export(
    out: Annotated[
        Path | None, Option(help="The file to write.", show_default="the screen")
    ] = None,
    since: Since = None,
    until: Until = None,
    store: StoreOption = None,
) -> None:
    """Write the outcomes as a CSV that `evocp train --data` and `evocp outcomes add` take."""
    settings, registry = open_store(store, must_exist=True)
    pieces = write_outcomes(OutcomeLog(registry.store).pages(*_range(since, until)))
    if out:
        guard_inputs(out, settings)
        write_whole(out, pieces)
    else:
        print_data(pieces)


@app.command()
def delete(
    since: Since = None, until: Until = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Delete the outcomes of a time range."""
    if since is None and until is None:
        raise BadParameter("Say which, with --since, --until or both.")
    _, registry = open_store(store, must_exist=True)
    deleted = OutcomeLog(registry.store).delete(*_range(since, until))
    if as_json:
        print_json({"deleted": deleted})
    else:
        print(f"Deleted {deleted:,} outcomes.")


def _range(since: float | None, until: float | None) -> tuple[float, float]:
    start, stop = -inf if since is None else since, inf if until is None else until
    if start >= stop:
        raise BadParameter("--since must be before --until.")
    return start, stop
