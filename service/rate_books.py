"""A project's rate books: previewed, imported as immutable versions, read and exported."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from connector.files.rate_books import (
    AS_WRITTEN,
    ImportOptions,
    Preview,
    preview_rate_book,
    write_rate_book,
)
from connector.speckle.people import Role
from models.costing.rates import Rate, RateBook, folded
from service import registry
from service.access import Member
from service.files import get_file, on_disk
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset

TableFormat = Literal["xlsx", "csv"]


def import_rate_book(
    service: Service,
    member: Member,
    path: Path,
    name: str | None = None,
    options: ImportOptions = AS_WRITTEN,
    rules: Path | None = None,
    *,
    promote: bool = True,
) -> Asset:
    """Without a name, the book is called after its file."""
    member.require(Role.CONTRIBUTOR, "import a rate book")
    book = preview_rate_book(path, options, rules).accepted()
    name = name or path.stem[: registry.LONGEST_NAME]
    return store_rate_book(service, member, name, book, promote=promote)


def store_rate_book(
    service: Service, member: Member, name: str, book: RateBook, *, promote: bool = True
) -> Asset:
    """Once promoted, the new version is in use, and the watches that use the name run again."""
    content, facts = book.json_bytes, book.describe()
    return registry.add_version(
        service, member, Kind.RATE_BOOK, name, content, facts, promote=promote
    )


def preview_upload(
    service: Service,
    member: Member,
    file_id: str,
    options: ImportOptions = AS_WRITTEN,
    rules_file_id: str | None = None,
) -> Preview:
    member.require(Role.CONTRIBUTOR, "import a rate book")
    with on_disk(service, get_file(service, member, file_id)) as path:
        if rules_file_id is None:
            return preview_rate_book(path, options)
        with on_disk(service, get_file(service, member, rules_file_id)) as rules:
            return preview_rate_book(path, options, rules)


def import_upload(
    service: Service,
    member: Member,
    file_id: str,
    name: str | None = None,
    options: ImportOptions = AS_WRITTEN,
    rules_file_id: str | None = None,
) -> Asset:
    book = preview_upload(service, member, file_id, options, rules_file_id).accepted()
    name = name or Path(get_file(service, member, file_id).name).stem
    return store_rate_book(service, member, name, book)


@lru_cache(maxsize=8)
def load_rate_book(service: Service, asset_id: str) -> RateBook:
    return RateBook.model_validate_json(registry.read_content(service, asset_id))


def get_rate_book(
    service: Service, member: Member, name: str, number: int | None = None
) -> RateBook:
    """Without a number, the version in use."""
    asset = registry.get_version(service, member, Kind.RATE_BOOK, name, number)
    return load_rate_book(service, asset.id)


def find_rates(book: RateBook, search: str = "") -> list[Rate]:
    """The rows that hold every one of the words."""
    words = folded(search).split()

    def holds_all(rate: Rate) -> bool:
        text = folded(
            f"{rate.code} {rate.type_name} {rate.material} {rate.item} {rate.description}"
        )
        return all(word in text for word in words)

    return list(filter(holds_all, book.rates) if words else book.rates)


def export_rate_book(
    service: Service, member: Member, name: str, number: int | None, format: TableFormat
) -> bytes:
    book = get_rate_book(service, member, name, number)
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, f"rates.{format}")
        write_rate_book(book, path)
        return path.read_bytes()
