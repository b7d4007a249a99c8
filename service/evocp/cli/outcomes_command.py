"""evocp outcomes"""

from math import inf
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from evocp.cli.options import EncodingOption, JsonOption, StoreOption, guard_inputs, open_store
from evocp.cli.output import print_data, print_json, say, say_some
from evocp.errors import listing
from evocp.evaluation.disputes import update_disputes
from evocp.files import write_whole
from evocp.inference.request.fields import FIELDS
from evocp.outcomes.outcome_files import EXPORT_HEADER, read_outcomes, write_outcomes
from evocp.sheets.cells import moment
from evocp.sheets.sheet import open_sheet
from evocp.sheets.usage import usage_notes, used_headings
from evocp.store.outcome_log import Selection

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
Reporter = Annotated[str | None, Option(help="Only this reporter's.")]


@app.command()
def add(
    file: Annotated[Path, Argument(help="A CSV or workbook with species, cp and cp_new.")],
    encoding: EncodingOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a file's outcomes: all of them or, if a row is malformed, none."""
    settings, registry = open_store(store)
    sheet = open_sheet(file, encoding)
    receipt = read_outcomes(registry.rules, sheet).store(registry.store.log, settings.max_outcomes)
    if sheet.header != EXPORT_HEADER:
        fields = {*FIELDS, "cp_new", "hp_new", "id", "reporter", "time"}
        say(f"Columns used: {', '.join(used_headings(sheet, fields))}.")
        say_some(usage_notes(sheet, fields))
    if as_json:
        print_json(receipt)
    else:
        stored, repeated = receipt["stored"], receipt["repeated"]
        print(f"Stored {stored:,} outcomes; {repeated:,} had an id already stored.")
    if unknown := receipt.get("unknown"):
        say(f"The tables lack {listing(unknown, 'and')}. Those are kept until they have them.")
    update_disputes(registry)


@app.command()
def export(
    out: Annotated[
        Path | None, Option(help="The file to write.", show_default="the screen")
    ] = None,
    since: Since = None,
    until: Until = None,
    reporter: Reporter = None,
    store: StoreOption = None,
) -> None:
    """Write the outcomes as a CSV that `evocp train --data` and `evocp outcomes add` take."""
    settings, registry = open_store(store, must_exist=True)
    pieces = write_outcomes(registry.store.log.pages(_selection(since, until, reporter)))
    if out:
        guard_inputs(out, settings)
        write_whole(out, pieces)
    else:
        print_data(pieces)


@app.command()
def delete(
    since: Since = None,
    until: Until = None,
    reporter: Reporter = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete the outcomes of a time range, of a reporter, or of both."""
    if since is None and until is None and reporter is None:
        raise BadParameter("Say which, with --since, --until or --reporter.")
    _, registry = open_store(store, must_exist=True)
    deleted = registry.store.log.delete(_selection(since, until, reporter))
    update_disputes(registry)
    if as_json:
        print_json({"deleted": deleted})
    else:
        print(f"Deleted {deleted:,} outcomes.")


@app.command()
def backup(
    out: Annotated[Path, Argument(help="The SQLite file to write.")], store: StoreOption = None
) -> None:
    """Copy the whole log, even while a server writes to it."""
    settings, registry = open_store(store, must_exist=True)
    guard_inputs(out, settings)
    registry.store.log.back_up(out)


def _selection(since: float | None, until: float | None, reporter: str | None) -> Selection:
    start, stop = -inf if since is None else since, inf if until is None else until
    if start >= stop:
        raise BadParameter("--since must be before --until.")
    return Selection(start, stop, reporter)
