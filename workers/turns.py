"""Keeping one model's results in the order of its versions."""

from sqlalchemy import select

from connector.speckle.projects import Model, Version
from service.commits import catch_up, find_watch
from service.leases import is_behind_another
from service.runtime import Service
from service.tables import Job
from workers.running import GiveBack, RunningJob, Skip


def take_turn(
    service: Service, job: RunningJob, model: Model, version: Version, last: Job | None
) -> None:
    """Returns only if it is this version's turn. `last` is the job that published last."""
    if job.row.lane is None:
        return
    with service.transaction() as session:
        watch = find_watch(session, model.project_id, model.id)
    if job.row.watch_id and watch is None:
        raise Skip("The watch was stopped.")
    if watch:
        # The webhook of an earlier version may be lost or late.
        catch_up(service, watch, model)
    with job.transaction(source_created_at=version.created_at) as session:
        must_wait = session.scalar(select(Job.id).where(Job.id == job.row.id, is_behind_another()))
    if must_wait:
        raise GiveBack
    if watch and watch.since and job.row.key and version.created_at < watch.since:
        raise Skip("This version is older than the watch.")
    if last and last.source_created_at and last.source_created_at > version.created_at:
        # Without a watch, someone who names an old version gets it, unless overtaken since.
        is_overtaken = last.finished_at is not None and last.finished_at > job.row.created_at
        if watch or is_overtaken:
            raise Skip(
                "The result of a newer version is published already. "
                "A trial run gives this version's estimate without publishing it."
            )
