"""The API's reference. Like the schema that it is made from, it needs no sign-in."""

from functools import lru_cache

from fastapi import APIRouter, FastAPI, Request, Response

from api.callers import TheDoor, TheService
from api.pages.reference import Reference, arrange
from api.pages.rendering import render
from api.pages.visitors import find_visitor
from models.errors import WytheError

router = APIRouter()


@router.get("/api")
def reference_page(request: Request, service: TheService, door: TheDoor) -> Response:
    reference = _arranged(request.app)
    try:
        visitor = find_visitor(request, service, door)
    except WytheError:
        return render(request, "reference.html", reference=reference)
    return visitor.page("reference.html", reference=reference)


@lru_cache(1)
def _arranged(app: FastAPI) -> Reference:
    return arrange(app.openapi())
