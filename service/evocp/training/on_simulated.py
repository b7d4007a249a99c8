"""Training a starter: on simulated evolutions, and on any outcomes beside them."""

import numpy as np

from evocp.arrays import Ints, Mask
from evocp.evaluation.agreement import judge
from evocp.evaluation.examples import Examples
from evocp.evaluation.scores import answer, multiplier_answers
from evocp.evaluation.simulation import FIELD_SETS, Purpose, mask, simulate
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference.learned import Learned
from evocp.inference.model_id import ModelId
from evocp.store.manifest import DataOrigin, HeldOut
from evocp.training.calibration import calibrate
from evocp.training.cross_validation import cross_validate
from evocp.training.fitting import design_of
from evocp.training.learning import Lesson, learn
from evocp.training.recipe import Recipe
from evocp.training.trained import Progress, TrainedModel

_CALIBRATION_ROWS = 100_000
_SCORING_ROWS = 5_000
_UNSEEN_SHARE = 0.1


def train_on_simulated(
    recipe: Recipe, rules: Rules, outcomes: Examples | None, progress: Progress
) -> TrainedModel:
    seed, every = recipe.seed, np.arange(rules.chains.staying)
    progress(0, f"Simulating {recipe.simulated_rows:,} evolutions")
    # The features know no species by name, so leaving some out to score on costs nothing.
    dex = rules.dex[rules.chains.source[every]]
    species = np.random.default_rng(seed).permutation(np.unique(dex))
    is_unseen = np.isin(dex, species[: max(int(len(species) * _UNSEEN_SHARE), 1)])
    examples = _as_requests(rules, every[~is_unseen], recipe.simulated_rows, seed, Purpose.FIT)
    lesson = Lesson(recipe, recipe.check(observed=False), rules, examples)

    agreement = judge(rules, outcomes) if outcomes else None
    folds = (
        cross_validate(lesson, outcomes, agreement, progress) if outcomes and agreement else None
    )
    progress(0.6 if folds else 0.2, "Tuning and fitting" if recipe.tune else "Fitting")
    fitted = learn(lesson, outcomes, agreement)

    def trusted(chosen: Mask) -> Ints:
        """Of these chains, those that no outcome disputes; or all, if that leaves none."""
        kept = chosen & fitted.features.undisputed()
        return every[kept if kept.any() else chosen]

    progress(0.7, "Calibrating intervals")
    # Next stages are what most requests ask for, and need the widest intervals for their size.
    next_stages = trusted(~is_unseen & (rules.chains.stage[every] == Stage.NEXT))
    held = _as_requests(rules, next_stages, _CALIBRATION_ROWS, seed, Purpose.CALIBRATE)
    rows, design = design_of(fitted.features, held)
    quantiles = calibrate(design, fitted.fit.regression(design.features), held.evolved_cp[rows])

    progress(0.8, "Scoring")
    model = Learned(
        ModelId(recipe.model_name, 0), rules, fitted.arrays(recipe.algorithm, quantiles)
    )

    def score(name: str, test: Examples) -> HeldOut:
        own, simple = answer(model, test), multiplier_answers(rules, test)
        return HeldOut(name=name, model=own.scores(), baseline=simple.scores())

    test, unseen = (
        simulate(rules, trusted(chosen), _SCORING_ROWS, seed, Purpose.SCORE)
        for chosen in (~is_unseen, is_unseen)
    )
    scores = [score(name, test.showing(fields)) for name, fields in FIELD_SETS.items()]
    scores.append(score("cp+hp, unseen species", unseen.showing(FIELD_SETS["cp+hp"])))
    on_outcomes = None
    if folds and outcomes:
        on_outcomes = folds.as_given.answers(outcomes, quantiles)
        own, simple = on_outcomes.among(folds.baseline.rows).scores(), folds.baseline.scores()
        scores.append(HeldOut(name=f"outcomes, {folds.method}", model=own, baseline=simple))
    return TrainedModel(
        fitted=fitted,
        quantiles=quantiles,
        probes=held,
        data=DataOrigin(
            origin="simulated",
            game=rules.edition + (", and its outcomes" if outcomes else ""),
            rows=len(examples),
            outcomes=len(outcomes or ()),
            species=len(np.unique(dex[~is_unseen])),
            sha256=examples.sha256(),
        ),
        scores=scores,
        drawn=answer(model, test.showing(FIELD_SETS["cp+hp"])),
        cross_validated=on_outcomes,
        notes=[],
    )


def _as_requests(rules: Rules, chains: Ints, rows: int, seed: int, purpose: Purpose) -> Examples:
    return mask(simulate(rules, chains, rows, seed, purpose, statuses=True), seed)
