"""One edition of the game, ready for array work."""

import csv
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from evocp.arrays import ABSENT, Floats, Ints
from evocp.errors import ErrorCode, EvocpError
from evocp.game.chains import Chains, trace
from evocp.game.forms import GENDER_SIGNS, GENDERS
from evocp.game.levels import MEGA_STEPS, MULTIPLIERS, TOP_STEP
from evocp.game.names.reading import Names
from evocp.game.stats import MAX_IV, SLACK, all_shown, raw_cp
from evocp.game.tables import BUILT_IN, Tables, read_tables

BUILT_IN_VERSION = 1
SHEDINJA = 292


class Rules:
    """Forms are known by their index in `forms`, which every array here shares."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.version = tables.version
        self.edition = f"today's game (rules {tables.version}{', fitted' * bool(tables.margins)})"
        self.forms = tables.forms
        self.names = Names(tables)
        self.chains = Chains(trace(tables.branches, self.names.index), len(self.forms))

        stats = [(form.attack, form.defense, form.stamina) for form in self.forms]
        self.base = np.array(stats, dtype=np.float64).T.copy()
        """Base stats, shaped (3, forms)."""
        self.dex = np.array([form.dex for form in self.forms])
        self.fixed_hp = self.dex == SHEDINJA
        """Forms whose HP is 10 whatever their stamina."""
        self.is_mega = np.array([form.is_mega for form in self.forms])
        self.top_step = TOP_STEP + MEGA_STEPS * self.is_mega
        self.display = np.array([*(form.name for form in self.forms), None], dtype=object)
        """Each form's name, and None at index NO_TARGET."""

        self.form_names = [form.name for form in self.forms]
        self.is_provisional = np.array([name in tables.margins for name in self.form_names])
        margins = [tables.margins.get(name, (0.0, 0.0)) for name in self.form_names]
        self.margin, self.ratio_margin = np.array(margins, dtype=np.float64).T
        """Each form's `Margins`, or its dispute's if that is more."""
        self.disputes: Mapping[str, float] = {}
        """By name, the margin of each form whose stats recent outcomes dispute."""
        self.undisputed = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _disputed, (self.tables, self.disputes)

    def disputed(self, disputes: Mapping[str, float]) -> "Rules":
        """The same tables, with these forms provisional."""
        if not disputes:
            return self.undisputed
        rules = object.__new__(Rules)
        vars(rules).update(vars(self.undisputed), disputes=disputes)
        doubt = np.array([disputes.get(name, 0.0) for name in self.form_names])
        rules.is_provisional = rules.is_provisional | (doubt > 0)
        rules.margin, rules.ratio_margin = np.maximum([rules.margin, rules.ratio_margin], doubt)
        return rules

    def range_of(self, form: int) -> dict[str, tuple[int, int]]:
        """The lowest and highest `cp` and `hp` that a form can show."""
        stats = self.base[:, [form]] + [0, MAX_IV]
        multiplier = MULTIPLIERS[[0, self.top_step[form]]]
        slack = np.array([1 - SLACK, 1 + SLACK])
        cp = all_shown(raw_cp(stats, multiplier) * slack).tolist()
        hp = all_shown(stats[2] * multiplier * slack * ~self.fixed_hp[form]).tolist()
        return {"cp": (cp[0], cp[1]), "hp": (hp[0], hp[1])}

    def is_plain(self, form: int) -> bool:
        """Whether the form goes by its species' name alone."""
        return self.forms[form].name == self.tables.names[self.forms[form].dex][0]

    @cached_property
    def purifying(self) -> Ints:
        """Its price in stardust and candy, shaped (2, forms); ABSENT where it is not known."""
        prices = [(form.purify_stardust, form.purify_candy) for form in self.forms]
        return np.array([[price or ABSENT for price in both] for both in prices]).T

    @cached_property
    def gender(self) -> Floats:
        """For each form, the gender that its name states, as Nidoran♀'s does; or NaN."""
        stated = (GENDER_SIGNS.get(form.name[-1], form.labels[0].lower()) for form in self.forms)
        return np.array([GENDERS.get(word, np.nan) for word in stated])

    @cached_property
    def female_form(self) -> Ints:
        """For each form, the one that its females take: itself, but for the likes of Oinkologne."""
        female = np.arange(len(self.forms))
        for at, form in enumerate(self.forms):
            if form.labels[0] == "Female":
                female[self.names.by_dex[form.dex][0]] = at
        return female


def _disputed(tables: Tables, disputes: Mapping[str, float]) -> Rules:
    return Rules(tables).disputed(disputes)


def load_rules(folder: Path | None = None) -> Rules:
    """The rules in a folder written by `evocp rules import`, or the built-in ones."""
    try:
        return Rules(read_tables(folder or BUILT_IN))
    except (OSError, ValueError, LookupError, TypeError, csv.Error) as error:
        detail = f"Cannot read the game tables in {folder}: {type(error).__name__}: {error}."
        raise EvocpError(ErrorCode.INVALID_FILE, detail) from error
