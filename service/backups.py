"""The whole database as one file, which either kind of database can be restored from.

The file is gzipped JSON lines: a header, then one `[table, row]` a line. Gzip's own checksum and
length show whether it is whole.
"""

import base64
import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import orjson
from sqlalchemy import Column, LargeBinary, Table, func, select, text
from sqlalchemy.orm import Session

from models.errors import BadInput, Conflict
from models.progress import Progress, unreported
from service.migrations.upgrade import REVISION
from service.runtime import Service
from service.settings import MB
from service.tables import BrowserSession, Row, Sign, UtcTime

FORMAT = "wythe-backup"
BATCH_ROWS, BATCH_BYTES = 1000, 8 * MB
# Parents first. Sessions are left out, as they hold people's tokens.
TABLES = {
    table.name: table
    for table in Row.metadata.sorted_tables
    if table not in (BrowserSession.__table__, Sign.__table__)
}


def back_up(service: Service, path: Path, progress: Progress = unreported) -> Counter[str]:
    """The database as it was at one moment, while the service runs. Returns the rows by table."""
    if path.exists():
        raise Conflict(f"{path} exists already. Name a new file.")
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    counts = Counter[str]()
    # Only its owner may read it, and it gets its name only when it is whole.
    with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
        draft = Path(file.name)
    try:
        with gzip.open(draft, "wb", compresslevel=1) as out, service.transaction() as session:
            _begin(session, "BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            out.write(_line({"format": FORMAT, "schema": REVISION, "release": version("wythe")}))
            for number, (name, table) in enumerate(TABLES.items()):
                progress(name, number / len(TABLES))
                for row in _rows(session, table):
                    out.write(_line([name, row]))
                    counts[name] += 1
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
    return counts


def restore(service: Service, path: Path, progress: Progress = unreported) -> Counter[str]:
    """All of it or nothing, and only into an empty database."""
    counts = Counter[str]()
    with service.transaction() as session:
        _begin(session, "BEGIN IMMEDIATE", f"LOCK TABLE {', '.join(TABLES)} IN EXCLUSIVE MODE")
        if any(session.scalar(select(func.count()).select_from(one)) for one in TABLES.values()):
            raise Conflict(
                "This database holds data, which a restore would overwrite. Set WYTHE_HOME or "
                "WYTHE_DATABASE_URL to a new one, and restore into that."
            )
        try:
            for table, rows in _batches(path, progress):
                session.execute(table.insert(), rows)
                counts[table.name] += len(rows)
        except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError):
            raise BadInput(
                f"{path.name} is not a Wythe backup, or is damaged. Nothing was restored."
            ) from None
    return counts


def _begin(session: Session, on_sqlite: str, on_postgresql: str) -> None:
    if session.get_bind().dialect.name == "sqlite":
        session.execute(text(on_sqlite))
    else:
        session.execute(text(on_postgresql))
        session.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))  # slow disks


def _rows(session: Session, table: Table) -> Iterator[dict[str, Any]]:
    has_files = any(isinstance(column.type, LargeBinary) for column in table.columns)
    query = select(table).execution_options(yield_per=1 if has_files else BATCH_ROWS)
    return (dict(row) for row in session.execute(query).mappings())


def _line(value: Any) -> bytes:
    return orjson.dumps(value, default=lambda content: base64.b64encode(content).decode()) + b"\n"


def _batches(path: Path, progress: Progress) -> Iterator[tuple[Table, list[dict[str, Any]]]]:
    with path.open("rb") as packed, gzip.open(packed) as lines:
        _check_header(orjson.loads(lines.readline(MB)))
        table, rows, size, whole = None, list[dict[str, Any]](), 0, path.stat().st_size
        for line in lines:
            name, row = orjson.loads(line)
            is_full = len(rows) >= BATCH_ROWS or size >= BATCH_BYTES
            if table is not None and (name != table.name or is_full):
                progress(table.name, packed.tell() / whole)
                yield table, rows
                rows, size = [], 0
            table = TABLES[name]
            rows.append({column.name: _value(column, row[column.name]) for column in table.columns})
            size += len(line)
        if table is not None:
            yield table, rows


def _check_header(header: dict[str, str]) -> None:
    if header["format"] != FORMAT:
        raise ValueError
    if header["schema"] != REVISION:
        raise BadInput(
            f"This backup is from Wythe {header['release']}, whose tables differ. Restore it with "
            "that release; a later one then upgrades the database."
        )


def _value(column: Column[Any], stored: Any) -> Any:
    if stored is not None and isinstance(column.type, LargeBinary):
        return base64.b64decode(stored)
    if stored is not None and isinstance(column.type, UtcTime):
        return datetime.fromisoformat(stored)
    return stored
