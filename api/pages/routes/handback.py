"""The way back to the authoring tool."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from api.pages.subject import ROUTE, OnModel
from api.pages.visitors import AsContributor
from api.shapes import download
from models.errors import WytheError
from service import files, handback
from service.jobs import list_jobs
from service.rate_books import TableFormat
from service.review import open_review

router = APIRouter(prefix=ROUTE)


@router.get("/handback")
def handback_page(model: OnModel) -> Response:
    service, member = model.here.service, model.here.member
    review = open_review(service, member, model.issued.id)
    jobs, _ = list_jobs(service, [member.project_id], limit=5, model_id=model.id, kind="code_ifc")
    decided = [row["applied"] for row in review.rows if row["applied"] is not None]
    return model.page(
        "handback.html", system=review.system, jobs=jobs, decided=len(decided), applied=sum(decided)
    )


@router.get("/type-sheet")
def type_sheet(model: OnModel, format: TableFormat = "xlsx") -> Response:
    here = model.here
    sheet = handback.export_type_sheet(here.service, here.member, model.issued.id, format)
    return download(f"type codes.{format}", [sheet])


@router.get("/revit-codes")
def revit_codes(model: OnModel) -> Response:
    codes = handback.export_revit_codes(model.here.service, model.here.member, model.issued.id)
    return download("assembly codes.txt", [codes])


@router.post("/coded-ifc")
def coded_ifc(
    here: AsContributor,
    model: OnModel,
    file: UploadFile,
    predicted: Annotated[bool, Form()] = False,
) -> Response:
    service, member, estimate_id = here.service, here.member, model.issued.id
    stored = files.store_file(service, member, file.filename or "", file.file)
    try:
        handback.request_coded_ifc(service, member, estimate_id, stored.id, predicted=predicted)
    except WytheError:
        files.delete_file(service, stored)
        raise
    return here.go(model.link("/handback"))
