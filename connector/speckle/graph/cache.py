"""What one model's last job learned, so that the next version costs only what changed.

Each model has one file, replaced whole, so processes share the folder without locks and a file
holds only what the latest version used.
"""

import hashlib
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from connector.speckle import producers
from connector.speckle.graph.objects import dump
from connector.speckle.graph.outline import Node
from connector.speckle.projects import Version
from models import measuring


@dataclass
class Memory:
    nodes: dict[str, Node] = field(default_factory=dict)  # by object id
    measured: dict[str, dict[str, Any] | None] = field(default_factory=dict)  # by meshes and places
    uploaded: list[str] = field(default_factory=list)  # a hint: the server is always asked
    geometry_depth: int = 0  # the depth in the root's closure at which geometry began


def memory_path(folder: Path, server: str, version: Version) -> Path:
    # Speckle does not verify ids, so the same id can be another object in another project.
    key = orjson.dumps([server, version.project_id, version.model_id, _reader_version()])
    return folder / f"graph-{hashlib.sha256(key).hexdigest()[:32]}.json"


def recall(path: Path) -> Memory:
    try:
        return Memory(**orjson.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return Memory()


def remember(path: Path, memory: Memory) -> None:
    """A full disk, or on Windows another reader, costs the next job time and this one nothing."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
            draft = Path(file.name)
        try:
            draft.write_bytes(dump(memory))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@cache
def _reader_version() -> str:
    """Changes with the code that reads and measures, so nobody has to remember to raise it."""
    folders = [Path(file).parent for file in (__file__, producers.__file__, measuring.__file__)]
    files = [file for folder in folders for file in sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
