"""Figures for Prometheus. They come from the database, so one address speaks for all workers.

No label names a project, a model or a person.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import product
from statistics import quantiles

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from service.health import check_parts, oldest_ready
from service.jobs import ENRICHMENT, QUEUES
from service.runtime import Service
from service.tables import Job, State, Watch, now

RECENT = timedelta(minutes=15)


class ServiceMetrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        problems = check_parts(self._service)
        up = GaugeMetricFamily("wythe_up", "1 if the part is working.", labels=["part"])
        for part, problem in problems.items():
            up.add_metric([part], problem is None)
        yield up
        if not problems["database"]:
            yield from self._jobs()
            yield self._waits()
            yield self._durations()
            yield from self._watches()

    def _jobs(self) -> Iterator[Metric]:
        sums = func.count(), func.sum(Job.crashes), func.sum(Job.setbacks)
        with self._service.transaction() as session:
            rows = session.execute(
                select(Job.queue, Job.state, *sums).group_by(Job.queue, Job.state)
            ).all()
        counts = {(row[0], row[1]): row[2] for row in rows}
        jobs = GaugeMetricFamily("wythe_jobs", "Jobs, ever.", labels=["queue", "state"])
        for labels in product(QUEUES, State):
            jobs.add_metric(labels, counts.get(labels, 0))
        yield jobs
        crashes, setbacks = sum(row[3] for row in rows), sum(row[4] for row in rows)
        yield GaugeMetricFamily("wythe_job_crashes", "Attempts whose worker fell silent.", crashes)
        yield GaugeMetricFamily("wythe_job_setbacks", "Attempts that met a fault.", setbacks)

    def _waits(self) -> Metric:
        waits = GaugeMetricFamily(
            "wythe_oldest_ready_job_seconds", "The longest wait for a worker.", labels=["queue"]
        )
        for queue in QUEUES:
            waits.add_metric([queue], _age_s(oldest_ready(self._service, queue)))
        return waits

    def _durations(self) -> Metric:
        recent = select(Job.created_at, Job.finished_at).where(
            Job.state == State.SUCCEEDED, Job.queue == ENRICHMENT, Job.finished_at > now() - RECENT
        )
        with self._service.transaction() as session:
            seconds = [_age_s(start) - _age_s(end) for start, end in session.execute(recent)]
        durations = GaugeMetricFamily(
            "wythe_enrichment_seconds",
            "From queued to published, in the last 15 minutes.",
            labels=["percentile"],
        )
        if seconds:
            cuts = quantiles(seconds * 2, n=100, method="inclusive")  # it needs two values
            for percentile in (50, 95, 99):
                durations.add_metric([str(percentile)], cuts[percentile - 1])
        return durations

    def _watches(self) -> Iterator[Metric]:
        figures = select(func.count(), func.count(Watch.problem), func.min(Watch.poll_at))
        with self._service.transaction() as session:
            watches, failing, due_at = session.execute(figures).one()
        yield GaugeMetricFamily("wythe_watches", "Watched models.", watches)
        yield GaugeMetricFamily("wythe_watches_failing", "Those whose last poll failed.", failing)
        yield GaugeMetricFamily("wythe_poll_lag_seconds", "How late polling is.", _age_s(due_at))


def _age_s(moment: datetime | None) -> float:
    return max(0, (now() - moment).total_seconds()) if moment else 0
