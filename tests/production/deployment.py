"""Wythe as real processes, each with a home of its own, as on machines of their own."""

import os
import subprocess
import sys

import httpx

from service.jobs import list_jobs
from service.runtime import Service
from service.settings import Settings
from service.tables import UNFINISHED
from tests.production.servers import free_port
from tests.service.fixtures import QUICK, ROOT, Running, until

PATIENCE_S = 600  # for a crowded machine: every wait ends as soon as its condition holds
BRISK = {"lease_s": 5, "doubt_s": 1, "max_crashes": 10}  # a crowded machine can cost a lease


class Process(subprocess.Popen):
    def __init__(self, command, environment, home):
        home.mkdir()
        self.home = home
        ours = {"WYTHE_HOME": str(home), "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
        self.environment = environment | ours
        with (home / "log").open("wb") as log:
            super().__init__(command, env=self.environment, stdout=log, stderr=log)

    @property
    def log(self):
        return (self.home / "log").read_text("utf-8")

    def ready(self):
        until(
            lambda: (self.home / "alive").exists() or self.poll() is not None,
            "its start",
            PATIENCE_S,
        )
        assert (self.home / "alive").exists(), self.log
        return self

    def ended(self):
        return self.wait(PATIENCE_S)

    def crash(self):
        self.kill()
        self.wait()


class Deployment:
    """`settings` are those of `Settings`. Change them before the first process starts."""

    def __init__(self, folder, team, **settings):
        self.team, self.port, self.processes, self._folder = team, free_port(), [], folder
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = QUICK | BRISK | {"public_url": self.url} | settings
        speckle = {"speckle_url": team.sandbox.url, "speckle_token": team.wythe.token}
        self.service = Service(Settings(home=folder / "test", **speckle, **self.settings))
        # A kept connection could be closed by the server just as it is used again.
        http = httpx.Client(base_url=self.url, timeout=120, headers={"Connection": "close"})
        self.api = Running(self.url, self.service, http)
        inherited = {name: value for name, value in os.environ.items() if "WYTHE_" not in name}
        self._inherited = inherited | {name.upper(): value for name, value in speckle.items()}

    def start(self, *arguments, module="cli", environment=None):
        ours = {f"WYTHE_{name.upper()}": str(value) for name, value in self.settings.items()}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        home = self._folder / f"process-{len(self.processes)}"
        self.processes.append(Process(command, environment or self._inherited | ours, home))
        return self.processes[-1]

    def serve(self, *options):
        return self.start("serve", "--port", self.port, *options).ready()

    def worker(self):
        return self.start("worker", "--queue", "enrichment")

    def doomed_worker(self, mishap, point, *command):
        """See doomed.py."""
        command = command or ("worker", "--queue", "enrichment")
        return self.start(mishap, point, *command, module="tests.production.doomed")

    def watch(self, project=None, **choices):
        body = {"url": self.team.url(project=project), **choices}
        return self.api.ok(self.team.owner, "POST", "watches", json=body)

    def jobs(self, **filters):
        """Oldest first."""
        return list_jobs(self.service, None, limit=100_000, **filters)[0][::-1]

    def settled(self, count):
        def jobs():
            seen = self.jobs()
            return len(seen) >= count and all(job.state not in UNFINISHED for job in seen) and seen

        return until(jobs, f"the end of {count} jobs", PATIENCE_S, every_s=0.25)

    def readiness(self):
        return self.api.http.get("/readyz").json()["parts"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.crash()
        self.api.http.close()
        self.service.__exit__()
