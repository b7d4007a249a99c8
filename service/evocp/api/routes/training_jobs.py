"""/v1/jobs: training."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import ConfigDict, Field

from evocp.api.dependencies import ServiceDep, require_admin
from evocp.api.problems import ADMIN_ERRORS, BODY_STATUSES, declares
from evocp.api.transport.routing import StrictRoute
from evocp.jobs.child import ObservedEvolution
from evocp.jobs.job_queue import Job
from evocp.store.manifest import Record
from evocp.training.recipe import Recipe

JobId = Annotated[str, Path(description="As `start_job` returned it.")]


def _for_clients(schema: dict[str, Any]) -> None:
    schema["examples"] = [{"algorithm": "svr", "parameters": {"C": 10}}]
    for field in schema["properties"].values():
        field.pop("default", None)  # Some generators make a field with a default required.


class JobRequest(Recipe):
    """A recipe and, to train on them instead of simulated ones, observed evolutions."""

    model_config = ConfigDict(json_schema_extra=_for_clients)

    rows: Annotated[list[ObservedEvolution], Field(min_length=3, fail_fast=True)] | None = None


class JobList(Record):
    """The newest first."""

    jobs: list[Job]


router = APIRouter(
    route_class=StrictRoute,
    tags=["jobs"],
    dependencies=[Depends(require_admin)],
    responses=ADMIN_ERRORS,
)


@router.post("/v1/jobs", status_code=202, responses=declares(429, *BODY_STATUSES))
def start_job(service: ServiceDep, body: JobRequest, request: Request, response: Response) -> Job:
    """Queue a training job. It runs in a process of its own."""
    job = service.jobs.submit(Recipe(**body.model_dump(exclude={"rows"})), body.rows)
    response.headers["Location"] = f"{request.url.path}/{job.id}"
    return job


@router.get("/v1/jobs")
def list_jobs(service: ServiceDep) -> JobList:
    """The jobs that the store remembers."""
    return JobList(jobs=service.jobs.latest())


@router.get("/v1/jobs/{id}")
def get_job(service: ServiceDep, id: JobId) -> Job:
    """A job's progress or outcome."""
    return service.jobs.get(id)


@router.delete("/v1/jobs/{id}")
def cancel_job(service: ServiceDep, id: JobId) -> Job:
    """Cancel a job. One that has already ended is returned as it is."""
    return service.jobs.cancel(id)
