"""Opening the database, SQLite or PostgreSQL."""

import sqlite3
from functools import cache
from typing import Any

import orjson
from sqlalchemy import URL, Engine, Executable, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from models.errors import BadInput
from service.settings import Settings
from service.tables import Row

TIMEOUT_S = 30


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return URL.create("sqlite", database=str(settings.home / "wythe.sqlite"))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite":
        return url
    raise BadInput("WYTHE_DATABASE_URL must read postgresql://USER:PASSWORD@HOST/DATABASE.")


def open_database(settings: Settings) -> Engine:
    url = database_url(settings)
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = create_engine(
        url,
        connect_args={"timeout": TIMEOUT_S} if is_sqlite else _POSTGRESQL_TIMEOUTS,
        pool_size=10,
        max_overflow=20,
        pool_pre_ping=not is_sqlite,
        hide_parameters=True,  # an error would otherwise quote what was being stored
        json_serializer=_to_json,
        json_deserializer=orjson.loads,
    )
    if is_sqlite:
        event.listen(engine, "connect", _prepare_sqlite)
    return engine


def insert_unless_there(session: Session, table: type[Row], **values: Any) -> bool:
    """False if a row with the same unique key exists, even one that is being committed now."""
    session.flush()
    connection = session.connection()
    statement = _insert(connection.dialect.name, table.__tablename__)
    return connection.execute(statement, values).first() is not None


@cache  # every webhook runs one, and building it takes longer than running it
def _insert(dialect_name: str, table_name: str) -> Executable:
    dialect = sqlite if dialect_name == "sqlite" else postgresql
    table = Row.metadata.tables[table_name]
    statement: Executable = (
        dialect.insert(table).on_conflict_do_nothing().returning(*table.primary_key)
    )
    return statement


_POSTGRESQL_TIMEOUTS = {
    "connect_timeout": 5,
    "tcp_user_timeout": TIMEOUT_S * 1000,
    # A worker that freezes inside a transaction must not keep its job's row locked.
    # Compiling a query would take longer than any of ours does.
    "options": f"-c idle_in_transaction_session_timeout={TIMEOUT_S}s -c statement_timeout=300s "
    "-c jit=off",
}


def _to_json(value: Any) -> str:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, default=str, option=options).decode()


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
