"""Reading what a form sent."""

from typing import Annotated, TypeVar

from fastapi import Depends, File, Request, UploadFile
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from api.pages.visitors import InProject
from models.errors import BadInput
from service.files import store_file

Shape = TypeVar("Shape", bound=BaseModel)


async def _fields(request: Request) -> FormData:
    return await request.form()


Fields = Annotated[FormData, Depends(_fields)]
Uploads = Annotated[list[UploadFile] | None, File()]


def store_uploads(here: InProject, uploads: list[UploadFile] | None) -> list[str]:
    """The ids of the files. A browser sends one without a name when none was chosen."""
    return [
        store_file(here.service, here.member, upload.filename, upload.file).id
        for upload in uploads or ()
        if upload.filename
    ]


def checked(shape: type[Shape], **typed: object) -> Shape:
    """An operation's request, or the first thing that is wrong with it. Empty means left out."""
    try:
        return shape.model_validate({name: value for name, value in typed.items() if value != ""})
    except ValidationError as error:
        fault = error.errors()[0]
        field = " ".join(map(str, fault["loc"][:1])).replace("_", " ").capitalize()
        raise BadInput(f"{field}: {fault['msg']}.".removeprefix(": ")) from None
