"""Point clouds: finding walls, checking a model, and simulating a scan."""

from fastapi import APIRouter

from api.callers import Contributor, Reviewer, TheService
from api.shapes import JobOut, Limit, Offset, Page
from service import scans
from service.scans import CheckScan, FindWalls, Simulate

router = APIRouter(prefix="/api/v1/projects/{project}/scans", tags=["Scans"])


@router.get("")
def list_scans(
    service: TheService, member: Reviewer, limit: Limit = 50, offset: Offset = 0
) -> Page[JobOut]:
    """The project's scan jobs, newest first."""
    found, total = scans.list_scans(service, member, limit=limit, offset=offset)
    return Page(items=[JobOut.model_validate(job) for job in found], total=total)


@router.post("/walls", status_code=202)
def find_walls(service: TheService, member: Contributor, body: FindWalls) -> JobOut:
    """Find, classify and price the walls in a point cloud.

    The job's id is also its estimate's, and its result has the `file_id` of the walls.
    """
    return JobOut.model_validate(scans.start_finding_walls(service, member, body))


@router.post("/checks", status_code=202)
def check_scan(service: TheService, member: Contributor, body: CheckScan) -> JobOut:
    """Give each wall of a model a verdict, and sum the cost by verdict.

    The job's id is also that of an estimate whose walls have the verdicts. Its result has the
    sums under `scan`, and `enrichment_id` is the job that publishes the verdicts.
    """
    return JobOut.model_validate(scans.start_check(service, member, body))


@router.post("/simulations", status_code=202)
def simulate_scan(service: TheService, member: Contributor, body: Simulate) -> JobOut:
    """Scan a model with a virtual scanner. The job's result has the `file_id` of a LAZ file."""
    return JobOut.model_validate(scans.start_simulation(service, member, body))
