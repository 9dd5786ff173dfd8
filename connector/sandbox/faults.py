"""Counts the sandbox's requests, and makes chosen ones go wrong.

A request is known by a line: its method, its path and, for GraphQL, its body, with single spaces.
Every `match` is a regular expression that is searched for in that line.
"""

import asyncio
import re
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass
class Fault:
    kind: Literal["fail", "cut", "hold"]
    match: str
    after: bool  # the request has its effect first, and only the reply suffers
    times: int | None  # None: until released
    skip: int  # matching requests to let through first
    status: int = 502
    hits: int = 0
    _reached: threading.Event = field(default_factory=threading.Event)
    _released: bool = False

    def wait(self, timeout_s: float = 30) -> None:
        """Wait until a request has met this fault."""
        if not self._reached.wait(timeout_s):
            raise TimeoutError(f"No request matched {self.match!r}.")

    def release(self) -> None:
        """Let held requests go on, and leave later ones alone."""
        self._released = True

    def claims(self, line: str) -> bool:
        if self._released or self.hits == self.times or not re.search(self.match, line):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        return True

    async def strike(self) -> None:
        self._reached.set()
        while self.kind == "hold" and not self._released:
            await asyncio.sleep(0.01)


class Faults:
    def __init__(self) -> None:
        self.requests: list[str] = []
        self._faults: list[Fault] = []

    def count(self, match: str = "") -> int:
        return sum(bool(re.search(match, line)) for line in list(self.requests))

    def fail(
        self,
        match: str,
        status: int = 502,
        *,
        after: bool = False,
        times: int | None = 1,
        skip: int = 0,
    ) -> Fault:
        return self._add(Fault("fail", match, after, times, skip, status))

    def cut(self, match: str, *, times: int | None = 1, skip: int = 0) -> Fault:
        """Send the status and half of the body, then drop the connection."""
        return self._add(Fault("cut", match, True, times, skip))

    def hold(
        self, match: str, *, after: bool = False, times: int | None = 1, skip: int = 0
    ) -> Fault:
        return self._add(Fault("hold", match, after, times, skip))

    def clear(self) -> None:
        while self._faults:
            self._faults.pop().release()

    def _add(self, fault: Fault) -> Fault:
        self._faults.append(fault)
        return fault

    def around(self, app: ASGIApp) -> Callable[[Scope, Receive, Send], Awaitable[None]]:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            try:
                body = await Request(scope, receive).body()
            except ClientDisconnect:
                return
            line = _line(scope, body)
            self.requests.append(line)
            fault = next((each for each in list(self._faults) if each.claims(line)), None)
            if fault is None:
                await app(scope, _replay(body), send)
            else:
                await _serve_badly(fault, app, scope, body, send)

        return serve


def _line(scope: Scope, body: bytes) -> str:
    line = f"{scope['method']} {scope['path']}"
    if scope["path"] == "/graphql":
        line += " " + re.sub(r"(\s|\\n)+", " ", body.decode(errors="replace"))
    return line


def _replay(body: bytes) -> Receive:
    """A request that has arrived has its effect, even if the client has given up on it."""
    messages: asyncio.Queue[Message] = asyncio.Queue()
    messages.put_nowait({"type": "http.request", "body": body})
    return messages.get


async def _serve_badly(fault: Fault, app: ASGIApp, scope: Scope, body: bytes, send: Send) -> None:
    reply: list[Message] = []

    async def keep(message: Message) -> None:
        reply.append(message)

    if fault.after:
        await app(scope, _replay(body), keep)
    await fault.strike()
    if fault.kind == "fail":
        await _failure(fault.status)(scope, _replay(body), send)
    elif fault.kind == "cut":
        content = b"".join(message.get("body", b"") for message in reply)
        half = content[: len(content) // 2]
        await send(reply[0])
        await send({"type": "http.response.body", "body": half, "more_body": True})
    elif fault.after:
        for message in reply:
            await send(message)
    else:
        await app(scope, _replay(body), send)


def _failure(status: int) -> Response:
    if status != 429:
        return PlainTextResponse("The sandbox was told to fail.", status)
    error = {"message": "You are sending too many requests.", "code": "RATE_LIMIT_ERROR"}
    return JSONResponse({"error": error}, 429, {"Retry-After": "0.05"})  # Speckle's has a fraction
