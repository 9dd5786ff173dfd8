"""Running a model's latest version again, after something that it rests on has changed."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from service.jobs import ENRICH, add_job
from service.leases import later
from service.tables import Job, State, Watch

LONGEST_BURST = timedelta(minutes=10)


def lane_of(project_id: str, model_id: str) -> str:
    return f"{project_id}/{model_id}"


def watches_of(session: Session, project_id: str) -> Sequence[Watch]:
    return session.scalars(select(Watch).filter_by(project_id=project_id)).all()


def rerun(session: Session, watch: Watch, settle_s: float = 0) -> None:
    """Call it in the transaction that makes the change.

    A job reads its configuration when it starts, so one that is still queued serves the change.
    """
    lane = lane_of(watch.project_id, watch.model_id)
    jobs = select(Job).filter_by(lane=lane, watch_id=watch.id)
    newest_first = Job.source_created_at.desc(), Job.created_at.desc()
    latest = session.scalar(
        jobs.where(Job.source_created_at.is_not(None)).order_by(*newest_first).limit(1)
    )
    if latest is None:
        return
    if not latest.staged:
        # A commit's own job is never held back; a rerun waits for the burst to end.
        is_rerun = latest.key is None
        due_at = min(later(settle_s), latest.created_at + LONGEST_BURST) if is_rerun else Job.due_at
        waiting = update(Job).filter_by(id=latest.id, state=State.QUEUED).values(due_at=due_at)
        if session.scalar(waiting.returning(Job.id)):
            return
    add_job(
        session,
        ENRICH,
        watch.project_id,
        model_id=watch.model_id,
        watch_id=watch.id,
        lane=lane,
        source_version_id=latest.source_version_id,
        source_created_at=latest.source_created_at,
        due_at=later(settle_s),
    )
