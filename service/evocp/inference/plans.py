"""What purifying and powering up do to the hidden values."""

from typing import TypeVar

import numpy as np

from evocp.arrays import Floats, Ints
from evocp.game.levels import BUDDY_STEPS, LEVELS, POWERED_STEP, PURIFIED_STEP, step_of
from evocp.game.stats import MAX_IV, PURIFYING_BONUS
from evocp.inference.batch import Batch
from evocp.inference.candidates import Candidates
from evocp.inference.row_errors import RowErrors

_Ivs = TypeVar("_Ivs", Floats, Ints)


def check_power_up(batch: Batch, errors: RowErrors) -> None:
    if batch.gives("power_up_to"):
        level, top = batch.numbers["power_up_to"], LEVELS[POWERED_STEP]
        detail = f"power_up_to is from 1 to {top:g}, in steps of 0.5, without a best buddy's boost."
        errors.flag((level < 1) | (level > top) | (level % 0.5 > 0), "power_up_to", detail)


def planned_ivs(batch: Batch, row: Ints, ivs: _Ivs) -> _Ivs:
    """IVs shaped (..., n), of candidates of these rows, after any purifying."""
    if not batch.gives("purify"):
        return ivs
    return np.minimum(ivs + PURIFYING_BONUS * batch.flag("purify")[row], MAX_IV)


def boost_of(batch: Batch, row: Ints) -> Ints:
    """The steps that a best buddy shows above its own level."""
    return (BUDDY_STEPS * batch.flag("best_buddy"))[row]


def boost_at(batch: Batch, row: Ints, lowest_step: Ints) -> Ints | None:
    """`boost_of`, where a row that must be past level 50 is a best buddy; None if none is."""
    is_buddy = lowest_step > POWERED_STEP
    if batch.gives("best_buddy"):
        is_buddy |= batch.flag("best_buddy")[row]
    return BUDDY_STEPS * is_buddy if is_buddy.any() else None


def purified_step(batch: Batch, row: Ints, step: Ints) -> Ints:
    """An unboosted step, after any purifying."""
    if not batch.gives("purify"):
        return step
    raised: Ints = np.maximum(step, (PURIFIED_STEP * batch.flag("purify"))[row])
    return raised


def purified(batch: Batch, found: Candidates) -> Candidates:
    """Without any boost, after any purifying."""
    row, step, ivs = found
    if (boost := boost_at(batch, row, step)) is not None:
        step = step - boost
    return Candidates(row, purified_step(batch, row, step), planned_ivs(batch, row, ivs))


def powered_step(batch: Batch, row: Ints, step: Ints) -> Ints:
    """After any powering up. Nothing powers down, so a candidate that is past it stays."""
    if not batch.gives("power_up_to"):
        return step
    return np.maximum(step, step_of(batch.column("power_up_to", 1)[row]))


def refuse_past_levels(batch: Batch, lowest_step: Ints, errors: RowErrors) -> None:
    """Fail each row whose every candidate is already above its `power_up_to`."""
    lowest, wanted = LEVELS[lowest_step], batch.column("power_up_to")

    def detail(row: int) -> str:
        when = "Purified, it will be" if batch.column("purify")[row] > 0 else "It is"
        return f"{when} at level {lowest[row]:g} or more, which is past {wanted[row]:g}."

    errors.flag(lowest > wanted, "power_up_to", detail)
