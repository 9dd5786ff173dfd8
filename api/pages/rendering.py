"""Templates, and the headers that every page is sent with."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from api.pages.formats import FILTERS

STATIC = Path(__file__).parent / "static"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def render(request: Request, template: str, /, status: int = 200, **values: Any) -> Response:
    common = {
        "request": request,
        "speckle_url": request.app.state.service.settings.speckle_url,
        "person": None,
        "project_id": None,
        "notice": None,
    }
    html = _templates.get_template(template).render(common | values)
    return HTMLResponse(html.encode(errors="replace"), status, HEADERS)


def redirect(request: Request, path: str) -> Response:
    if "wythe-script" in request.headers:  # static/wythe.js opens the page itself
        return Response(status_code=204, headers=HEADERS | {"Wythe-Location": path})
    return RedirectResponse(path, 303, HEADERS)


def address(path: str, **query: object) -> str:
    """Leaves out what is None."""
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


@pass_context
def _this_page(context: Context, **changes: object) -> str:
    request: Request = context["request"]
    query = {name: request.query_params.getlist(name) for name in request.query_params}
    return address(request.url.path, **query | changes)


@cache
def _static(name: str) -> str:
    """The address changes with the content, so that no browser keeps an old release's file."""
    return f"/static/{name}?v={sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= FILTERS
_templates.globals |= {"address": address, "this_page": _this_page, "static": _static}
