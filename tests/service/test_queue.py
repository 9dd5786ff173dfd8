"""The job table's rules, on the database alone."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from models.errors import Conflict, NotFound
from service import jobs
from service.access import operator
from service.leases import LeaseLost, claim_next, reclaim_expired, write_under_lease
from service.tables import Job, Project, now


def add(service, project="p", minute=None, **columns):
    if minute is not None:
        columns["source_created_at"] = now().replace(minute=minute, second=0, microsecond=0)
    with service.transaction() as session:
        session.merge(Project(id=project, name=project))
        return jobs.add_job(session, jobs.ENRICH, project, **columns)


def write(service, job, **values):
    with service.transaction() as session:
        write_under_lease(session, job, **values)


def expire(service, job):
    with service.transaction() as session:
        session.execute(update(Job).filter_by(id=job.id).values(lease_until=now() - timedelta(1)))
    reclaim_expired(service)


def test_a_job_is_claimed_once(service):
    job = add(service)
    assert claim_next(service).id == job.id
    assert claim_next(service) is None


def test_one_model_runs_one_job_at_a_time_oldest_version_first(service):
    newer, older = add(service, lane="m", minute=2), add(service, lane="m", minute=1)
    first = claim_next(service)
    assert first.id == older.id
    assert claim_next(service) is None
    write(service, first, state="failed")
    assert claim_next(service).id == newer.id


def test_a_job_that_waits_to_be_tried_again_holds_back_only_its_own_model(service):
    add(service, lane="m", minute=1, due_at=now() + timedelta(hours=1))
    add(service, lane="m", minute=2)
    other = add(service, lane="other", minute=3)
    assert claim_next(service).id == other.id
    assert claim_next(service) is None


def test_projects_take_turns(service):
    for project in ["busy"] * 5 + ["quiet"] * 2:
        add(service, project)
    served = []
    while job := claim_next(service):
        served.append(job.project_id)
        write(service, job, state="succeeded")
    assert served[:4] == ["busy", "quiet", "busy", "quiet"]


def test_a_worker_that_lost_its_lease_can_write_nothing(service):
    add(service)
    frozen = claim_next(service)
    expire(service, frozen)
    successor = claim_next(service)
    assert (successor.id, successor.crashes) == (frozen.id, 1)
    with pytest.raises(LeaseLost):
        write(service, frozen, staged=["root"])
    write(service, successor, staged=["root"])


def test_a_job_that_may_have_published_waits_before_it_looks(service):
    add(service)
    job = claim_next(service)
    write(service, job, staged=["root"])
    before = now()
    expire(service, job)
    assert jobs.get_job(service, operator("p"), job.id).due_at >= before + timedelta(seconds=0.1)


def test_cancelling_takes_the_lease_unless_publishing_has_begun(service):
    add(service), add(service)
    pulling, publishing = claim_next(service), claim_next(service)
    write(service, publishing, staged=["root"])
    assert jobs.cancel_job(service, operator("p"), pulling.id).state == "cancelled"
    with pytest.raises(LeaseLost):
        write(service, pulling, staged=["root"])
    with pytest.raises(Conflict, match="too late"):
        jobs.cancel_job(service, operator("p"), publishing.id)


def test_only_a_job_that_failed_or_was_cancelled_is_retried(service):
    job = add(service)
    with pytest.raises(Conflict):
        jobs.retry_job(service, operator("p"), job.id)
    write(service, claim_next(service), state="failed", crashes=3)
    retried = jobs.retry_job(service, operator("p"), job.id)
    assert (retried.state, retried.crashes) == ("queued", 0)


def test_a_job_is_not_found_from_another_project(service):
    with pytest.raises(NotFound):
        jobs.get_job(service, operator("other"), add(service).id)
