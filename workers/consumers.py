"""The Celery workers of one process: a thread for each queue, so nothing forks, on any system."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from celery.worker import WorkController, state

from models.errors import WytheError
from service.leases import count_ready
from service.queue import TASK, new_celery
from service.runtime import Service
from service.tables import Job
from workers.runner import run_next

STOP_WITHIN_S = 25

log = logging.getLogger(__name__)


@contextmanager
def consuming(service: Service, queues: Sequence[str]) -> Iterator[Callable[[], None]]:
    """On leaving, a running job is given back at its next step, or finishes publishing.

    Call what it yields now and then, to deal with a worker that has died or hangs.
    """
    stopping = threading.Event()
    state.should_stop = None
    workers = {queue: _Worker(service, queue, stopping) for queue in queues}

    def tend() -> None:
        for queue, worker in workers.items():
            if not (trouble := worker.trouble()):
                continue
            # Only the end of the process frees a thread, but nobody would restart an embedded one.
            if not service.settings.is_embedded:
                raise WytheError(f"The {queue} worker {trouble}. Start it again.")
            log.error("The %s worker %s. Another takes its place.", queue, trouble)
            workers[queue] = _Worker(service, queue, stopping)

    try:
        yield tend
    finally:
        stopping.set()
        state.should_stop = 0  # Celery's own flag, which its signal handlers would set
        deadline = time.monotonic() + STOP_WITHIN_S
        for worker in workers.values():
            worker.finish(max(0, deadline - time.monotonic()))


class _Worker(threading.Thread):
    def __init__(self, service: Service, queue: str, stopping: threading.Event) -> None:
        super().__init__(name=queue, daemon=True)
        self._service, self._queue, self._stopping = service, queue, stopping
        self._at_work = threading.Lock()
        self._busy_since: float | None = None
        self.start()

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

    def trouble(self) -> str | None:
        """The solo pool has no time limit, and on an unknown error Celery just returns."""
        settings, since = self._service.settings, self._busy_since
        if since and time.monotonic() - since > settings.job_timeout_s + settings.lease_s:
            return "hangs in a job that is past its time limit"
        return None if self.is_alive() else "has stopped"

    def finish(self, within_s: float) -> None:
        if not self.trouble() and self._at_work.acquire(timeout=within_s):
            self._at_work.release()
            # The prompt ends the wait for a message, or passes a job given back to another worker.
            self._service.broker.prompt(self._queue)
            self.join(3)

    def _run_next_job(self) -> None:
        with self._at_work:
            self._busy_since = time.monotonic()
            try:
                ran = run_next(self._service, self._stopping, Job.queue == self._queue)
                # The job may have held others of its model back.
                if ran and count_ready(self._service, self._queue, most=1):
                    self._service.broker.prompt(self._queue)
            except WytheError as fault:  # the database is down, and the sweeper will prompt again
                log.warning("%s", fault)
            finally:
                self._busy_since = None
