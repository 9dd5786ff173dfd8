"""HTTP to one Speckle server: time-outs, short retries, and its errors turned into ours."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, TypeVar

import httpx
import orjson

from models.errors import (
    BadInput,
    Forbidden,
    NotFound,
    NotSignedIn,
    RateLimited,
    TooLarge,
    Unavailable,
    WytheError,
)

T = TypeVar("T")

TRANSFER_TIMEOUT = httpx.Timeout(120, connect=10)
GRAPHQL_TIMEOUT = httpx.Timeout(30, connect=10)
# Waits between tries within one call. Longer ones are the job table's, so no worker sits idle.
PAUSES_S = (0.2, 1.0)
LONGEST_PAUSE_S = 3.0

NO_ACCESS = "Speckle refuses this account: check its role in the project and its token's scopes."
MISSING = {
    "STREAM_NOT_FOUND": "Speckle has no such project. It may have been deleted.",
    "BRANCH_NOT_FOUND": "Speckle has no such model. It may have been deleted.",
    "COMMIT_NOT_FOUND": "Speckle has no such version. It may have been deleted.",
}


class Speckle:
    """One account on one server. Safe to share between threads.

    A call that is not `repeatable` is sent again only after a rate limit, since after any other
    fault it may have taken effect. A call that is `anonymous` carries no token.
    """

    def __init__(self, url: str, token: str, http: httpx.Client | None = None) -> None:
        self.url = url.rstrip("/")
        self._token = token
        # Connections are shared between accounts, so nothing may be remembered on them.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        self._http = http or httpx.Client(
            base_url=self.url, timeout=TRANSFER_TIMEOUT, cookies=no_cookies
        )

    def as_user(self, token: str) -> "Speckle":
        return Speckle(self.url, token, self._http)

    def close(self) -> None:
        self._http.close()

    def graphql(
        self,
        query: str,
        variables: Mapping[str, Any] | None = None,
        *,
        repeatable: bool = True,
        anonymous: bool = False,
    ) -> dict[str, Any]:
        def ask() -> dict[str, Any]:
            body = {"query": query, "variables": variables or {}}
            response = self._send(
                "POST", "/graphql", json=body, timeout=GRAPHQL_TIMEOUT, anonymous=anonymous
            )
            reply = _json_object(response)
            if reply.get("errors"):
                raise _graphql_error(reply["errors"][0])
            if not isinstance(reply.get("data"), dict):
                raise BadInput(f"{self.url} does not answer like a Speckle server.")
            return dict(reply["data"])

        return retrying(ask, repeatable=repeatable)

    def request(
        self, method: str, path: str, *, repeatable: bool = True, **options: Any
    ) -> httpx.Response:
        """`path` may be a whole address. The options are httpx's, and `anonymous`."""
        return retrying(lambda: self._send(method, path, **options), repeatable=repeatable)

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        """A reply to read as it arrives. If it is cut short, `Unavailable` is raised."""
        response = self.request(method, path, stream=True, **options)
        with self._connection(), closing(response):
            yield response

    def _send(
        self,
        method: str,
        path: str,
        *,
        stream: bool = False,
        anonymous: bool = False,
        **options: Any,
    ) -> httpx.Response:
        with self._connection():
            request = self._http.build_request(method, path, **options)
            if not anonymous:
                request.headers["Authorization"] = f"Bearer {self._token}"
            response = self._http.send(request, stream=stream)
            if not response.is_success:
                response.read()
                raise _http_error(response)
        return response

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            # The error's own text can quote a header or a signed address.
            reason = type(error).__name__
            raise Unavailable(f"Speckle at {self.url} did not answer ({reason}).") from None


def retrying(call: Callable[[], T], *, repeatable: bool = True) -> T:
    for pause_s in PAUSES_S:
        try:
            return call()
        except Unavailable as fault:
            wait_s = max(pause_s, fault.retry_after_s or 0)
            if wait_s > LONGEST_PAUSE_S or not (repeatable or isinstance(fault, RateLimited)):
                raise
            time.sleep(wait_s)
    return call()


def _json_object(response: httpx.Response) -> dict[str, Any]:
    try:
        body = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        return {}
    return body if isinstance(body, dict) else {}


def _http_error(response: httpx.Response) -> WytheError:
    status, body = response.status_code, _json_object(response)
    if status == 429:
        return RateLimited("Speckle asks for fewer requests.", _retry_after_s(response))
    if status >= 500 or status == 408:
        return Unavailable(f"Speckle answered with error {status}.", _retry_after_s(response))
    if body.get("errors"):
        return _graphql_error(body["errors"][0])
    if status == 403 and "token is not valid" in str(body.get("error")):
        return NotSignedIn("Speckle does not accept the token. It may be mistyped or revoked.")
    if status in (401, 403):
        return Forbidden(NO_ACCESS)
    if status == 404:
        return NotFound("Speckle does not have what was asked for. It may have been deleted.")
    if status == 413:
        return TooLarge("Speckle refuses an upload of this size.")
    if response.is_redirect:
        return BadInput("Speckle redirects this address. Set SPECKLE_URL to where it leads.")
    return BadInput(f"Speckle refused the request with error {status}: {response.text[:200]}")


def _retry_after_s(response: httpx.Response) -> float | None:
    try:
        return min(float(response.headers["Retry-After"]), 3600)  # fractional on Speckle
    except (KeyError, ValueError):
        return None


def _graphql_error(error: Mapping[str, Any]) -> WytheError:
    details = error.get("extensions") or {}
    code, message = details.get("code", ""), error.get("message", "")
    if code in MISSING or details.get("statusCode") == 404:
        return NotFound(MISSING.get(code, f"Speckle says: {message}"))
    if "scope" in details:
        return Forbidden(f"The Speckle token lacks the scope {details['scope']}.")
    if code == "FORBIDDEN" or details.get("statusCode") in (401, 403):
        return Forbidden(NO_ACCESS)
    if code == "RATE_LIMIT_ERROR":
        return RateLimited("Speckle asks for fewer requests.")
    if code == "INTERNAL_SERVER_ERROR":
        return Unavailable("Speckle had an internal error.")
    return BadInput(f"Speckle refused the request: {message}")
