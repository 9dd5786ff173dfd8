"""Which job runs next, and who holds it. Every step is one conditional update."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, exists, func, or_, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased

from service.runtime import Service
from service.tables import Job, Project, State, now

CANDIDATES = 8


class LeaseLost(BaseException):
    """The job was cancelled or given to another worker.

    No `Exception`, so that code which forgives one odd wall cannot swallow it.
    """


def later(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)


def is_behind_another() -> ColumnElement[bool]:
    """An earlier version of the job's model has yet to run."""
    other = aliased(Job)
    earlier = select(other.id).where(
        other.lane == Job.lane,
        other.state == State.QUEUED,
        other.source_created_at <= Job.source_created_at,
        or_(other.source_created_at < Job.source_created_at, other.created_at < Job.created_at),
    )
    # With EXISTS, PostgreSQL compares every pair in a lane; this is one look-up in the index.
    return earlier.order_by(other.source_created_at).limit(1).scalar_subquery().is_not(None)


def is_ready() -> ColumnElement[bool]:
    other = aliased(Job)
    lane_is_taken = exists().where(other.lane == Job.lane, other.state == State.RUNNING)
    return and_(
        Job.state == State.QUEUED, Job.due_at <= now(), ~lane_is_taken, ~is_behind_another()
    )


def count_ready(service: Service, queue: str, most: int) -> int:
    with service.transaction() as session:
        ready = select(Job.id).where(Job.queue == queue, is_ready()).limit(most)
        return len(session.scalars(ready).all())


def claim_next(service: Service, *among: ColumnElement[bool]) -> Job | None:
    """Projects take turns: the one with the fewest jobs running, then the longest unserved."""
    busy = (
        select(Job.project_id, func.count().label("running"))
        .where(Job.state == State.RUNNING)
        .group_by(Job.project_id)
        .subquery()
    )
    ready = (
        select(Job.id)
        .outerjoin(Project, Project.id == Job.project_id)
        .outerjoin(busy, busy.c.project_id == Job.project_id)
        .where(is_ready(), *among)
        .order_by(busy.c.running.nulls_first(), Project.served_at.nulls_first(), Job.created_at)
        .limit(CANDIDATES)
    )
    with service.transaction() as session:
        candidates = session.scalars(ready).all()
    return next(filter(None, (_claim(service, job_id) for job_id in candidates)), None)


def _claim(service: Service, job_id: str) -> Job | None:
    claim = update(Job).where(Job.id == job_id, is_ready())
    claim = claim.values(
        state=State.RUNNING,
        attempts=Job.attempts + 1,
        lease_until=later(service.settings.lease_s),
        started_at=now(),
        stage=None,
        progress=0,
    )
    try:
        with service.transaction() as session:
            job = session.scalar(claim.returning(Job))
            if job:
                served = update(Project).where(Project.id == job.project_id)
                session.execute(served.values(served_at=now()))
            return job
    except IntegrityError:  # another worker took the lane in the same moment
        return None


def write_under_lease(session: Session, job: Job, **values: Any) -> None:
    held = update(Job).where(
        Job.id == job.id, Job.attempts == job.attempts, Job.state == State.RUNNING
    )
    if session.scalar(held.values(**values).returning(Job.id)) is None:
        raise LeaseLost


def reclaim_expired(service: Service) -> None:
    """Queue again what silent workers held. The next claim decides whether to give up."""
    expired = (Job.state == State.RUNNING, Job.lease_until < now())
    with service.transaction() as session:
        for job in session.scalars(select(Job).where(*expired)).all():
            session.execute(
                update(Job)
                .where(Job.id == job.id, *expired)
                .values(
                    state=State.QUEUED,
                    crashes=Job.crashes + 1,
                    due_at=later(service.settings.doubt_s if job.staged else 0),
                    message="Its worker stopped answering. It will be tried again.",
                )
            )
