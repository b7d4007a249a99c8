"""Reading one cell as a value. Each reader gives NaN for a blank and raises ValueError for text."""

import re
import unicodedata
from datetime import UTC, datetime
from math import nan

from evocp.game.forms import GENDERS
from evocp.game.names.glossary import general_terms
from evocp.game.names.words import key

_BLANKS = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[+-]?0?\d)?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d?[.,'’\s]\d{3}([.,]0+)?")
_LEVEL = re.compile(r"\d{1,2}(?:[.,][05](?!\d))?", re.ASCII)
_LABEL = re.compile(r"^(cp|pc|hp|pv|level|lvl?)[ .]?(?=\d)|(?<=\d) ?(cp|pc|hp|pv)$")
_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=[\d.,]{1,4} ?$)")
_TRIPLE = re.compile(r"(\d\d?|\?) *[-–/.,;:| ] *(\d\d?|\?) *[-–/.,;:| ] *(\d\d?|\?)", re.ASCII)
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})( 0?0:00(:00)?)?")
_DEX = re.compile(r"#?(\d{1,4})([.,]0+)?")
_UNIT = re.compile(r" ?(kg|m)$")
_FLAGS = {
    **dict.fromkeys(["true", "yes", "y", "x", "vrai", "oui", "wahr", "ja"], 1.0),
    **dict.fromkeys(["false", "no", "n", "faux", "non", "falsch", "nein"], 0.0),
}


def is_blank(cell: str) -> bool:
    return _plain(cell) in _BLANKS


def trimmed(cell: str) -> str:
    return "" if is_blank(cell) else cell.strip()


def number(cell: str) -> float:
    """With a decimal point or a decimal comma."""
    text = _plain(cell)
    if text in _BLANKS:
        return nan
    if not _NUMBER.fullmatch(text):
        raise ValueError("a number")
    return float(text.replace(",", "."))


def count(cell: str) -> float:
    """A whole number, such as CP, in which `1,234` and `1.234` can only be thousands."""
    text = _plain(cell)
    if _THOUSANDS.fullmatch(text):
        return float("".join(re.findall(r"\d+", text)[:2]))
    return number(text)


def dex_number(cell: str) -> str:
    """The digits of `#016` or `16.0`; nothing if the cell is not such a number."""
    return match[1] if (match := _DEX.fullmatch(cell)) else ""


def measure(cell: str) -> float:
    """A number, with or without the unit of a weight or a height."""
    return number(_UNIT.sub("", _plain(cell)))


def flag(cell: str) -> float:
    if is_blank(cell):
        return nan
    text = _plain(cell)
    value = number(text) if _NUMBER.fullmatch(text) else _FLAGS.get(text, nan)
    if value not in (0, 1):
        raise ValueError("yes or no")
    return value


def gender(cell: str) -> float:
    """Anything but male or female is unknown, which leaves every evolution open."""
    return next((GENDERS[term] for term in general_terms(key(cell)) if term in GENDERS), nan)


def was_triple(cell: str) -> bool:
    """Whether it is three IVs, or the date that a spreadsheet has made of them."""
    return bool(_TRIPLE.fullmatch(_plain(cell)) or _DATE.fullmatch(_plain(cell)))


def iv_of_triple(stat: int, cell: str) -> float:
    """One of the IVs in a cell such as `2/14/13`."""
    if match := _TRIPLE.fullmatch(_plain(cell)):
        return number(match[stat + 1])
    if is_blank(cell):
        return nan
    if was_triple(cell):  # The order of its day and month is lost.
        raise ValueError("three IVs but a date. Format the column as text, and type them again")
    raise ValueError("three IVs, such as 2/14/13")


def moment(cell: str) -> float:
    """Seconds since 1970. The year comes first, since 01/02/2027 could be either of two days."""
    if is_blank(cell):
        return nan
    try:
        return seconds_of(datetime.fromisoformat(cell.strip().replace("/", "-")))
    except ValueError:
        raise ValueError("a time such as 2027-01-02 or 2027-01-02T18:30:00Z") from None


def seconds_of(time: datetime) -> float:
    """A time without a zone is UTC."""
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def range_start(cell: str) -> float:
    """Of a range such as `20-22`, or else the one number."""
    return number(_RANGE.split(cell, maxsplit=1)[0])


def range_end(cell: str) -> float:
    return number(_RANGE.split(cell, maxsplit=1)[-1])


def lowest_level(cell: str) -> float:
    """Of a list or a range of levels."""
    return min(map(number, _LEVEL.findall(_plain(cell))), default=nan)


def highest_level(cell: str) -> float:
    return max(map(number, _LEVEL.findall(_plain(cell))), default=nan)


def _plain(cell: str) -> str:
    # A leading apostrophe is how spreadsheets, and evocp's own results, mark a cell as text.
    text = unicodedata.normalize("NFKC", cell).strip().removeprefix("'").lower()
    return _LABEL.sub("", text)
