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

MAX_BYTES = 128 * 2**20
MAX_ROWS = 250_000
MAX_COLUMNS = 1_000
MAX_LINE = 100_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_MOST_LINES = 2**20  # A spreadsheet may save all its rows, however few are filled.
_BLOCK_ROWS = 2_000


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    columns: Columns
    blocks: Iterator[list[list[str]]]
    """The rows that are not empty, some at a time. None is shorter than the header."""


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        detail = f"{path.name} is over the limit of {MAX_BYTES:,} bytes."
        raise EvocpError(ErrorCode.TOO_LARGE, detail)
    return content


def read_sheet(content: bytes, encoding: str | None = None) -> Sheet:
    encoding = encoding or _encoding(content)
    _check_length(_lines(content, encoding))
    lines = _lines(content, encoding)
    first = ""
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), start=1):
        line = line.removeprefix("\ufeff")
        first = first or line.strip()
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if columns := find_columns(_within_limit(header)):
                return Sheet(header, columns, _blocks(lines, separator, len(header), number))
    found = f"It begins '{shorten(first)}'." if first else "It is empty."
    raise _invalid(f"The file has no header with a species and a cp column. {found}")


def _encoding(content: bytes) -> str:
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise _invalid(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, "
            "or name its encoding with --encoding or the request's charset."
        )
    return match.encoding


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    """Decoded a line at a time, since text takes up to four times the memory of its bytes."""
    try:
        with io.TextIOWrapper(io.BytesIO(content), encoding, newline="") as text:
            while line := text.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE:
                    raise _too_large(f"a line of more than {MAX_LINE:,} characters")
                yield line
    except (LookupError, ValueError) as error:
        reason = shorten(str(error), 120)
        raise _invalid(f"The file cannot be read as '{shorten(encoding)}': {reason}.") from None


def _check_length(lines: Iterator[str]) -> None:
    """Refuse too long a file before any of it is predicted."""
    filled = sum(bool(line.strip(_SEPARATORS + " \r\n")) for line in islice(lines, _MOST_LINES))
    if filled > MAX_ROWS + _LINES_ABOVE_HEADER or next(lines, None):
        raise _too_large(f"more than {MAX_ROWS:,} rows")


def _blocks(
    lines: Iterator[str], separator: str, width: int, above: int
) -> Iterator[list[list[str]]]:
    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, strict=True)
    block: list[list[str]] = []
    try:
        for row in map(_within_limit, reader):
            if any(map(str.strip, row)):
                block.append(row if len(row) >= width else row + [""] * (width - len(row)))
            if len(block) == _BLOCK_ROWS:
                yield block
                block = []
    except csv.Error as error:
        line = above + reader.line_num
        raise _invalid(f"Line {line} is not valid CSV ({error}). Is a quote left open?") from None
    if block:
        yield block


def _within_limit(row: list[str]) -> list[str]:
    if len(row) > MAX_COLUMNS:
        raise _too_large(f"more than {MAX_COLUMNS:,} columns")
    return row


def _too_large(excess: str) -> EvocpError:
    return EvocpError(ErrorCode.TOO_LARGE, f"The file has {excess}, which is the limit.")


def _invalid(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail)
