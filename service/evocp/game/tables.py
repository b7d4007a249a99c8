"""The game's tables, and their files."""

import csv
import hashlib
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from evocp.files import write_whole
from evocp.game.forms import Branch, Form, Way
from evocp.game.migration import migrate_format_1, migrate_format_2

BUILT_IN = Path(__file__).with_name("data")
FILES = ("rules.json", "forms.csv", "evolutions.csv", "names.csv")
_FORMAT = 3
# The tables of August 2026, in format 2 and in today's. They are version 1 wherever they are found.
_FIRST_FINGERPRINTS = ("a106489a2501483b", "9b897bcb2c45a4c6")
# How many columns forms.csv and evolutions.csv had in format 2.
_FORM_COLUMNS_2, _BRANCH_COLUMNS_2 = 8, 7


class Margins(NamedTuple):
    """How far off, relatively, a form's fitted stats may be. Both are 0 if they are pinned."""

    margin: float
    """In its CP."""
    ratio_margin: float
    """In its CP over that of a form that it evolves from or into."""


@dataclass(frozen=True)
class Tables:
    source: str
    forms: list[Form]
    """A species' default form comes before its others."""
    branches: list[Branch]
    languages: list[str]
    names: dict[int, list[str]]
    """By dex number, a name for each of `languages`. English is first; blank means as English."""
    kept_versions: dict[str, int] = field(default_factory=dict)
    """By fingerprint, the version that tables had before they gained a later format's facts."""
    margins: dict[str, Margins] = field(default_factory=dict)
    """By name, for each form whose stats were fitted to outcomes, and not published."""
    fitted_until: float = 0
    """The time of the latest outcome that they were fitted to."""

    @cached_property
    def fingerprint(self) -> str:
        rows = [*map(_row, self.forms), *map(_row, self.branches)]
        return _fingerprint(rows + [[name, *map(str, both)] for name, both in self.margins.items()])

    @cached_property
    def version(self) -> int:
        """Nine digits that follow from the forms and branches, so no two editions share them."""
        return self.kept_versions.get(self.fingerprint) or _version_of(self.fingerprint)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "kept_versions" not in state:  # It was pickled in format 2.
            vars(self).update(vars(_upgraded(replace(self, kept_versions={}, margins={}))))


def read_tables(folder: Path) -> Tables:
    return from_texts({name: (folder / name).read_text(encoding="utf-8-sig") for name in FILES})


def write_tables(tables: Tables, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in reversed(to_texts(tables).items()):
        write_whole(folder / name, [text.encode()])


def from_texts(texts: dict[str, str]) -> Tables:
    """From the content of each of FILES, in any released format."""
    about = json.loads(texts["rules.json"])
    if about.get("format", 1) > _FORMAT:
        raise ValueError("their format needs a newer release of evocp")
    _, *forms = _read_csv(texts["forms.csv"])
    columns, *branches = _read_csv(texts["evolutions.csv"])
    (_, *languages), *names = _read_csv(texts["names.csv"])
    by_dex = {int(dex): spellings for dex, *spellings in names}
    tables = Tables(about["source"], [_form(*row) for row in forms], [], languages, by_dex)
    if "way" not in columns:
        known = read_tables(BUILT_IN)
        migrated = migrate_format_1(tables.forms, branches, known.forms, known.branches)
        return _upgraded(replace(tables, forms=migrated[0], branches=migrated[1]))
    if "free_if_traded" not in columns:
        return _upgraded(replace(tables, branches=[_branch([*row, ""]) for row in branches]))
    return replace(
        tables,
        branches=list(map(_branch, branches)),
        kept_versions=dict(about.get("kept_versions", {})),
        margins={name: Margins(*both) for name, both in about.get("margins", {}).items()},
        fitted_until=about.get("fitted_until", 0),
    )


def to_texts(tables: Tables) -> dict[str, str]:
    names = ([str(dex), *names] for dex, names in tables.names.items())
    about = {"format": _FORMAT, "source": tables.source, "kept_versions": tables.kept_versions}
    if tables.margins:
        about |= {"fitted_until": tables.fitted_until, "margins": tables.margins}
    return {
        "rules.json": json.dumps(about, indent=2) + "\n",
        "forms.csv": _csv(Form.__match_args__, map(_row, tables.forms)),
        "evolutions.csv": _csv(Branch.__match_args__, map(_row, tables.branches)),
        "names.csv": _csv(["dex", *tables.languages], names),
    }


def _upgraded(tables: Tables) -> Tables:
    """Tables of format 2, with the facts that it lacks and the version that it gave them."""
    rows = [_row(form)[:_FORM_COLUMNS_2] for form in tables.forms]
    rows += [_row(branch)[:_BRANCH_COLUMNS_2] for branch in tables.branches]
    known = read_tables(BUILT_IN)
    forms, branches = migrate_format_2(tables.forms, tables.branches, known.forms, known.branches)
    upgraded = replace(tables, forms=forms, branches=branches)
    return replace(upgraded, kept_versions={upgraded.fingerprint: _version_of(_fingerprint(rows))})


def _fingerprint(rows: list[list[str]]) -> str:
    return hashlib.sha256("\n".join(sorted(map(",".join, rows))).encode()).hexdigest()[:16]


def _version_of(fingerprint: str) -> int:
    return 1 if fingerprint in _FIRST_FINGERPRINTS else 10**8 + int(fingerprint, 16) % (9 * 10**8)


def _form(
    name: str, dex: str, attack: str, defense: str, stamina: str, labels: str, *price: str
) -> Form:
    stats = int(attack), int(defense), int(stamina)
    return Form(name, int(dex), *stats, tuple(labels.split("|")), *map(_number, price))


def _branch(row: list[str]) -> Branch:
    source, target, way, condition, needs, candy, stardust, free_if_traded = row
    listed = tuple(needs.split("|")) if needs else ()
    price = _number(candy), int(stardust), bool(_number(free_if_traded))
    return Branch(source, target, Way(way), condition, listed, *price)


def _number(cell: str) -> int | None:
    return int(cell) if cell else None


def _row(record: Form | Branch) -> list[str]:
    return [_cell(getattr(record, column)) for column in record.__match_args__]


def _cell(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "1" if value else ""
    return "|".join(value) if isinstance(value, tuple) else str(value)


def _read_csv(text: str) -> list[list[str]]:
    return [row for row in csv.reader(text.splitlines()) if row]


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()
