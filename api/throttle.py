"""Limits on how often a caller may ask. Each caller has an allowance of their own.

Checking a token costs Speckle a password hash, so tokens that it has not yet accepted are rationed
far more tightly. Those that it has accepted, and browser sessions, never touch that ration.
"""

import hashlib
import time
from collections import OrderedDict
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import TypeVar

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from api.errors import error_response
from api.pages.cookies import SESSION, read_cookie
from api.pages.site import is_page
from models.errors import NotSignedIn, RateLimited, WytheError

T = TypeVar("T")

# Requests a second, and how many may come at once.
OF_ADDRESS = 1000, 5000
OF_PERSON = 100, 2000
GUESSES_OF_ADDRESS = 1, 60
GUESSES_OF_ALL = 5, 200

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
        self._verdicts: OrderedDict[str, bool] = OrderedDict()  # Speckle's, by the token's hash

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
            self._people.take(await self._identify(request, token, address))
        elif is_page(request) and (key := read_cookie(request, SESSION)):
            self._people.take(_hash(key))
        else:
            self._addresses.take(address)

    async def _identify(self, request: Request, token: str, address: str) -> str:
        key = _hash(token)
        verdict = self._verdicts.get(key)
        if verdict is False:  # a wrong token stays wrong, and one script's must not use up a ration
            self._addresses.take(address)
            raise NotSignedIn("Speckle does not accept the token. It may be mistyped or revoked.")
        if verdict is None:
            self._guess(address)
        try:
            person = await run_in_threadpool(request.app.state.door.person, token)
        except NotSignedIn:
            _remember(self._verdicts, key, False)
            raise
        if verdict is None:
            self._guesses.take(address, -1)
        _remember(self._verdicts, key, True)
        return str(person.id)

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
