"""Rate books: an upload is previewed and mapped before it is imported."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from api.callers import TheDoor
from api.pages.forms import Fields, Uploads, store_uploads
from api.pages.paging import Paging
from api.pages.rendering import address
from api.pages.versions import (
    Shown,
    list_shelves,
    open_shelf,
    other_projects,
    path_of,
    versions_pages,
)
from api.pages.visitors import AsContributor, AsReviewer
from api.shapes import download
from connector.files.rate_books import ImportOptions, import_options
from connector.files.rate_columns import FIELDS
from service import estimates, files, rate_books
from service.rate_books import TableFormat
from service.registry import Kind
from service.watches import list_watches

router = APIRouter()
router.include_router(versions_pages(Kind.RATE_BOOK))
BOOKS = "/projects/{project}/rate-books"

FACTS = (
    *("currency", "price_date", "source", "region", "decimal_mark"),
    *("includes_tax", "includes_markups"),
)
# A chosen header follows this mark, and the mark alone means that no column holds the field.
CHOSEN = "="
TYPED = ("name", "rules", "exchange", *FACTS, *(f"column_{field}" for field in FIELDS))


@router.get(BOOKS)
def rate_books_page(here: AsReviewer) -> Response:
    watches, _ = list_watches(here.service, [here.member.project_id])
    latest = (estimates.latest_estimate(here.service, here.member, one.model_id) for one in watches)
    shelves = list_shelves(here, Kind.RATE_BOOK)
    return here.page("rate_books.html", shelves=shelves, measured=list(filter(None, latest)))


@router.post(BOOKS)
def upload_rate_book(
    here: AsContributor, file: UploadFile, rules: Uploads = None, name: Annotated[str, Form()] = ""
) -> Response:
    stored = files.store_file(here.service, here.member, file.filename or "", file.file)
    path = f"{here.base}/rate-books/uploads/{stored.id}"
    return here.go(address(path, name=name or None, rules=store_uploads(here, rules) or None))


@router.get(BOOKS + "/{name}")
def rate_book_page(
    here: AsReviewer,
    door: TheDoor,
    pages: Paging,
    name: str,
    number: Shown = None,
    search: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    shelf = open_shelf(here, Kind.RATE_BOOK, name, number)
    book = rate_books.load_rate_book(here.service, shelf.shown.id)
    found = rate_books.find_rates(book, search)
    return here.page(
        "rate_book.html",
        shelf=shelf,
        rates=[book.with_price(rate) for rate in found[pages.rows]],
        total=len(found),
        pages=pages,
        search=search,
        others=other_projects(here, door),
    )


@router.get(BOOKS + "/{name}/export")
def export_rate_book(
    here: AsReviewer, name: str, number: Shown = None, format: TableFormat = "xlsx"
) -> Response:
    content = rate_books.export_rate_book(here.service, here.member, name, number, format)
    return download(f"{name}.{format}", [content])


@router.get(BOOKS + "/templates/{estimate_id}")
def download_template(here: AsReviewer, estimate_id: str, by_type: bool = False) -> Response:
    content = estimates.export_template(
        here.service, here.member, estimate_id, "xlsx", by_type=by_type
    )
    return download("rates.xlsx", [content])


@router.get(BOOKS + "/uploads/{file_id}")
def preview_page(here: AsContributor, request: Request, file_id: str) -> Response:
    file, typed = files.get_file(here.service, here.member, file_id), _typed(request.query_params)
    preview = rate_books.preview_upload(
        here.service, here.member, file_id, _options(typed), typed.get("rules")
    )
    return here.page(
        "rate_preview.html",
        file=file,
        typed={"name": Path(file.name).stem} | typed,
        found=preview.summary(),
        rates=[row.rate for row in preview.rows[:10]],
        fields=FIELDS,
        chosen=CHOSEN,
    )


@router.post(BOOKS + "/uploads/{file_id}/check")
def check_upload(here: AsContributor, file_id: str, form: Fields) -> Response:
    file, typed = files.get_file(here.service, here.member, file_id), _typed(form)
    _options(typed)  # a mistake is shown above the form, and not on a page of its own
    return here.go(address(f"{here.base}/rate-books/uploads/{file.id}", **typed))


@router.post(BOOKS + "/uploads/{file_id}/import")
def import_upload(here: AsContributor, file_id: str, form: Fields) -> Response:
    typed = _typed(form)
    asset = rate_books.import_upload(
        here.service, here.member, file_id, typed.get("name"), _options(typed), typed.get("rules")
    )
    return here.go(path_of(here, Kind.RATE_BOOK, asset.name), f"{asset.title} is in use.")


def _typed(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(values[name]) for name in TYPED if values.get(name)}


def _options(typed: Mapping[str, str]) -> ImportOptions:
    columns = {
        name.removeprefix("column_"): header.removeprefix(CHOSEN)
        for name, header in typed.items()
        if name.startswith("column_")
    }
    exchange = [part.strip() for part in typed.get("exchange", "").split(";") if part.strip()]
    facts = {name: typed[name] for name in FACTS if name in typed}
    return import_options(columns=columns, exchange=exchange, **facts)
