"""Code systems, the office's own code lists, and its abbreviations."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from api.callers import TheDoor
from api.pages.paging import Paging
from api.pages.versions import (
    Shown,
    list_shelves,
    open_shelf,
    other_projects,
    path_of,
    versions_pages,
)
from api.pages.visitors import AsContributor, AsReviewer, InProject
from api.shapes import download
from connector.files.code_lists import revit_code_file
from models.classification import systems
from models.classification.systems import CodeSystem
from models.errors import BadInput
from service import code_lists, files
from service.registry import Kind

router = APIRouter()
router.include_router(versions_pages(Kind.CODE_LIST))
router.include_router(versions_pages(Kind.ABBREVIATIONS))
LISTS = "/projects/{project}/code-lists"

Typed = Annotated[str, Form()]


@router.get(LISTS)
def code_lists_page(here: AsReviewer) -> Response:
    return here.page(
        "code_lists.html",
        shelves=list_shelves(here, Kind.CODE_LIST),
        built_in=[systems.builtin(name) for name in systems.NAMES],
        meanings=code_lists.get_abbreviations(here.service, here.member),
        abbreviations=next(iter(list_shelves(here, Kind.ABBREVIATIONS)), None),
    )


@router.post(LISTS)
def import_code_list(here: AsContributor, file: UploadFile, name: Typed = "") -> Response:
    stored = files.store_file(here.service, here.member, file.filename or "", file.file)
    with files.on_disk(here.service, stored) as path:
        asset = code_lists.import_code_list(here.service, here.member, path, name)
    return here.go(path_of(here, Kind.CODE_LIST, asset.name), f"{asset.title} is in use.")


@router.get(LISTS + "/{name}")
def code_list_page(
    here: AsReviewer,
    door: TheDoor,
    pages: Paging,
    name: str,
    number: Shown = None,
    search: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    system, words = _system(here, name, number), search.casefold().split()
    found = [
        code
        for code, title in system.codes.items()
        if all(word in f"{code} {title}".casefold() for word in words)
    ]
    return here.page(
        "code_list.html",
        system=system,
        shelf=None if name in systems.NAMES else open_shelf(here, Kind.CODE_LIST, name, number),
        path=path_of(here, Kind.CODE_LIST, name),
        codes=found[pages.rows],
        total=len(found),
        pages=pages,
        search=search,
        number=number,
        others=other_projects(here, door),
    )


@router.get(LISTS + "/{name}/export")
def export_code_list(here: AsReviewer, name: str, number: Shown = None) -> Response:
    return download(f"{name}.txt", [revit_code_file(_system(here, name, number))])


@router.get(LISTS + "/abbreviations/{name}")
def abbreviations_page(
    here: AsReviewer, door: TheDoor, name: str, number: Shown = None
) -> Response:
    shelf = open_shelf(here, Kind.ABBREVIATIONS, name, number)
    meanings = code_lists.load_abbreviations(here.service, shelf.shown.id)
    others = other_projects(here, door)
    return here.page("abbreviations.html", shelf=shelf, meanings=meanings, others=others)


@router.post(LISTS + "/abbreviations")
def set_abbreviation(here: AsContributor, short: Typed = "", meaning: Typed = "") -> Response:
    """One at a time, so that a colleague's changes are kept. Without a meaning it is removed."""
    short, meaning = short.strip(), meaning.strip()
    if not short:
        raise BadInput("Type the abbreviation as it stands in the type names.")
    meanings = dict(code_lists.get_abbreviations(here.service, here.member))
    meanings.pop(short, None)
    if meaning:
        meanings[short] = meaning
    code_lists.set_abbreviations(here.service, here.member, meanings)
    notice = f"{short} now means {meaning}." if meaning else f"{short} is removed."
    return here.go(f"{here.base}/code-lists#abbreviations", notice)


def _system(here: InProject, name: str, number: int | None) -> CodeSystem:
    if name in systems.NAMES:
        return systems.builtin(name)
    shelf = open_shelf(here, Kind.CODE_LIST, name, number)
    return code_lists.load_code_list(here.service, shelf.shown.id)
