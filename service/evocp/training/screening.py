"""Making observations fit to train on, or refusing them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evocp.errors import ErrorCode, EvocpError, listing
from evocp.evaluation.cleaning import clean
from evocp.evaluation.observations import Observations
from evocp.evaluation.resolving import in_any_game
from evocp.evaluation.slips import refuse_swapped_columns
from evocp.game.rules import Rules


def screen(
    rules: Rules, observations: Observations, required: Sequence[str]
) -> tuple[Observations, list[str]]:
    """The rows to train on, and notes on what was done to them."""
    _check_size(observations)
    observations, notes = _without_foreign_costs(rules, observations)
    refuse_swapped_columns(rules, observations.examples)
    columns = {field: observations.examples.batch.numbers[field] for field in ("cp", *required)}
    columns["cp_new"] = observations.examples.evolved_cp
    if constant := [field for field, values in columns.items() if np.ptp(values) == 0]:
        detail = f"{listing(constant, 'and')} is constant: it has the same value in every row."
        raise _invalid(f"{detail} Nothing can be learned from that.", constant[0])

    if np.isnan(observations.examples.batch.numbers.get("time", [])).any():
        notes.append("time was not used, since some rows lack one such as 2027-01-02T18:30.")
    observations = clean(rules, observations)
    _check_size(observations)
    if observations.left_out:
        notes.append(f"Rows left out: {len(observations.left_out):,}.")
    if observations.from_ivs:
        notes.append("The evolved CPs were not seen, but worked out from the box's IVs.")
    return observations, notes


def _check_size(observations: Observations) -> None:
    if (rows := len(observations.examples)) < 3:
        detail = f"Training needs at least 3 usable rows, and the data has {rows}."
        raise _invalid(" ".join([detail, *observations.omissions[:3]]))


def _without_foreign_costs(
    rules: Rules, observations: Observations
) -> tuple[Observations, list[str]]:
    """A cost or a level that the game does not have is hidden, and the rest of its row is kept."""
    examples = observations.examples
    stating = examples.showing(
        ["cp", "stardust", "level", "level_max", "lucky", "shadow", "purified", "best_buddy"]
    )
    errors = in_any_game(rules, replace(stating.batch, evolves_to=None)).errors
    if not errors:
        return observations, []
    first = next(iter(errors))
    note = (
        f"Stardust and level were not used in {len(errors):,} of the rows. "
        f"Row {observations.numbers[first]}: {errors[first]}"
    )
    hidden = examples.hiding(stardust=~errors.ok, level=~errors.ok, level_max=~errors.ok)
    return replace(observations, examples=hidden), [note]


def _invalid(detail: str, field: str | None = None) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail, field)
