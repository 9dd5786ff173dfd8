"""Uploads and jobs' outputs, kept in the database in parts so that none is ever whole in memory."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from sqlalchemy import delete, select, update

from connector.speckle.people import Role
from models.errors import NotFound
from service.access import Member
from service.runtime import Service
from service.settings import MB
from service.tables import FilePart, StoredFile

PART_BYTES = 8 * MB


def plain_name(name: str) -> str:
    """A user's file name, made safe to write to any disk and into a header."""
    plain = re.sub(r"[^\w .()+-]", "_", PureWindowsPath(name).name)
    return plain[-100:].strip(". ") or "file"


def store_file(service: Service, member: Member, name: str, content: IO[bytes]) -> StoredFile:
    member.require(Role.CONTRIBUTOR, "upload a file")
    file = StoredFile(project_id=member.project_id, name=plain_name(name))
    with service.transaction() as session:
        session.add(file)
    size = 0
    # A transaction for each part, since SQLite lets nobody else write meanwhile.
    for number, part in enumerate(iter(lambda: content.read(PART_BYTES), b"")):
        with service.transaction() as session:
            session.add(FilePart(file_id=file.id, number=number, content=part))
        size += len(part)
    with service.transaction() as session:
        session.execute(update(StoredFile).filter_by(id=file.id).values(size=size))
    file.size = size
    return file


def get_file(service: Service, member: Member, file_id: str) -> StoredFile:
    with service.transaction() as session:
        file = session.get(StoredFile, file_id)
    if file is None or file.project_id != member.project_id or file.size is None:
        raise NotFound("There is no such file in this project. Upload it again.")
    return file


def read_parts(service: Service, file: StoredFile) -> Iterator[bytes]:
    for number in range(-(-(file.size or 0) // PART_BYTES)):
        with service.transaction() as session:
            part = select(FilePart.content).filter_by(file_id=file.id, number=number)
            content = session.scalars(part).one()
        yield content


@contextmanager
def on_disk(service: Service, file: StoredFile) -> Iterator[Path]:
    """A temporary copy under the file's own name, for readers that take a path."""
    with TemporaryDirectory(prefix="wythe-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, file.name)
        with path.open("wb") as copy:
            copy.writelines(read_parts(service, file))
        yield path


def delete_file(service: Service, file: StoredFile) -> None:
    with service.transaction() as session:
        session.execute(delete(StoredFile).filter_by(id=file.id))
