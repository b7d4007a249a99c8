"""Training in a child process, so that the caller never loads scikit-learn.

The child (worker.py) reads one `TrainingRequest` as JSON, and writes a `ProgressReport` a line.
Between them it writes empty lines, and exits once nobody reads them, so it never outlives its
parent.
"""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, ConfigDict, Field, with_config

from evocp.errors import ErrorCode
from evocp.inference.request.fields import STRICT, Pokemon, Whole
from evocp.settings import Settings
from evocp.training.recipe import Recipe

_POLL_SECONDS = 0.1


@with_config(STRICT | ConfigDict(json_schema_extra=None))
class ObservedEvolution(Pokemon):
    """One evolution that a player saw. One that lacks a CP is left out and listed."""

    cp_new: NotRequired[Annotated[Whole | None, Field(description="CP after evolving.")]]
    hp_new: NotRequired[Annotated[Whole | None, Field(description="HP after evolving.")]]


class TrainingRequest(BaseModel):
    store: Path
    rules: Path | None
    outcomes: Path | None
    recipes: list[Recipe] = []
    heal: bool = False
    """Refit the tables unattended, in place of any recipe."""
    rows: list[ObservedEvolution] | None = None
    in_background: bool = False
    """Yield the processor to a server on the same machine."""
    memory_mib: int | None = None

    @classmethod
    def under(cls, settings: Settings, **work: Any) -> "TrainingRequest":
        """For a server's own child."""
        places = settings.model_dump(include={"store", "rules", "outcomes"})
        return cls(**places, in_background=True, memory_mib=settings.job_memory_mib, **work)


class ProgressReport(BaseModel):
    name: str
    done: float = 0
    step: str = ""
    version: int | None = None
    """Once it is stored. An `error` beside it is the gate's refusal."""
    is_live: bool = False
    left_out: list[str] = []
    notes: list[str] = []
    error: tuple[ErrorCode, str] | None = None


@contextmanager
def start_child(
    request: TrainingRequest, should_stop: Callable[[], object] = lambda: False
) -> Iterator[Iterator[ProgressReport]]:
    """Gives its reports. Once it `should_stop` it ends, unless it has begun to store a version."""
    # -P keeps the working directory, which anyone may have filled, off the import path.
    command = [sys.executable, "-P", "-m", "evocp.jobs.worker"]
    pipe, is_over = subprocess.PIPE, threading.Event()

    def watch() -> None:
        while not is_over.wait(_POLL_SECONDS):
            if should_stop():
                process.terminate()

    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        assert process.stdin
        threading.Thread(target=watch, daemon=True).start()
        try:
            with suppress(BrokenPipeError):  # Its reports will tell how it ended.
                process.stdin.write(request.model_dump_json().encode())
                process.stdin.close()
            yield _reports(process)
        finally:
            is_over.set()
            process.kill()


def _reports(process: "subprocess.Popen[bytes]") -> Iterator[ProgressReport]:
    """Until the child ends. One that dies without a word gets an error said for it."""
    assert process.stdout
    for line in process.stdout:
        if line.endswith(b"}\n"):
            yield ProgressReport.model_validate_json(line)
    if status := process.wait():
        detail = f"The training process ended unexpectedly, with status {status}."
        yield ProgressReport(name="", error=(ErrorCode.TRAINING_FAILED, detail))
