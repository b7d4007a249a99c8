"""Choosing what a file is answered with."""

from collections.abc import Iterator

from evocp.game.search_strings import Language
from evocp.sheets.results.csv_result import write_csv
from evocp.sheets.results.json_result import write_json
from evocp.sheets.results.sheet_result import SheetResult
from evocp.sheets.results.shortlist_result import write_shortlist_csv, write_shortlist_json


def write_result(result: SheetResult, language: Language | None, as_json: bool) -> Iterator[bytes]:
    if result.shortlist:
        write = write_shortlist_json if as_json else write_shortlist_csv
        return write(result, result.shortlist, language or "en")
    return write_json(result, language or "en") if as_json else write_csv(result)
