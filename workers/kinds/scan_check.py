"""Check a scan against a model. An enrichment then publishes the verdicts, in the model's order."""

from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

from connector.speckle.projects import get_model
from models.scanning.alignment import Placement
from models.scanning.check import check_scan
from models.scanning.checked import verdict_line, with_verdicts
from service.choices import Configuration
from service.coding import wants_openings
from service.enrichments import configuration_of, configuration_of_request
from service.jobs import ENRICH, add_job
from service.reruns import lane_of
from service.runtime import Service
from service.tables import new_id
from workers import reports
from workers.estimating import estimate_walls, stored_estimate
from workers.running import RunningJob
from workers.scanning import job_cloud, job_model


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    row, request = job.row, job.row.request
    if row.result:  # an earlier attempt got as far as storing it
        return row.result
    chosen = _configuration(service, job)
    openings = wants_openings(service, chosen)
    walls, shapes = job_model(service, job, job.within(0, 0.15), openings=openings)
    cloud = job_cloud(service, job, job.within(0.15, 0.3))
    placement = request["placement"] and Placement(*request["placement"])
    check = check_scan(cloud, walls, shapes, placement, job.within(0.3, 0.9))
    check = replace(check, facts={"id": row.id, "cloud": request["cloud"]} | check.facts)

    made_from = {"file": request["model"]}
    if row.source_version_id:
        made_from = {"model": request["model"], "version": row.source_version_id}
    estimate = with_verdicts(estimate_walls(service, job, walls, chosen, **made_from), check)
    facts = estimate.summary()
    enrichment_id = new_id() if request["publish"] else None
    result = reports.job_result(estimate, (), None, None) | {
        "headline": verdict_line(facts),
        "scan": facts["scan"],
        "enrichment_id": enrichment_id,
    }
    with job.transaction(result=result) as session:
        session.merge(stored_estimate(job, row.model_id or "", request["model"], chosen, estimate))
        if enrichment_id:
            _queue_enrichment(session, job, enrichment_id)
    return result


def _configuration(service: Service, job: RunningJob) -> Configuration:
    row = job.row
    if row.model_id is None:
        return configuration_of_request(service, row.project_id, row.request, is_public=True)
    model = get_model(service.speckle, row.project_id, row.model_id)
    return configuration_of(service, model, row.request)


def _queue_enrichment(session: Session, job: RunningJob, enrichment_id: str) -> None:
    row = job.row
    add_job(
        session,
        ENRICH,
        row.project_id,
        id=enrichment_id,
        request={key: row.request[key] for key in ("changes", "pinned")},
        requested_by=row.requested_by,
        model_id=row.model_id,
        source_version_id=row.source_version_id,
        source_created_at=row.source_created_at,
        lane=lane_of(row.project_id, row.model_id or ""),
    )
