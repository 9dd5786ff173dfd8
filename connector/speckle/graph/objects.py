"""A project's stored objects, moved in few large requests and never held in memory all at once."""

import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import orjson

from connector.speckle.client import Speckle, retrying
from models.errors import BadInput

Json = dict[str, Any]
Take = Callable[[str, bytes], None]

IDS_PER_REQUEST = 50_000
PART_BYTES = 8_000_000  # before compression
UPLOADS_AT_ONCE = 3
GZIP = 31  # zlib's name for the gzip format


def reference(object_id: str) -> Json:
    return {"speckle_type": "reference", "referencedId": object_id}


def referenced(value: object) -> str | None:
    target = value.get("referencedId") if isinstance(value, dict) else None
    return target if isinstance(target, str) else None


def dump(value: object, option: int = 0) -> bytes:
    return orjson.dumps(value, option=option | orjson.OPT_SERIALIZE_NUMPY)


def parse(object_id: str, text: bytes) -> Json:
    try:
        body = orjson.loads(text)
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict):
        raise BadInput(f"Object {object_id} of this version is damaged. Publish the model again.")
    return body


class Objects:
    """What has been fetched waits in a temporary file, so that nothing is fetched twice."""

    def __init__(self, speckle: Speckle, project_id: str, tick: Callable[[], None]) -> None:
        self._speckle, self._project_id, self._tick = speckle, project_id, tick
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed by close)
        self._places: dict[str, tuple[int, int]] = {}
        self._size = 0
        self._absent: set[str] = set()

    def close(self) -> None:
        self._file.close()

    def fetch(self, ids: Iterable[str], take: Take | None = None) -> list[str]:
        """Hand each object to `take` as it arrives. Returns the ids that Speckle does not have."""
        wanted = list(dict.fromkeys(ids))
        if take:
            for object_id in wanted:
                if object_id in self._places:
                    take(object_id, self._text(object_id))
        # Speckle drops missing ids silently, and a reply that was cut short can look the same.
        for _ in range(2):
            waiting = [i for i in wanted if i not in self._places and i not in self._absent]
            for batch in _batches(waiting):
                self._download(batch, take)
        missing = [object_id for object_id in wanted if object_id not in self._places]
        self._absent.update(missing)
        return missing

    def get(self, object_id: str) -> Json:
        if object_id not in self._places and self.fetch([object_id]):
            raise incomplete([object_id])
        return parse(object_id, self._text(object_id))

    def _text(self, object_id: str) -> bytes:
        self._tick()
        start, size = self._places[object_id]
        self._file.seek(start)
        return self._file.read(size)

    def _download(self, ids: Sequence[str], take: Take | None) -> None:
        waiting = set(ids)

        def attempt() -> None:
            path, body = f"/api/getobjects/{self._project_id}", _id_list(sorted(waiting))
            headers = {"Accept": "text/plain"}
            with self._speckle.stream("POST", path, json=body, headers=headers) as reply:
                for object_id, text in _lines(reply.iter_bytes()):
                    if object_id in waiting:
                        waiting.remove(object_id)
                        self._keep(object_id, text)
                        if take:
                            take(object_id, text)

        retrying(lambda: attempt() if waiting else None)

    def _keep(self, object_id: str, text: bytes) -> None:
        self._tick()
        self._file.seek(self._size)
        self._file.write(text)
        self._places[object_id] = (self._size, len(text))
        self._size += len(text)


def incomplete(missing: Sequence[str]) -> BadInput:
    return BadInput(
        f"This version is incomplete: Speckle does not have {len(missing)} of the objects that it "
        f"lists (such as {missing[0][:40]}), so walls could be missing. The upload was probably "
        "interrupted. Publish the model again."
    )


def absent(speckle: Speckle, project_id: str, ids: Sequence[str]) -> list[str]:
    """Those of the objects that the project does not hold."""
    missing = []
    for batch in _batches(ids):
        reply = speckle.request("POST", f"/api/diff/{project_id}", json=_id_list(batch))
        held = orjson.loads(reply.content)
        missing += [object_id for object_id in batch if not held.get(object_id)]
    return missing


def upload(speckle: Speckle, project_id: str, objects: Iterable[Json]) -> None:
    """Send objects, preparing the next part while the server stores the last."""

    def send(part: bytes) -> None:
        # Always gzip: the server corrupts multi-byte characters in a large plain part.
        files = {"batch-1": ("batch-1", part, "application/gzip")}
        speckle.request("POST", f"/objects/{project_id}", files=files)

    with ThreadPoolExecutor(UPLOADS_AT_ONCE) as pool:
        under_way: deque[Future[None]] = deque()
        for part in _parts(objects):
            if len(under_way) == UPLOADS_AT_ONCE:
                under_way.popleft().result()
            under_way.append(pool.submit(send, part))
        for sending in under_way:
            sending.result()


def _parts(objects: Iterable[Json]) -> Iterator[bytes]:
    """Gzipped JSON arrays, compressed as they grow so that no part is ever held as text."""
    texts = map(dump, objects)
    for first in texts:
        packer = zlib.compressobj(1, wbits=GZIP)
        pieces, size = [packer.compress(b"[" + first)], len(first)
        while size < PART_BYTES and (text := next(texts, None)):
            pieces.append(packer.compress(b"," + text))
            size += len(text)
        yield b"".join([*pieces, packer.compress(b"]"), packer.flush()])


def _lines(pieces: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    """Split on line feeds alone, since other line breaks occur within objects."""
    begun: list[bytes] = []
    for piece in pieces:
        *ended, rest = piece.split(b"\n")
        for end in ended:
            object_id, _, text = b"".join([*begun, end]).partition(b"\t")
            begun.clear()
            yield object_id.decode(errors="replace"), text
        begun.append(rest)


def _id_list(ids: Sequence[str]) -> Json:
    return {"objects": orjson.dumps(ids).decode()}


def _batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + IDS_PER_REQUEST] for start in range(0, len(ids), IDS_PER_REQUEST))
