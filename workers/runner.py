"""Running one claimed job, and writing down how it ended."""

import importlib
import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import ColumnElement, or_

from models.errors import RateLimited, Unavailable, WytheError
from service import logs
from service.access import operator
from service.jobs import get_job
from service.leases import LeaseLost, claim_next, later, reclaim_expired
from service.retention import tidy_disk
from service.runtime import Service
from service.settings import Settings
from service.tables import UNFINISHED, Job, State, now
from workers.publishing import recover_version
from workers.running import GiveBack, RunningJob, Skip

LONGEST_BACKOFF_S = 300
FOLLOW_EVERY_S = 0.1
RECORD_AGAIN_S = 0.5

log = logging.getLogger(__name__)


def run_next(service: Service, stopping: threading.Event, *among: ColumnElement[bool]) -> bool:
    """False if no job was ready."""
    row = None if stopping.is_set() else claim_next(service, *among)
    if row is None:
        return False
    job, context = RunningJob(service, row, stopping), logs.job_id.set(row.id)
    try:
        log.info("Started %s, attempt %d.", row.kind, row.attempts)
        with job.heartbeat():
            outcome = _attempt(service, job)
        _record_outcome(service.settings, job, outcome)
        log.info("Now %s. %s", outcome["state"], outcome["message"] or "")
    except LeaseLost:
        log.info("Dropped: it was cancelled, or another worker has it.")
    finally:
        logs.job_id.reset(context)
    tidy_disk(service.settings)
    return True


def see_through(service: Service, job: Job, report: Callable[[Job], None]) -> Job:
    """Wait for a job to end. With no broker there may be no worker, so this process is one."""
    stopping, faults = threading.Event(), list[Unavailable]()
    ours = Job.id == job.id if job.lane is None else or_(Job.id == job.id, Job.lane == job.lane)
    worker = threading.Thread()

    def work() -> None:
        try:
            reclaim_expired(service)
            run_next(service, stopping, ours)
        except Unavailable as fault:
            faults.append(fault)

    try:
        while job.state in UNFINISHED and not faults:
            if service.settings.is_embedded and not worker.is_alive():
                worker = threading.Thread(target=work, name="job", daemon=True)
                worker.start()
            time.sleep(FOLLOW_EVERY_S)
            job = get_job(service, operator(job.project_id), job.id)
            report(job)
    finally:
        stopping.set()
    if faults:
        raise faults[0]
    return job


def _attempt(service: Service, job: RunningJob) -> dict[str, Any]:
    try:
        result = _work(service, job)
    except Skip as reason:
        return {"state": State.SKIPPED, "message": str(reason)}
    except GiveBack:
        return {"state": State.QUEUED, "message": None}
    except Unavailable as fault:
        return _setback(service.settings, job, fault)
    except WytheError as error:
        return {"state": State.FAILED, "message": str(error)}
    except MemoryError:
        return {"state": State.FAILED, "message": "The worker ran out of memory."}
    except Exception as error:
        log.exception("A fault in Wythe.")
        message = f"A fault in Wythe ({type(error).__name__}). Its log has the details."
        return {"state": State.FAILED, "message": message}
    return {
        "state": State.SUCCEEDED,
        "message": None,
        "stage": "done",
        "progress": 1,
        "result": result,
        "version_id": job.row.version_id,
    }


def _record_outcome(settings: Settings, job: RunningJob, outcome: dict[str, Any]) -> None:
    """Waits out a restart of the database, which would otherwise count as the job's crash."""
    values = {"stage": job.stage, "timings": job.timings()} | outcome
    if outcome["state"] not in UNFINISHED:
        values["finished_at"] = now()
    deadline = time.monotonic() + settings.lease_s
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            return job.record(**values)
        time.sleep(RECORD_AGAIN_S)
    return job.record(**values)


def _work(service: Service, job: RunningJob) -> dict[str, Any]:
    if recover_version(service, job):
        return job.row.result
    if job.row.crashes >= service.settings.max_crashes:
        raise WytheError(
            f"Its worker died {job.row.crashes} times. The job may need more memory than a "
            "worker has."
        )
    kind = importlib.import_module(f"workers.kinds.{job.row.kind}")
    return dict(kind.run(service, job))


def _setback(settings: Settings, job: RunningJob, fault: Unavailable) -> dict[str, Any]:
    # While Speckle is down or busy the job is not to blame, and waits for as long as that lasts.
    counts = job.stage is not None and not isinstance(fault, RateLimited)
    setbacks = job.row.setbacks + counts
    # A version that may exist is looked for once more before the job is given up.
    if setbacks >= settings.max_setbacks + bool(job.row.staged):
        return {"state": State.FAILED, "message": f"{fault} It was tried {setbacks} times."}
    backoff_s = min(settings.backoff_s * 2 ** min(job.row.attempts - 1, 20), LONGEST_BACKOFF_S)
    doubt_s = settings.doubt_s if job.row.staged else 0
    wait_s = max(backoff_s * random.uniform(0.5, 1), fault.retry_after_s or 0, doubt_s)
    return {
        "state": State.QUEUED,
        "setbacks": setbacks,
        "due_at": later(wait_s),
        "message": f"{fault} It will be tried again.",
    }
