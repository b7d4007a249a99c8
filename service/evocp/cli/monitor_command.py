"""evocp monitor"""

from collections.abc import Sequence
from typing import Annotated

from typer import Option

from evocp.cli.options import JsonOption, StoreOption, open_store, refuse_unused
from evocp.cli.output import print_json, print_table
from evocp.cli.remote import call
from evocp.datasets.reported import RECENT
from evocp.errors import printable
from evocp.outcomes import monitor as monitoring


def monitor(
    url: Annotated[str | None, Option(help="Ask the service at this address.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each live model's error on recent outcomes, and the evolutions that have drifted."""
    if url:
        refuse_unused("with --url, since the service has its own", store=store)
        report = monitoring.MonitorReport.model_validate(call("GET", url, "/v1/monitor").json())
    else:
        report = monitoring.monitor(open_store(store, must_exist=True)[1])
    (print_json if as_json else _print_report)(report)


def _print_report(report: monitoring.MonitorReport) -> None:
    recent = min(report.outcomes, RECENT)
    print(f"{report.outcomes:,} outcomes. On the latest {recent:,}, less {report.slips:,} slips:\n")
    print_table(
        ["Model", "Rows", "Unanswered", "MAE", "Coverage"],
        (
            [one.model, one.rows, one.unanswered]
            + ([f"{one.mae:.2f}", f"{one.coverage:.1%}"] if one.rows else ["-", "-"])
            for one in report.models
        ),
    )
    print(f"\nThe tables rule out {report.outside_bounds:.1%} of them.")
    unknown = [f"{name} ({count:,})" for name, count in report.unknown_species.items()]
    lists: dict[str, Sequence[object]] = {
        "Explained by fitted stats": report.fitted,
        "Reporters whom the others contradict": report.contradicted,
        "Outcomes of names that the tables lack": unknown,
    }
    for heading, items in lists.items():
        if items:
            print(f"\n{heading}:", *(printable(str(item)) for item in items), sep="\n  ")
    for sentence, holds in {
        f"{report.damaged:,} recent outcomes are damaged, and were skipped.": report.damaged,
        "Most species have drifted, so every answer is provisional.": report.is_general,
        "Refitting is paused. To resume, promote any tables.": report.is_auto_fit_paused,
    }.items():
        if holds:
            print(f"\n{sentence}")
    if not report.drift:
        print("\nNo evolution has drifted from the live tables.")
        return
    print()
    headings = ["Unexplained drift", "Evolution", "Since (UTC)", "Outcomes"]
    rows = [
        [one.species, one.evolution, f"{one.since:%Y-%m-%d %H:%M}", one.rows, f"{one.ratio:.3f}"]
        for one in report.drift
    ]
    print_table([*headings, "True CP over the tables'"], rows)
