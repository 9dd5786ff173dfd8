"""A project's jobs, and files that were uploaded for one or written by one."""

from fastapi import APIRouter, Response

from api.pages.paging import Paging
from api.pages.visitors import AsContributor, AsReviewer
from api.shapes import download
from service import files, jobs
from service.tables import State
from service.watches import list_watches

router = APIRouter(prefix="/projects/{project}")


@router.get("/jobs")
def jobs_page(
    here: AsReviewer, pages: Paging, state: State | None = None, model: str | None = None
) -> Response:
    project_ids = [here.member.project_id]
    found, total = jobs.list_jobs(
        here.service,
        project_ids,
        limit=pages.limit,
        offset=pages.offset,
        state=state,
        model_id=model,
    )
    names = {one.model_id: one.model_name for one in list_watches(here.service, project_ids)[0]}
    return here.page("jobs.html", jobs=found, total=total, pages=pages, state=state, names=names)


@router.get("/jobs/{job_id}")
def job_page(here: AsReviewer, job_id: str) -> Response:
    return here.page("job.html", job=jobs.get_job(here.service, here.member, job_id))


@router.post("/jobs/{job_id}/retry")
def retry_job(here: AsContributor, job_id: str) -> Response:
    job = jobs.retry_job(here.service, here.member, job_id)
    return here.go(f"{here.base}/jobs/{job.id}", "The job is queued again.")


@router.post("/jobs/{job_id}/cancel")
def cancel_job(here: AsContributor, job_id: str) -> Response:
    job = jobs.cancel_job(here.service, here.member, job_id)
    return here.go(f"{here.base}/jobs/{job.id}", "The job is cancelled.")


@router.get("/files/{file_id}")
def download_file(here: AsReviewer, file_id: str) -> Response:
    file = files.get_file(here.service, here.member, file_id)
    return download(file.name, files.read_parts(here.service, file))
