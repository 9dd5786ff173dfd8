"""Limits on how often a caller may ask. Each caller has an allowance of their own.

Checking a token costs Speckle a password hash, so tokens that it has not yet accepted are rationed
far more tightly. Those that it has accepted, and browser sessions, never touch that ration.
"""

import asyncio
import hashlib
import time
from asyncio import Task
from collections import OrderedDict
from contextlib import suppress
from copy import copy
from ipaddress import ip_address, ip_network
from typing import TypeVar

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from api.errors import error_response
from api.pages.cookies import SESSION, read_cookie
from api.pages.site import is_page
from connector.speckle.people import Person
from models.errors import Forbidden, NotSignedIn, RateLimited, WytheError
from service.access import Door

T = TypeVar("T")

# Requests a second, and how many may come at once.
OF_ADDRESS = 1000, 5000
OF_PERSON = 100, 2000
GUESSES_OF_ADDRESS = 1, 60
GUESSES_OF_ALL = 5, 200

REFUSED_FOR_S = 60
REMEMBERED = 50_000
SIGN_INS = {("POST", "/sign-in"), ("GET", "/auth/callback")}


class Allowance:
    """A token bucket for each key. For the event loop only, so it needs no lock."""

    def __init__(self, per_s: float, at_once: int, of: str) -> None:
        self._per_s, self._at_once, self._of = per_s, at_once, of
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def used(self, key: str) -> float:
        return max(0, self._full_at.get(key, 0) - time.monotonic()) * self._per_s

    def take(self, key: str, count: int = 1) -> None:
        """A negative count gives back."""
        used = self.used(key) + count
        if used > self._at_once:
            limit = f"The limit is {self._per_s:,} a second, after {self._at_once:,} at once."
            raise RateLimited(f"Too many {self._of}. {limit}", (used - self._at_once) / self._per_s)
        _remember(self._full_at, key, time.monotonic() + used / self._per_s)


class RateLimits:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._addresses = Allowance(*OF_ADDRESS, of="requests from your address")
        self._people = Allowance(*OF_PERSON, of="requests")
        self._guesses = Allowance(*GUESSES_OF_ADDRESS, of="sign-ins or wrong tokens from here")
        self._all_guesses = Allowance(*GUESSES_OF_ALL, of="sign-ins or wrong tokens")
        # Both by the token's hash.
        self._accepted: OrderedDict[str, None] = OrderedDict()
        self._asked: OrderedDict[str, tuple[float, Task[Person | WytheError]]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            try:
                await self._admit(request)
            except WytheError as error:
                await error_response(request, error)(scope, receive, send)
                return
        await self.app(scope, receive, send)

    async def _admit(self, request: Request) -> None:
        address = _address(request)
        token = request.headers.get("authorization", "").partition(" ")[2].strip()
        if (request.method, request.scope["path"]) in SIGN_INS:
            self._guess(address)
        elif token and request.scope["path"].startswith("/api/v1"):
            person = await self._identify(request.app.state.door, token, address)
            self._people.take(person.id)
        elif is_page(request) and (key := read_cookie(request, SESSION)):
            self._people.take(_hash(key))
        else:
            self._addresses.take(address)

    async def _identify(self, door: Door, token: str, address: str) -> Person:
        key = _hash(token)
        if key in self._accepted:
            self._accepted.move_to_end(key)
            try:
                return await run_in_threadpool(door.person, token)
            except NotSignedIn:
                self._accepted.pop(key, None)
                raise
        self._addresses.take(address)
        # Calls that come at once share one answer, and so do those of a script with a wrong token.
        asked_at, answer = self._asked.get(key, (0, None))
        if answer is None or time.monotonic() - asked_at > REFUSED_FOR_S:
            self._guess(address)
            answer = asyncio.create_task(self._ask(door, token, address))
            _remember(self._asked, key, (time.monotonic(), answer))
        verdict = await asyncio.shield(answer)
        if isinstance(verdict, WytheError):
            raise copy(verdict)
        return verdict

    async def _ask(self, door: Door, token: str, address: str) -> Person | WytheError:
        key = _hash(token)
        try:
            person = await run_in_threadpool(door.person, token)
        except (NotSignedIn, Forbidden) as refusal:
            return copy(refusal)  # without its traceback, which holds the token
        except WytheError:
            self._asked.pop(key, None)
            raise
        self._asked.pop(key, None)
        self._guesses.take(address, -1)
        _remember(self._accepted, key, None)
        return person

    def _guess(self, address: str) -> None:
        has_guessed = self._guesses.used(address) > 0
        self._guesses.take(address)
        if has_guessed:  # so that a flood from elsewhere keeps no newcomer out
            self._all_guesses.take("")


def _address(request: Request) -> str:
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        if ":" in host and not getattr(ip_address(host), "ipv4_mapped", None):
            return str(ip_network(f"{host}/64", strict=False))  # one subscriber has all of these
    return host


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _remember(memory: OrderedDict[str, T], key: str, value: T) -> None:
    memory[key] = value
    memory.move_to_end(key)
    if len(memory) > REMEMBERED:
        memory.popitem(last=False)
