"""Bringing a database to this release's schema. Any number of processes may try at once."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect

from models.errors import Conflict

REVISION = "0001"
_LOCK = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('wythe migrations'))",
}


def migrate(engine: Engine) -> None:
    with engine.connect() as connection:
        revision = _revision(connection)
    if revision > REVISION:
        raise Conflict("This database was written by a newer Wythe. Upgrade Wythe to open it.")
    if revision < REVISION:
        _upgrade(engine)


def _revision(connection: Connection) -> str:
    """Read without Alembic, whose import would slow every command down."""
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or "")


def _upgrade(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    with engine.begin() as connection:
        connection.exec_driver_sql(_LOCK[engine.dialect.name])
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
        command.upgrade(config, "head")
