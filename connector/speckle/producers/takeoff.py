"""From a version's elements to the wall table, for the graph and the bundle alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from connector.speckle.producers import words
from connector.speckle.producers.counting import Assembly
from connector.speckle.producers.elements import Body, Element, Measure, Stated
from connector.speckle.producers.quantities import Wall, needs_mesh, settle
from models.errors import BadInput
from models.measuring import Measurement
from models.walls import SEPARATOR, wall_table

NO_WALLS = (
    "This version has no walls. Wythe reads walls from Revit, Archicad and IFC: check that the "
    "view or selection that was published includes them."
)
NAMES_IN_A_NOTE = 5

_AS_STATED = ("type_name", "family", "function", "is_external", "load_bearing", "authored_code")
_POSITION = ("x_m", "y_m", "angle_deg", "base_z_m")


class NoWalls(BadInput):
    """The version may still hold a point cloud to find them in."""


@dataclass(frozen=True)
class TakeOff:
    walls: pd.DataFrame
    keys: list[int]  # the element of each row
    bodies: list[tuple[int, ...]]  # the elements whose meshes make up each row
    notes: list[str]


def take_off(elements: Sequence[Element], measure: Measure, *, openings: bool = False) -> TakeOff:
    """With `openings`, walls that state all their sizes are measured too, to find those."""
    assembly = Assembly(elements)
    if not assembly.walls:
        raise NoWalls(NO_WALLS)
    measured = _measure(assembly, measure, openings)
    walls = [
        Wall(element, assembly.is_curtain(element), measured.get(element.key))
        for element in assembly.counted(measured)
    ]
    settle(walls)
    # Archicad marks everything as existing until the team starts to use renovation statuses.
    statuses = {wall.element.stated.get("renovation") for wall in walls} - {None}
    uses_renovation = statuses != {"existing"}
    rows = [_row(wall, assembly.element_id(wall.element), uses_renovation) for wall in walls]
    table = wall_table(rows)
    notes = _notes(walls, table)
    if not uses_renovation:
        notes.append(
            "Every wall has Archicad's default renovation status, Existing, so all were taken "
            "as new work."
        )
    keys = [wall.element.key for wall in walls]
    return TakeOff(table, keys, [assembly.body(wall.element) for wall in walls], notes)


def _measure(assembly: Assembly, measure: Measure, every_wall: bool) -> dict[int, Measurement]:
    bodies = {}
    for wall in assembly.walls:
        needed = every_wall or needs_mesh(wall, assembly.is_curtain(wall))
        if needed and not assembly.is_stacked(wall) and (keys := assembly.body(wall)):
            widths = wall.stated["quantities"].get("width_m", ())
            width_m = next((each["value"] for each in widths if "unknown_unit" not in each), None)
            bodies[wall.key] = Body(keys, width_m)
    if not bodies:
        return {}
    results = zip(bodies, measure(list(bodies.values())), strict=True)
    return {key: measurement for key, measurement in results if measurement}


def _row(wall: Wall, element_id: str, uses_renovation: bool) -> dict[str, Any]:
    element, stated = wall.element, wall.element.stated
    row: dict[str, Any] = {column: stated.get(column) for column in _AS_STATED}
    if "position" in stated:
        row.update(zip(_POSITION, stated["position"], strict=True))
    else:
        row.update((column, wall.measured(column)) for column in _POSITION)
    materials = [name.replace(SEPARATOR, "/") for name in stated.get("materials", ())]
    row.update(
        wall.values,
        element_id=element_id,
        object_id=element.object_id,
        source_model=stated.get("source_model") or element.source_model,
        is_curtain=wall.is_curtain,
        storey=stated.get("storey") or element.storey,
        materials=SEPARATOR.join(materials) or None,
        layer_thicknesses_m=_joined(stated.get("layer_thicknesses_m")),
        out_of_scope=_out_of_scope(stated, uses_renovation),
        openings_m2=_joined(wall.openings_m2),
        area_source=wall.area_source,
        notes=" ".join(wall.notes) or None,
    )
    return row


def _joined(numbers: Iterable[float] | None) -> str | None:
    return None if numbers is None else SEPARATOR.join([f"{number:.4f}" for number in numbers])


def _out_of_scope(stated: Stated, uses_renovation: bool) -> str | None:
    if "out_of_scope" in stated:
        return stated["out_of_scope"]
    if uses_renovation and stated.get("renovation", "new") != "new":
        return stated["renovation"]
    if "design_option" in stated and not words.is_primary(stated["design_option"]):
        return "design option"
    return None


def _notes(walls: Sequence[Wall], table: pd.DataFrame) -> list[str]:
    notes = []
    labels = Counter(
        label
        for wall in walls
        for quantities in wall.element.stated["quantities"].values()
        if (label := quantities[0].get("unknown_unit"))
    )
    if labels:
        notes.append(
            f"Wythe does not know the unit {_listed(labels)}. Quantities in it were used only "
            "where a wall's mesh or its other sizes confirmed them."
        )
    if unmeasured := int(table.area_m2.isna().sum()):
        notes.append(
            f"{unmeasured} of {len(table)} walls could not be measured: they have neither an area "
            "in a known unit nor a readable mesh."
        )
    left_out = table.index[table.out_of_scope == "design option"]
    if options := Counter(walls[row].element.stated["design_option"] for row in left_out):
        notes.append(f"Design options that are not primary were left out: {_listed(options)}.")
    return notes


def _listed(names: Counter[str]) -> str:
    listed = ", ".join(f'"{name[:60]}"' for name, _ in names.most_common(NAMES_IN_A_NOTE))
    return listed + (" and others" if len(names) > NAMES_IN_A_NOTE else "")
