"""Creating a job's version exactly once, though Speckle cannot tell a repeat from a new one."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from connector.speckle.projects import get_model, version_pages
from models.errors import NotFound, Unavailable
from service.runtime import Service
from service.tables import Row
from workers.running import RunningJob

if TYPE_CHECKING:
    from connector.speckle.source import Staged

CLOCK_SKEW = timedelta(hours=1)


def publish_once(
    service: Service,
    job: RunningJob,
    staged: "Staged",
    model_id: str,
    result: Mapping[str, Any],
    *rows: Row,
) -> dict[str, Any]:
    """Publish, and return the job's result. `rows` are stored first, in case the worker dies."""
    if recover_version(service, job):  # an earlier attempt's call has come through after all
        return job.row.result
    result = {**result, "target_model_id": model_id, "ingestion_id": staged.ingestion_id}
    # The last lease check: a worker that has lost the job ends here.
    with job.transaction(staged=[*job.row.staged, staged.reference], result=result) as session:
        for row in rows:
            session.merge(row)
    job.row.version_id = staged.publish()
    return result


def recover_version(service: Service, job: RunningJob) -> bool:
    """Look for a version that an earlier attempt made without living to record it."""
    if not job.row.staged:
        return False
    _withdraw_ingestion(service, job)
    try:
        target = get_model(service.speckle, job.row.project_id, job.row.result["target_model_id"])
    except NotFound:
        return False
    for page in version_pages(service.speckle, target):
        for version in page:
            if version.reference in job.row.staged:
                job.row.version_id = version.id
                return True
        if page[-1].created_at < job.row.created_at - CLOCK_SKEW:
            break
    return False


def _withdraw_ingestion(service: Service, job: RunningJob) -> None:
    """One that an earlier attempt left open could make its version after this attempt's."""
    if ingestion_id := job.row.result.get("ingestion_id"):
        from connector.speckle.bundle.ingestion import withdraw

        if withdraw(service.speckle, job.row.project_id, ingestion_id):
            raise Unavailable("An earlier attempt's upload was still open, and has been ended.")
