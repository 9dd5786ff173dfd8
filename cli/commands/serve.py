import gc
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import note
from cli.signals import wait_until_stopped
from models.errors import BadInput, WytheError

if TYPE_CHECKING:
    from service.runtime import Service

app = typer.Typer()

SIGN_OF_LIFE = "alive"
SILENT_S = 60


class Queue(StrEnum):
    enrichment = "enrichment"
    training = "training"


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    scheduler: Annotated[
        bool, typer.Option(help="Sweep and poll here. Turn it off where `wythe scheduler` runs.")
    ] = True,
) -> None:
    """Run the webhook listener, the API and the pages; with no broker, the workers too."""
    from api.server import listen, serving

    with _service() as service, listen(host, port) as listener:
        address = f"http://{host}:{listener.getsockname()[1]}"
        with serving(service, listener, scheduler=scheduler) as tend:
            note(f"Wythe is at {service.settings.public_url or address}")
            _run(service, tend)


@app.command()
def worker(
    queue: Annotated[Queue | None, typer.Option(help="Left out, both.")] = None,
) -> None:
    """Run jobs from the broker, one per queue at a time. Start more workers to do more."""
    from workers.consumers import consuming

    queues = [one.value for one in Queue if queue in (None, one)]
    with _service(needs_broker=True) as service, consuming(service, queues) as tend:
        _run(service, tend)


@app.command()
def scheduler() -> None:
    """Sweep up lost jobs and poll for missed versions, apart from `wythe serve`."""
    from workers.scheduler import scheduling

    with _service(needs_broker=True) as service, scheduling(service):
        _run(service)


@app.command()
def migrate() -> None:
    """Bring the database up to this release. Every other command does so too."""
    from service.runtime import Service

    with Service():
        note("The database is up to date.")


@app.command()
def health() -> None:
    """Fail unless the server, worker or scheduler with this WYTHE_HOME is alive."""
    from service.settings import read_settings

    sign = read_settings().home / SIGN_OF_LIFE
    if not sign.exists() or time.time() - sign.stat().st_mtime > SILENT_S:
        raise WytheError(f"No process of Wythe has shown life here in the last {SILENT_S} s.")


def _run(service: "Service", *chores: Callable[[], None]) -> None:
    gc.freeze()  # or each full collection stops everything for 0.1 s, to look through the libraries
    gc.set_threshold(50_000, 20, 100)  # a job makes a great many objects, and hardly any cycles
    # A request needs the interpreter back a dozen times, and a busy job keeps it for 5 ms each.
    sys.setswitchinterval(0.0005)
    sign = service.settings.home / SIGN_OF_LIFE

    def show_life() -> None:
        with suppress(OSError):  # a full disk makes the process unhealthy, but does not end it
            sign.touch()

    try:
        wait_until_stopped(*chores, show_life)
    finally:
        sign.unlink(missing_ok=True)


def _service(*, needs_broker: bool = False) -> "Service":
    import tempfile

    from service.logs import start_logging
    from service.retention import tidy_disk
    from service.runtime import Service
    from service.settings import read_settings

    settings = read_settings()
    if needs_broker and settings.is_embedded:
        raise BadInput(
            "WYTHE_BROKER_URL is not set, so there is no broker to take jobs from. "
            "Without one, `wythe serve` does this itself."
        )
    start_logging(settings)
    # Temporary files go where those that a killed process leaves can be told from anyone else's.
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings.scratch.mkdir(exist_ok=True)
    tempfile.tempdir = str(settings.scratch.resolve())
    tidy_disk(settings)
    service = Service(settings)
    service.speckle  # noqa: B018  (a missing setting is reported now, not by the first job)
    return service
