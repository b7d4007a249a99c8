"""/v1/jobs: training."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ConfigDict, Field

from evocp.api.admin import admin_router
from evocp.api.direct import json_response
from evocp.api.problems import declares
from evocp.api.service import Service
from evocp.training.child import ObservedEvolution
from evocp.training.jobs import Job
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


def job_routes(service: Service) -> APIRouter:
    router = admin_router(service.settings, "jobs")

    @router.post("/v1/jobs", status_code=202, response_model=Job, responses=declares(400, 413, 429))
    async def start_job(body: JobRequest) -> Response:
        """Queue a training job. It runs in a process of its own."""
        recipe = Recipe(**body.model_dump(exclude={"rows"}))
        job = await run_in_threadpool(service.jobs.submit, recipe, body.rows)
        response = json_response(job, 202)
        response.headers["Location"] = f"/v1/jobs/{job.id}"
        return response

    @router.get("/v1/jobs/{id}")
    async def get_job(id: JobId) -> Job:
        """A job's progress or outcome."""
        return await run_in_threadpool(service.jobs.get, id)

    @router.delete("/v1/jobs/{id}")
    async def cancel_job(id: JobId) -> Job:
        """Cancel a job. One that has already ended is returned as it is."""
        return await run_in_threadpool(service.jobs.cancel, id)

    return router
