"""The webhook listener at 200 signed deliveries a second, while jobs run.

Each delivery announces a new version of a watched model, so each commits a job. They are sent on
schedule whether or not earlier ones were answered, and timed from when they were due. Needs
PostgreSQL and redis-server on the PATH.
"""

import asyncio
import hmac
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import quantiles

import orjson

from benchmarks.deployed import cpu_s, deployed, enrich, succeeded
from connector.sandbox.building import generate

PER_S, SECONDS, PROJECTS, WALLS, JOBS = 200, 15, 10, 1000, 60


def requests_like(deliveries, secrets):
    """Real deliveries with other version ids, as bytes, so that sending costs next to nothing."""
    for number in range(PER_S * SECONDS):
        content = orjson.loads(deliveries[number % len(deliveries)].body)
        content["payload"]["event"]["data"]["id"] = f"{number:010}"
        project, body = content["payload"]["streamId"], orjson.dumps(content)
        signature = hmac.digest(secrets[project].encode(), body, "sha256").hex()
        head = (
            f"POST /webhooks/speckle/{project} HTTP/1.1\r\nHost: wythe\r\nConnection: close\r\n"
            f"X-WEBHOOK-SIGNATURE: {signature}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        yield head.encode() + body


def send_all(port, requests):
    async def send(request, due):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(request)
        answer = await reader.read()
        writer.close()
        return (time.monotonic() - due) * 1000, b'"queued"' in answer

    async def on_schedule():
        sending, start = [], time.monotonic()
        for number, request in enumerate(requests):
            due = start + number / PER_S
            await asyncio.sleep(due - time.monotonic())
            sending.append(asyncio.create_task(send(request, due)))
        return await asyncio.gather(*sending)

    return asyncio.run(on_schedule())


def prepare(deployment):
    team, secrets = deployment.team, {}
    for number in range(PROJECTS):
        project = team.add_project(f"House {number}")
        deployment.watch(project)
        [hook] = team.sandbox.state.projects[project].webhooks.values()
        secrets[project] = hook.secret
        team.publish(generate(walls=20), project=project)
    deployment.settled(PROJECTS)
    by_project = {one.url: one for one in team.sandbox.webhooks.wait() if b"wythe" not in one.body}
    return list(requests_like(list(by_project.values()), secrets))


def measure(embedded):
    with deployed(embedded=embedded) as deployment:
        if not embedded:
            deployment.worker()
        version = deployment.team.publish(generate(walls=WALLS))
        succeeded(deployment, [enrich(deployment, version)])
        requests = prepare(deployment)
        with ProcessPoolExecutor(1, get_context("spawn")) as sender:
            sender.submit(send_all, deployment.port, []).result()  # its start is not measured
            for _ in range(JOBS):
                enrich(deployment, version, dry_run=True)
            before, cpu_before = (
                len(deployment.jobs(state="succeeded")),
                cpu_s(deployment.processes[0]),
            )
            answers = sender.submit(send_all, deployment.port, requests).result()
        cpu_ms = (cpu_s(deployment.processes[0]) - cpu_before) * 1000 / len(answers)
        done = len(deployment.jobs(state="succeeded")) - before
    times, queued = zip(*answers, strict=True)
    cuts = quantiles(times, n=100)
    return (
        f"{sum(queued):,} of {len(answers):,} | {cuts[49]:.0f} ms | {cuts[98]:.0f} ms "
        f"| {max(times):.0f} ms | {cpu_ms:.1f} ms | {done}"
    )


def main():
    print(f"| | Queued | Median | p99 | Slowest | CPU each | Jobs of {WALLS:,} walls meanwhile |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    print(f"| PostgreSQL and Redis | {measure(embedded=False)} |", flush=True)
    print(f"| Embedded; the CPU includes the jobs | {measure(embedded=True)} |")


if __name__ == "__main__":
    main()
