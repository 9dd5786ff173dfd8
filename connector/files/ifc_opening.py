"""Opens an IFC file, plain or zipped, and refuses one that is not whole."""

import re
import tempfile
import threading
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ifcopenshell
from ifcopenshell import ifcopenshell_wrapper as wrapper

from models.errors import BadInput, TooLarge

MAX_BYTES = 2 * 2**30  # unpacked

_EDGE_BYTES = 2**16
_WALL = re.compile(rb"=\s*IFC(?:CURTAIN)?WALL(?:STANDARDCASE|ELEMENTEDCASE)?\s*\(", re.IGNORECASE)
_DANGLING = re.compile(r"used by instance #(\d+)")
_parsing = threading.Lock()  # the parser has one log for the whole process


def open_ifc(path: Path) -> Any:
    return parse(read_text(path), path.name)


def read_text(path: Path) -> bytes:
    """The file's bytes, unzipped if need be."""
    try:
        _check_size(path, path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path.name} cannot be opened: {error.strerror}.") from None
    text = _unzipped(path) if content.startswith(b"PK\x03\x04") else content
    if b"ISO-10303-21" not in text[:_EDGE_BYTES]:
        raise BadInput(f"{path.name} is not an IFC file. Export it as .ifc or .ifczip.")
    if b"END-ISO-10303-21" not in text[-_EDGE_BYTES:]:
        raise BadInput(f"{path.name} is cut short: its end is missing. Copy or export it again.")
    return text


def parse(text: bytes, name: str) -> Any:
    damaged = BadInput(f"{name} is damaged, so not all its walls can be read. Export it again.")
    with _parsing, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (plain := Path(folder) / "plain.ifc").write_bytes(_escaped(text))
        ifcopenshell.get_log()
        try:
            # ifcopenshell.open would print a traceback after a file that it cannot read.
            parsed = wrapper.open(str(plain), False)  # type: ignore[no-untyped-call]
        except RuntimeError:
            raise damaged from None
        log = ifcopenshell.get_log()
    if parsed.good().value() == wrapper.file_open_status.UNSUPPORTED_SCHEMA:
        raise BadInput(
            f"{name} is in an edition of IFC that Wythe cannot read. "
            "Export it as IFC2X3, IFC4 or IFC4X3."
        )
    if not parsed.good():
        raise damaged
    ifc = ifcopenshell.file(parsed)
    # The parser skips what it cannot read. Many exports have such flaws far from any wall.
    if "[Error]" in log and _harms_walls(ifc, text, log):
        raise damaged
    return ifc


def walls_of(ifc: Any) -> list[Any]:
    return sorted([*ifc.by_type("IfcWall"), *ifc.by_type("IfcCurtainWall")], key=_number)


def element_ids(elements: Iterable[Any]) -> dict[int, str]:
    """By entity number. Copied elements can share a GlobalId; later ones end in #2, #3, ..."""
    seen: Counter[str] = Counter()
    ids = {}
    for element in elements:
        name = str(element.GlobalId or f"entity {element.id()}")
        seen[name] += 1
        ids[element.id()] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return ids


def _number(entity: Any) -> int:
    return int(entity.id())


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(
            f"{path.name} holds more than {MAX_BYTES // 2**30} GB. Export fewer elements."
        )


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                each
                for each in archive.infolist()
                if each.filename.lower().endswith(".ifc") and "__MACOSX/" not in each.filename
            ]
            if len(members) != 1:
                raise BadInput(f"{path.name} must hold one IFC file, and holds {len(members)}.")
            _check_size(path, members[0].file_size)
            with archive.open(members[0]) as packed:
                return packed.read(members[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadInput(f"{path.name} is damaged or has a password. Unzip it first.") from None


def _escaped(text: bytes) -> bytes:
    """The parser drops letters that are not written as escapes, and stops at a byte order mark."""
    if text.isascii():
        return text

    def escape(letters: re.Match[str]) -> str:
        return f"\\X2\\{letters[0].encode('utf-16-be').hex().upper()}\\X0\\"

    return re.sub(r"[^\x00-\x7f]+", escape, text.decode("utf-8-sig", "replace")).encode()


def _harms_walls(ifc: Any, text: bytes, log: str) -> bool:
    """Whether a wall is lost, or it or one of its openings points at something that is."""
    try:
        walls = walls_of(ifc)
        broken = {int(number) for number in _DANGLING.findall(log)}
        reached = (
            entity.id()
            for wall in walls
            for start in (wall, *wall.HasOpenings)
            for entity in ifc.traverse(start)
            # Who drew it, and when, changes no quantity.
            if entity.is_a() not in ("IfcOwnerHistory", "IfcPerson", "IfcOrganization")
        )
        return len(_WALL.findall(text)) != len(walls) or not broken.isdisjoint(reached)
    except RuntimeError:
        return True
