"""The child process that child.py starts."""

import os
import signal
import sys
import threading
import time

from evocp.datasets.observations import observe
from evocp.errors import ErrorCode, EvocpError
from evocp.inference.model_id import FORMULA
from evocp.inference.request.batch import batch_of
from evocp.jobs.child import ProgressReport, TrainingRequest
from evocp.store.registry import Registry
from evocp.store.versions import Store
from evocp.training.recipe import Recipe

_LISTED_ROWS = 100
_HEARTBEAT_SECONDS = 0.1
_writing = threading.Lock()


def main() -> None:
    request = TrainingRequest.model_validate_json(sys.stdin.buffer.read())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if request.in_background and hasattr(os, "nice"):
        os.nice(10)
    registry = Registry(Store(request.store, request.rules, request.outcomes))
    name = FORMULA
    try:
        if request.heal:
            _heal(request, registry)
        for recipe in request.recipes:
            name = recipe.model_name
            _train(request, registry, recipe)
    except EvocpError as error:
        _send(ProgressReport(name=name, error=(error.code, error.detail)))
    except MemoryError:
        detail = (
            f"The job needs more than {request.memory_mib} MiB (EVOCP_JOB_MEMORY_MIB). "
            "Use fewer rows or simpler parameters, or run `evocp train` elsewhere."
        )
        _send(ProgressReport(name=name, error=(ErrorCode.TRAINING_FAILED, detail)))


def _heal(request: TrainingRequest, registry: Registry) -> None:
    from evocp.outcomes.fitting.refit import heal

    _limit_memory(request.memory_mib)
    _send(ProgressReport(name=FORMULA, notes=heal(registry)[:_LISTED_ROWS]))


def _train(request: TrainingRequest, registry: Registry, recipe: Recipe) -> None:
    # Loaded only once this process is sure to end with its parent, and has lowered its priority.
    from joblib import parallel_config

    from evocp.training.trainer import STORING, train

    _limit_memory(request.memory_mib)
    name, observations = recipe.model_name, None
    if request.rows is not None:
        observations = observe(registry.rules, batch_of(request.rows), recipe.features)

    def progress(done: float, step: str) -> None:
        if done >= STORING:  # A job must not read as cancelled once its version may exist.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _send(ProgressReport(name=name, done=done, step=step))

    with parallel_config(backend="threading"):  # Processes would survive this one's being killed.
        id, left_out, notes, refusal = train(recipe, registry, observations, progress)
    _send(
        ProgressReport(
            name=name,
            done=1,
            step="Stored",
            version=id.version,
            is_live=registry.store.live_version(name) == id.version,
            left_out=left_out[:_LISTED_ROWS],
            notes=notes,
            error=(refusal.code, refusal.detail) if refusal else None,
        )
    )


def _limit_memory(mebibytes: int | None) -> None:
    """So that too large a job fails alone, and does not have the whole container killed."""
    if mebibytes and sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * 2**20,) * 2)


def _send(report: ProgressReport | None) -> None:
    line = report.model_dump_json().encode() if report else b""
    with _writing:
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()


def _exit_with_parent() -> None:
    """Waiting on standard input would be simpler, but on Windows that deadlocks loading SciPy."""
    try:
        while True:
            time.sleep(_HEARTBEAT_SECONDS)
            _send(None)
    except OSError:
        os._exit(1)


if __name__ == "__main__":
    main()
    with _writing:  # The heartbeat must not be halfway through a write as Python shuts down.
        os._exit(0)
