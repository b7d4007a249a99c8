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


def keep_iv_columns(keys: Sequence[str], sample: Sequence[Sequence[str]]) -> dict[str, int]:
    """The positions of the IVs. Where a heading leaves doubt, most of its cells must be IVs."""
    headings = [key.removesuffix(f"0{MAX_IV}") for key in keys]  # "Atk IV (0-15)".
    # Initials mean IVs only as a set.
    bare = _SHORT if all(any(map(short.fullmatch, headings)) for short in _SHORT) else _BARE
    found: dict[str, int] = {}
    columns = [*IV_COLUMNS, *IV_COLUMNS, ALL_THREE]
    for column, pattern in zip(columns, [*_MARKED, *bare, _TRIPLE], strict=True):
        looks_right = cells.was_triple if column == ALL_THREE else _is_iv
        for at, heading in enumerate(headings):
            is_sure = pattern in _MARKED and heading != "ivs"  # That is also how "IV S" folds.
            if pattern.fullmatch(heading) and (is_sure or _lead(looks_right, sample, at) >= 0):
                found.setdefault(column, at)
    # Beside the other two IVs, a bare HP is the third if it is too low to be HP.
    if found.keys() == set(IV_COLUMNS[:2]):
        for at, key in enumerate(keys):
            if key in HP_HEADINGS and _lead(_is_iv, sample, at) > 0:
                found["stamina_iv"] = at
    if ALL_THREE in found and found.keys() >= set(IV_COLUMNS):
        del found[ALL_THREE]
    return found


def _lead(test: Callable[[str], bool], sample: Sequence[Sequence[str]], at: int) -> int:
    """By how many a column's filled cells that pass outnumber those that fail."""
    return sum(1 if test(row[at]) else -1 for row in sample if not cells.is_blank(row[at]))


def _is_iv(cell: str) -> bool:
    try:
        return cells.number(cell) <= MAX_IV
    except ValueError:
        return False
