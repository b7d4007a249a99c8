"""Checking reported outcomes, and making them ready to store."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple, NotRequired

import numpy as np
import orjson
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from evocp.arrays import Floats
from evocp.datasets.examples import ALLOWED_BY, Examples
from evocp.datasets.observations import resolve
from evocp.datasets.verdicts import judge
from evocp.errors import ErrorCode, EvocpError, listing
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.stats import MAX_IV
from evocp.inference.request.batch import Batch, batch_of
from evocp.inference.request.fields import IV_COLUMNS, STRICT, Pokemon, Whole, about
from evocp.inference.request.row_errors import RowErrors, outside
from evocp.sheets.cells import seconds_of
from evocp.store.outcome_log import OutcomeLog, StoredOutcome

_LONGEST_LABEL = 128
_YEAR_2000 = 946_684_800  # Digits such as 20261224, taken as seconds, lie before it.
_CLOCK_SLACK = 86_400  # More than any time zone's offset.
_LISTED_NAMES = 50

_Label = Annotated[str, Field(min_length=1, max_length=_LONGEST_LABEL)] | None


@with_config(STRICT | ConfigDict(json_schema_extra=None))
class Outcome(Pokemon):
    """What a Pokémon really became. `evolves_to` is needed where there was a choice."""

    cp_new: Annotated[Whole, about("CP after evolving.")]
    hp_new: NotRequired[Annotated[Whole | None, about("HP after evolving. It pins the stamina.")]]
    id: NotRequired[Annotated[_Label, about("One whose id is already stored is not stored again.")]]
    reporter: NotRequired[Annotated[_Label, about("Who reported it.")]]
    time: NotRequired[
        Annotated[
            Annotated[datetime, Field(strict=False)] | None,
            about("When it evolved; by default now. UTC unless it names a zone."),
        ]
    ]


class OutcomeReceipt(TypedDict):
    """They are on disk."""

    stored: int
    repeated: Annotated[int, about("Those whose `id` was already stored.")]
    expired: NotRequired[Annotated[int, about("Old ones that made room, at the store's limit.")]]
    unknown: NotRequired[
        Annotated[list[str], about("Names that the tables lack. Their outcomes count once known.")]
    ]


class Received(NamedTuple):
    outcomes: list[StoredOutcome]
    unknown: list[str]

    def store(self, log: OutcomeLog, limit: int) -> OutcomeReceipt:
        added = log.add(self.outcomes, limit)
        receipt = OutcomeReceipt(stored=added.stored, repeated=added.repeated)
        if added.expired:
            receipt["expired"] = added.expired
        if self.unknown:
            receipt["unknown"] = list(dict.fromkeys(self.unknown))[:_LISTED_NAMES]
        return receipt


def from_json(rules: Rules, outcomes: Sequence[Outcome]) -> Received:
    """Raises for the first that is malformed, naming it as `outcomes.N`."""
    batch = batch_of(outcomes)
    times = [seconds_of(moment) if (moment := one.get("time")) else None for one in outcomes]
    batch.numbers["time"] = np.array(times, dtype=np.float64)
    labels = [(one.get("id"), one.get("reporter")) for one in outcomes]
    return receive(rules, batch, labels, "outcomes.{}", 0)


def receive(
    rules: Rules,
    batch: Batch,
    labels: Sequence[tuple[str | None, str | None]],
    place: str,
    first_row: int,
) -> Received:
    """`labels` has each row's id and reporter. `place` names a row, counted from `first_row`."""
    examples, errors = resolve(rules, batch)
    unknown = [row for row in errors if errors.code(row) is ErrorCode.UNKNOWN_SPECIES]
    malformed = RowErrors(Batch(batch.species, {}))
    for row in set(errors).difference(unknown):
        malformed.add(row, errors.__getitem__)
    _refuse_meaningless(examples.batch, labels, malformed)
    _require_targets(rules, examples, errors, malformed)
    for row, error in malformed.items():
        detail = f"{place.format(row + first_row)}: {error} Nothing was stored."
        raise EvocpError(error.code, detail, error.field)

    pairs, targets = examples.pairs(), batch.evolves_to or [None] * len(batch)
    for row in unknown:
        pairs[row] = batch.species[row].strip(), (targets[row] or "").strip()
    agrees = errors.ok
    agrees[agrees] = ~judge(rules, examples.take(agrees)).ruled_out
    columns = examples.batch.numbers | {"cp_new": examples.evolved_cp}
    columns[ALLOWED_BY] = np.where(agrees, rules.version, np.nan)
    rows = np.column_stack([*columns.values()]).tolist()
    times, stored = _log_times(batch.column("time")).tolist(), []
    for (id, reporter), moment, pair, row in zip(labels, times, pairs, rows, strict=True):
        fields = dict(zip(columns, row, strict=True), reporter=reporter)
        stored.append(StoredOutcome(id, moment, *pair, as_text(fields)))
    return Received(stored, [unknown_name(rules, *pairs[row]) for row in unknown])


