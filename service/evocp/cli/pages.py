"""evocp report and study"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evocp.cli.options import EncodingOption, JsonOption, StoreOption, open_sheet, open_store
from evocp.cli.output import print_json, print_table, say, say_some
from evocp.errors import ErrorCode, EvocpError
from evocp.files import write_whole


def report(
    model: Annotated[str, Argument(metavar="NAME[:VERSION]")],
    out: Annotated[Path | None, Option(show_default="NAME-VERSION.html")] = None,
    store: StoreOption = None,
) -> None:
    """Write one HTML page that explains a trained model."""
    from evocp.library import use_model
    from evocp.store.references import parse_reference

    with _needing_plots():
        from evocp.training.reports.model_report import render_report

    settings, registry = open_store(store)
    artifact = registry.store.artifact(*parse_reference(use_model(registry, settings, model).id))
    out = out or Path(f"{artifact.name}-{artifact.version}.html")
    write_whole(out, [render_report(artifact).encode()])
    say(f"Wrote {out}")


def study(
    data: Annotated[Path | None, Option(help="Observed evolutions to test on.")] = None,
    out: Annotated[Path, Option(help="The HTML page to write.")] = Path("study.html"),
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rerun Hung-yi Lee's Pokémon regression lecture with evocp's own estimators."""
    from evocp.training.study.experiments import run_study
    from evocp.training.study.sample import read_sample
    from evocp.training.study.summary import summarise

    _, registry = open_store(None)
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
    with _needing_plots():
        from evocp.training.reports.study_report import render_study

    write_whole(out, [render_study(results).encode()])
    say(f"Wrote {out}")


@contextmanager
def _needing_plots() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        detail = f"The HTML page needs {error.name}. In evocp's folder, run: pip install '.[plots]'"
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail) from error
