"""Limits on the size of requests, which hold before any route reads one."""

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.errors import error_response
from api.pages.site import is_page
from api.pages.visitors import find_visitor
from models.errors import BadInput, WytheError
from service.settings import MB

BODY_MB = 2


class BodyLimits:
    """Only an upload from someone whom Speckle knows may be larger than `BODY_MB`."""

    def __init__(self, app: ASGIApp, upload_mb: int) -> None:
        self.app, self.upload_mb = app, upload_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope)
        try:
            if "\0" in scope["path"] or b"%00" in scope["query_string"]:
                raise BadInput("An address cannot hold a NUL character.")
            limit_mb = await self._limit_mb(request)
            _check(int(request.headers.get("content-length", 0)), limit_mb)
        except (WytheError, HTTPException) as error:
            response = await run_in_threadpool(error_response, request, error)
            await response(scope, receive, send)
            return
        received = 0

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check(received, limit_mb)
            return message

        await self.app(scope, receive_counted, send)

    async def _limit_mb(self, request: Request) -> int:
        is_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
        if not is_upload or request.method == "GET" or request.url.path.startswith("/webhooks/"):
            return BODY_MB
        service, door = request.app.state.service, request.app.state.door
        if is_page(request):
            await run_in_threadpool(find_visitor, request, service, door)
        else:
            token = request.headers.get("authorization", "").partition(" ")[2]
            await run_in_threadpool(door.person, token)
        return self.upload_mb


def _check(size: int, limit_mb: int) -> None:
    if size > limit_mb * MB:
        # FastAPI would turn any other error, raised while it reads a body, into a bare 400.
        raise HTTPException(413, f"The request is larger than the limit of {limit_mb} MB.")
