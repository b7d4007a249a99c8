"""evocp report"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evocp.cli.options import StoreOption, guard_inputs, needing_plots, open_store
from evocp.cli.output import say
from evocp.errors import ErrorCode, EvocpError
from evocp.files import write_whole
from evocp.inference.model_id import FORMULA
from evocp.library import use_model


def report(
    model: Annotated[str, Argument(metavar="NAME[:VERSION]")],
    out: Annotated[Path | None, Option(show_default="NAME-VERSION.html")] = None,
    store: StoreOption = None,
) -> None:
    """Write one HTML page that explains a trained model."""

    with needing_plots():
        from evocp.reports.model_report import render_report

    settings, registry = open_store(store)
    artifact = registry.store.artifact(*use_model(registry, settings, model).id)
    if artifact.name == FORMULA:
        detail = "formula is not trained, so it has no report. Try: evocp models show formula"
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail)
    out = out or Path(f"{artifact.name}-{artifact.version}.html")
    guard_inputs(out, settings)
    write_whole(out, [render_report(artifact).encode()])
    say(f"Wrote {out}")
