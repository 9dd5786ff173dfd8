"""The main job: pull a version, classify and price its walls, and publish the result."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import pandas as pd

from connector.speckle.as_built import ScannedWalls
from connector.speckle.producers.takeoff import NoWalls
from connector.speckle.projects import Version, ensure_model, get_model
from connector.speckle.source import Source, pull
from models.costing.change import compare
from models.costing.estimate import Estimate
from models.scanning.checked import with_verdicts
from service.choices import Configuration
from service.coding import classifier_notes, wants_openings
from service.enrichments import TARGET_PREFIX, configuration_of, find_version, last_published
from service.estimates import load_estimate
from service.outturns import expected_outturn
from service.runtime import Service
from service.scans import latest_check
from workers import reports
from workers.estimating import estimate_walls, stored_estimate
from workers.publishing import publish_once
from workers.running import RunningJob, Skip
from workers.turns import take_turn


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    model = get_model(service.speckle, job.row.project_id, job.row.model_id or "")
    version = find_version(service, model, job.row.source_version_id)
    last = last_published(service, model)
    take_turn(service, job, model, version, last[0] if last else None)
    configuration = configuration_of(service, model, job.row.request)

    job.progress("pulling", 0)
    source = pull(
        service.speckle,
        version,
        service.settings.cache,
        job.within(0, 0.6),
        openings=wants_openings(service, configuration),
    )
    with closing(source), ThreadPoolExecutor(1) as aside:
        measured = _walls_of(service, job, source, version)
        target = None
        if not job.row.request.get("dry_run"):
            # Every call costs Speckle a password check, so these run while the walls are priced.
            name = TARGET_PREFIX + model.name
            target = aside.submit(ensure_model, service.speckle, model.project_id, name)
        estimate = _estimate(service, job, measured.walls, version, configuration)
        before = load_estimate(service, last[0].id) if last else None
        if last and before and last[0].source_version_id == version.id and job.row.watch_id:
            _skip_if_unchanged(before, last[1], estimate, configuration)
        change = compare(before, estimate) if before else None
        baseline = configuration.baseline and load_estimate(service, configuration.baseline)
        notes = [*measured.notes, *classifier_notes(service, configuration, measured.walls)]
        result = reports.job_result(
            estimate, notes, change, compare(baseline, estimate) if baseline else None
        )
        result["forecast"] = expected_outturn(service, configuration, estimate)
        stored = stored_estimate(job, model.id, model.name, configuration, estimate)
        if target is None:
            with job.transaction() as session:
                session.merge(stored)
            return result

        job.progress("publishing", 0.75)
        costs = configuration.costs_published
        enriched = target.result()
        staged = reports.stage(measured, estimate, change, enriched.id, costs=costs)
        result["costs_published"] = costs
        return publish_once(service, job, staged, enriched.id, result, stored)


def _walls_of(
    service: Service, job: RunningJob, source: Source, version: Version
) -> Source | ScannedWalls:
    """A version that holds a point cloud and no walls stands for the walls in the cloud."""
    try:
        source.walls  # noqa: B018 (reading them is the test)
    except NoWalls:
        if not source.has_points:
            raise
        from workers.scanning import scanned_walls

        return scanned_walls(service, job, source, version)
    return source


def _estimate(
    service: Service, job: RunningJob, walls: pd.DataFrame, version: Version, chosen: Configuration
) -> Estimate:
    made_from = {"model": version.model_name, "version": version.id}
    estimate = estimate_walls(service, job, walls, chosen, **made_from)
    check = latest_check(service, version)
    return with_verdicts(estimate, check) if check else estimate


def _skip_if_unchanged(
    before: Estimate, earlier: Configuration, estimate: Estimate, configuration: Configuration
) -> None:
    """Decisions belong to the project, and most do not touch every one of its models."""
    same_but_for_decisions = earlier.model_copy(update={"decisions": configuration.decisions})
    if same_but_for_decisions == configuration and before.walls.equals(estimate.walls):
        raise Skip("The result is the same as the one that is published.")
