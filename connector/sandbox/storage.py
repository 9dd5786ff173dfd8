"""Objects as Speckle's database keeps them, which is not quite as they were sent."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson

from connector.sandbox.state import Project

SIZE_LIMIT = 100 * 2**20  # bytes, of one object and of one uploaded part

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Unstorable(Exception):
    """The whole uploaded part is refused."""


def store(project: Project, part: bytes) -> None:
    """Ids are taken on trust, and the first content under an id stays."""
    try:
        objects = json.loads(
            part,
            object_hook=_reordered,
            parse_float=_number,
            parse_int=_integer,
            parse_constant=_not_json,
        )
        if not isinstance(objects, list) or not all(isinstance(each, dict) for each in objects):
            raise Unstorable("Error parsing data: expected an array of objects.")
        rows = [_row(each) for each in objects]
    except ValueError:
        raise Unstorable("Failed to parse data.") from None
    for object_id, text in rows:
        project.objects.setdefault(object_id, text)


def _reordered(members: dict[str, Any]) -> dict[str, Any]:
    """PostgreSQL keeps keys by length, then by letter: the order of a wall's layers is lost."""
    return {key: members[key] for key in sorted(members, key=_rank)}


@lru_cache(4_096)
def _rank(key: str) -> tuple[int, str]:
    return len(key.encode()), key


def _number(text: str) -> float:
    """JavaScript has one kind of number: 3.0 comes back as 3, and long integers are rounded."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _integer(text: str) -> float:
    return int(text) if len(text) < 16 else _number(text)


def _not_json(text: str) -> None:
    raise ValueError(text)


def _row(content: dict[str, Any]) -> tuple[str, bytes]:
    object_id = content.get("hash") or content.get("id")
    if not object_id:
        object_id = hashlib.md5(_encode(content).encode(), usedforsecurity=False).hexdigest()
    if not isinstance(object_id, str) or len(object_id) != 32:
        raise Unstorable("Error inserting object in the database: Invalid object ID.")
    content["id"] = object_id
    text = _encode(content).encode()
    if len(text) > SIZE_LIMIT:
        raise Unstorable("Error inserting object in the database: Object too large.")
    if b"\\u0000" in text and _NUL.search(text):
        raise Unstorable("Error inserting object in the database.")
    return object_id, text


def as_root(text: bytes) -> dict[str, Any]:
    return {**orjson.loads(text), "totalChildrenCount": None}


def keep_only(text: bytes, paths: Iterable[str]) -> bytes:
    content = orjson.loads(text)
    kept: dict[str, Any] = {}
    for path in paths:
        holder, keys = _locate(content, path)
        if holder is not None:
            target = kept
            for key in keys[:-1]:
                target = target.setdefault(key, {})
            target[keys[-1]] = holder[keys[-1]]
    return orjson.dumps(kept)


def leave_out(text: bytes, paths: Iterable[str]) -> bytes:
    content = orjson.loads(text)
    for path in paths:
        holder, keys = _locate(content, path)
        if holder is not None:
            del holder[keys[-1]]
    return orjson.dumps(content)


def _locate(content: dict[str, Any], path: str) -> tuple[dict[str, Any] | None, list[str]]:
    """The inline object that holds the end of a dotted path, if there is one, and the keys."""
    keys = [path] if path in content else path.split(".")
    holder: Any = content
    for key in keys[:-1]:
        holder = holder.get(key) if isinstance(holder, dict) else None
    return (holder if isinstance(holder, dict) and keys[-1] in holder else None), keys
