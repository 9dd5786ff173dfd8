"""Rate books: preview a file, import it, read its rows and export it."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import AssetOut, Limit, Offset, Page, download
from api.versions import asset_out, versions_router
from connector.files.rate_books import AS_WRITTEN, ImportOptions
from models.costing.rates import Rate
from service import rate_books
from service.rate_books import TableFormat
from service.registry import Kind

router = versions_router(Kind.RATE_BOOK, "rate-books", "Rate books")

FileId = Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]
Version = Annotated[int | None, Query(ge=1, le=10**9, description="Left out, the one in use.")]


class PreviewIn(BaseModel):
    file_id: FileId = Field(description="An uploaded XLSX or CSV file.", examples=["9d2b61c07e44"])
    rules_file_id: FileId | None = Field(
        default=None, description="A second table that ties codes to the first one's items."
    )
    options: ImportOptions = AS_WRITTEN


class ImportIn(PreviewIn):
    name: str | None = Field(default=None, description="Left out, the file's.", examples=["office"])


class ProblemOut(BaseModel):
    file: str
    row: int | None
    message: str = Field(examples=["'ask' in the column 'rate' is not a number"])


class PreviewOut(BaseModel):
    book: dict[str, Any] | None = Field(description="Its facts, or null while there are problems.")
    headers: list[str]
    columns: dict[str, str] = Field(examples=[{"code": "Kode", "rate": "Pris"}])
    rows: list[dict[str, Any]] = Field(description="The first rows, as they were understood.")
    problem_count: int
    problems: list[ProblemOut]
    notes: list[str]


class RatesOut(Page[Rate]):
    book: dict[str, Any] = Field(description="Its currency, date and source; whether a sample.")


@router.post("/preview")
def preview_rate_book(service: TheService, member: Contributor, body: PreviewIn) -> PreviewOut:
    """How the file would be read, and what is wrong in which row. Nothing is stored."""
    preview = rate_books.preview_upload(
        service, member, body.file_id, body.options, body.rules_file_id
    )
    return PreviewOut(**preview.summary())


@router.post("", status_code=201)
def import_rate_book(service: TheService, member: Contributor, body: ImportIn) -> AssetOut:
    """Store the file as the name's next version. Watches that use the name run again."""
    asset = rate_books.import_upload(
        service, member, body.file_id, body.name, body.options, body.rules_file_id
    )
    return asset_out(asset)


@router.get("/{name}/rates")
def list_rates(
    service: TheService,
    member: Reviewer,
    name: str,
    number: Version = None,
    search: Annotated[str, Query(max_length=200)] = "",
    limit: Limit = 100,
    offset: Offset = 0,
) -> RatesOut:
    """The book's rows, or those that hold all the words searched for."""
    book = rate_books.get_rate_book(service, member, name, number)
    rates = rate_books.find_rates(book, search)
    return RatesOut(items=rates[offset : offset + limit], total=len(rates), book=book.describe())


@router.get("/{name}/export")
def export_rate_book(
    service: TheService,
    member: Reviewer,
    name: str,
    number: Version = None,
    format: TableFormat = "xlsx",
) -> StreamingResponse:
    """A file that imports again as the same book."""
    content = rate_books.export_rate_book(service, member, name, number, format)
    return download(f"{name}.{format}", [content])
