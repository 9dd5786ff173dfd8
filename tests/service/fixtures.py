"""A running Wythe beside the sandbox, with one project and a person in each role."""

import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from api.server import listen, serving
from connector.sandbox.building import DEMO_RATES
from connector.sandbox.publishing import publish
from connector.speckle.client import Speckle
from service.access import operator
from service.rate_books import import_rate_book
from service.runtime import Service
from service.settings import Settings

ROOT = Path(__file__).resolve().parents[2]
QUICK = {"poll_s": 0.3, "backoff_s": 0.05, "doubt_s": 0.1, "settle_s": 0.5}


def until(condition, what="it", timeout_s=120, every_s=0.05):
    """Wait for something true, and return it."""
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline, f"{what} never happened"
        time.sleep(every_s)
    return found


class Team:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        for role in ("owner", "contributor", "reviewer", "outsider", "wythe"):
            setattr(self, role, sandbox.add_user(role.title()))
        self.project = self.add_project("Harbour House")

    def add_project(self, name, public=False):
        project = self.sandbox.add_project(self.owner, name, public=public)
        self.sandbox.set_role(project, self.contributor, "stream:contributor")
        self.sandbox.set_role(project, self.reviewer, "stream:reviewer")
        self.sandbox.set_role(project, self.wythe, "stream:contributor")
        return project

    def url(self, model="architecture", project=None):
        project = project or self.project
        return self.sandbox.model_url(project, self.sandbox.add_model(project, model))

    def publish(self, building, model="architecture", project=None, **options):
        with closing(Speckle(self.sandbox.url, self.owner.token)) as speckle:
            return publish(speckle, project or self.project, model, building, **options)

    def enriched(self, model="architecture", project=None):
        """The enriched versions, oldest first."""
        return self.sandbox.versions(project or self.project, f"enriched/{model}")[::-1]


@dataclass
class Running:
    url: str
    service: Service
    http: httpx.Client

    def call(self, user, method, path, **options):
        """`path` is under /api/v1 unless it starts with a slash."""
        headers = {"Authorization": f"Bearer {user.token}"} if user else {}
        path = path if path.startswith("/") else f"/api/v1/{path}"
        return self.http.request(method, path, headers=headers, **options)

    def ok(self, user, method, path, **options):
        response = self.call(user, method, path, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def ended(self, user, job_id):
        def job():
            seen = self.ok(user, "GET", f"jobs/{job_id}")
            return seen["state"] not in ("queued", "running") and seen

        return until(job, f"the end of job {job_id}")

    def settled(self, user, count):
        """The user's jobs, oldest first, once there are that many and all have ended."""

        def jobs():
            seen = self.ok(user, "GET", "jobs", params={"limit": 1000})["items"][::-1]
            is_idle = all(job["state"] not in ("queued", "running") for job in seen)
            return is_idle and len(seen) >= count and seen

        return until(jobs, f"the end of {count} jobs")

    def add_rates(self, project, path=DEMO_RATES):
        return import_rate_book(self.service, operator(project), path, "office").name


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test meets the data or the Speckle server of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("SPECKLE_", "WYTHE_")) and not name.startswith("WYTHE_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WYTHE_HOME", str(tmp_path / "home"))


@pytest.fixture
def team(sandbox, monkeypatch, own_home):
    team = Team(sandbox)
    monkeypatch.setenv("SPECKLE_URL", sandbox.url)
    monkeypatch.setenv("SPECKLE_TOKEN", team.wythe.token)
    return team


@pytest.fixture
def service(own_home):
    """The operations alone: no Speckle, no workers."""
    with Service(Settings(**QUICK)) as service:
        yield service


@contextmanager
def running(**settings):
    """The embedded service, as `wythe serve` runs it."""
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with (
            Service(Settings(**QUICK | {"public_url": url} | settings)) as service,
            serving(service, listener),
            httpx.Client(base_url=url, timeout=120) as http,
        ):
            yield Running(url, service, http)


@pytest.fixture
def wythe(team):
    with running() as wythe:
        yield wythe


@pytest.fixture
def command(own_home):
    """Runs `wythe ...` as a process of its own."""

    def run(*arguments, fails=False):
        done = subprocess.run(
            [sys.executable, "-m", "cli", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"},
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done

    return run
