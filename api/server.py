"""Running the service: the web application, and whatever else this process is asked to do."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Thread
from time import sleep

import uvicorn

from api.app import create_app
from models.errors import WytheError
from service.jobs import QUEUES
from service.runtime import Service
from workers.consumers import consuming
from workers.scheduler import scheduling


def listen(host: str, port: int) -> socket.socket:
    """Taken before anything starts, so that a port in use is a clear error. Port 0 is any."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise WytheError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(
    service: Service, listener: socket.socket, *, scheduler: bool = True
) -> Iterator[Callable[[], None]]:
    """Call what it yields now and then, to deal with a thread that has died or hangs."""
    config = uvicorn.Config(
        create_app(service),
        log_config=None,
        access_log=False,  # an address can hold a sign-in code
        timeout_graceful_shutdown=10,
    )
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=([listener],), name="web", daemon=True)
    with ExitStack() as running:
        queues = QUEUES if service.settings.is_embedded else ()
        tend_workers = running.enter_context(consuming(service, queues))

        def tend() -> None:
            if not thread.is_alive():
                raise WytheError("The web server has stopped. Its log has the details.")
            tend_workers()

        if scheduler or service.settings.is_embedded:
            running.enter_context(scheduling(service))
        thread.start()
        while thread.is_alive() and not server.started:
            sleep(0.01)
        try:
            yield tend
        finally:
            server.should_exit = True
            thread.join()
