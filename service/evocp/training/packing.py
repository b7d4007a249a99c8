"""A trained model as a version's three files, with the probe rows that show them to be whole."""

import io
from datetime import UTC, datetime
from importlib.metadata import version as installed
from platform import python_version

import joblib
import numpy as np

from evocp.arrays import Arrays
from evocp.errors import ErrorCode, EvocpError
from evocp.game.rules import Rules
from evocp.inference.request.fields import Role, field_names
from evocp.store.artifact import PIPELINE, Artifact, Weights, pack
from evocp.store.manifest import Comparison, Manifest, TrainedRecipe
from evocp.store.staleness import snapshot
from evocp.training.estimator import EvolutionRegressor
from evocp.training.learning import FittedLearner
from evocp.training.recipe import Recipe
from evocp.training.validation import ValidatedLearner

_AGREEMENT = 1e-7  # An output's unit is about a hundredth of the CP.
_LIBRARIES = ("evocp", "numpy", "scipy", "scikit-learn", "joblib")
_CHECKED_PROBES = 500
_STORED_PROBES = 32
_STORED_ANSWERS = 2_000


def version_files(
    recipe: Recipe, rules: Rules, validated: ValidatedLearner, comparisons: list[Comparison]
) -> dict[str, bytes]:
    fit, features, held_out = validated.fitted, validated.fitted.feature_set, validated.held_out
    diagnostics, to_draw = fit.learner.explain(fit.pipeline, fit.features, fit.target)
    to_draw["actual"] = held_out.actual[:_STORED_ANSWERS]
    to_draw["predicted"] = held_out.cp[:_STORED_ANSWERS]
    weights = Weights(
        regression=fit.learner.weights(fit.pipeline),
        features=features.arrays,
        intervals={"quantiles": validated.quantiles},
        probes=_probes(fit),
        report=to_draw,
        training=snapshot(features) | validated.fitted_rows,
    )
    parameters = fit.learner.parameters.model_dump()
    required = ["species", "cp", *features.required]
    used = [name for name in field_names(Role.CLUE) if name in features.fields]
    manifest = Manifest(
        created=datetime.now(UTC).replace(microsecond=0),
        recipe=TrainedRecipe(algorithm=recipe.algorithm, parameters=parameters, tuned=fit.tuned),
        seed=recipe.seed,
        data=validated.data,
        rules=rules.version,
        feature_set=features.name,
        features=features.feature_names,
        required_fields=required,
        optional_fields=[name for name in used if name not in required],
        libraries={"python": python_version()} | {name: installed(name) for name in _LIBRARIES},
        scores=validated.scores,
        comparisons=comparisons,
        diagnostics={"rows_fitted": len(fit.target)} | diagnostics,
        notes=validated.notes + fit.notes,
    )
    estimator = EvolutionRegressor(
        str(recipe.algorithm), parameters, features=features.required, seed=recipe.seed
    )
    joblib.dump(estimator.adopt(fit), stored := io.BytesIO(), compress=3)
    return pack(manifest, weights, stored.getvalue())


def replay_pipeline(artifact: Artifact) -> None:
    """Unpickling runs whatever model.joblib holds, so this is for stores that you trust."""
    content = artifact.content(PIPELINE)
    with artifact.reading(PIPELINE):
        stored = joblib.load(io.BytesIO(content))
        pipeline = stored.pipeline_ if artifact.format_version() > 1 else stored
        if not artifact.weights().replays(pipeline.predict):
            raise artifact.unavailable("its pipeline no longer gives the stored probe outputs")


def _probes(fit: FittedLearner) -> Arrays:
    """Some features and the pipeline's outputs, provided that the weights agree with it."""
    features = fit.features[:_CHECKED_PROBES]
    outputs = fit.pipeline.predict(features)
    if not np.allclose(fit.regression(features), outputs, rtol=0, atol=_AGREEMENT):
        detail = "The fit is numerically unstable: its weights and its pipeline disagree."
        raise EvocpError(ErrorCode.TRAINING_FAILED, f"{detail} Try milder parameters.")
    return {"features": features[:_STORED_PROBES], "outputs": outputs[:_STORED_PROBES]}
