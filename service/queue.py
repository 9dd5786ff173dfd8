"""The broker. A message only prompts a worker to look at the job table, so losing one is safe."""

import logging
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from celery import Celery

from models.errors import Unavailable
from service.settings import Settings

TASK = "jobs.run_next"
MOST_PROMPTS_UNSENT = 64
BURST_S = 0.05

_REDIS_OPTIONS: dict[str, object] = {
    "socket_timeout": 5,
    "socket_connect_timeout": 2,
    "max_retries": 0,
    "global_keyprefix": "wythe:",  # the database may hold another program's queues
}

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.celery = new_celery(settings)
        self._sender = ThreadPoolExecutor(1, thread_name_prefix="prompts")
        self._room = threading.Semaphore(MOST_PROMPTS_UNSENT)
        self._quiet_until: dict[str, float] = {}

    def prompt(self, queue: str) -> None:
        """Returns at once, also when the broker is down: the sweeper prompts again."""
        if self._room.acquire(blocking=False):
            self._sender.submit(self._send, queue)

    def announce(self, queue: str) -> None:
        """Prompt for a new job. In a burst, workers and the sweeper see to the rest."""
        if time.monotonic() >= self._quiet_until.get(queue, 0):
            self._quiet_until[queue] = time.monotonic() + BURST_S
            self.prompt(queue)

    def backlog(self, queue: str) -> int:
        """The number of prompts that no worker has taken."""
        try:
            with self.celery.pool.acquire(block=True) as connection:
                connection.ensure_connection(max_retries=0)
                return int(connection.default_channel.queue_declare(queue).message_count)
        except Exception as error:  # its text can quote the address, and so the password
            raise Unavailable(f"The broker did not answer ({type(error).__name__}).") from None

    def close(self) -> None:
        self._sender.shutdown()
        self.celery.close()

    def _send(self, queue: str) -> None:
        try:
            self.celery.send_task(TASK, args=[queue], queue=queue, retry=False)
        except Exception as error:  # each transport has errors of its own
            log.warning("The broker did not take a prompt (%s).", type(error).__name__)
        finally:
            self._room.release()


def new_celery(settings: Settings) -> Celery:
    if settings.broker_url:
        url = settings.broker_url.get_secret_value()
        options = _REDIS_OPTIONS
    else:
        url, options = "memory://localhost", {"polling_interval": 0.02}
    celery = Celery("wythe", broker=url, set_as_current=False, fixups=[])
    celery.conf.update(
        # Celery would let another program's CELERY_BROKER_URL overrule a plain `broker_url`.
        broker_read_url=url,
        broker_write_url=url,
        # Left to itself it accepts any certificate.
        broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        broker_channel_error_retry=True,  # as after a failover
        accept_content=["json"],
        task_ignore_result=True,
        broker_transport_options=options,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return celery
