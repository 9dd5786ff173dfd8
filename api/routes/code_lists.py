"""An office's own code lists."""

from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import AssetOut, download
from api.versions import asset_out, versions_router
from connector.files.code_lists import revit_code_file
from service import code_lists, files
from service.choices import Name
from service.registry import Kind

router = versions_router(Kind.CODE_LIST, "code-lists", "Code lists")


class CodeListIn(BaseModel):
    file_id: Name = Field(
        description="Revit's assembly code file, or a spreadsheet.", examples=["9d04b7c2e61a"]
    )
    name: Name | None = Field(default=None, description="Left out, the file's.")


class CodeOut(BaseModel):
    code: str = Field(examples=["21.20"])
    title: str = Field(examples=["Exterior walls, load-bearing"])
    parent: str | None = Field(examples=["21"])


@router.post("", status_code=201)
def import_code_list(service: TheService, member: Contributor, body: CodeListIn) -> AssetOut:
    """Store a list, whose name can then be given wherever a system is asked for."""
    with files.on_disk(service, files.get_file(service, member, body.file_id)) as path:
        return asset_out(code_lists.import_code_list(service, member, path, body.name))


@router.get("/{name}/codes")
def list_codes(service: TheService, member: Reviewer, name: str) -> list[CodeOut]:
    """The codes of a list, or of a built-in system."""
    system = code_lists.system_for(service, member, name)
    return [CodeOut(code=c, title=t, parent=system.parent(c)) for c, t in system.codes.items()]


@router.get("/{name}/export")
def export_code_list(service: TheService, member: Reviewer, name: str) -> StreamingResponse:
    """A list or a built-in system, as Revit's assembly code file."""
    return download(f"{name}.txt", [revit_code_file(code_lists.system_for(service, member, name))])
