"""The Celery workers of one process: a thread for each queue, so nothing forks, on any system."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from celery.worker import WorkController, state

from service.leases import count_ready
from service.queue import TASK, new_celery
from service.runtime import Service
from service.tables import Job
from workers.runner import run_next

STOP_WITHIN_S = 25


@contextmanager
def consuming(service: Service, queues: Sequence[str]) -> Iterator[None]:
    """On leaving, a running job is given back at its next step, or finishes publishing."""
    stopping = threading.Event()
    state.should_stop = None
    workers = [_Worker(service, queue, stopping) for queue in queues]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        stopping.set()
        state.should_stop = 0  # Celery's own flag, which its signal handlers would set
        for worker in workers:
            worker.finish()


class _Worker(threading.Thread):
    def __init__(self, service: Service, queue: str, stopping: threading.Event) -> None:
        super().__init__(name=queue, daemon=True)
        self._service, self._queue, self._stopping = service, queue, stopping
        self._at_work = threading.Lock()

    def run(self) -> None:
        celery = new_celery(self._service.settings)  # an app consumes one set of queues
        celery.set_current()

        def run_next_job(_queue: str) -> None:
            self._run_next_job()

        celery.task(run_next_job, name=TASK, shared=False, lazy=False)
        WorkController(
            app=celery,
            hostname=f"{self._queue}@wythe",
            queues=[self._queue],
            pool_cls="solo",
            concurrency=1,
            use_eventloop=False,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()

    def finish(self) -> None:
        if self._at_work.acquire(timeout=STOP_WITHIN_S):
            self._at_work.release()
            # The prompt ends the wait for a message, or passes a job given back to another worker.
            self._service.broker.prompt(self._queue)
            self.join(3)

    def _run_next_job(self) -> None:
        with self._at_work:
            ran = run_next(self._service, self._stopping, Job.queue == self._queue)
            # The job may have held others of its model back.
            if ran and count_ready(self._service, self._queue, most=1):
                self._service.broker.prompt(self._queue)
