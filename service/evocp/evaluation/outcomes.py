"""Outcomes on their way into the store, and out of it as examples."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, NotRequired

import numpy as np
import orjson
from pydantic import ConfigDict, Field, with_config

from evocp.errors import ErrorCode, EvocpError, listing
from evocp.evaluation.agreement import judge
from evocp.evaluation.drift import WINDOW
from evocp.evaluation.examples import ALLOWED_BY, Examples
from evocp.evaluation.observations import Observations, observe
from evocp.evaluation.resolving import resolve
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import MAX_IV
from evocp.inference.request.batch import Batch, batch_of
from evocp.inference.request.fields import IV_COLUMNS, STRICT, Pokemon, Whole, about
from evocp.inference.request.row_errors import RowErrors, outside
from evocp.sheets.cells import seconds_of
from evocp.store.outcome_log import OutcomeLog, StoredOutcome

MAX_ID_LENGTH = 128
_YEAR_2000 = 946_684_800  # Digits such as 20261224, taken as seconds, lie before it.
_CLOCK_SLACK = 86_400
_KEPT_FOR_TRAINING = 2_000  # Of each evolution. More would add nothing but time.
_MOST_FOR_TRAINING = 100_000


@with_config(STRICT | ConfigDict(json_schema_extra=None))
class Outcome(Pokemon):
    """What a Pokémon really became. `evolves_to` is needed where there was a choice."""

    cp_new: Annotated[Whole, about("CP after evolving.")]
    id: NotRequired[
        Annotated[
            Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)] | None,
            about("An outcome whose id is already stored is not stored again."),
        ]
    ]
    time: NotRequired[
        Annotated[
            Annotated[datetime, Field(strict=False)] | None,
            about("When it evolved; by default now. UTC unless it names a zone."),
        ]
    ]


def from_json(rules: Rules, outcomes: Sequence[Outcome]) -> list[StoredOutcome]:
    """Raises for the first that is malformed, naming it as `outcomes.N`."""
    batch = batch_of(outcomes)
    times = [seconds_of(moment) if (moment := one.get("time")) else None for one in outcomes]
    batch.numbers["time"] = np.array(times, dtype=np.float64)
    return to_stored(rules, batch, [one.get("id") for one in outcomes], "outcomes.{}", 0)


def to_stored(
    rules: Rules, batch: Batch, ids: Sequence[str | None], label: str, first_row: int
) -> list[StoredOutcome]:
    """Raises for the first malformed row, whose number from `first_row` goes into `label`."""
    examples, errors = resolve(rules, batch)
    now, invalid = time.time(), ErrorCode.INVALID_REQUEST
    times = batch.column("time", now)
    detail = "time is not from 2000 to now. Write it as in 2027-01-02T18:30:00Z."
    errors.flag((times < _YEAR_2000) | (times > now + _CLOCK_SLACK), "time", detail, invalid)
    _refuse_meaningless(examples.batch, errors)
    is_long = np.array([len(id or "") > MAX_ID_LENGTH for id in ids], dtype=np.bool_)
    errors.flag(is_long, "id", f"An id has at most {MAX_ID_LENGTH} characters.", invalid)
    pairs = examples.pairs()

    def choice(row: int) -> str:
        chains = rules.chains.of(rules.names.index[pairs[row][0]], Stage.NEXT)
        options = f": {listing(rules.display[rules.chains.target[chains]])}" if chains else ""
        return f"evolves_to must say what {pairs[row][0]} became{options}."

    is_unnamed = np.array([not target for _, target in pairs], dtype=np.bool_)
    errors.flag(is_unnamed, "evolves_to", choice, ErrorCode.MISSING_FIELD)
    for row, error in errors.items():
        place = label.format(row + first_row)
        raise EvocpError(error.code, f"{place}: {error} Nothing was stored.", error.field)

    columns = examples.batch.numbers | {"cp_new": examples.evolved_cp}
    columns[ALLOWED_BY] = np.where(judge(rules, examples).ruled_out, np.nan, rules.version)
    names = sorted(columns.keys() - {"time"})
    numbers = (
        orjson.dumps(
            {name: value for name, value in zip(names, row, strict=True) if value == value}
        )
        for row in zip(*(columns[name].tolist() for name in names), strict=True)
    )
    return [
        StoredOutcome(id, moment, *pair, text.decode())
        for id, moment, pair, text in zip(ids, times.tolist(), pairs, numbers, strict=True)
    ]


def _refuse_meaningless(batch: Batch, errors: RowErrors) -> None:
    """No rebalance explains these, so they are evidence of nothing."""
    for column in (*IV_COLUMNS, "iv_floor"):
        detail = f"{column} is a whole number from 0 to {MAX_IV}."
        errors.flag(outside(batch.column(column), 0, MAX_IV), column, detail)
    is_unreal = outside(2 * batch.column("level"), 2, np.inf)
    errors.flag(is_unreal, "level", "A level is 1 or more, in steps of 0.5.")
    is_both = batch.flag("shadow") & batch.flag("purified")
    errors.flag(is_both, "shadow", "A shadow Pokémon cannot also be purified.")


def to_examples(outcomes: Sequence[StoredOutcome]) -> Examples:
    """With each one's `time` as a column."""
    rows = orjson.loads(f"[{','.join(one.numbers for one in outcomes)}]")
    numbers = {
        name: np.array([row.get(name) for row in rows], dtype=np.float64)
        for name in sorted({"cp", "cp_new", ALLOWED_BY}.union(*rows))
    }
    numbers["time"] = np.array([one.time for one in outcomes])
    species, targets = [one.species for one in outcomes], [one.evolution for one in outcomes]
    evolved_cp = numbers.pop("cp_new")
    return Examples(Batch(species, numbers, targets), evolved_cp)


def latest_observations(
    rules: Rules, log: OutcomeLog, most: int = _MOST_FOR_TRAINING
) -> Observations:
    """About `most` outcomes at the most, with each evolution's latest."""
    each = min(_KEPT_FOR_TRAINING, most // max(len(log.evolutions()), 1) + WINDOW)
    examples = to_examples(log.latest_of_each(each))
    batch = replace(
        examples.batch, numbers=examples.batch.numbers | {"cp_new": examples.evolved_cp}
    )
    return observe(rules, batch)
