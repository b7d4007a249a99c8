"""How large a file may be, in any format."""

from evocp.errors import ErrorCode, EvocpError

MAX_BYTES = 128 * 2**20
MAX_ROWS = 250_000
MAX_COLUMNS = 1_000
MAX_LINE = 100_000
ROWS_ABOVE_HEADER = 50


def too_large(excess: str) -> EvocpError:
    return EvocpError(ErrorCode.TOO_LARGE, f"The file has {excess}, which is the limit.")


def check_rows(count: int) -> None:
    """`count` includes the header and any title."""
    if count > MAX_ROWS + ROWS_ABOVE_HEADER:
        raise too_large(f"more than {MAX_ROWS:,} rows")


def check_line(length: int) -> None:
    if length > MAX_LINE:
        raise too_large(f"a line of more than {MAX_LINE:,} characters")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise too_large(f"more than {MAX_COLUMNS:,} columns")
