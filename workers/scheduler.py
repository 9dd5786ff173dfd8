"""The sweeper and the poller, which make up for lost messages, workers and webhooks.

Any number of schedulers may run: each step is a conditional update.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from models.errors import RateLimited, WytheError
from service.commits import poll_all_now, poll_next
from service.jobs import QUEUES
from service.leases import count_ready, reclaim_expired
from service.retention import delete_old_files
from service.runtime import Service
from service.signs import SCHEDULER, SHOW_EVERY_S, show_life

TICK_S = 0.5
RATE_LIMIT_PAUSE_S = 5
TIDY_EVERY_S = 3600
PROMPTS_AT_ONCE = 16

log = logging.getLogger(__name__)


@contextmanager
def scheduling(service: Service) -> Iterator[None]:
    poll_all_now(service)
    stopping = threading.Event()

    def poll() -> None:
        try:
            while not stopping.is_set() and poll_next(service):
                continue
        except RateLimited as fault:
            stopping.wait(fault.retry_after_s or RATE_LIMIT_PAUSE_S)

    # A thread each, so that a slow Speckle or a dead broker holds up nothing else.
    chores: dict[str, tuple[Callable[[], None], float]] = {
        "sweeper": (lambda: sweep(service), TICK_S),
        "poller": (poll, TICK_S),
        "sign of life": (lambda: show_life(service, SCHEDULER), SHOW_EVERY_S),
        "tidying": (lambda: delete_old_files(service), TIDY_EVERY_S),
    }
    threads = [
        threading.Thread(target=_repeat, args=(name, *chore, stopping), name=name, daemon=True)
        for name, chore in chores.items()
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(3)


def sweep(service: Service) -> None:
    reclaim_expired(service)
    for queue in QUEUES:
        ready = count_ready(service, queue, most=PROMPTS_AT_ONCE)
        # Prompts that are still waiting count, so they do not pile up while workers are busy.
        for _ in range(ready and ready - service.broker.backlog(queue)):
            service.broker.prompt(queue)


def _repeat(
    name: str, chore: Callable[[], None], every_s: float, stopping: threading.Event
) -> None:
    is_failing = False
    while not stopping.is_set():
        try:
            chore()
            is_failing = False
        except Exception as error:  # it must outlive any outage, and logs each one once
            if not is_failing:
                log.warning("The %s failed: %s", name, error, exc_info=_is_unexpected(error))
            is_failing = True
        stopping.wait(every_s)


def _is_unexpected(error: Exception) -> bool:
    return not isinstance(error, WytheError)
