"""Opens an IFC file, plain or zipped, and refuses one that is not whole."""

import re
import shutil
import tempfile
import threading
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ifcopenshell

from models.errors import BadInput, TooLarge

MAX_BYTES = 2 * 2**30  # unpacked

_EDGE_BYTES = 2**16
_UNREAD = re.compile(r"\[error\].*?\] ([^\[\n].*)", re.IGNORECASE)
_parsing = threading.Lock()  # the parser has one log for the whole process


def open_ifc(path: Path) -> Any:
    with unpacked(path) as plain:
        return parse(plain, path.name)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file as plain text."""
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            is_zip = file.read(4) == b"PK\x03\x04"
    except OSError as error:
        raise BadInput(f"{path.name} cannot be opened: {error.strerror}.") from None
    _check_size(path, size)
    if not is_zip:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="wythe-ifc-", ignore_cleanup_errors=True) as folder:
        _unzip(path, plain := Path(folder) / "unpacked.ifc")
        yield plain


def parse(plain: Path, name: str) -> Any:
    _check_edges(plain, name)
    with _parsing:
        ifcopenshell.get_log()
        try:
            ifc = ifcopenshell.open(plain, format=".ifc")
        except ifcopenshell.SchemaError:
            raise BadInput(
                f"{name} is in an edition of IFC that Wythe cannot read. "
                "Export it as IFC2X3, IFC4 or IFC4X3."
            ) from None
        except (ifcopenshell.Error, OSError, RuntimeError):
            raise BadInput(f"{name} is damaged. Export it again.") from None
        log = ifcopenshell.get_log()
    # The parser skips what it cannot read, and the walls that were left would pass for all.
    if unread := _UNREAD.search(log):
        raise BadInput(f"{name} is damaged ({unread[1][:150].strip()}). Export it again.")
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
            f"{path.name} holds more than {MAX_BYTES // 2**30} GB. Export only the building's walls."
        )


def _unzip(path: Path, plain: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                each
                for each in archive.infolist()
                if each.filename.lower().endswith(".ifc") and "__MACOSX/" not in each.filename
            ]
            if len(members) != 1:
                raise BadInput(f"{path.name} must hold one IFC file, and holds {len(members)}.")
            _check_size(path, members[0].file_size)  # no more than this is ever unpacked
            with archive.open(members[0]) as packed, plain.open("wb") as file:
                shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadInput(f"{path.name} is damaged or has a password. Unzip it first.") from None


def _check_edges(plain: Path, name: str) -> None:
    with plain.open("rb") as file:
        start = file.read(_EDGE_BYTES)
        file.seek(max(plain.stat().st_size - _EDGE_BYTES, 0))
        end = file.read()
    if b"ISO-10303-21" not in start:
        raise BadInput(f"{name} is not an IFC file as exporters write it (STEP text, not ifcXML).")
    if b"END-ISO-10303-21" not in end:
        raise BadInput(f"{name} is cut short: its end is missing. Copy or export it again.")
