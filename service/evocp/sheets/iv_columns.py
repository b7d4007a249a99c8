"""Finding a file's IVs, whatever its player called them."""

import re
from collections.abc import Callable, Sequence

from evocp.game.names.words import key
from evocp.game.stats import MAX_IV
from evocp.inference.fields import IV_COLUMNS
from evocp.sheets import cells

ALL_THREE = "ivs"
"""One column of cells such as 2/14/13."""

# For each stat, its words, and those that mean it only beside "IV".
_STATS = (
    ("attack|atk|att|atq|attaque|angriff|ang|ataque|attacco", "a|at"),
    ("defense|defence|def|defensa|difesa|verteidigung|vert|ver", "d|df"),
    ("stamina|stam|sta|stm|res|endurance|end|ausdauer", "s|st|h|hp|pv|kp|ps|health"),
)
_MARK = "(?:iv|ivs|dv)"
_MARKED = [
    re.compile(f"ø?(?:{_MARK}(?:{bare}|{short})|(?:{bare}|{short}){_MARK})")
    for bare, short in _STATS
]
_BARE = [re.compile(bare) for bare, _ in _STATS]
_SHORT = [re.compile(f"{bare}|{initial}") for (bare, _), initial in zip(_STATS, "ads", strict=True)]
_IN_ORDER = "".join(f"(?:{bare}|{short})" for bare, short in _STATS)
_TRIPLE = re.compile(f"{_MARK}(?:spread|combo|{_IN_ORDER})?|{_IN_ORDER}{_MARK}?|appraisal")


def iv_headings(header: Sequence[str]) -> list[tuple[str, int, bool]]:
    """(column, position, whether the heading leaves no doubt) for each that may hold IVs."""
    keys = [key(cell[:50]).removesuffix(f"0{MAX_IV}") for cell in header]  # "Atk IV (0-15)".
    # Initials mean IVs only as a set.
    bare = _SHORT if all(any(map(short.fullmatch, keys)) for short in _SHORT) else _BARE
    patterns = [
        *zip(IV_COLUMNS, _MARKED, [True] * 3, strict=True),
        *zip(IV_COLUMNS, bare, [False] * 3, strict=True),
        (ALL_THREE, _TRIPLE, False),
    ]
    return [
        (column, at, is_sure and heading != "ivs")  # That is also how "IV S" folds.
        for column, pattern, is_sure in patterns
        for at, heading in enumerate(keys)
        if pattern.fullmatch(heading)
    ]


def keep_iv_columns(header: Sequence[str], sample: Sequence[Sequence[str]]) -> dict[str, int]:
    """The positions of the IVs. Where a heading leaves doubt, most of its cells must be IVs."""
    found: dict[str, int] = {}
    for column, at, is_sure in iv_headings(header):
        looks_right = cells.is_triple if column == ALL_THREE else _is_iv
        if is_sure or _mostly(looks_right, [row[at] for row in sample]):
            found.setdefault(column, at)
    if ALL_THREE in found and found.keys() >= set(IV_COLUMNS):
        del found[ALL_THREE]
    return found


def _mostly(test: Callable[[str], bool], column: list[str]) -> bool:
    filled = [cell for cell in column if not cells.is_blank(cell)]
    return 2 * sum(map(test, filled)) >= len(filled)


def _is_iv(cell: str) -> bool:
    try:
        return cells.number(cell) <= MAX_IV
    except ValueError:
        return False
