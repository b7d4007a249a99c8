"""What players' apps mean by their columns."""

from functools import partial

import numpy as np

from evocp.arrays import Floats
from evocp.game.levels import LEVELS
from evocp.inference.request.fields import IV_COLUMNS
from evocp.sheets import cells
from evocp.sheets.block import Block
from evocp.sheets.iv_columns import ALL_THREE


def apply_app_rules(block: Block, numbers: dict[str, Floats]) -> None:
    """Turn the columns that were read as they stand into the request fields that they imply."""
    for rule in (_level_ranges, _buddy_boost, _stardust, _status, _joined_ivs, _averaged_ivs):
        rule(block, numbers)


def _level_ranges(block: Block, numbers: dict[str, Floats]) -> None:
    """A level may be a range in one cell, two columns (Poke Genie), or a list (Calcy IV)."""
    level = block.numbers("level", cells.range_start)
    if block.has("level"):
        top = block.numbers("level", cells.range_end)
        numbers["level_max"] = np.fmax(top, block.numbers("level_max", cells.number, strict=True))
    if block.has("possible_levels"):
        numbers["level"] = np.fmin(level, block.numbers("possible_levels", cells.lowest_level))
        numbers["level_max"] = np.fmax(level, block.numbers("possible_levels", cells.highest_level))


def _buddy_boost(block: Block, numbers: dict[str, Floats]) -> None:
    """Calcy IV may give a best buddy's level with or without its boost."""
    if block.has("boosted"):
        numbers["best_buddy"] = boost = np.nan_to_num(block.numbers("boosted", cells.flag))
        if "level" in numbers:
            top = np.fmax(numbers["level"], numbers["level_max"])
            numbers["level_max"] = np.minimum(top + boost, np.maximum(top, LEVELS[-1]))


def _stardust(block: Block, numbers: dict[str, Floats]) -> None:
    """Apps often keep a cost from before the last power-up, so a level overrules it."""
    if "stardust" in numbers and "level" in numbers:
        numbers["stardust"] = np.where(np.isnan(numbers["level"]), numbers["stardust"], np.nan)


def _status(block: Block, numbers: dict[str, Floats]) -> None:
    """Poke Genie and Calcy IV each have a code for shadow and for purified."""
    for column, codes in (("status", (1, 2)), ("shadow_form", (2, 3))):
        if block.has(column):
            status = block.numbers(column, cells.number, strict=True)
            for flag, code in zip(("shadow", "purified"), codes, strict=True):
                stated = np.where(np.isnan(status), np.nan, status == code)
                numbers[flag] = np.fmax(numbers.get(flag, np.nan), stated)


def _joined_ivs(block: Block, numbers: dict[str, Floats]) -> None:
    if block.has(ALL_THREE):
        for stat, column in enumerate(IV_COLUMNS):
            ivs = block.numbers(ALL_THREE, partial(cells.iv_of_triple, stat), strict=True)
            numbers[column] = np.where(np.isnan(ivs), numbers.get(column, np.nan), ivs)


def _averaged_ivs(block: Block, numbers: dict[str, Floats]) -> None:
    """Unless they are unique, Calcy IV gives the average of the possible IVs."""
    if block.has("unique"):
        is_average = block.numbers("unique", cells.flag) == 0
        for column in numbers.keys() & set(IV_COLUMNS):
            numbers[column] = np.where(is_average, np.nan, numbers[column])
