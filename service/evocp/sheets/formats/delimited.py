"""Reading text whose cells are set apart by commas or the like."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import islice
from math import inf

import charset_normalizer

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.sheets.formats.limits import MAX_LINE, check_line, check_rows

# With ascii among them, the library stops at UTF-8, and decodes a large file only once.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_MOST_LINES = 2**20  # A spreadsheet may save all its rows, however few are filled.
_LINES_IN_A_ROW = 20


def read_delimited(content: bytes, encoding: str | None) -> list[Iterator[list[str]]]:
    """The rows that each separator would give. Too long a file is refused before any is read."""
    encoding = encoding or _encoding(content)
    lines = _lines(content, encoding)
    filled = sum(bool(line.strip(_SEPARATORS + " \r\n")) for line in islice(lines, _MOST_LINES))
    check_rows(_MOST_LINES if next(lines, None) else filled)
    return [_rows(_lines(content, encoding), separator) for separator in _SEPARATORS]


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
            line = text.readline(MAX_LINE + 1).removeprefix("\ufeff")
            while line:
                check_line(len(line))
                yield line
                line = text.readline(MAX_LINE + 1)
    except (LookupError, ValueError) as error:
        reason = shorten(str(error), 120)
        raise _unreadable(f"The file cannot be read as '{shorten(encoding)}': {reason}.") from None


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


def _unreadable(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail, "encoding")
