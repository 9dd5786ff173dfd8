"""Wythe as its own process, for the benchmarks that time it from outside."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared"
WYTHE = [sys.executable, "-m", "cli"]


class Served:
    """A running `wythe serve`, called with one person's token."""

    def __init__(self, url, token, process, environment):
        self.url, self.process, self.environment = url, process, environment
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=600)

    def call(self, method, path, **options):
        response = self.http.request(method, path, **options)
        if not response.is_success:
            raise SystemExit(f"{method} {path}: {response.text}")
        return response.json() if response.content else None

    def upload(self, project, path):
        content = {"file": (path.name, path.read_bytes())}
        return self.call("POST", f"projects/{project}/files", files=content)["id"]

    def succeeded(self, job):
        while job["state"] in ("queued", "running"):
            time.sleep(0.1)
            job = self.call("GET", f"jobs/{job['id']}")
        if job["state"] != "succeeded":
            raise SystemExit(f"The job {job['state']}: {job['message']}")
        return job


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment_for(speckle_url, token, home):
    ours = {"SPECKLE_URL": speckle_url, "SPECKLE_TOKEN": token, "WYTHE_HOME": str(home)}
    return {name: value for name, value in os.environ.items() if "WYTHE_" not in name} | ours


@contextmanager
def serve(speckle_url, token, **settings):
    """An embedded service with empty data, unless `settings` (environment variables) say more."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with TemporaryDirectory() as home:
        environment = environment_for(speckle_url, token, home)
        environment |= {"WYTHE_PUBLIC_URL": url} | settings
        command = [*WYTHE, "serve", "--port", str(port)]
        process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        try:
            while not _answers(url):
                if process.poll() is not None:
                    raise SystemExit("`wythe serve` did not start.")
                time.sleep(0.1)
            yield Served(url, token, process, environment)
        finally:
            process.terminate()
            process.wait()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz").is_success
    return False


class PeakMemory(threading.Thread):
    """The most memory that a process holds inside the `with` block, sampled every 10 ms."""

    def __init__(self, pid):
        super().__init__(daemon=True)
        self._process, self._done, self.mb = psutil.Process(pid), threading.Event(), 0

    def run(self):
        with suppress(psutil.NoSuchProcess):
            while not self._done.wait(0.01):
                self.mb = max(self.mb, self._process.memory_info().rss // 2**20)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self.join()
