"""A worker's time and peak memory for a generated building, and for one ten times its size.

Each size and format gets a fresh worker that has done one small job. Needs PostgreSQL and
redis-server on the PATH.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

from benchmarks.deployed import cpu_s, deployed, enrich, succeeded
from benchmarks.processes import PeakMemory
from connector.sandbox.building import generate
from connector.sandbox.publishing import publish
from connector.speckle.client import Speckle
from service.tables import StoredEstimate

FORMATS, SIZES = ("Graph", "Bundle"), (4_025, 40_250)


def publish_building(url, token, project, form, walls):
    building = generate(walls=walls, seed=walls)
    return publish(
        Speckle(url, token), project, f"{form}-{walls}", building, bundle=form == "Bundle"
    )


def measure(deployment, version, form):
    worker, rates = deployment.worker(), deployment.api.add_rates(version.project_id)
    small = deployment.team.publish(generate(walls=100), "warm-up", bundle=form == "Bundle")
    succeeded(deployment, [enrich(deployment, small, rates=rates)])
    before = cpu_s(worker)
    with PeakMemory(worker.pid) as peak:
        [job] = succeeded(deployment, [enrich(deployment, version, rates=rates)])
    figures = (job.finished_at - job.started_at).total_seconds(), cpu_s(worker) - before, peak.mb
    with deployment.service.transaction() as session:
        stored = session.get_one(StoredEstimate, job.id)
        stored_mb = (len(stored.content) + len(str(stored.summary))) / 2**20
    worker.terminate()
    worker.ended()
    return job, (*figures, stored_mb)


def main():
    with deployed() as deployment:
        team = deployment.team
        place = team.sandbox.url, team.owner.token, team.project
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            making = {
                (form, walls): pool.submit(publish_building, *place, form, walls)
                for walls, form in product(SIZES[::-1], FORMATS)
            }
        print("| Format | Walls | Time | Worker's CPU | Peak memory | Stored | Seconds by stage |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        for form in FORMATS:
            rows = []
            for walls in SIZES:
                job, (seconds, cpu, mb, kept) = measure(
                    deployment, making[form, walls].result(), form
                )
                rows.append((job.result["walls"], seconds, cpu, mb, kept))
                stages = ", ".join(f"{name} {took:.1f}" for name, took in job.timings.items())
                cells = f"{rows[-1][0]:,} | {seconds:.1f} s | {cpu:.1f} s | {mb:,} MB"
                print(f"| {form} | {cells} | {kept:.2f} MB | {stages} |", flush=True)
            growth = (f"× {large / small:.1f}" for small, large in zip(*rows, strict=True))
            print(f"| {form}, growth | {' | '.join(growth)} | |")


if __name__ == "__main__":
    main()
