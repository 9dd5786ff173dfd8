from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import note
from cli.signals import wait_until_stopped
from models.errors import BadInput

if TYPE_CHECKING:
    from service.runtime import Service

app = typer.Typer()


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
        with serving(service, listener, scheduler=scheduler):
            note(f"Wythe is at {service.settings.public_url or address}")
            wait_until_stopped()


@app.command()
def worker(
    queue: Annotated[Queue | None, typer.Option(help="Left out, both.")] = None,
) -> None:
    """Run jobs from the broker, one per queue at a time. Start more workers to do more."""
    from workers.consumers import consuming

    queues = [one.value for one in Queue if queue in (None, one)]
    with _service(needs_broker=True) as service, consuming(service, queues):
        wait_until_stopped()


@app.command()
def scheduler() -> None:
    """Sweep up lost jobs and poll for missed versions, apart from `wythe serve`."""
    from workers.scheduler import scheduling

    with _service(needs_broker=True) as service, scheduling(service):
        wait_until_stopped()


@app.command()
def migrate() -> None:
    """Bring the database up to this release. Every other command does so too."""
    from service.runtime import Service

    with Service():
        note("The database is up to date.")


def _service(*, needs_broker: bool = False) -> "Service":
    from service.logs import start_logging
    from service.runtime import Service
    from service.settings import read_settings

    settings = read_settings()
    if needs_broker and settings.is_embedded:
        raise BadInput(
            "WYTHE_BROKER_URL is not set, so there is no broker to take jobs from. "
            "Without one, `wythe serve` does this itself."
        )
    start_logging()
    service = Service(settings)
    service.speckle  # noqa: B018  (a missing setting is reported now, not by the first job)
    return service
