"""Streams a bundle's files between the disk and Speckle's storage.

Their addresses are signed and may be on another host, so they never get the token.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from connector.speckle.client import Speckle, retrying
from connector.speckle.projects import Version
from models.errors import BadInput, Forbidden, NotFound, TooLarge, Unavailable

T = TypeVar("T")

MAX_FILES = 1_000
MAX_BYTES = 20 * 2**30
CHUNK_BYTES = 2**20
CONNECTIONS = 4


def download(
    speckle: Speckle, version: Version, folder: Path, tick: Callable[[], None]
) -> dict[str, Path]:
    """The version's files, by what follows its id in their names."""
    addresses = _listing(speckle, version)
    # Numbered, so that no name from outside becomes a path.
    paths = {name: folder / str(number) for number, name in enumerate(addresses)}
    sizes = dict.fromkeys(addresses, 0)

    def get(name: str, stop: threading.Event) -> None:
        with (
            speckle.stream("GET", addresses[name], anonymous=True, repeatable=False) as reply,
            paths[name].open("wb") as file,
        ):
            announced = int(reply.headers.get("Content-Length", 0))
            for chunk in reply.iter_bytes():
                sizes[name] = max(announced, file.tell() + len(chunk))
                if sum(sizes.values()) > MAX_BYTES:
                    raise _too_large(f"{MAX_BYTES // 2**30} GB")
                if stop.is_set():
                    return
                file.write(chunk)

    _together([partial(get, name) for name in addresses], tick)
    return paths


def upload(
    speckle: Speckle, paths: Mapping[str, Path], signed: Mapping[str, Any], tick: Callable[[], None]
) -> dict[str, str]:
    """The ETag of each file, with the quotes that Speckle expects back."""

    def put(name: str, stop: threading.Event) -> str:
        headers = {
            "Content-Type": "application/octet-stream",
            "Content-Length": str(paths[name].stat().st_size),  # storage takes no chunked body
            **(signed[name].get("additionalRequestHeaders") or {}),
        }
        body = _Body(paths[name], stop)
        options = {"content": body, "headers": headers, "anonymous": True}
        reply = speckle.request("PUT", signed[name]["url"], repeatable=False, **options)
        if not (etag := reply.headers.get("ETag")):
            raise Unavailable("Speckle's storage did not confirm an upload.")
        return str(etag)

    return dict(zip(paths, _together([partial(put, name) for name in paths], tick), strict=True))


class _Body:
    """A file in chunks, from its start each time that it is sent."""

    def __init__(self, path: Path, stop: threading.Event) -> None:
        self._path, self._stop = path, stop

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                if self._stop.is_set():
                    raise BadInput("The upload was stopped.")
                yield chunk


def _listing(speckle: Speckle, version: Version) -> dict[str, str]:
    place = f"projects/{version.project_id}/models/{version.model_id}/versions/{version.id}"
    try:
        listed = speckle.request("GET", f"/api/v2/{place}/artifacts").json()["files"] or []
        addresses = {
            file["name"].partition(".")[2]: file["url"]
            for file in listed
            if ".viewer." not in file["name"]  # the server builds these from the others
        }
    except NotFound:
        addresses = {}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unavailable("Speckle's list of this version's files could not be read.") from None
    if not addresses:
        raise Unavailable(
            "Speckle lists no files for this version. They may not be ready yet, or the version "
            "was deleted, or this account may not download it."
        )
    if len(addresses) > MAX_FILES:
        raise _too_large(f"{MAX_FILES:,} files")
    return addresses


def _together(
    transfers: Sequence[Callable[[threading.Event], T]], tick: Callable[[], None]
) -> list[T]:
    """Run a few at once, each again after a passing fault. The first failure stops the rest."""
    stop, pool = threading.Event(), ThreadPoolExecutor(CONNECTIONS)
    try:
        futures = [pool.submit(retrying, partial(transfer, stop)) for transfer in transfers]
        waiting = set(futures)
        while waiting:
            tick()
            done, waiting = wait(waiting, timeout=1, return_when=FIRST_EXCEPTION)
            for future in done:
                future.result()
        return [future.result() for future in futures]
    except (Forbidden, NotFound):
        # No role or token is involved here, and another attempt gets new addresses.
        raise Unavailable("Speckle's storage refused an address, which may have expired.") from None
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _too_large(limit: str) -> TooLarge:
    return TooLarge(f"This version has more than {limit}. Publish the building as several models.")
