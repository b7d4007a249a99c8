"""From a file's bytes to its header and rows, however it was saved."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.tables.columns import Columns, find_columns

MAX_ROWS = 250_000
MAX_COLUMNS = 1_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_BLOCK_ROWS = 2_000


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    columns: Columns
    blocks: Iterator[list[list[str]]]
    """The rows that are not empty, some at a time. None is shorter than the header."""


def read_file(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        detail = f"{path.name} is over the limit of {limit:,} bytes (EVOCP_MAX_FILE_BYTES)."
        raise EvocpError(ErrorCode.TOO_LARGE, detail)
    return content


def read_sheet(content: bytes, encoding: str | None = None) -> Sheet:
    text = io.StringIO(_decode(content, encoding), newline="")
    first = ""
    for above in range(_LINES_ABOVE_HEADER):
        line = text.readline(MAX_COLUMNS * 50)
        first = first or line.strip()
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(header) <= MAX_COLUMNS and (columns := find_columns(header)):
                return Sheet(header, columns, _blocks(text, separator, len(header), above + 1))
    found = f"It begins '{shorten(first)}'." if first else "It is empty."
    raise _invalid(f"The file has no header with a species and a cp column. {found}")


def _decode(content: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            reason = shorten(str(error), 120)
            raise _invalid(f"The file cannot be read as '{shorten(encoding)}': {reason}.") from None
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise _invalid(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, "
            "or name its encoding with --encoding or the request's charset."
        )
    return str(match)


def _blocks(text: io.StringIO, separator: str, width: int, above: int) -> Iterator[list[list[str]]]:
    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(text, delimiter=separator, strict=True)
    rows = (row for row in reader if any(map(str.strip, row)))
    count = 0
    try:
        while block := list(islice(rows, _BLOCK_ROWS)):
            count += len(block)
            if count > MAX_ROWS:
                detail = f"The file has more than {MAX_ROWS:,} rows. Split it."
                raise EvocpError(ErrorCode.TOO_LARGE, detail)
            yield [row if len(row) >= width else row + [""] * (width - len(row)) for row in block]
    except csv.Error as error:
        line = above + reader.line_num
        raise _invalid(f"Line {line} is not valid CSV ({error}). Is a quote left open?") from None


def _invalid(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail)
