"""Whether the parts of the service are working, judged from the database and the broker alone."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import func, select

from models.errors import Unavailable
from service.jobs import ENRICHMENT, QUEUES
from service.leases import is_ready
from service.runtime import Service
from service.signs import SCHEDULER, is_alive
from service.tables import Job, now

STUCK_AFTER_LEASES = 3


def check_parts(service: Service) -> dict[str, str | None]:
    """For each part, what is wrong and how to mend it, or None."""
    checks: dict[str, Callable[[Service], str | None]] = {
        "database": _check_database,
        "broker": _check_broker,
        "scheduler": _check_scheduler,
        **{f"{queue} queue": partial(_check_queue, queue=queue) for queue in QUEUES},
    }
    problems: dict[str, str | None] = {}
    for part, check in checks.items():
        if problems.get("database") and part != "broker":
            problems[part] = "Unknown without the database."
            continue
        try:
            problems[part] = check(service)
        except Unavailable as fault:
            problems[part] = f"{fault} Check that it runs, and WYTHE_DATABASE_URL."
    return problems


def oldest_ready(service: Service, queue: str) -> datetime | None:
    """When the job that has waited longest for a worker became due."""
    with service.transaction() as session:
        return session.scalar(select(func.min(Job.due_at)).where(Job.queue == queue, is_ready()))


def _check_database(service: Service) -> None:
    with service.transaction() as session:
        session.execute(select(Job.id).limit(1))


def _check_broker(service: Service) -> str | None:
    try:
        if not service.settings.is_embedded:
            service.broker.backlog(ENRICHMENT)
    except Unavailable as fault:
        return f"{fault} Check that Redis runs, and WYTHE_BROKER_URL."
    return None


def _check_scheduler(service: Service) -> str | None:
    if is_alive(service, SCHEDULER):
        return None
    command = "serve" if service.settings.is_embedded else "scheduler"
    return f"Nothing polls for commits or recovers lost jobs. Start `wythe {command}`."


def _check_queue(service: Service, queue: str) -> str | None:
    """A long queue is not stuck for as long as workers are at it."""
    patience_s = STUCK_AFTER_LEASES * service.settings.lease_s
    long_ago, due_at = now() - timedelta(seconds=patience_s), oldest_ready(service, queue)
    if due_at is None or due_at > long_ago:
        return None
    with service.transaction() as session:
        worked_on = select(Job.id).where(Job.queue == queue, Job.lease_until > long_ago)
        if session.scalar(worked_on.limit(1)):
            return None
    command = "serve" if service.settings.is_embedded else f"worker --queue {queue}"
    return f"Jobs wait, and none was worked on for {patience_s:g} s. Start `wythe {command}`."
