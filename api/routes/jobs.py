from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from api.callers import Projects, TheDoor, TheService, Token, member_of_owner
from api.requests import ModelRequest
from api.shapes import JobOut, Limit, Offset, Page
from connector.speckle.addresses import parse_address
from service import jobs
from service.access import Member
from service.enrichments import request_enrichment
from service.tables import State

router = APIRouter(prefix="/api/v1/jobs", tags=["Jobs"])


class JobRequest(ModelRequest):
    dry_run: bool = Field(default=False, description="Work out the estimate; publish nothing.")


def _member(job_id: str, service: TheService, door: TheDoor, token: Token) -> Member:
    return member_of_owner(door, token, jobs.project_of_job(service, job_id), jobs.NO_JOB)


OfJob = Annotated[Member, Depends(_member)]


@router.post("", status_code=202)
def create_job(service: TheService, door: TheDoor, token: Token, body: JobRequest) -> JobOut:
    """Enrich one version, the latest unless the address names one. Asking twice gives one job."""
    address = parse_address(body.url, service.speckle.url)
    member = door.member(token, address.project_id)
    job = request_enrichment(service, member, address, body.changes(), dry_run=body.dry_run)
    return JobOut.model_validate(job)


@router.get("")
def list_jobs(
    service: TheService,
    projects: Projects,
    model: Annotated[str | None, Query(description="A Speckle model's id.")] = None,
    watch: str | None = None,
    state: State | None = None,
    kind: str | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[JobOut]:
    """The jobs of your projects, newest first."""
    filters = {"model_id": model, "watch_id": watch, "state": state, "kind": kind}
    found, total = jobs.list_jobs(service, projects, limit=limit, offset=offset, **filters)
    return Page(items=[JobOut.model_validate(job) for job in found], total=total)


@router.get("/{job_id}")
def get_job(service: TheService, member: OfJob, job_id: str) -> JobOut:
    """A job's state and progress, and when it has ended, its result or the reason for none."""
    return JobOut.model_validate(jobs.get_job(service, member, job_id))


@router.post("/{job_id}/retry", status_code=202)
def retry_job(service: TheService, member: OfJob, job_id: str) -> JobOut:
    """Queue a failed or cancelled job again."""
    return JobOut.model_validate(jobs.retry_job(service, member, job_id))


@router.post("/{job_id}/cancel")
def cancel_job(service: TheService, member: OfJob, job_id: str) -> JobOut:
    """Stop a job that has not begun to publish."""
    return JobOut.model_validate(jobs.cancel_job(service, member, job_id))
