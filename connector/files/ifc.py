"""IFC files: converted by Speckle's own importer and read as a bundle, or given back with codes."""

import importlib.util
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from connector.speckle.bundle.contents import Contents
from models.errors import BadInput
from models.extras import install_command
from models.measuring import Shape

if TYPE_CHECKING:
    from models.classification.systems import CodeSystem


def read_ifc(path: Path) -> pd.DataFrame:
    """The wall table."""
    _need_extra()
    from connector.files.ifc_codes import given_codes
    from connector.files.ifc_opening import open_ifc, walls_of

    ifc = open_ifc(path)
    if not walls_of(ifc):
        raise BadInput(
            f"{path.name} has no walls. Check that the export maps walls to IfcWall or "
            "IfcCurtainWall, and not to proxies."
        )
    with _contents(ifc, only_walls=True) as contents:
        walls = contents.take_off.walls
    # A code that Wythe gave back is newer than any other in the file.
    given = walls.element_id.map(given_codes(ifc)).astype("str")
    return walls.assign(authored_code=given.fillna(walls.authored_code))


def read_shapes(path: Path) -> Iterator[Shape]:
    """Every physical element, and each wall under its id in the wall table."""
    _need_extra()
    from connector.files.ifc_opening import open_ifc

    with _contents(open_ifc(path), only_walls=False) as contents:
        yield from contents.meshes()


def add_classification(
    path: Path,
    out: Path,
    codes: Mapping[str, str],
    system: "CodeSystem",
    predicted: Collection[str] = (),
) -> int:
    """Write the file to `out` with a reference to each wall's code. Returns how many have one.

    The codes of the `predicted` walls are marked, and are not read back.
    """
    _need_extra()
    from connector.files.ifc_codes import give_back

    return give_back(path, out, codes, system, predicted)


@contextmanager
def _contents(ifc: Any, *, only_walls: bool) -> Iterator[Contents]:
    from connector.files.ifc_conversion import convert

    with tempfile.TemporaryDirectory(prefix="wythe-ifc-", ignore_cleanup_errors=True) as folder:
        yield Contents(convert(ifc, Path(folder), only_walls=only_walls))


def _need_extra() -> None:
    if not importlib.util.find_spec("ifcopenshell"):
        raise BadInput(f"IFC files need Wythe's ifc extra. Add it with: {install_command('ifc')}")
