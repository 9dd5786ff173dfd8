"""Adding the pages to the application, and showing an error as a page."""

import importlib
import mimetypes
import pkgutil
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from api.pages import routes
from api.pages.cookies import check_form
from api.pages.rendering import STATIC, address, redirect, render

TITLES = {
    403: "Not allowed",
    404: "Not found",
    409: "Nothing was changed",
    413: "Too large",
    422: "That did not work",
    503: "Try again in a moment",
}


class Static(StaticFiles):
    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"  # see rendering._static
        return response


def add_pages(app: FastAPI) -> None:
    # Windows takes these from its registry, where other programs are known to spoil them.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", Static(directory=STATIC))
    for module in pkgutil.iter_modules(routes.__path__):
        app.include_router(
            importlib.import_module(f"{routes.__name__}.{module.name}").router,
            dependencies=[Depends(check_form)],
            include_in_schema=False,
        )


def is_page(request: Request) -> bool:
    return not request.url.path.startswith(("/api/v1", "/webhooks/"))


def wants_page(request: Request) -> bool:
    return is_page(request) and "text/html" in request.headers.get("accept", "")


def error_page(request: Request, status: int, message: str) -> Response:
    if status == 401:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
        is_return = request.method == "GET" and wanted != "/"
        return redirect(request, address("/sign-in", next=wanted if is_return else None))
    title = TITLES.get(status, "Something went wrong")
    if visitor := getattr(request.state, "visitor", None):
        page: Response = visitor.page("error.html", status=status, title=title, message=message)
        return page
    return render(request, "error.html", status, title=title, message=message)
