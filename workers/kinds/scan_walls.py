"""Find the walls in a point cloud, classify and price them, and publish them if asked to."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from connector.files.scan_results import write_walls
from connector.speckle.as_built import ScannedWalls
from connector.speckle.projects import ensure_model
from models.scanning.as_built import AsBuilt
from models.scanning.survey import find_walls
from service import files
from service.enrichments import configuration_of_request
from service.runtime import Service
from workers import reports
from workers.estimating import estimate_walls, stored_estimate
from workers.publishing import publish_once
from workers.running import RunningJob
from workers.scanning import job_cloud


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request, project_id = job.row.request, job.row.project_id
    found = find_walls(job_cloud(service, job, job.within(0, 0.25)), job.within(0.25, 0.6))
    target = request["target"] and ensure_model(service.speckle, project_id, request["target"])
    chosen = configuration_of_request(
        service, project_id, request, is_public=not target or target.is_public
    )
    estimate = estimate_walls(service, job, found.table(), chosen, file=request["cloud"])
    result = reports.job_result(estimate, found.notes, None, None)
    result |= {"found": found.summary(), "file_id": _store_walls(service, job, found)}
    if not target:
        with job.transaction() as session:
            session.merge(stored_estimate(job, "", request["cloud"], chosen, estimate))
        return result

    job.progress("publishing", 0.75)
    job.record(model_id=target.id)
    costs = result["costs_published"] = chosen.costs_published
    parents = [request["cloud_version_id"]] if "cloud_version_id" in request else []
    source = ScannedWalls(service.speckle, project_id, found, parents)
    staged = reports.stage(source, estimate, None, target.id, costs=costs)
    stored = stored_estimate(job, target.id, target.name, chosen, estimate)
    return publish_once(service, job, staged, target.id, result, stored)


def _store_walls(service: Service, job: RunningJob, found: AsBuilt) -> str:
    job.record()
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, f"walls.{job.row.request['format']}")
        write_walls(found, path)
        with path.open("rb") as content:
            return files.store_file(service, job.member, path.name, content).id
