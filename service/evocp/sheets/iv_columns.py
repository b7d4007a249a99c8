"""Finding a file's IVs, whatever its player called them."""

import re
from collections.abc import Callable, Sequence

from evocp.game.stats import MAX_IV
from evocp.inference.request.fields import IV_COLUMNS
from evocp.sheets import cells

ALL_THREE = "ivs"
"""One column of cells such as 2/14/13."""
HP_HEADINGS = ("hp", "pv", "kp", "ps")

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


def iv_headings(keys: Sequence[str]) -> list[tuple[str, int, bool]]:
    """(column, position, whether it leaves no doubt) for each heading's key that may hold IVs."""
    keys = [key.removesuffix(f"0{MAX_IV}") for key in keys]  # "Atk IV (0-15)".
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


def keep_iv_columns(keys: Sequence[str], sample: Sequence[Sequence[str]]) -> dict[str, int]:
    """The positions of the IVs. Where a heading leaves doubt, most of its cells must be IVs."""
    found: dict[str, int] = {}
    for column, at, is_sure in iv_headings(keys):
        looks_right = cells.was_triple if column == ALL_THREE else _is_iv
        if is_sure or _lead(looks_right, [row[at] for row in sample]) >= 0:
            found.setdefault(column, at)
    # Beside the other two IVs, a bare HP is the third if it is too low to be HP.
    if found.keys() == set(IV_COLUMNS[:2]):
        for at, key in enumerate(keys):
            if key in HP_HEADINGS and _lead(_is_iv, [row[at] for row in sample]) > 0:
                found["stamina_iv"] = at
    if ALL_THREE in found and found.keys() >= set(IV_COLUMNS):
        del found[ALL_THREE]
    return found


def _lead(test: Callable[[str], bool], column: list[str]) -> int:
    """By how many the filled cells that pass outnumber those that fail."""
    return sum(1 if test(cell) else -1 for cell in column if not cells.is_blank(cell))


def _is_iv(cell: str) -> bool:
    try:
        return cells.number(cell) <= MAX_IV
    except ValueError:
        return False
