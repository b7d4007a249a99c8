"""evocp rules"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evocp.cli.options import (
    EncodingOption,
    ForceOption,
    JsonOption,
    StoreOption,
    open_store,
    refuse_unused,
)
from evocp.cli.output import print_json, say, say_some
from evocp.datasets.observations import read_observations
from evocp.errors import listing_some, printable
from evocp.evaluation import gate
from evocp.files import refuse_overwriting
from evocp.game.changes import changed_forms, describe_changes
from evocp.game.masterfile.importing import import_masterfile
from evocp.game.rules import load_rules
from evocp.game.tables import FILES, Tables, write_tables
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.request.fields import FIELDS
from evocp.sheets.sheet import open_sheet
from evocp.sheets.usage import usage_notes, used_headings
from evocp.store.manifest import TablesFit
from evocp.store.registry import Registry

app = Typer(
    help="The game's tables, which are versions of formula.",
    no_args_is_help=True,
    add_completion=False,
)

Out = Annotated[
    Path | None, Option(help="Write them to this folder, for EVOCP_RULES, and not to the store.")
]
Data = Annotated[
    Path | None,
    Option(help="Evolutions, with cp_new, the oldest first.", show_default="the stored outcomes"),
]
Promote = Annotated[bool, Option("--promote", help="Store them and make them live.")]


@app.command("import")
def import_rules(
    masterfile: Annotated[Path, Argument(help="Masterfile-Generator's master-latest-raw.json.")],
    out: Out = None,
    promote: Promote = False,
    force: ForceOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rebuild the game's tables from a masterfile."""
    registry = _open(store, out, masterfile, promote, force)
    # Tables already in the folder are the ones to compare with, and to take names from.
    has_tables = out and (out / "rules.json").exists()
    live = load_rules(out) if has_tables else registry.rules
    current = (live if has_tables else registry.store.tables.published(live.version)).tables
    tables, left_out = import_masterfile(masterfile.read_bytes(), current)
    changes = [*describe_changes(current, tables)]
    unconfirmed = sorted(live.tables.margins.keys() & changed_forms(live.tables, tables))
    if as_json:
        counts = {"version": tables.version, "forms": len(tables.forms)}
        changed = {"changed": changed_forms(current, tables), "changes": changes}
        print_json(counts | changed | {"unconfirmed": unconfirmed, "left_out": left_out})
    else:
        print(
            f"Rules {tables.version}: {len(tables.forms):,} forms and {len(tables.branches):,} "
            f"evolutions. Changes from rules {current.version}:"
        )
        print("\n".join(map(printable, changes)) or "None.")
    if unconfirmed:
        say(f"They differ from the fitted stats of {listing_some(unconfirmed, 5)}.")
    say_some([f"Left out: {line}" for line in left_out])
    _keep(registry, tables, None, out, promote, force)


@app.command()
def fit(
    data: Data = None,
    out: Out = None,
    promote: Promote = False,
    force: ForceOption = False,
    encoding: EncodingOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the base stats that have changed to what Pokémon really became."""
    from evocp.outcomes.fitting.refit import fit_live_tables  # Late: SciPy is slow to load.

    registry, observations = _open(store, out, data, promote, force), None
    if data:
        sheet = open_sheet(data, encoding)
        sheet.columns.require("cp_new")
        observations = read_observations(registry.rules, sheet)
        fields = {*FIELDS, "cp_new", "hp_new", "time"}
        say(f"Columns used: {', '.join(used_headings(sheet, fields))}.")
        say_some(usage_notes(sheet, fields))
    else:
        refuse_unused("without --data", encoding=encoding)
    result, review = fit_live_tables(registry, observations)
    left_out = review.kept().omissions if data else []
    if as_json:
        found = {"version": result.tables.version, **dict(result.fit), "changes": result.news}
        print_json(found | {"unexplained": result.unexplained, "left_out": left_out})
    else:
        say_some(left_out)
        print("\n".join(result.notes) or "No outcome calls for other stats.")
    is_asked_for = out or promote
    if is_asked_for or result.tables.version != registry.rules.version:
        _keep(registry, result.tables, result.fit, out, promote, force)


def _open(
    store: Path | None, out: Path | None, file: Path | None, promote: bool, force: bool
) -> Registry:
    if not promote:
        refuse_unused("without --promote", force=force)
    if out:
        for name in FILES:
            refuse_overwriting(out / name, [file])
    return open_store(store)[1]


def _keep(
    registry: Registry,
    tables: Tables,
    fit: TablesFit | None,
    out: Path | None,
    promote: bool,
    force: bool,
) -> None:
    if out:
        write_tables(tables, out)
        if not promote:
            say(f"To use them, set EVOCP_RULES={out}")
            return
    id = ModelId(FORMULA, registry.store.tables.add(tables, fit))
    if promote:
        gate.promote(registry, *id, force=force)
    elif id.version != registry.rules.version:
        say(f"Stored {id}. To use it: evocp models promote {id}")
