"""Reading an .xlsx or .ods workbook.

calamine sets aside memory for every cell up to the last filled one, and ends its process if it
cannot. So one stray cell could stop a server, and calamine runs in a child whose memory is capped.
"""

import io
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from zipfile import ZipFile

from evocp.errors import ErrorCode, EvocpError
from evocp.sheets.formats.limits import check_columns, check_line, check_rows, too_large

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # A workbook with a password begins so too.
_MEMORY_AT_LEAST, _MEMORY_FOR_EACH_BYTE = 2**27, 8
_SECONDS = 60
# A child that raises exits with 1. One that runs out of memory aborts, or raises one of these.
_OUT_OF_MEMORY = re.compile(rb"MemoryError|limit exceeded")
_BETWEEN_SHEETS = b"\n\n"
_REFUSED = 3
"""The child's exit status when it has written an error's code and detail."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(content: bytes, max_bytes: int) -> dict[str, Iterator[list[str]]]:
    """By the name of each visible sheet, its rows that are not empty."""
    if content.startswith(_OLD_EXCEL):
        raise _unreadable("it is an .xls, or has a password")
    command = [sys.executable, "-P", "-m", __name__, str(max_bytes)]
    try:
        child = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large(f"more than can be read in {_SECONDS} seconds") from None
    if child.returncode == _REFUSED:
        code, detail = json.loads(child.stdout)
        raise EvocpError(ErrorCode(code), detail)
    if child.returncode == 1 and not _OUT_OF_MEMORY.search(child.stderr):
        raise _unreadable("it is damaged, cut short or of another kind")
    if child.returncode:
        detail = (
            "The workbook takes too much memory to open. If a cell lies far from the rest, "
            "delete it. Or else save the sheet as CSV."
        )
        raise EvocpError(ErrorCode.TOO_LARGE, detail)
    sheets = [map(json.loads, io.BytesIO(one)) for one in child.stdout.split(_BETWEEN_SHEETS)[:-1]]
    return {next(lines): lines for lines in sheets}


def _as_lines(content: bytes, max_bytes: int) -> bytearray:
    """For each sheet, a line of JSON for its name and for each row, and then an empty line."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    _check_size(sum(one.file_size for one in ZipFile(io.BytesIO(content)).infolist()), max_bytes)
    workbook, lines = CalamineWorkbook.from_filelike(io.BytesIO(content)), bytearray()
    for about in workbook.sheets_metadata:
        if (about.typ, about.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        check_columns(sheet.width)
        lines += json.dumps(about.name).encode()
        rows = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
        for count, row in enumerate((row for row in rows if row.count("") < len(row)), 1):
            texts = list(map(_as_text, row))
            lines += b"\n" + json.dumps(texts, ensure_ascii=False, separators=(",", ":")).encode()
            check_rows(count)
            check_line(sum(map(len, texts)))
            _check_size(len(lines), max_bytes)  # A workbook stores a repeated text only once.
        lines += _BETWEEN_SHEETS
    return lines


def _as_text(cell: object) -> str:
    """As a CSV would have it. A date is written year first, and an error as it is shown."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(getattr(cell, "value", cell))


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise too_large(f"more than {max_bytes:,} bytes once unpacked")


def _unreadable(reason: str) -> EvocpError:
    detail = f"The workbook cannot be read: {reason}. Save it as .xlsx, .ods or CSV."
    return EvocpError(ErrorCode.INVALID_FILE, detail)


def _run_as_child(max_bytes: int) -> None:
    with suppress(ImportError, ValueError):  # Not every system has such limits.
        import resource

        memory = _MEMORY_AT_LEAST + _MEMORY_FOR_EACH_BYTE * max_bytes
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        sys.stdout.buffer.write(_as_lines(sys.stdin.buffer.read(), max_bytes))
    except EvocpError as error:
        print(json.dumps([error.code, error.detail]))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _run_as_child(int(sys.argv[1]))
