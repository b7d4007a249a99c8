"""Holding a batch to what the game's tables allow."""

from dataclasses import replace

import numpy as np

from evocp.arrays import Floats, Ints, Mask
from evocp.errors import ErrorCode
from evocp.game.levels import BUDDY_STEPS, MULTIPLIERS, SQUARES
from evocp.game.rules import Rules
from evocp.game.stats import LOWEST, LUCKY_FLOOR, MAX_IV, raw_cp, raw_range, shown
from evocp.inference.batch import Batch
from evocp.inference.checked import CheckedBatch
from evocp.inference.conflicts import explain_conflict
from evocp.inference.fields import IV_COLUMNS
from evocp.inference.row_errors import RowErrors
from evocp.inference.stated_levels import stated_steps


def check_fields(rules: Rules, batch: Batch, form: Ints, errors: RowErrors) -> CheckedBatch:
    """Check each field but CP and HP. The result's `steps` are still the stated ones."""
    batch = _with_status(rules, batch, form, errors)
    ivs = _ivs(batch, errors)
    floor = _floor(batch, ivs, errors)
    stated = stated_steps(rules, batch, form, errors)
    values = np.array([batch.numbers["cp"], batch.column("hp")])
    return CheckedBatch(batch, form, values, stated, stated, ivs, floor)


def with_implied_cp(rules: Rules, checked: CheckedBatch, errors: RowErrors) -> CheckedBatch:
    """Fill in each missing CP that a level and IVs fix."""
    if checked.ivs is None:
        return checked
    first, last = checked.stated
    is_fixed = errors.ok & (first == last) & (checked.ivs.sum(axis=0) >= 0)
    rows = np.flatnonzero(is_fixed & np.isnan(checked.cp))
    stats = rules.base[:, checked.form[rows]] + checked.ivs[:, rows]
    values = checked.shown.copy()
    values[0, rows] = shown(raw_cp(stats, MULTIPLIERS[first[rows]]))
    return checked._replace(shown=values)


def check_readings(
    rules: Rules, checked: CheckedBatch, errors: RowErrors, exempt: Mask | None = None
) -> CheckedBatch:
    """Narrow the steps to those that CP and HP allow too, and fail a row that has none."""
    values = checked.shown
    steps = possible_steps(rules, checked)
    is_unreal = (values < LOWEST) | (values > np.floor(values))
    failing = (steps[0] > steps[1]) | is_unreal[0] | is_unreal[1]
    if exempt is not None:
        failing, steps = failing & ~exempt, np.where(exempt, checked.stated, steps)
    errors.fail(failing, lambda row: explain_conflict(rules, checked, row))
    return checked._replace(steps=steps)


def possible_steps(rules: Rules, checked: CheckedBatch) -> Ints:
    """The first and last stated step at which some IVs give the CP, and some give the HP.

    In a loop: keep each step with weakest(step) <= value <= strongest(step), for both values.
    """
    weakest, strongest = rules.extremes.take(checked.form, axis=2)
    if checked.floor is not None:
        weakest = rules.strength(checked.form, checked.floor)
    low, high = raw_range(checked.shown)
    # Shaped (ends, CP and HP, rows). CP grows with the multiplier's square, and HP with itself.
    squares = np.array([low / strongest, high / weakest])
    squares[:, 1] *= squares[:, 1]
    first, last = checked.stated
    first = np.maximum(first, SQUARES.searchsorted(np.fmax(squares[0, 0], squares[0, 1])))
    last = np.minimum(last, SQUARES.searchsorted(np.fmin(squares[1, 0], squares[1, 1])) - 1)
    if checked.batch.gives("best_buddy"):
        first = np.maximum(first, BUDDY_STEPS * checked.batch.flag("best_buddy"))
    return np.array([first, last])


def require(values: Floats, field: str, errors: RowErrors, reason: str = "") -> None:
    errors.flag(np.isnan(values), field, f"{field} is missing{reason}.", ErrorCode.MISSING_FIELD)


def outside(values: Floats, low: float, high: float) -> Mask:
    """Where a value is given and is no whole number from `low` to `high`."""
    return (values < low) | (values > high) | (values > np.floor(values))


def _with_status(rules: Rules, batch: Batch, form: Ints, errors: RowErrors) -> Batch:
    """`batch`, in which a Pokémon that is to be purified is a shadow."""
    if batch.gives("purify"):
        purify, stated = batch.flag("purify"), batch.column("shadow")
        is_other = (stated == 0) | batch.flag("purified") | batch.flag("lucky")
        errors.flag(purify & is_other, "purify", "Only a shadow Pokémon can be purified.")
        batch = replace(batch, numbers=batch.numbers | {"shadow": np.where(purify, 1, stated)})
    if batch.gives("shadow"):
        shadow, is_other = batch.flag("shadow"), batch.flag("purified") | batch.flag("lucky")
        errors.flag(
            shadow & is_other, "shadow", "A shadow Pokémon cannot also be purified or lucky."
        )
        errors.flag(shadow & rules.is_mega[form], "shadow", "A mega cannot be a shadow Pokémon.")
    if batch.gives("traded"):
        traded, detail = batch.column("traded"), "A shadow Pokémon cannot have been traded."
        errors.flag(batch.flag("shadow") & (traded > 0), "traded", detail)
        detail = "A lucky Pokémon came by trade, and the field traded says that it did not."
        errors.flag(batch.flag("lucky") & (traded == 0), "traded", detail)
    return batch


def _ivs(batch: Batch, errors: RowErrors) -> Floats | None:
    if not batch.gives(*IV_COLUMNS):
        return None
    ivs = np.array([batch.column(name) for name in IV_COLUMNS])
    is_bad = outside(ivs, 0, MAX_IV).max(axis=0)
    errors.flag(is_bad, "ivs", f"Each IV is a whole number from 0 to {MAX_IV}.")
    ivs[:, is_bad] = np.nan
    return ivs


def _floor(batch: Batch, ivs: Floats | None, errors: RowErrors) -> Floats | None:
    if not batch.gives("iv_floor", "lucky"):
        return None
    given = batch.column("iv_floor", 0)
    is_bad = outside(given, 0, MAX_IV)
    errors.flag(is_bad, "iv_floor", f"iv_floor is a whole number from 0 to {MAX_IV}.")
    lucky = batch.flag("lucky")
    floor: Floats = np.maximum(given * ~is_bad, LUCKY_FLOOR * lucky)
    if ivs is not None:
        lowest = np.fmin.reduce(ivs)
        detail = f"A lucky Pokémon has no IV below {LUCKY_FLOOR}."
        errors.flag(lucky & (lowest < LUCKY_FLOOR), "ivs", detail)
        errors.flag(lowest < floor, "ivs", lambda row: f"An IV is below iv_floor, {floor[row]:g}.")
    return floor
