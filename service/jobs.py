"""Jobs as users meet them: queue, look up, list, retry and cancel."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from connector.speckle.people import Role
from models.errors import Conflict, NotFound
from service.access import Member
from service.runtime import Service, prompt_after_commit
from service.tables import UNFINISHED, Job, State, now

ENRICH = "enrich"
# Everything slow waits apart from commits, so that it never delays one.
ENRICHMENT, TRAINING = QUEUES = ("enrichment", "training")
NO_JOB = "There is no such job in your projects."


def add_job(session: Session, kind: str, project_id: str, **columns: Any) -> Job:
    job = Job(
        kind=kind,
        queue=ENRICHMENT if kind == ENRICH else TRAINING,
        project_id=project_id,
        **columns,
    )
    session.add(job)
    session.flush()
    prompt_after_commit(session, job.queue)
    return job


def queue_job(
    service: Service, member: Member, kind: str, request: Mapping[str, Any], **columns: Any
) -> Job:
    member.require(Role.CONTRIBUTOR, "start a job")
    with service.transaction() as session:
        return add_job(
            session,
            kind,
            member.project_id,
            request=dict(request),
            requested_by=member.person.name,
            **columns,
        )


def project_of_job(service: Service, job_id: str) -> str:
    with service.transaction() as session:
        project_id = session.scalar(select(Job.project_id).where(Job.id == job_id))
    if project_id is None:
        raise NotFound(NO_JOB)
    return project_id


def get_job(service: Service, member: Member, job_id: str) -> Job:
    with service.transaction() as session:
        job = session.get(Job, job_id)
    if job is None or job.project_id != member.project_id:
        raise NotFound(NO_JOB)
    return job


def list_jobs(
    service: Service,
    project_ids: Collection[str] | None,
    *,
    limit: int = 50,
    offset: int = 0,
    **filters: str | None,
) -> tuple[Sequence[Job], int]:
    """One page, newest first, and how many there are. Only the operator passes no projects."""
    query = select(Job).filter_by(**{name: value for name, value in filters.items() if value})
    if project_ids is not None:
        query = query.where(Job.project_id.in_(project_ids))
    page = query.order_by(Job.created_at.desc(), Job.id).limit(limit).offset(offset)
    with service.transaction() as session:
        total = session.scalar(select(func.count()).select_from(query.subquery()))
        return session.scalars(page).all(), total or 0


def retry_job(service: Service, member: Member, job_id: str) -> Job:
    job = get_job(service, member, job_id)
    member.require(Role.CONTRIBUTOR, "retry a job")
    again = update(Job).where(Job.id == job.id, Job.state.in_((State.FAILED, State.CANCELLED)))
    again = again.values(
        state=State.QUEUED, due_at=now(), crashes=0, setbacks=0, message=None, finished_at=None
    )
    with service.transaction() as session:
        retried: Job | None = session.scalar(again.returning(Job))
        if retried:
            prompt_after_commit(session, job.queue)
            return retried
    raise Conflict(f"Only a failed or cancelled job can be retried, and this one is {job.state}.")


def cancel_job(service: Service, member: Member, job_id: str) -> Job:
    """A worker that has the job finds its lease gone, and can no longer publish."""
    job = get_job(service, member, job_id)
    member.require(Role.CONTRIBUTOR, "cancel a job")
    stop = update(Job).where(Job.id == job.id, Job.state.in_(UNFINISHED))
    stop = stop.where(func.json_array_length(Job.staged) == 0).values(
        state=State.CANCELLED, message=f"Cancelled by {member.person.name}.", finished_at=now()
    )
    with service.transaction() as session:
        cancelled: Job | None = session.scalar(stop.returning(Job))
        if cancelled:
            return cancelled
    raise Conflict("It is too late to cancel: the job has ended, or is publishing its result.")
