"""Training jobs, shared through the store by every worker of every server that uses it.

A job is `<id>.json`, written only by the worker that took it. That worker holds `<id>.lock` until
the job ends, so an unfinished job whose lock is free was cut off. `<id>.cancel` asks it to stop.
"""

import logging
import os
import re
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import Field, ValidationError

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.files import write_whole
from evocp.inference.model_id import ModelId
from evocp.jobs.child import ObservedEvolution, ProgressReport, TrainingRequest, start_child
from evocp.settings import Settings
from evocp.store.manifest import Record
from evocp.store.versions import Store
from evocp.training.recipe import Recipe

_ID = re.compile(r"[0-9a-f]{24}")
_POLL_SECONDS = 0.1
_KEPT_JOBS = 200
_CUT_OFF = "The server stopped before the job ended."

logger = logging.getLogger(__name__)


class JobStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(Record):
    """A training job. Poll it until its status is neither `queued` nor `running`."""

    id: str
    name: str = Field(description="The model being trained.")
    created: datetime
    status: JobStatus = JobStatus.QUEUED
    progress: float = Field(default=0, description="From 0 to 1.")
    step: str = Field(default="Waiting", description="What it is doing.")
    model: str | None = Field(default=None, description="The stored `name:version`.")
    is_live: bool = Field(default=False, description="Whether the job made it live.")
    left_out: list[str] = Field(default=[], description="The first 100 unused rows, with reasons.")
    notes: list[str] = Field(default=[], description="For `formula`: which stats changed.")
    error: str | None = None

    @property
    def is_active(self) -> bool:
        return self.status in (JobStatus.QUEUED, JobStatus.RUNNING)

    def ended(self, status: JobStatus, error: str | None = None) -> "Job":
        return self.model_copy(update={"status": status, "step": "Ended", "error": error})


class JobQueue:
    """Runs one job at a time for the whole store, oldest first."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._folder = store.root / ".jobs"
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def submit(self, recipe: Recipe, rows: list[ObservedEvolution] | None) -> Job:
        recipe.check(observed=rows is not None)
        request = TrainingRequest.under(self._settings, recipes=[recipe], rows=rows)
        with self._store.locked(".jobs.lock"):
            self._folder.mkdir(exist_ok=True)
            active = self._active()
            if len(active) >= self._settings.job_queue:
                detail = f"{self._settings.job_queue} jobs are queued or running. Try again later."
                raise EvocpError(ErrorCode.QUEUE_FULL, detail)
            self._forget_old(active)
            id = f"{time.time_ns():016x}{os.urandom(4).hex()}"
            job = Job(id=id, name=recipe.model_name, created=datetime.now(UTC))
            lock = FileLock(self._path(id, "lock"), thread_local=False)
            lock.acquire()
            self._save(job)
            thread = threading.Thread(target=self._own, args=(job, request, lock), daemon=True)
            self._threads = [thread, *filter(threading.Thread.is_alive, self._threads)]
            thread.start()
        return job

    def get(self, id: str) -> Job:
        job = self._read(id)
        if job.is_active and not self._is_owned(id):
            job = self._read(id)  # It may have ended properly in between.
            if job.is_active:
                job = job.ended(JobStatus.FAILED, _CUT_OFF)
                self._try_save(job)
        return job

    def latest(self) -> list[Job]:
        """The newest first."""
        jobs = []
        for path in sorted(self._folder.glob("*.json"), reverse=True):
            with suppress(EvocpError):
                jobs.append(self.get(path.stem))
        return jobs

    def cancel(self, id: str) -> Job:
        """Stop a job, and return it once it has ended. One that already has stays as it is."""
        if self.get(id).is_active:
            with self._store.locked(".jobs.lock"):
                self._path(id, "cancel").touch()
        deadline = time.monotonic() + 5
        while (job := self.get(id)).is_active and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS / 2)
        return job

    def close(self) -> None:
        """End this worker's jobs as failed."""
        self._closing.set()
        for thread in self._threads:
            thread.join()

    def _own(self, job: Job, request: TrainingRequest, lock: BaseFileLock) -> None:
        try:
            while not (stopped := self._stopped(job)) and self._active()[:1] != [job.id]:
                time.sleep(_POLL_SECONDS)
            job = stopped or self._run(job, request)
        except OSError as error:
            job = job.ended(JobStatus.FAILED, f"The job could not run: {error.strerror}.")
        finally:
            self._try_save(job)
            lock.release()
        result = job.error or f"{job.model or job.name}{', which is live' * job.is_live}"
        logger.info("Job %s %s: %s", job.id, job.status, result)

    def _run(self, job: Job, request: TrainingRequest) -> Job:
        job = job.model_copy(update={"status": JobStatus.RUNNING, "step": "Starting"})
        self._save(job)
        deadline = time.monotonic() + self._settings.job_seconds
        with start_child(request, partial(self._stopped, job, deadline)) as reports:
            for report in reports:
                if report.error and report.version is None:
                    failed = job.ended(JobStatus.FAILED, report.error[1])
                    return self._stopped(job, deadline) or failed
                job = _advanced(job, report)
                if not job.is_active:
                    break
                self._save(job)
        return job

    def _stopped(self, job: Job, deadline: float = float("inf")) -> Job | None:
        """The job as it ends, if something wants it to."""
        if self._path(job.id, "cancel").exists():
            return job.ended(JobStatus.CANCELLED)
        if self._closing.is_set():
            return job.ended(JobStatus.FAILED, _CUT_OFF)
        if time.monotonic() > deadline:
            limit = f"{self._settings.job_seconds:g} s (EVOCP_JOB_SECONDS)"
            return job.ended(JobStatus.FAILED, f"The job passed its time limit of {limit}.")
        return None

    def _active(self) -> list[str]:
        return [job.id for job in reversed(self.latest()) if job.is_active]

    def _is_owned(self, id: str) -> bool:
        try:
            with FileLock(self._path(id, "lock"), timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # Nobody can own a job in a store that cannot be written.
            return False

    def _forget_old(self, active: list[str]) -> None:
        old = {path.stem for path in sorted(self._folder.glob("*.json"))[:-_KEPT_JOBS]}
        for id in old.difference(active):
            for path in self._folder.glob(f"{id}.*"):
                path.unlink()

    def _read(self, id: str) -> Job:
        if _ID.fullmatch(id):
            with suppress(OSError, ValidationError):
                return Job.model_validate_json(self._path(id, "json").read_bytes())
        raise EvocpError(ErrorCode.UNKNOWN_JOB, f"There is no job '{shorten(id)}'.")

    def _save(self, job: Job) -> None:
        write_whole(self._path(job.id, "json"), [job.model_dump_json().encode()])

    def _try_save(self, job: Job) -> None:
        with suppress(OSError):  # Left unsaved, a job reads as cut off.
            self._save(job)

    def _path(self, id: str, kind: str) -> Path:
        return self._folder / f"{id}.{kind}"


def _advanced(job: Job, report: ProgressReport) -> Job:
    job = job.model_copy(update={"progress": report.done, "step": report.step})
    if report.version is None:
        return job
    stored = {"model": str(ModelId(report.name, report.version)), "left_out": report.left_out}
    job = job.model_copy(update=stored | {"is_live": report.is_live, "notes": report.notes})
    if report.error:
        return job.ended(JobStatus.FAILED, report.error[1])
    return job.ended(JobStatus.SUCCEEDED)
