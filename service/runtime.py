"""What every operation works with: settings, the database, the broker and Speckle."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

from sqlalchemy.exc import DataError, DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm import Session

from connector.speckle.client import Speckle
from models.errors import BadInput, Unavailable
from service.database import open_database
from service.migrations.upgrade import migrate
from service.settings import Settings, read_settings

if TYPE_CHECKING:
    from service.queue import Broker

_PROMPTS = "prompts"


class Service:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()
        self.engine = open_database(self.settings)
        with _database_faults():
            migrate(self.engine)

    @cached_property
    def speckle(self) -> Speckle:
        return connect_speckle(self.settings)

    @cached_property
    def broker(self) -> "Broker":
        from service.queue import Broker  # commands that queue nothing start without Celery

        return Broker(self.settings)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commits on leaving, then prompts workers. Rows stay readable afterwards."""
        with _database_faults(), Session(self.engine, expire_on_commit=False) as session:
            yield session
            session.commit()
        # An embedded broker reaches only the workers of this process, which have opened it.
        if not self.settings.is_embedded or "broker" in vars(self):
            for queue in session.info.get(_PROMPTS, ()):
                self.broker.announce(queue)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for opened in vars(self).keys() & {"broker", "speckle"}:
            getattr(self, opened).close()
        self.engine.dispose()


def connect_speckle(settings: Settings) -> Speckle:
    """Speckle, as the service's own account."""
    if not settings.speckle_url or not settings.speckle_token:
        raise BadInput(
            "Set SPECKLE_URL to your Speckle server, and SPECKLE_TOKEN to a token with the "
            "scopes streams:read, streams:write and profile:read."
        )
    return Speckle(settings.speckle_url, settings.speckle_token.get_secret_value())


def prompt_after_commit(session: Session, queue: str) -> None:
    session.info.setdefault(_PROMPTS, []).append(queue)


@contextmanager
def _database_faults() -> Iterator[None]:
    try:
        yield
    except PoolTimeout as error:
        raise Unavailable("The database is too busy to answer.") from error
    except DBAPIError as error:
        reason = str(error.orig).partition("\n")[0].rstrip(".")
        if isinstance(error, OperationalError) or error.connection_invalidated:
            raise Unavailable(f"The database did not answer: {reason}.") from error
        if isinstance(error, DataError):  # PostgreSQL's integers are smaller than SQLite's
            raise BadInput(f"The database cannot take a value: {reason}.") from error
        raise
