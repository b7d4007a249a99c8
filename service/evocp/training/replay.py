"""Replaying a version's probe rows through its pipeline: the only place that unpickles."""

import io

import joblib

from evocp.store.artifact import PIPELINE, Artifact


def replay_pipeline(artifact: Artifact) -> None:
    """Unpickling runs whatever the file holds, so this is for stores that you trust."""
    content = artifact.content(PIPELINE)
    with artifact.reading(PIPELINE):
        if not artifact.weights().replays(joblib.load(io.BytesIO(content)).predict):
            raise artifact.unavailable("its pipeline no longer gives the stored probe outputs")
