"""A box's shortlist, best first, as JSON or as a CSV."""

import codecs
from array import array
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import orjson

from evocp.errors import ErrorCode, EvocpError
from evocp.game.search_strings import STATUSES, Language
from evocp.game.stats import IV_NAMES
from evocp.inference.replies import Signed
from evocp.inference.request.fields import IV_COLUMNS
from evocp.sheets.results.safe_csv import LINE_END, csv_lines, encode, text_lines
from evocp.sheets.results.sheet_result import SheetResult, Summary
from evocp.sheets.results.shortlist import Judge, Order, ShortlistLine, entry_of

# Sorting needs every line at once, where no budget of the server's counts them.
MAX_SHORTLIST_BYTES = 64 * 2**20
_OVERHEAD_BYTES = 128  # What a line takes besides its text: its object, its keys and its place.
WORTH_A_LOOK = ("fits", "maybe")
_LINES_A_PIECE = 2_000
_ENTRY = ("rank", "percent", "level", "cp", "stardust", "candy", "xl_candy")


class Shortlist(Signed):
    """Every line of a box for one league, in the order of their verdicts, and best first."""

    league: str
    lines: list[ShortlistLine]
    summary: Summary


def write_shortlist_json(result: SheetResult, league: str, language: Language) -> Iterator[bytes]:
    """A `Shortlist`, in pieces."""
    yield orjson.dumps(result.model.signature | {"league": league})[:-1] + b',"lines":['
    yield from _sorted(result, Judge(result, league, language), _json_lines, b",")
    yield b'\n],"summary":%s}\n' % orjson.dumps(result.summary)


def write_shortlist_csv(result: SheetResult, league: str, language: Language) -> Iterator[bytes]:
    """The lines that are worth a look, and then the rows with an error."""

    def write(lines: list[ShortlistLine]) -> list[bytes]:
        cells = [[_text(cell) for cell in _cells(line, league).values()] for line in lines]
        return [encode([line, LINE_END]) for line in text_lines(cells)]

    yield codecs.BOM_UTF8 + encode(csv_lines([_cells({"pokemon": {}}, league)]))
    judge = Judge(result, league, language)
    yield from _sorted(result, judge, write, b"", only=(*WORTH_A_LOOK, "error"))


def _sorted(
    result: SheetResult,
    judge: Judge,
    write: Callable[[list[ShortlistLine]], list[bytes]],
    separator: bytes,
    only: tuple[str, ...] = (),
) -> Iterator[bytes]:
    written, keys, size = list[bytes](), array("d"), 0
    for part in result:
        lines = [line for line in judge.lines(part) if not only or line["verdict"] in only]
        keys.extend(key for line in lines for key in judge.order(line))
        written += (new := write(lines))
        if (size := size + sum(len(line) + _OVERHEAD_BYTES for line in new)) > MAX_SHORTLIST_BYTES:
            detail = f"The shortlist takes over {MAX_SHORTLIST_BYTES:,} bytes. Split the file."
            raise EvocpError(ErrorCode.TOO_LARGE, detail)
        yield b""  # The server can stop here if its client has gone.
    order = np.lexsort(np.reshape(keys, (-1, len(Order._fields))).T[::-1]).tolist()
    for start in range(0, len(order), _LINES_A_PIECE):
        piece = separator.join(written[at] for at in order[start : start + _LINES_A_PIECE])
        yield separator + piece if start else piece


def _json_lines(lines: list[ShortlistLine]) -> list[bytes]:
    return [b"\n" + orjson.dumps(line) for line in lines]


def _cells(line: Any, league: str) -> dict[str, object]:
    pokemon, outcome = line["pokemon"], line.get("outcome", {})
    ivs = pokemon.get("ivs") or line.get("partial_ivs", {})
    entry, purified = entry_of(outcome), entry_of(line.get("if_purified"))
    return {
        "row": line.get("row"),
        "species": line.get("species", pokemon.get("species")),
        "nickname": line.get("nickname"),
        "status": " ".join(filter(pokemon.get, STATUSES)),
        "cp": pokemon.get("cp"),
        **{column: ivs.get(name) for column, name in zip(IV_COLUMNS, IV_NAMES, strict=True)},
        "verdict": line.get("verdict"),
        "outcome": outcome.get("species"),
        "evolves": line.get("evolves"),
        "predicted_cp": outcome.get("cp"),
        f"fits_{league}": outcome.get("fits", {}).get(league),
        **{f"{league}_{key}": entry.get(key) for key in _ENTRY},
        **{f"purified_{key}": purified.get(key) for key in _ENTRY},
        "purifying_helps": line.get("purifying_helps"),
        "provisional": outcome.get("provisional"),
        "search": line.get("search"),
        "requires": outcome.get("requires"),
        "prediction_note": line.get("note"),
        "error": line.get("error", {}).get("detail"),
    }


def _text(cell: object) -> str:
    return "" if cell is None or cell is False else "true" if cell is True else str(cell)
