"""Throwing away what is no longer needed. Jobs, estimates, decisions and versions always stay."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from sqlalchemy import and_, or_, select

from service.files import delete_file
from service.runtime import Service
from service.settings import MB, Settings
from service.tables import StoredFile, now

ABANDONED = timedelta(days=1)


def tidy_disk(settings: Settings) -> None:
    """Trim the cache by age and then by size, and remove what killed jobs left behind."""
    oldest = time.time() - timedelta(days=settings.keep_days).total_seconds()
    room = settings.cache_mb * MB
    for used_at, size, path in sorted(_entries(settings.cache), reverse=True):
        room -= size
        if used_at < oldest or room < 0:
            _remove(path)
    oldest = time.time() - ABANDONED.total_seconds() - settings.job_timeout_s
    for used_at, _, path in _entries(settings.scratch):
        if used_at < oldest:
            _remove(path)


def delete_old_files(service: Service) -> None:
    """Uploads and jobs' outputs. What was imported from an upload is stored apart from it."""
    is_old = StoredFile.created_at < now() - timedelta(days=service.settings.keep_days)
    is_half_stored = and_(StoredFile.size.is_(None), StoredFile.created_at < now() - ABANDONED)
    with service.transaction() as session:
        files = session.scalars(select(StoredFile).where(or_(is_old, is_half_stored))).all()
    for file in files:
        delete_file(service, file)


def _entries(folder: Path) -> list[tuple[float, int, Path]]:
    entries = []
    for path in folder.glob("*"):
        with suppress(OSError):  # another process may be tidying too
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    return entries


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
