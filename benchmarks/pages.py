"""How long a model's pages and API calls take with 40,000 walls and 200 versions.

Two versions go through the real job. The other estimates are copies of their rows, which is all
that a page ever meets of a model's history. "First" is with no estimate in memory.
"""

import argparse
import json
import re
import time
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from sqlalchemy import insert, select

from api.server import listen, serving
from connector.sandbox.building import DEMO_RATES, generate, revise
from connector.sandbox.publishing import publish
from connector.sandbox.server import Sandbox
from connector.sandbox.wall_types import GABLE
from service import estimates, review
from service.access import Door
from service.jobs import list_jobs
from service.rate_books import import_rate_book
from service.runtime import Service
from service.settings import Settings
from service.tables import UNFINISHED, Job, State, StoredEstimate, new_id
from service.watches import start_watch

PAGES = ("", "/plan", "/plan?by=cost", "/bill", "/walls?page=700", "/walls?search=gips", "/walls/9")
PAGES += ("/change", "/versions", "/review", f"/review/type?name={GABLE.name}", "/handback")
PAGES += ("/setup", "/settings")
CALLS = ("", "/lines", "/breakdown", "/walls", "/change", "/change/walls", "/review")
DOWNLOADS = ("/export", "/export?format=csv", "/type-sheet")


def enrich_twice(service, sandbox, member, walls):
    model = sandbox.add_model(member.project_id, "architecture")
    rates = import_rate_book(service, member, DEMO_RATES)
    start_watch(service, member, model, {"rates": rates.name})
    building = generate(walls)
    for count, version in enumerate((building, revise(building, 0.01)), 1):
        publish(member.speckle, member.project_id, "architecture", version, bundle=True)
        jobs = []
        while len(jobs) < count or jobs[0].state in UNFINISHED:
            time.sleep(0.2)
            jobs, _ = list_jobs(service, [member.project_id])
        if jobs[0].state != State.SUCCEEDED:
            raise SystemExit(jobs[0].message)
    return jobs[0]


def copy_into_the_past(service, latest, copies):
    with service.transaction() as session:
        job = session.execute(select(Job.__table__).filter_by(id=latest.id)).one()._asdict()
        stored = select(StoredEstimate.__table__).filter_by(job_id=latest.id)
        estimate = session.execute(stored).one()._asdict()
        for day in range(1, copies + 1):
            then = latest.created_at - timedelta(days=day)
            times = dict.fromkeys(("source_created_at", "created_at", "finished_at"), then)
            copy = job | times | {"id": new_id(), "key": None, "source_version_id": new_id()}
            session.execute(insert(Job).values(copy))
            session.execute(insert(StoredEstimate).values(estimate | {"job_id": copy["id"]}))


def forget_estimates():
    for cache in (estimates.load_estimate, estimates._compare, review._review, review._places):
        cache.cache_clear()


def timed(call):
    """Seconds on the clock, and of the processor, which other programs disturb less."""
    clock, processor = time.perf_counter(), time.process_time()
    call().raise_for_status()
    return time.perf_counter() - clock, time.process_time() - processor


def report(name, call, repeats=3):
    forget_estimates()
    first = timed(call)
    again = median(timed(call)[0] for _ in range(repeats))
    print(f"| {name} | {first[0]:.2f} | {first[1]:.2f} | {again:.2f} |", flush=True)


def measure(http, user, job):
    def proof():
        return re.search(r'name="proof" value="(\w+)"', http.get("/sign-in").text)[1]

    http.post("/sign-in", data={"proof": proof(), "token": user.token})
    http.headers["Authorization"] = f"Bearer {user.token}"
    project = f"/projects/{job.project_id}"
    model, api = f"{project}/models/{job.model_id}", f"/api/v1{project}/estimates"
    paths = {"page: models": project, "page: jobs": f"{project}/jobs"}
    paths |= {f"page: model{path}": model + path for path in PAGES}
    paths |= {"API: jobs": "/api/v1/jobs", "API: estimates": api}
    paths |= {f"API: estimate{path}": f"{api}/{job.id}{path}" for path in CALLS}
    print("| Request | First, s | First, CPU s | Again, s |\n| --- | --- | --- | --- |")
    for name, path in paths.items():
        report(name, lambda path=path: http.get(path))

    steps, fields = iter(range(100)), {"proof": proof()}

    def decide():
        only = json.dumps([GABLE.name, next(steps), "213"])
        return http.post(f"{model}/review/accept", data=fields | {"only": only})

    report("a decision, and the queue after it", decide)
    for path in DOWNLOADS:
        report(f"download: {path[1:]}", lambda path=path: http.get(model + path), repeats=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--walls", type=int, default=40_000)
    parser.add_argument("--versions", type=int, default=200)
    options = parser.parse_args()
    with Sandbox() as sandbox, TemporaryDirectory() as home, listen("127.0.0.1", 0) as listener:
        url, user = f"http://127.0.0.1:{listener.getsockname()[1]}", sandbox.add_user("Owner")
        project = sandbox.add_project(user, "Large")
        settings = Settings(
            speckle_url=sandbox.url,
            speckle_token=user.token,
            speckle_app_id=None,
            home=Path(home),
            database_url=None,
            broker_url=None,
            public_url=url,
            settle_s=600,
        )
        with (
            Service(settings) as service,
            serving(service, listener),
            httpx.Client(base_url=url, follow_redirects=True, timeout=600) as http,
        ):
            member = Door(service).member(user.token, project)
            latest = enrich_twice(service, sandbox, member, options.walls)
            copy_into_the_past(service, latest, options.versions - 2)
            print(f"{latest.result['walls']:,} walls, {options.versions} versions\n")
            measure(http, user, latest)


if __name__ == "__main__":
    main()
