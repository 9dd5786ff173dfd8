"""The REST endpoints for objects. Every read of several drops unknown ids without a word."""

import gzip
import zlib
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

import orjson
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from connector.sandbox import storage
from connector.sandbox.access import Caller, Refusal
from connector.sandbox.state import Project

Row = tuple[str, bytes]

_GROUP = 1_000  # ids are sorted and deduplicated only within groups of this size
_PART_TYPES = ("application/gzip", "application/json", "text/plain", "application/octet-stream")


def _project(request: Request, *, write: bool = False) -> Project:
    """These older endpoints answer a lack of rights with an empty 401."""
    caller: Caller = request.state.caller
    try:
        return (caller.writable if write else caller.readable)(request.path_params["project"])
    except Refusal as refusal:
        raise HTTPException(404 if refusal.status == 404 and not write else 401, "") from None


def _root(request: Request, project: Project) -> dict[str, Any]:
    text = project.objects.get(request.path_params["object"])
    if text is None:
        raise HTTPException(404, "Failed to find object.")
    return storage.as_root(text)


async def _asked_ids(request: Request) -> list[str]:
    """The field `objects` is a text that holds a JSON array, in a form and in JSON alike."""
    try:
        if request.headers.get("content-type", "").startswith("application/json"):
            body = await request.json()
        else:
            body = await request.form(max_part_size=storage.SIZE_LIMIT)
        return [str(each) for each in orjson.loads(body["objects"])]
    except (ValueError, KeyError, TypeError):
        raise HTTPException(400, "`objects` must be a string that holds a JSON array.") from None


def _rows(project: Project, ids: list[str]) -> Iterator[Row]:
    for start in range(0, len(ids), _GROUP):
        for object_id in sorted(set(ids[start : start + _GROUP])):
            if text := project.objects.get(object_id):
                yield object_id, text


def _gzipped(pieces: Iterable[bytes], media_type: str) -> Response:
    """Compressed whatever the request's Accept-Encoding says."""

    async def chunks() -> AsyncIterator[bytes]:
        compressor = zlib.compressobj(1, wbits=31)
        for piece in pieces:
            if chunk := compressor.compress(piece):
                yield chunk
        yield compressor.flush()

    return StreamingResponse(chunks(), headers={"Content-Encoding": "gzip"}, media_type=media_type)


def _lines(rows: Iterable[Row]) -> Response:
    lines = (b"%b\t%b\n" % (object_id.encode(), text) for object_id, text in rows)
    return _gzipped(lines, "text/plain")


def _as_accepted(request: Request, rows: Iterable[Row]) -> Response:
    if request.headers.get("accept") == "text/plain":
        return _lines(rows)
    return _gzipped([b"[", b",".join(text for _, text in rows), b"]"], "application/json")


async def single(request: Request) -> Response:
    return JSONResponse(_root(request, _project(request)))


async def closure(request: Request) -> Response:
    """The root and what its `__closure` lists, each child once per project that has the root."""
    project = _project(request)
    root = _root(request, project)
    projects = list(request.state.caller.state.projects.values())
    repeats = sum(root["id"] in each.objects for each in projects)
    children = _rows(project, sorted(root.get("__closure") or ()))
    repeated = [child for child in children for _ in range(repeats)]
    return _as_accepted(request, [(root["id"], orjson.dumps(root)), *repeated])


async def get_objects(request: Request) -> Response:
    return _as_accepted(request, _rows(_project(request), await _asked_ids(request)))


async def object_stream(request: Request) -> Response:
    caller: Caller = request.state.caller
    try:
        project = caller.readable(request.path_params["project"])
    except Refusal as refusal:
        return JSONResponse({"error": str(refusal)}, refusal.status)
    body = await request.json()
    ids, mask = body.get("objectIds"), body.get("attributeMask") or {}
    if not isinstance(ids, list) or not ids or len(mask) > 1:
        message = "Give at least one id in `objectIds`, and at most one kind of mask."
        return JSONResponse([{"type": "Body", "errors": {"issues": [{"message": message}]}}], 400)
    rows = _rows(project, ids)
    if "include" in mask:
        return _lines((key, storage.keep_only(text, mask["include"])) for key, text in rows)
    if "exclude" in mask:
        return _lines((key, storage.leave_out(text, mask["exclude"])) for key, text in rows)
    return _lines(rows)


async def diff(request: Request) -> Response:
    project = _project(request, write=True)
    known = {each: each in project.objects for each in await _asked_ids(request)}
    return _gzipped([orjson.dumps(known)], "application/json")


async def upload(request: Request) -> Response:
    project = _project(request, write=True)
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise HTTPException(400, "The body is not multipart/form-data.")
    async with request.form() as form:
        for _, part in form.multi_items():
            if isinstance(part, UploadFile):
                await _store_part(project, part)
    return Response(status_code=201)


async def _store_part(project: Project, part: UploadFile) -> None:
    if part.content_type not in _PART_TYPES:
        raise HTTPException(400, "Invalid ContentType header.")
    content = await part.read()
    if len(content) > storage.SIZE_LIMIT:
        raise HTTPException(413, "File size too large.")
    try:
        if part.content_type == "application/gzip":
            content = gzip.decompress(content)
        storage.store(project, content)
    except (storage.Unstorable, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise HTTPException(400, str(error)) from None


routes = [
    Route("/objects/{project}/{object}/single", single),
    Route("/objects/{project}/{object}", closure),
    Route("/objects/{project}", upload, methods=["POST"]),
    Route("/api/getobjects/{project}", get_objects, methods=["POST"]),
    Route("/api/diff/{project}", diff, methods=["POST"]),
    Route("/api/v2/projects/{project}/object-stream", object_stream, methods=["POST"]),
]
