"""One shape for every error."""

from http import HTTPStatus
from math import ceil
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from api.pages.site import error_page, wants_page
from models import errors

STATUSES = {
    errors.BadInput: 422,
    errors.TooLarge: 413,
    errors.NotSignedIn: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.RateLimited: 429,
    errors.Unavailable: 503,
    errors.WytheError: 400,
}
CODES = {413: "too_large", 422: "bad_input", 401: "not_signed_in", 503: "unavailable"}


class Problem(BaseModel):
    code: str = Field(
        description="Such as bad_input (422), not_signed_in (401), forbidden (403), not_found "
        "(404), conflict (409), too_large (413), too_many_requests (429) or unavailable (503).",
        examples=["not_found"],
    )
    message: str = Field(examples=["There is no such job in your projects."])


class Failure(BaseModel):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request was refused; the message says why."},
    "5XX": {"model": Failure, "description": "Speckle or the database did not answer."},
}


def handle_errors(app: FastAPI) -> None:
    for kind in (errors.WytheError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, error_response)


def error_response(request: Request, error: Exception) -> Response:
    status, message, headers = describe(error)
    if wants_page(request):
        return error_page(request, status, message)
    code = CODES.get(status) or HTTPStatus(status).name.lower()
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


def describe(error: Exception) -> tuple[int, str, dict[str, str]]:
    """The status, message and headers of the answer to an error."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail, dict(error.headers or {})
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5])
        return 422, "; ".join(faults).encode(errors="replace").decode(), {}
    if not isinstance(error, errors.WytheError):
        return 500, "A fault in Wythe. Its log has the details.", {}
    status = next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, errors.Unavailable):
        headers["Retry-After"] = str(ceil(error.retry_after_s or 1))
    return status, str(error), headers
