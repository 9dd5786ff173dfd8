"""The generated building's elements, as Speckle's Revit v3 connector describes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

from connector.sandbox.building import Building, Level, Slab, Wall
from connector.sandbox.floor_plans import DEPTH, SLAB
from connector.sandbox.solids import Mesh, block
from connector.sandbox.wall_types import WallType

SPECKLE_TYPE = "Objects.Data.DataObject:Objects.Data.RevitObject"
UNITS = "mm"

_MULLION = 60
_PANEL_WIDTH = 1_200

Json = dict[str, Any]


@dataclass
class Element:
    id: str
    category: str
    family: str
    type: str
    level: Level
    properties: Json
    mesh: Mesh | None
    location: Json | None = None
    parts: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.category} - {self.type}"


def elements(building: Building) -> Iterator[Element]:
    for wall in building.walls:
        yield _wall(wall, building.element_id(wall))
    for slab in building.slabs:
        yield _slab(slab, building.element_id(slab))


def _group(*parameters: tuple[str, str, Any] | tuple[str, str, Any, str]) -> Json:
    """Each is a name, Revit's internal name, a value and perhaps a unit. None leaves it out."""
    keys = ("name", "internalDefinitionName", "value", "units")
    return {
        parameter[0]: dict(zip(keys, parameter, strict=False))
        for parameter in parameters
        if parameter[2] is not None
    }


def _wall(wall: Wall, element_id: str) -> Element:
    base = wall.level.elevation + wall.base_offset
    properties = {
        "elementId": str(wall.number),
        "builtInCategory": "OST_Walls",
        "Parameters": {
            "Instance Parameters": _instance_parameters(wall),
            "Type Parameters": _type_parameters(wall.type),
        },
        "Material Quantities": _material_quantities(wall),
    }
    start, end = (
        {"speckle_type": "Objects.Geometry.Point", "x": x, "y": y, "z": base, "units": UNITS}
        for x, y in (wall.start, wall.end)
    )
    line = {"speckle_type": "Objects.Geometry.Line", "start": start, "end": end, "units": UNITS}
    family = "Curtain Wall" if wall.type.is_curtain else "Basic Wall"
    element = Element(
        element_id, "Walls", family, wall.type.name, wall.level, properties, None, line
    )
    if wall.type.is_curtain:
        element.parts = list(_curtain_parts(wall, element_id))
    else:
        element.mesh = block(
            wall.start, wall.end, base, wall.type.width, wall.height, wall.openings
        )
    return element


def _instance_parameters(wall: Wall) -> Json:
    bearing = wall.type.load_bearing
    volume_m3 = wall.area_m2 * wall.type.width / 1_000
    return {
        "Constraints": _group(
            ("Base Constraint", "WALL_BASE_CONSTRAINT", wall.level.name),
            ("Base Offset", "WALL_BASE_OFFSET", wall.base_offset, "Millimeters"),
            ("Unconnected Height", "WALL_USER_HEIGHT_PARAM", wall.height, "Millimeters"),
        ),
        "Dimensions": _group(
            ("Length", "CURVE_ELEM_LENGTH", wall.length, "Millimeters"),
            ("Area", "HOST_AREA_COMPUTED", wall.area_m2, "Square meters"),
            ("Volume", "HOST_VOLUME_COMPUTED", volume_m3 or None, "Cubic meters"),
        ),
        "Structural": _group(
            ("Structural", "WALL_STRUCTURAL_SIGNIFICANT", "Yes" if bearing else "No"),
            (
                "Structural Usage",
                "WALL_STRUCTURAL_USAGE_PARAM",
                "Bearing" if bearing else "Non-bearing",
            ),
        ),
        "Phasing": _phasing(wall.phase),
    }


def _phasing(phase: str) -> Json:
    current = "New Construction"
    return _group(
        ("Phase Created", "PHASE_CREATED", current if phase == "new" else "Existing"),
        ("Phase Demolished", "PHASE_DEMOLISHED", current if phase == "demolished" else None),
    )


@cache
def _type_parameters(wall_type: WallType) -> Json:
    layers = {
        f"{layer.material} ({place})": layer._asdict() | {"units": UNITS}
        for place, layer in enumerate(wall_type.layers)
    }
    return {
        "Construction": _group(
            ("Width", "WALL_ATTR_WIDTH_PARAM", wall_type.width or None, "Millimeters"),
            ("Function", "FUNCTION_PARAM", wall_type.function),
        ),
        "Identity Data": _group(
            ("Type Name", "SYMBOL_NAME_PARAM", wall_type.name),
            ("Assembly Code", "UNIFORMAT_CODE", wall_type.authored_code),
        ),
        "Structure": layers,
    }


def _material_quantities(wall: Wall) -> Json:
    quantities = {}
    for material in dict.fromkeys(layer.material for layer in wall.type.layers):
        thicknesses = [layer.thickness for layer in wall.type.layers if layer.material == material]
        area_m2, volume_m3 = wall.area_m2 * len(thicknesses), wall.area_m2 * sum(thicknesses) / 1e3
        quantities[material] = {
            "materialName": material,
            "materialCategory": "Generic",
            "materialClass": "Generic",
            "area": {"name": "area", "value": area_m2, "units": "Square meters"},
            "volume": {"name": "volume", "value": volume_m3, "units": "Cubic meters"},
        }
    return quantities


def _curtain_parts(wall: Wall, element_id: str) -> Iterator[Element]:
    """Mullions and panes in turn, which together fill the wall's outline."""
    panes = wall.length // _PANEL_WIDTH
    pitch = (wall.length - _MULLION) / panes
    edges = [round(pane * pitch) + side for pane in range(panes + 1) for side in (0, _MULLION)]
    for place, (near, far) in enumerate(pairwise(edges)):
        if place % 2:
            names, category, depth = ("Curtain Panels", "System Panel", "Glas"), "Panels", 40
        else:
            names, category, depth = ("Curtain Wall Mullions", "Mullion", "Alu"), "Mullions", 150
        start, end = wall.point_at(near), wall.point_at(far)
        properties = {
            "elementId": f"{wall.number}{place:03}",
            "builtInCategory": f"OST_CurtainWall{category}",
        }
        mesh = block(start, end, wall.level.elevation, depth, wall.height)
        yield Element(f"{element_id}-{place}", *names, wall.level, properties, mesh)


def _slab(slab: Slab, element_id: str) -> Element:
    x, y = slab.corner[0], slab.corner[1] + DEPTH // 2
    mesh = block((x, y), (x + slab.length, y), slab.level.elevation - SLAB, DEPTH, SLAB)
    area = ("Area", "HOST_AREA_COMPUTED", slab.length * DEPTH / 1e6, "Square meters")
    properties = {
        "elementId": str(slab.number),
        "builtInCategory": "OST_Floors",
        "Parameters": {"Instance Parameters": {"Dimensions": _group(area)}},
    }
    return Element(element_id, "Floors", "Floor", f"Betondæk {SLAB}", slab.level, properties, mesh)
