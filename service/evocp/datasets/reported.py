"""The stored outcomes as observations."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from evocp.datasets.drift import WINDOW
from evocp.datasets.examples import ALLOWED_BY
from evocp.datasets.observations import Observations, resolve
from evocp.datasets.review import Review, review
from evocp.errors import ErrorCode
from evocp.game.rules import Rules
from evocp.inference.request.batch import Batch
from evocp.store.outcome_log import OutcomeLog, StoredOutcome

RECENT = 2_000
"""The latest outcomes of all species together, on which models are scored."""
FOR_WATCHING, FOR_FITTING = 15_000, 100_000
"""About how many more are read, shared evenly among the evolutions."""


class Reported(NamedTuple):
    review: Review
    unknown: list[StoredOutcome]
    """Those that name a species that the tables lack."""
    damaged: int


def review_outcomes(rules: Rules, log: OutcomeLog, most: int = FOR_WATCHING) -> Reported:
    outcomes = log.sample(RECENT, range(WINDOW, RECENT), most)
    whole = [(one, fields) for one in outcomes if (fields := fields_of(one))]
    batch, reporters = _as_batch(whole)
    examples, errors = resolve(rules, batch)
    unknown = [whole[row][0] for row in errors if errors.code(row) is ErrorCode.UNKNOWN_SPECIES]
    usable = np.flatnonzero(errors.ok)
    observations = Observations(examples.take(usable), usable + 1, {}, reporters=reporters)
    return Reported(review(rules, observations), unknown, len(outcomes) - len(whole))


def fields_of(outcome: StoredOutcome) -> dict[str, Any] | None:
    """Its `numbers`, or None if the row is damaged."""
    try:
        fields: dict[str, Any] = orjson.loads(outcome.numbers)
        numbers = [value for name, value in fields.items() if name != "reporter"]
        is_whole = outcome.time + sum(numbers) > -np.inf and fields["cp_new"] > 0
        texts = (outcome.species, outcome.evolution, fields.get("reporter", ""))
        return fields if is_whole and "".join(texts) else None
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _as_batch(outcomes: Sequence[tuple[StoredOutcome, dict[str, Any]]]) -> tuple[Batch, list[str]]:
    """With the log's own `time`, and a code for each `reporter`, whose names come beside it."""
    rows = [fields for _, fields in outcomes]
    numbers = {
        name: np.array([row.get(name) for row in rows], dtype=np.float64)
        for name in {"cp", "cp_new", ALLOWED_BY}.union(*rows) - {"reporter", "time"}
    }
    codes = {"": 0}
    reporters = [codes.setdefault(row.get("reporter", ""), len(codes)) for row in rows]
    numbers["reporter"] = np.array(reporters, dtype=np.float64)
    numbers["time"] = np.array([one.time for one, _ in outcomes], dtype=np.float64)
    species, targets = [one.species for one, _ in outcomes], [one.evolution for one, _ in outcomes]
    return Batch(species, numbers, targets), list(codes)
