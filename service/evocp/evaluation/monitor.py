"""How the live models fare on recent outcomes, and which evolutions have drifted."""

from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
from pydantic import Field

from evocp.errors import EvocpError
from evocp.evaluation.agreement import judge
from evocp.evaluation.drift import WINDOW, drift_start, is_drifting, of_an_earlier_game
from evocp.evaluation.examples import Examples
from evocp.evaluation.fitted_rows import FittedRows
from evocp.evaluation.outcomes import to_examples
from evocp.evaluation.slips import GROSS
from evocp.game.rules import Rules
from evocp.inference.model_id import FORMULA
from evocp.store.manifest import Record
from evocp.store.outcome_log import OutcomeLog
from evocp.store.registry import Registry

RECENT = 2_000
_PROBES = 64


class ModelHealth(Record):
    """A live model on the recent outcomes. The figures are null if it answered none."""

    model: str
    rows: int
    unanswered: int
    mae: float | None
    coverage: float | None = Field(description="The share of true CPs from `low` to `high`.")


class Drift(Record):
    """An evolution whose latest outcomes the tables rule out."""

    species: str
    evolution: str
    since: datetime
    rows: int = Field(description="Its outcomes since then.")
    ratio: float = Field(description="The true CP over the tables', for the latest outcomes.")


class MonitorReport(Record):
    """What the outcomes say."""

    outcomes: int = Field(description="How many are stored.")
    slips: int = Field(description="Recent ones that are off threefold, and are not scored.")
    models: list[ModelHealth]
    drift: list[Drift]


def monitor(registry: Registry) -> MonitorReport:
    log, rules = OutcomeLog(registry.store), registry.rules
    recent = to_examples(log.latest(RECENT))
    agreement = judge(rules, recent)
    is_slip = np.abs(np.log(agreement.ratio)) > GROSS
    scored, models = recent.take(~is_slip & ~of_an_earlier_game(rules, recent, agreement)), []
    for name in (FORMULA, *registry.store.names()):
        with suppress(EvocpError):  # The model's listing says what is wrong with it.
            models.append(_health(registry, name, scored))
    drift = find_drift(rules, log)
    return MonitorReport(outcomes=log.count(), slips=is_slip.sum(), models=models, drift=drift)


def find_drift(rules: Rules, log: OutcomeLog) -> list[Drift]:
    latest = to_examples(log.latest_of_each(WINDOW))
    agreement, found = judge(rules, latest), []
    is_earlier = of_an_earlier_game(rules, latest, agreement)
    for pair, rows in latest.by_evolution().items():
        rows = rows[~is_earlier[rows]]
        if is_drifting(latest, agreement, rows):
            since, count = _start(rules, log, log.arrivals(*pair))
            ratio = round(float(np.median(agreement.ratio[rows[-count:]])), 3)
            when = datetime.fromtimestamp(since, UTC)
            found.append(
                Drift(species=pair[0], evolution=pair[1], since=when, rows=count, ratio=ratio)
            )
    return found


def _health(registry: Registry, name: str, examples: Examples) -> ModelHealth:
    if len(examples):
        model = registry.get(name)
        fitted = FittedRows(registry.store, model, examples)
        id, answers, unscored = model.id, fitted.unseen_answers(), int(fitted.unscored.sum())
        scores = answers.scores() if len(answers.rows) else None
    else:  # No model need be loaded to say so.
        id, scores, unscored = registry.live_id(name), None, 0
    rows = scores.rows if scores else 0
    return ModelHealth(
        model=str(id),
        rows=rows,
        unanswered=len(examples) - unscored - rows,
        mae=round(scores.mae, 2) if scores else None,
        coverage=round(scores.coverage or 0, 4) if scores else None,
    )


def _start(rules: Rules, log: OutcomeLog, arrivals: list[int]) -> tuple[float, int]:
    """When a drift began, and how many outcomes have come since.

    Judging a million outcomes would take seconds. So this judges an even sample, and then narrows
    the range to the stretch around the start that the sample shows.
    """
    first, stop = 0, len(arrivals)
    while True:
        stride = -(-(stop - first) // _PROBES)
        places = range(stop - 1, first - 1, -stride)[::-1]
        sample = to_examples(log.at([arrivals[place] for place in places]))
        agreement = judge(rules, sample)
        at = drift_start(agreement.ruled_out & ~of_an_earlier_game(rules, sample, agreement))
        if stride == 1:
            return float(sample.batch.numbers["time"][at]), len(arrivals) - places[at]
        first, stop = max(places[at] - 3 * stride, first), min(places[at] + 2 * stride, stop)
