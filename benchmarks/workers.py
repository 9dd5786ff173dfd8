"""Two workers' throughput against one's, on first versions in projects of their own.

The sandbox and the database share the machine's cores with the workers. Needs PostgreSQL and
redis-server on the PATH.
"""

import signal

from benchmarks.deployed import cpu_s, deployed, enrich, succeeded
from connector.sandbox.building import generate

WALLS, JOBS = 1000, 24


def measure(deployment, workers, building, count):
    """Seconds for the jobs, which are all queued before any starts, and the workers' CPU."""
    team, add_rates = deployment.team, deployment.api.add_rates
    versions = [team.publish(building, project=team.add_project("House")) for _ in range(count)]
    for worker in workers:
        worker.send_signal(signal.SIGSTOP)
    ids = [enrich(deployment, one, rates=add_rates(one.project_id)) for one in versions]
    before = sum(map(cpu_s, workers))
    for worker in workers:
        worker.send_signal(signal.SIGCONT)
    jobs = succeeded(deployment, ids)
    elapsed = max(job.finished_at for job in jobs) - min(job.started_at for job in jobs)
    return elapsed.total_seconds(), sum(map(cpu_s, workers)) - before


def main():
    building, workers, alone_s = generate(walls=WALLS), [], None
    print(f"| Workers | {JOBS} jobs of {WALLS:,} walls | Jobs a minute | Ratio | Workers' CPU |")
    print("| --- | --- | --- | --- | --- |")
    with deployed() as deployment:
        for count in (1, 2):
            workers.append(deployment.worker().ready())
            measure(deployment, workers, generate(walls=20), 4)  # a first job loads the libraries
            seconds, cpu = measure(deployment, workers, building, JOBS)
            alone_s = alone_s or seconds
            print(
                f"| {count} | {seconds:.1f} s | {JOBS / seconds * 60:.0f} "
                f"| {alone_s / seconds:.2f} | {cpu:.1f} s |"
            )


if __name__ == "__main__":
    main()