def as_text(fields: dict[str, Any]) -> str:
    """An outcome's `numbers`, without those that it does not give."""
    given = {name: value for name, value in fields.items() if value is not None and value == value}
    return orjson.dumps(given, option=orjson.OPT_SORT_KEYS).decode()


def unknown_name(rules: Rules, species: str, target: str) -> str:
    """Which of the two the tables lack."""
    return target if rules.names.read(species).forms else species


def _log_times(stated: Floats) -> Floats:
    """Outcomes count in the order of their arrival, since reporters' clocks cannot be trusted.

    Only one from over a day ago, as in an old file, takes its place by the time that it states.
    """
    now = time.time()
    in_order = np.arange(len(stated)) * 1e-6
    times: Floats = np.where(stated < now - _CLOCK_SLACK, stated, now) + in_order
    return times.round(6)


def _refuse_meaningless(
    batch: Batch, labels: Sequence[tuple[str | None, ...]], errors: RowErrors
) -> None:
    """No rebalance explains these, so they are evidence of nothing."""
    stated, invalid = batch.column("time"), ErrorCode.INVALID_REQUEST
    detail = "time is not from 2000 to now. Write it as in 2027-01-02T18:30:00Z."
    is_unlikely = (stated < _YEAR_2000) | (stated > time.time() + _CLOCK_SLACK)
    errors.flag(is_unlikely, "time", detail, invalid)
    for column in (*IV_COLUMNS, "iv_floor"):
        detail = f"{column} is a whole number from 0 to {MAX_IV}."
        errors.flag(outside(batch.column(column), 0, MAX_IV), column, detail)
    is_unreal = outside(2 * batch.column("level"), 2, np.inf)
    errors.flag(is_unreal, "level", "A level is 1 or more, in steps of 0.5.")
    is_both = batch.flag("shadow") & batch.flag("purified")
    errors.flag(is_both, "shadow", "A shadow Pokémon cannot also be purified.")
    for at, field in enumerate(("id", "reporter")):
        is_long = np.array([len(own[at] or "") > _LONGEST_LABEL for own in labels], dtype=np.bool_)
        errors.flag(is_long, field, f"{field} has at most {_LONGEST_LABEL} characters.", invalid)


def _require_targets(
    rules: Rules, examples: Examples, errors: RowErrors, malformed: RowErrors
) -> None:
    def detail(row: int) -> str:
        species = examples.batch.species[row]
        chains = rules.chains.of(rules.names.index[species], Stage.NEXT)
        options = f": {listing(rules.display[rules.chains.target[chains]])}" if chains else ""
        return f"evolves_to must say what {species} became{options}."

    is_unnamed = np.array([not target for _, target in examples.pairs()], dtype=np.bool_)
    malformed.flag(is_unnamed & errors.ok, "evolves_to", detail, ErrorCode.MISSING_FIELD)
