"""How the live models fare on recent outcomes, and what those say of the tables."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
from pydantic import Field

from evocp.datasets.drift import WINDOW
from evocp.datasets.examples import Examples
from evocp.datasets.reported import RECENT, Reported, review_outcomes
from evocp.errors import EvocpError
from evocp.evaluation.fitted_rows import FittedRows
from evocp.inference.model_id import FORMULA
from evocp.outcomes.receiving import unknown_name
from evocp.store.manifest import Record, StatChange
from evocp.store.registry import Registry

_LISTED_NAMES = 50


class ModelHealth(Record):
    """A live model on the recent outcomes that it was not fitted to. Null if it answered none."""

    model: str
    rows: int
    unanswered: int
    mae: float | None
    coverage: float | None = Field(description="The share of true CPs from `low` to `high`.")


class Drift(Record):
    """An evolution whose latest outcomes the live tables rule out."""

    species: str
    evolution: str
    since: datetime = Field(description="Or earlier, if it has very many outcomes.")
    rows: int = Field(description="Its outcomes since then.")
    ratio: float = Field(description="The true CP over the tables', for the latest outcomes.")


class MonitorReport(Record):
    """What the outcomes say."""

    outcomes: int = Field(description="How many are stored.")
    slips: int = Field(description="Recent ones that are swapped or off threefold, and not scored.")
    outside_bounds: float = Field(description="The share of the others that the tables rule out.")
    models: list[ModelHealth]
    drift: list[Drift] = Field(description="Drift that the live tables do not explain.")
    fitted: list[StatChange] = Field(description="Drift that they explain, with fitted stats.")
    is_general: bool = Field(description="Whether most species have drifted, unexplained.")
    is_auto_fit_paused: bool = Field(description="As it is from a rollback to the next promotion.")
    contradicted: list[str] = Field(description="Reporters whom the others contradict.")
    unknown_species: dict[str, int] = Field(description="Outcomes of names that the tables lack.")
    damaged: int = Field(description="Recent rows of the log that cannot be read.")


def monitor(registry: Registry) -> MonitorReport:
    store, rules = registry.store, registry.fresh_rules()
    reported = review_outcomes(rules, store.log)
    review, fit = reported.review, store.tables.fit(rules.version)
    examples, verdicts = review.examples, review.verdicts
    recent = np.arange(len(examples))[-RECENT:]
    scored = recent[review.is_credible[recent]]

    models = []
    for name in (FORMULA, *store.names()):
        with suppress(EvocpError):  # The model's listing says what is wrong with it.
            models.append(_health(registry, name, examples.take(scored)))
    drift = [
        Drift(
            species=species,
            evolution=target,
            since=datetime.fromtimestamp(examples.batch.numbers["time"][rows[0]], UTC),
            rows=len(rows),
            ratio=round(float(np.median(verdicts.ratio[rows[-WINDOW:]])), 3),
        )
        for (species, target), rows in review.drifts.items()
    ]
    return MonitorReport(
        outcomes=store.log.count(),
        slips=review.is_slip[recent].sum(),
        outside_bounds=round(verdicts.ruled_out[scored].sum() / max(len(scored), 1), 4),
        models=models,
        drift=drift,
        fitted=fit.changes if fit else [],
        is_general=review.general_start is not None,
        is_auto_fit_paused=store.is_auto_fit_paused(),
        contradicted=review.contradicted,
        unknown_species=_count_unknown(registry, reported),
        damaged=reported.damaged,
    )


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


def _count_unknown(registry: Registry, reported: Reported) -> dict[str, int]:
    counts: Counter[str] = Counter()
    pairs = Counter((one.species, one.evolution) for one in reported.unknown)
    for pair, _ in pairs.most_common(_LISTED_NAMES):
        counts[unknown_name(registry.rules, *pair)] += registry.store.log.count(pair)
    return dict(counts.most_common())
