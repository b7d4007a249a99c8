"""From a file's bytes to its header and rows, however it was saved."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from math import inf
from pathlib import Path

import charset_normalizer

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.sheets.headings import Columns, find_columns, missing_column

MAX_BYTES = 128 * 2**20
MAX_ROWS = 250_000
MAX_COLUMNS = 1_000
MAX_LINE = 100_000
# With ascii among them, the library stops at UTF-8, and decodes a large file only once.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_MOST_LINES = 2**20  # A spreadsheet may save all its rows, however few are filled.
_LINES_IN_A_ROW = 20
_BLOCK_ROWS = 2_000
_BLOCK_CHARACTERS = 2**19  # A block's result repeats its cells for each evolution.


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


def open_sheet(path: Path, encoding: str | None = None) -> Sheet:
    return read_sheet(read_file(path), encoding)


def read_sheet(content: bytes, encoding: str | None = None) -> Sheet:
    encoding = encoding or _encoding(content)
    _check_length(_lines(content, encoding))
    lines = _lines(content, encoding)
    first, lacking = "", "species"
    for line in islice(lines, _LINES_ABOVE_HEADER):
        line = line.removeprefix("\ufeff")
        first = first or line.strip()
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if not (missing := missing_column(_within_limit(header))):
                blocks = _blocks(lines, separator, len(header))
                ahead = list(islice(blocks, 1))
                return Sheet(
                    header, find_columns(header, next(iter(ahead), [])), chain(ahead, blocks)
                )
            lacking = missing if missing == "cp" else lacking
    found = f"It begins '{shorten(first)}'." if first else "It is empty."
    detail = f"The file has no {lacking} column: its header must name species and cp. {found}"
    raise EvocpError(ErrorCode.INVALID_FILE, detail, lacking)


def _encoding(content: bytes) -> str:
    # Symbols such as ♂ look like noise to the library, so none is ruled out for being noisy.
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=inf)
    if not matches:
        raise _unreadable(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, "
            "or name its encoding with --encoding or the request's charset."
        )
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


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
        raise _unreadable(f"The file cannot be read as '{shorten(encoding)}': {reason}.") from None


def _check_length(lines: Iterator[str]) -> None:
    """Refuse too long a file before any of it is predicted."""
    filled = sum(bool(line.strip(_SEPARATORS + " \r\n")) for line in islice(lines, _MOST_LINES))
    if filled > MAX_ROWS + _LINES_ABOVE_HEADER or next(lines, None):
        raise _too_large(f"more than {MAX_ROWS:,} rows")


def _blocks(lines: Iterator[str], separator: str, width: int) -> Iterator[list[list[str]]]:
    block, size = [], 0
    for row in map(_within_limit, _rows(lines, separator)):
        if text := "".join(row).strip():
            block.append(row if len(row) >= width else row + [""] * (width - len(row)))
            size += len(text) + len(block[-1])
        if len(block) == _BLOCK_ROWS or size > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    """A stray quote, as in a nickname, must neither fail the file nor swallow the rows after it."""
    again: deque[str] = deque()
    taken: list[str] = []  # The lines of the row that is being read.

    def feed() -> Iterator[str]:
        while len(taken) < _LINES_IN_A_ROW and (
            line := again.popleft() if again else next(lines, "")
        ):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True):
                taken.clear()
                yield row
            return
        except csv.Error:
            first, *others = taken
            taken.clear()
            again.extendleft(reversed(others))
            quote = None if first.count('"') % 2 else '"'
            yield next(csv.reader([first], delimiter=separator, quotechar=quote))


def _within_limit(row: list[str]) -> list[str]:
    if len(row) > MAX_COLUMNS:
        raise _too_large(f"more than {MAX_COLUMNS:,} columns")
    return row


def _too_large(excess: str) -> EvocpError:
    return EvocpError(ErrorCode.TOO_LARGE, f"The file has {excess}, which is the limit.")


def _unreadable(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail, "encoding")
