"""Wythe on PostgreSQL and Redis of its own, beside the sandbox, as the fault tests run it."""

from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from connector.sandbox.server import Sandbox
from service.settings import Settings
from tests.production.deployment import BRISK, Deployment
from tests.production.servers import PostgreSQL, Redis, started
from tests.service.fixtures import QUICK, Team

USUAL = {name: Settings.model_fields[name].default for name in QUICK | BRISK}


@contextmanager
def deployed(*, embedded=False):
    """The service is running with the usual settings. Unless embedded, it has no worker yet."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        team = Team(stack.enter_context(Sandbox()))
        places = {"database_url": f"sqlite:///{folder / 'wythe.sqlite'}"}
        if not embedded:
            places["database_url"] = stack.enter_context(started(PostgreSQL)).new_database()
            places["broker_url"] = stack.enter_context(started(Redis)).url
        deployment = stack.enter_context(Deployment(folder, team, **USUAL, **places))
        deployment.serve()
        yield deployment


def enrich(deployment, version, **choices):
    """Ask for a job, and return its id."""
    url = f"{deployment.team.sandbox.model_url(version.project_id, version.model_id)}@{version.id}"
    body = {"url": url, **choices}
    return deployment.api.ok(deployment.team.owner, "POST", "jobs", json=body)["id"]


def succeeded(deployment, ids):
    jobs = [job for job in deployment.settled(len(ids)) if job.id in ids]
    if failed := [job.message for job in jobs if job.state != "succeeded"]:
        raise SystemExit(f"A job failed: {failed[0]}")
    return jobs


def cpu_s(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])
