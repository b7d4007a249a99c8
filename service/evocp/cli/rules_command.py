"""evocp rules"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evocp.cli.options import JsonOption
from evocp.cli.output import print_json, say, say_some
from evocp.errors import printable
from evocp.files import refuse_overwriting
from evocp.game.changes import changed_forms, describe_changes
from evocp.game.masterfile.importing import import_masterfile
from evocp.game.rules import load_rules
from evocp.game.tables import FILES, write_tables
from evocp.settings import read_settings

app = Typer(no_args_is_help=True, add_completion=False)


@app.callback()
def rules() -> None:
    """The game's tables."""


@app.command("import")
def import_rules(
    masterfile: Annotated[Path, Argument(help="Masterfile-Generator's master-latest-raw.json.")],
    out: Annotated[Path, Option(help="The folder to write.")] = Path("rules"),
    as_json: JsonOption = False,
) -> None:
    """Rebuild the game's tables from a masterfile. EVOCP_RULES then selects them."""
    for name in FILES:
        refuse_overwriting(out / name, [masterfile])
    # Tables already in the folder are the ones to compare with, and to take names from.
    current = load_rules(out if (out / "rules.json").exists() else read_settings().rules).tables
    tables, left_out = import_masterfile(masterfile.read_bytes(), current)
    write_tables(tables, out)
    changes = list(describe_changes(current, tables))
    if as_json:
        counts = {"version": tables.version, "forms": len(tables.forms)}
        changed = changed_forms(current, tables)
        print_json(counts | {"changed": changed, "changes": changes, "left_out": left_out})
    else:
        print(
            f"Rules {tables.version}: {len(tables.forms):,} forms and {len(tables.branches):,} "
            f"evolutions. Changes from rules {current.version}:"
        )
        print("\n".join(map(printable, changes)) or "None.")
    say_some([f"Left out: {line}" for line in left_out])
    say(f"To use them, set EVOCP_RULES={out}")
