"""A file's summary as response headers, since a CSV has no place for it."""

import json
from collections.abc import Mapping

from evocp.sheets.results.sheet_result import Summary

SUMMARY_HEADERS = {
    "X-Rows": "rows",
    "X-Rows-Failed": "errors",
    "X-Rows-Final": "without_evolution",
    "X-Columns-Used": "columns_used",
    "X-Notes": "notes",
}


def to_headers(summary: Summary) -> dict[str, str]:
    """Each value is JSON in ASCII, so no heading of the file's can break out of its header."""
    return {header: json.dumps(getattr(summary, name)) for header, name in SUMMARY_HEADERS.items()}


def from_headers(headers: Mapping[str, str]) -> Summary:
    return Summary(**{name: json.loads(headers[key]) for key, name in SUMMARY_HEADERS.items()})
