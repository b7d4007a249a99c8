"""evocp study"""

from pathlib import Path
from typing import Annotated

from typer import Option

from evocp.cli.options import (
    EncodingOption,
    JsonOption,
    guard_inputs,
    needing_plots,
    open_store,
    refuse_unused,
)
from evocp.cli.output import print_json, print_table, say, say_some
from evocp.files import write_whole
from evocp.sheets.sheet import open_sheet


def study(
    data: Annotated[Path | None, Option(help="Observed evolutions to test on.")] = None,
    out: Annotated[Path, Option(help="The HTML page to write.")] = Path("study.html"),
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rerun Hung-yi Lee's Pokémon regression lecture with evocp's own estimators."""
    # scikit-learn is too slow to load for `evocp --help`.
    from evocp.reports.study.experiments import run_study
    from evocp.reports.study.sample import read_sample
    from evocp.reports.study.summary import PER_SPECIES_NOTE, summarise

    if not data:
        refuse_unused("without --data", encoding=encoding)
    settings, registry = open_store(None)
    guard_inputs(out, settings, data)
    sample = read_sample(registry.rules, open_sheet(data, encoding) if data else None)
    say_some(sample.notes)
    results = run_study(sample)
    tables = summarise(results)
    if as_json:
        print_json({name: table.records for name, table in tables.items()})
    else:
        for table in tables.values():
            print(f"\n{table.title}")
            print_table(table.headings, table.text)
        print(f"\n{PER_SPECIES_NOTE}")
    with needing_plots():
        from evocp.reports.study.study_report import render_study

    write_whole(out, [render_study(results).encode()])
    say(f"Wrote {out}")
