"""Learning from a user's own evolutions, which may be from another edition of the game."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evocp.arrays import Arrays, Floats
from evocp.datasets.examples import Examples, join_examples
from evocp.datasets.observations import Observations, any_game
from evocp.datasets.review import Review, review
from evocp.datasets.simulation import hide_at_random
from evocp.datasets.verdicts import SWAPS, Verdict, Verdicts, forms_of
from evocp.errors import ErrorCode, EvocpError, listing
from evocp.game.levels import MULTIPLIERS, TOP_STEP
from evocp.game.rules import Rules
from evocp.game.stats import MAX_IV, MIDDLE_IV, evolution_multiplier, raw_cp
from evocp.inference.learned.feature_sets import StatFeatures, plain_arrays
from evocp.inference.prediction import note_faults, prepare
from evocp.inference.records import Fault
from evocp.outcomes.fitting.family import find_families
from evocp.outcomes.fitting.table_fit import fit_family
from evocp.training.learning import FittedLearner, fit_learner
from evocp.training.recipe import Recipe

_OF_LEVEL = ["stardust", "level", "level_max"]
_LEVEL_FAULTS = [Fault.LEVEL_RANGE, Fault.NO_SUCH_COST, Fault.COST_OF_ANOTHER_LEVEL]
_MEAN_TO_DEVIATION = 1.25


def screen(rules: Rules, given: Observations, required: Sequence[str]) -> tuple[Review, list[str]]:
    """A review of observations that are fit to train on, and notes on what was done to them."""
    _check_size(given)
    observations, notes = _without_foreign_costs(rules, given)
    found = review(rules, observations)
    swaps = np.bincount(found.verdicts.kind, minlength=Verdict.SWAPPED + 1)[Verdict.SWAPPED :]
    if 2 * swaps.max() > len(found.examples):
        one, other = SWAPS[swaps.argmax()]
        raise _invalid(
            f"The columns {one} and {other} look swapped: most rows make sense only so.", one
        )
    columns = {field: given.examples.batch.numbers[field] for field in ("cp", *required)}
    columns["cp_new"] = given.examples.evolved_cp
    if constant := [field for field, values in columns.items() if np.ptp(values) == 0]:
        detail = f"{listing(constant, 'and')} is constant: it has the same value in every row."
        raise _invalid(f"{detail} Nothing can be learned from that.", constant[0])

    _check_size(kept := found.kept())
    if np.isnan(given.examples.batch.numbers.get("time", [])).any():
        notes.append("time was not used, since some rows lack one such as 2027-01-02T18:30.")
    if kept.left_out:
        notes.append(f"Rows left out: {len(kept.left_out):,}.")
    if kept.from_ivs:
        notes.append("The evolved CPs were not seen, but worked out from the box's IVs.")
    return found, notes


def fit_own_data(
    recipe: Recipe, rules: Rules, examples: Examples, verdicts: Verdicts
) -> FittedLearner:
    """Fit the stats that the examples point to, and then a learner on the features of those."""
    batch, required = examples.batch, list(dict.fromkeys(recipe.features))
    ignored = [] if batch.rows_giving("hp").any() else ["hp"]
    ignored += (
        [] if (batch.rows_giving("stardust") | batch.rows_giving("level")).any() else _OF_LEVEL
    )
    measures = [field for field in required if field != "hp"]
    arrays = {
        "own_only": np.array(True),
        "ignored": np.array(ignored, dtype=np.str_),
        "required": np.array(required, dtype=np.str_),
        "fields": np.array(measures, dtype=np.str_),
        "lowest": np.array([batch.numbers[field].min() for field in measures]),
        "highest": np.array([batch.numbers[field].max() for field in measures]),
    }
    feature_set = StatFeatures(
        rules, plain_arrays() | arrays | _own_stats(rules, examples, verdicts)
    )
    # A request may give less than the data does, so each row is shown once more with less.
    less = hide_at_random(examples, recipe.seed, keeping=required)
    clues = [
        np.isnan([one.batch.column(name) for name in ("hp", *_OF_LEVEL)])
        for one in (examples, less)
    ]
    shown = join_examples([examples, less.take((clues[0] != clues[1]).any(axis=0))])
    return fit_learner(recipe, feature_set, shown)


def _own_stats(rules: Rules, examples: Examples, verdicts: Verdicts) -> Arrays:
    """The arrays of `StatFeatures` that describe each observed evolution."""
    base, batch, is_foreign = rules.base.copy(), examples.batch, verdicts.is_another_edition
    for family in find_families(
        rules, examples, np.ones(len(examples), dtype=np.bool_), whole=False
    ):
        if verdicts.ruled_out[family.places].any():
            start = base[:, family.forms].T.astype(np.int64)
            base[:, family.forms] = fit_family(family, start, is_general=is_foreign).stats.T
    has_clues = batch.rows_giving("hp") | batch.rows_giving("stardust") | batch.rows_giving("level")

    evolutions = []
    for pair, rows in examples.by_evolution.items():
        form, targets = forms_of(rules, *pair)
        source, target, excess = base[:, form], base[:, targets].mean(axis=1), 0.0
        if not pair[1]:  # An unnamed target is several, whose CPs differ by more than IVs explain.
            offsets = examples.log_ratio[rows] - np.log(evolution_multiplier(source, target))
            target = _stronger(target, np.exp(np.median(offsets)))
            excess = (_MEAN_TO_DEVIATION * np.abs(offsets - np.median(offsets)).mean()) ** 2
        # CP alone says nothing of a form's strength, except that it reaches the highest seen.
        shortfall = batch.numbers["cp"][rows].max() / raw_cp(source + MAX_IV, MULTIPLIERS[TOP_STEP])
        source, target = (_stronger(stats, max(shortfall, 1)) for stats in (source, target))
        is_possible = (verdicts.kind[rows] != Verdict.IMPOSSIBLE).all()
        is_held = is_possible and (
            has_clues[rows].any() or not (is_foreign or verdicts.ruled_out[rows].any())
        )
        evolutions.append((*pair, source, target, excess, is_held))

    # A last feature numbers the evolutions, so like ones should have near numbers.
    evolutions.sort(key=lambda one: one[3][0] / one[2][0])
    names = ("sources", "targets", "source_stats", "target_stats", "excess_variance", "held")
    return {
        name: np.array(column).T
        for name, column in zip(names, zip(*evolutions, strict=True), strict=True)
    }


def _stronger(stats: Floats, factor: float) -> Floats:
    """With CP multiplied by `factor`. CP cannot tell which stat rose, so attack stands in."""
    return np.append((stats[0] + MIDDLE_IV) * factor - MIDDLE_IV, stats[1:])


def _without_foreign_costs(rules: Rules, given: Observations) -> tuple[Observations, list[str]]:
    """A cost or a level that the game does not have is hidden, and the rest of its row is kept."""
    checked = prepare(any_game(rules), given.examples.batch)
    is_foreign = np.isin(checked.rows["fault"], _LEVEL_FAULTS)
    if not is_foreign.any():
        return given, []
    first = int(is_foreign.argmax())
    note = (
        f"Stardust and level were not used in {is_foreign.sum():,} of the rows. "
        f"Row {given.numbers[first]}: {note_faults(any_game(rules), checked)[first]}"
    )
    hidden = given.examples.hiding(**dict.fromkeys(_OF_LEVEL, is_foreign))
    return replace(given, examples=hidden), [note]


def _check_size(observations: Observations) -> None:
    if (rows := len(observations.examples)) < 3:
        detail = f"Training needs at least 3 usable rows, and the data has {rows}."
        raise _invalid(" ".join([detail, *observations.omissions[:3]]))


def _invalid(detail: str, field: str | None = None) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail, field)
