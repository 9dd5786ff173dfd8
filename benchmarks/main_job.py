"""A job in a running service against the stock specklepy round trip, on a real Speckle server.

Needs SPECKLE_URL and SPECKLE_TOKEN. It publishes the reference model to a new project, so that
neither side finds its results on the server already.
"""

import json
import os
import subprocess
import sys
from datetime import datetime
from tempfile import TemporaryDirectory

from benchmarks.processes import SHARED, PeakMemory, serve
from connector.sandbox.building import DEMO_RATES, generate
from connector.sandbox.publishing import publish
from connector.speckle.addresses import Address
from connector.speckle.client import Speckle


def baseline(script, *arguments):
    command = [sys.executable, SHARED / "bench" / script, *arguments]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def stock_runs(server, reference):
    with TemporaryDirectory() as cache:
        return [
            baseline(
                "stock_round_trip.py", server, reference["project"], one, reference["stock"], cache
            )
            for one in reference["versions"]
        ]


def wythe_runs(server, token, reference, rates=DEMO_RATES):
    project = reference["project"]
    # A service that has been running has done a job before; this one shares no object.
    other = publish(Speckle(server, token), project, "warm-up", generate(walls=20))
    with serve(server, token) as wythe:
        book = {"file_id": wythe.upload(project, rates), "name": "rates"}
        wythe.call("POST", f"projects/{project}/rate-books", json=book)

        def run(model, version):
            body = {"url": Address(project, model, version).url(server), "rates": "rates"}
            with PeakMemory(wythe.process.pid) as peak:
                job = wythe.succeeded(wythe.call("POST", "jobs", json=body))
            start, end = (datetime.fromisoformat(job[key]) for key in ("created_at", "finished_at"))
            return job | {"total_s": (end - start).total_seconds(), "peak_mb": peak.mb}

        run(other.model_id, other.id)
        return [run(reference["model"], version) for version in reference["versions"]]


def main():
    server, token = os.environ["SPECKLE_URL"], os.environ["SPECKLE_TOKEN"]
    reference = baseline("publish_reference_model.py", server)
    stock, ours = stock_runs(server, reference), wythe_runs(server, token, reference)
    print("| | Stock round trip | Wythe | Ratio |\n| --- | --- | --- | --- |")
    for title, theirs, job in zip(("First version", "Next version"), stock, ours, strict=True):
        before, after = theirs["total_s"], job["total_s"]
        print(f"| {title} | {before:.1f} s | {after:.2f} s | {before / after:.1f} times as fast |")
    before, after = (max(run["peak_mb"] for run in runs) for runs in (stock, ours))
    print(f"| Peak memory | {before:,} MB | {after:,} MB | {after / before:.0%} |\n")
    for job in ours:
        print(f"{job['result']['walls']:,} walls, seconds by stage: {job['timings']}")


if __name__ == "__main__":
    main()
