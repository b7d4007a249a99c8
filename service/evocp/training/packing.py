"""A trained model as a version's three files."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version as installed
from platform import python_version

import joblib
import numpy as np

from evocp.arrays import Arrays
from evocp.errors import ErrorCode, EvocpError
from evocp.game.rules import Rules
from evocp.inference.request.fields import Role, field_names
from evocp.store.artifact import Weights, pack
from evocp.store.manifest import Comparison, Manifest, TrainedRecipe
from evocp.store.staleness import snapshot
from evocp.training.estimator import EvolutionRegressor
from evocp.training.learning import FittedLearner
from evocp.training.recipe import Recipe
from evocp.training.validation import ValidatedLearner

_AGREEMENT = 1e-7  # An output's unit is about a hundredth of the CP.
_CHECKED_PROBES = 500
_STORED_PROBES = 32
_STORED_ANSWERS = 2_000


def version_files(
    recipe: Recipe,
    rules: Rules,
    trained: ValidatedLearner,
    fitted_rows: Arrays,
    comparisons: Sequence[Comparison],
) -> dict[str, bytes]:
    fit, features = trained.fitted, trained.fitted.feature_set
    diagnostics, explained = fit.learner.explain(fit.pipeline, fit.features, fit.target)
    drawn: Arrays = {"actual": trained.held_out.actual, "predicted": trained.held_out.cp}
    weights = Weights(
        regression=fit.weights,
        features=features.arrays,
        intervals={"quantiles": trained.quantiles},
        probes=_probes(fit),
        report=explained | {name: values[:_STORED_ANSWERS] for name, values in drawn.items()},
        training=snapshot(features) | fitted_rows,
    )
    parameters, required = (
        fit.learner.parameters.model_dump(),
        ["species", "cp", *features.required],
    )
    manifest = Manifest(
        created=datetime.now(UTC).replace(microsecond=0),
        recipe=TrainedRecipe(algorithm=recipe.algorithm, parameters=parameters, tuned=fit.tuned),
        seed=recipe.seed,
        data=trained.data,
        rules=rules.version,
        feature_set=features.name,
        features=features.feature_names,
        required_fields=required,
        optional_fields=[
            name
            for name in field_names(Role.CLUE)
            if name in features.fields and name not in required
        ],
        libraries={"python": python_version()}
        | {name: installed(name) for name in ("evocp", "numpy", "scikit-learn", "joblib")},
        scores=trained.scores,
        comparisons=list(comparisons),
        diagnostics={"rows_fitted": len(fit.target)} | diagnostics,
        notes=trained.notes + fit.notes,
    )
    estimator = EvolutionRegressor(
        str(recipe.algorithm), parameters, features=features.required, seed=recipe.seed
    )
    joblib.dump(estimator.adopt(trained.fitted), stored := io.BytesIO(), compress=3)
    return pack(manifest, weights, stored.getvalue())


def _probes(fit: FittedLearner) -> Arrays:
    """Some features and the pipeline's outputs, provided that the weights agree with it."""
    features = fit.features[:_CHECKED_PROBES]
    outputs = fit.pipeline.predict(features)
    if not np.allclose(fit.regress(features), outputs, rtol=0, atol=_AGREEMENT):
        detail = "The fit is numerically unstable: its weights and its pipeline disagree."
        raise EvocpError(ErrorCode.TRAINING_FAILED, f"{detail} Try milder parameters.")
    return {"features": features[:_STORED_PROBES], "outputs": outputs[:_STORED_PROBES]}
