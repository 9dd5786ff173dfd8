from datetime import datetime

from fastapi import APIRouter, Response, UploadFile
from pydantic import Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import FromRow, download
from service import files

router = APIRouter(prefix="/api/v1/projects/{project}/files", tags=["Files"])


class FileOut(FromRow):
    id: str = Field(examples=["9d04b7c2e61a"])
    name: str = Field(examples=["wall schedule.xlsx"])
    size: int
    created_at: datetime


@router.post("", status_code=201)
def upload_file(service: TheService, member: Contributor, file: UploadFile) -> FileOut:
    """Keep a file for the calls that take a file's id."""
    return FileOut.model_validate(files.store_file(service, member, file.filename or "", file.file))


@router.get("/{file_id}", response_class=Response)
def download_file(service: TheService, member: Reviewer, file_id: str) -> Response:
    """An upload, or a file that a job has written."""
    file = files.get_file(service, member, file_id)
    return download(file.name, files.read_parts(service, file))


@router.delete("/{file_id}", status_code=204)
def delete_file(service: TheService, member: Contributor, file_id: str) -> None:
    """What was imported from the file, or learned from it, stays."""
    files.delete_file(service, files.get_file(service, member, file_id))
