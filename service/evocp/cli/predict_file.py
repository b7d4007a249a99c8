"""evocp predict --file"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
from typer import BadParameter

from evocp.cli.options import guard_inputs, open_store, refuse_unused
from evocp.cli.output import print_data, print_json, say
from evocp.cli.remote import call
from evocp.cli.shortlist_table import print_shortlist
from evocp.files import write_whole
from evocp.inference.prediction import read_options
from evocp.inference.request.fields import read_fields
from evocp.library import use_model
from evocp.settings import read_settings
from evocp.sheets.results.file_reply import write_result
from evocp.sheets.results.sheet_result import FOR_EVERY_ROW, SheetResult, Summary
from evocp.sheets.sheet import open_sheet, read_file


def predict_file(
    file: Path,
    encoding: str | None,
    given: dict[str, Any],
    query: dict[str, Any],
    *,
    url: str,
    store: Path | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """`given` holds the fields for every row, and `query` the route's own parameters."""
    refuse_unused("with --file", **{name: given[name] for name in given.keys() - FOR_EVERY_ROW})
    if out:
        guard_inputs(out, read_settings(store=store), file)
        if out.suffix.lower() in (".xlsx", ".ods", ".json"):
            raise BadParameter("The result is a CSV, so give --out a name that ends in .csv.")
    is_table = query["shortlist"] and not (out or as_json)
    wants_json = is_table or (as_json and not out)
    if not (wants_json or query["shortlist"]):
        refuse_unused("on a CSV result, which has no search strings", language=query["language"])
    if url:
        pieces, summary = _upload(url, file, encoding, query | given, wants_json)
    else:
        settings, registry = open_store(store)
        sheet = open_sheet(file, encoding)
        options = read_options(query["stages"], query["leagues"], query["level_cap"])
        read_fields({"species": "", **given})
        model = use_model(registry, settings, query["model"])
        result = SheetResult(model, sheet, options, given, query["shortlist"])
        pieces, summary = write_result(result, query["language"], wants_json), result.summary

    if out:
        write_whole(out, pieces)
        if as_json:
            print_json({"summary": summary})
    elif is_table:
        print_shortlist(orjson.loads(b"".join(pieces)))
    else:
        print_data(pieces)
    say(str(summary))


def _upload(
    url: str, file: Path, encoding: str | None, query: dict[str, Any], as_json: bool
) -> tuple[Iterable[bytes], Summary]:
    headers = {
        "Content-Type": f"text/csv; charset={encoding}" if encoding else "text/csv",
        "Accept": "application/json" if as_json else "text/csv",
    }
    content = read_file(file)
    response = call("POST", url, "/v1/predict/csv", params=query, headers=headers, content=content)
    return [response.content], Summary.from_headers(response.headers)
