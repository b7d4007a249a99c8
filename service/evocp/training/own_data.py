"""Learning from a user's own evolutions, which may be from another edition of the game."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evocp.arrays import Arrays, Floats, Ints
from evocp.datasets.examples import Examples, Pair, join_examples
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

_CLUES = ["hp", "stardust", "level"]
_OF_LEVEL = ["stardust", "level", "level_max"]
_LEVEL_FAULTS = [Fault.LEVEL_RANGE, Fault.NO_SUCH_COST, Fault.COST_OF_ANOTHER_LEVEL]
_FEWEST_ROWS = 3
_MEAN_TO_DEVIATION = 1.25  # A normal distribution's standard deviation, over its mean absolute one.


class OwnEvolution(NamedTuple):
    """An evolution that a model knows from its data."""

    source: str
    target: str
    source_stats: Floats
    target_stats: Floats
    excess_variance: float = 0.0
    keeps_table_checks: bool = True


def evolution_arrays(evolutions: Sequence[OwnEvolution]) -> Arrays:
    """As `StatFeatures` takes them."""
    return {
        "sources": np.array([one.source for one in evolutions], dtype=np.str_),
        "targets": np.array([one.target for one in evolutions], dtype=np.str_),
        "source_stats": np.reshape([one.source_stats for one in evolutions], (-1, 3)).T,
        "target_stats": np.reshape([one.target_stats for one in evolutions], (-1, 3)).T,
        "excess_variance": np.array([one.excess_variance for one in evolutions]),
        "keeps_table_checks": np.array([one.keeps_table_checks for one in evolutions], np.bool_),
    }


def screen(rules: Rules, given: Observations, required: Sequence[str]) -> tuple[Review, list[str]]:
    """A review of observations that are fit to train on, and notes on what was done to them."""
    _check_size(given)
    observations, notes = _without_impossible_levels(rules, given)
    found = review(rules, observations, any_edition=True)
    for verdict, (one, other) in enumerate(SWAPS, Verdict.SWAPPED):
        if np.mean(found.verdicts.kind == verdict) > 0.5:
            detail = f"The columns {one} and {other} look swapped: most rows make sense only so."
            raise _invalid(detail, one)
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


def fit_own_data(recipe: Recipe, rules: Rules, found: Review, rows: Ints) -> FittedLearner:
    """Fit the stats that these rows point to, and then a learner on the features of those."""
    examples, verdicts = found.examples.take(rows), found.verdicts.take(rows)
    batch, required = examples.batch, list(dict.fromkeys(recipe.features))
    ignored = [] if batch.rows_giving("hp").any() else ["hp"]
    if not (batch.rows_giving("stardust") | batch.rows_giving("level")).any():
        ignored += _OF_LEVEL
    measures = [field for field in required if field != "hp"]

    base = _fitted_stats(rules, examples, verdicts)
    evolutions = [
        _own_evolution(rules, base, examples, verdicts, pair) for pair in examples.by_evolution
    ]
    # A last feature numbers the evolutions, so like ones should have near numbers.
    evolutions.sort(key=lambda one: one.target_stats[0] / one.source_stats[0])
    arrays = evolution_arrays(evolutions) | {
        "own_only": np.array(True),
        "ignored": np.array(ignored, dtype=np.str_),
        "required": np.array(required, dtype=np.str_),
        "fields": np.array(measures, dtype=np.str_),
        "lowest": np.array([batch.numbers[field].min() for field in measures]),
        "highest": np.array([batch.numbers[field].max() for field in measures]),
    }

    # A request may give less than the data does, so each row is shown once more with less.
    less = hide_at_random(examples, recipe.seed, keeping=required)
    shown = join_examples([examples, less.take(_count_clues(less) < _count_clues(examples))])
    return fit_learner(recipe, StatFeatures(rules, plain_arrays() | arrays), shown)


def _fitted_stats(rules: Rules, examples: Examples, verdicts: Verdicts) -> Floats:
    """Every form's stats, shaped (3, forms): the tables', unless those rule out some examples."""
    base, every_row = rules.base.copy(), np.ones(len(examples), dtype=np.bool_)
    for family in find_families(rules, examples, every_row, whole=False):
        if verdicts.ruled_out[family.places].any():
            start = base[:, family.forms].T.astype(np.int64)
            fitted = fit_family(family, start, is_general=verdicts.is_another_edition)
            base[:, family.forms] = fitted.stats.T
    return base


def _own_evolution(
    rules: Rules, base: Floats, examples: Examples, verdicts: Verdicts, pair: Pair
) -> OwnEvolution:
    rows, (species, target_name) = examples.by_evolution[pair], pair
    own, (form, targets) = examples.take(rows), forms_of(rules, species, target_name)
    source, target, excess_variance = base[:, form], base[:, targets].mean(axis=1), 0.0
    if not target_name:  # It stands for several, whose CPs differ by more than IVs explain.
        offsets = own.log_ratio - np.log(evolution_multiplier(source, target))
        target = _stronger(target, np.exp(np.median(offsets)))
        excess_variance = (_MEAN_TO_DEVIATION * np.abs(offsets - np.median(offsets)).mean()) ** 2

    # CP alone says nothing of a form's strength, except that it reaches the highest seen.
    shortfall = own.batch.numbers["cp"].max() / raw_cp(source + MAX_IV, MULTIPLIERS[TOP_STEP])
    source, target = (_stronger(stats, max(shortfall, 1)) for stats in (source, target))

    # Once the tables are in doubt, only rows with HP or a level can show that their checks hold.
    is_in_doubt = verdicts.is_another_edition or verdicts.ruled_out[rows].any()
    is_impossible = Verdict.IMPOSSIBLE in verdicts.kind[rows]
    keeps_checks = not is_impossible and (not is_in_doubt or bool(_count_clues(own).any()))
    return OwnEvolution(species, target_name, source, target, excess_variance, keeps_checks)


def _count_clues(examples: Examples) -> Ints:
    """How many of HP, stardust and level each row gives."""
    counts: Ints = np.sum([examples.batch.rows_giving(name) for name in _CLUES], axis=0)
    return counts


def _stronger(stats: Floats, factor: float) -> Floats:
    """With CP multiplied by `factor`. CP cannot tell which stat rose, so attack stands in."""
    return np.append((stats[0] + MIDDLE_IV) * factor - MIDDLE_IV, stats[1:])


def _without_impossible_levels(rules: Rules, given: Observations) -> tuple[Observations, list[str]]:
    """A cost or a level that the game does not have is hidden, and the rest of its row is kept."""
    checked = prepare(any_game(rules), given.examples.batch)
    is_impossible = np.isin(checked.rows["fault"], _LEVEL_FAULTS)
    if not is_impossible.any():
        return given, []
    first = int(is_impossible.argmax())
    note = (
        f"Stardust and level were not used in {is_impossible.sum():,} of the rows. "
        f"Row {given.numbers[first]}: {note_faults(any_game(rules), checked)[first]}"
    )
    hidden = given.examples.hiding(**dict.fromkeys(_OF_LEVEL, is_impossible))
    return replace(given, examples=hidden), [note]


def _check_size(observations: Observations) -> None:
    if (rows := len(observations.examples)) < _FEWEST_ROWS:
        detail = f"Training needs at least {_FEWEST_ROWS} usable rows, and the data has {rows}."
        raise _invalid(" ".join([detail, *observations.omissions[:3]]))


def _invalid(detail: str, field: str | None = None) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail, field)
