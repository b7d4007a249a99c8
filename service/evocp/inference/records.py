"""The records that the compiled loops read and fill in.

Each class only declares the fields of a NumPy record. A loop reads them as `pokemon.cp`, and other
code reads a whole column as `rows["cp"]`.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from evocp.arrays import Records
from evocp.compiling import record_type

ANY_CHAIN, NO_SUCH_CHAIN = -1, -2


class Fault(IntEnum):
    """Why a row has no answer. faults.py words each."""

    NONE = 0
    ALREADY_WORDED = 1
    POWER_UP_LEVEL = 2
    PURIFYING_NO_SHADOW = 3
    SHADOW_AND_MORE = 4
    SHADOW_MEGA = 5
    IV_RANGE = 6
    FLOOR_RANGE = 7
    IV_BELOW_FLOOR = 8
    LEVEL_RANGE = 9
    NO_SUCH_COST = 10
    COST_OF_ANOTHER_LEVEL = 11
    MISSING_CP = 12
    NO_SUCH_POKEMON = 13
    BEYOND_ITS_GAME = 14
    NO_SUCH_TARGET = 15
    SHADOW_TO_MEGA = 16
    CLOSED_TARGET = 17
    PAST_THAT_LEVEL = 18
    TRADED_SHADOW = 19
    UNTRADED_LUCKY = 20


class Row:
    """One Pokémon. A field that it does not give is NaN, and a flag that is true is 1."""

    cp: float
    hp: float
    stardust: float
    level: float
    level_max: float
    attack_iv: float
    defense_iv: float
    stamina_iv: float
    iv_floor: float
    gender: float
    lucky: float
    shadow: float
    purified: float
    traded: float
    best_buddy: float
    purify: float
    power_up_to: float
    form: int
    named_chain: int
    """The chain that `evolves_to` names."""

    # The checks fill these in.
    fault: int
    floor: int
    """The lowest that any of its IVs can be."""
    first_stated: int
    last_stated: int
    """The steps that its level and stardust allow."""
    first_step: int
    last_step: int
    """Of those, the steps at which its CP and its HP can each occur."""
    tolerance: float
    """How far off, relatively, its CP and HP are taken to be. Only stats in doubt allow it."""
    shows_unevolved: bool
    """Whether its own CP is worth giving, since that is not simply the CP that it gave."""
    is_ranked: bool
    """Whether it gets `leagues`: they were asked for, and its IVs are certain."""


class FormFacts:
    """A form as one model knows it."""

    attack: float
    defense: float
    stamina: float
    margin: float
    ratio_margin: float
    """How far off, relatively, these stats may put its CP; and that over a relative's."""
    blur: float
    """The tolerance that its Pokémon start with."""
    is_provisional: bool
    is_mega: bool
    has_fixed_hp: bool
    has_exact_stats: bool
    """If not, a Pokémon is held only to `highest_cp` and `highest_hp`."""
    highest_cp: float
    highest_hp: float
    top_step: int
    first_chain: int
    next_stop: int
    later_stop: int
    """Its chains to the next stage come first, and then those to later stages."""
    staying_chain: int


class ChainFacts:
    """A chain as one model knows it."""

    source: int
    target: int
    gender: int
    best_iv: int
    is_to_mega: bool
    margin: float
    ratio_margin: float
    """The sums of its two forms'."""
    is_provisional: bool


class Estimate:
    """What is predicted for one row along one chain. The later fields are those of `Evolution`."""

    row: int
    chain: int
    cp: int
    low: int
    high: int
    least: int
    most: int
    """The bounds. A NumPy record has methods of the names `min` and `max`."""
    fits_little: float
    fits_great: float
    fits_ultra: float
    unboosted_cp: int


ROW, FORM, CHAIN, ESTIMATE = map(record_type, (Row, FormFacts, ChainFacts, Estimate))
Rows = Annotated[Records, np.empty(0, ROW)]
FormTable = Annotated[Records, np.empty(0, FORM)]
ChainTable = Annotated[Records, np.empty(0, CHAIN)]
Estimates = Annotated[Records, np.empty(0, ESTIMATE)]

ROW_COLUMNS = frozenset(list(Row.__annotations__)[: list(Row.__annotations__).index("form")])
BLANK_ROW = np.zeros(1, ROW)
BLANK_ROW["named_chain"] = ANY_CHAIN
for _column in ROW_COLUMNS:
    BLANK_ROW[_column] = np.nan
