"""Training in a child process, so that the caller never loads scikit-learn.

The child (worker.py) reads one `TrainingRequest` as JSON, and writes a `ProgressReport` a line.
Between them it writes empty lines, and exits once nobody reads them, so it never outlives its
parent.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, ConfigDict, Field, with_config

from evocp.errors import ErrorCode
from evocp.inference.request.fields import STRICT, Pokemon, Whole
from evocp.settings import Settings
from evocp.training.recipe import Recipe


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


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process

    def reports(self) -> Iterator[ProgressReport]:
        """Until the child ends. One that dies without a word gets an error said for it."""
        assert self._process.stdout
        for line in self._process.stdout:
            if line.endswith(b"}\n"):
                yield ProgressReport.model_validate_json(line)
        if status := self._process.wait():
            detail = f"The training process ended unexpectedly, with status {status}."
            yield ProgressReport(name="", error=(ErrorCode.TRAINING_FAILED, detail))

    def stop(self) -> None:
        """End it at once, unless it has begun to store its version: then it finishes."""
        self._process.terminate()


@contextmanager
def start_child(request: TrainingRequest) -> Iterator[Child]:
    # -P keeps the working directory, which anyone may have filled, off the import path.
    command = [sys.executable, "-P", "-m", "evocp.jobs.worker"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        assert process.stdin
        try:
            with suppress(BrokenPipeError):  # `reports` will tell how it ended.
                process.stdin.write(request.model_dump_json().encode())
                process.stdin.close()
            yield Child(process)
        finally:
            process.kill()
