"""The result of a scan, as a wall table, as meshes and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from models.measuring import Shape
from models.scanning.cloud import UNITS, Floats
from models.scanning.found import Wall
from models.scanning.joints import Joint
from models.scanning.solids import extrude
from models.scanning.storeys import Storey
from models.walls import SEPARATOR, wall_table

_ASSUMED = {
    "same wall": "taken from where the same wall was seen from both sides",
    "reveals": "taken from the depth of its openings",
    "similar walls": "taken from similar walls of the storey",
    "default": "a usual size",
}


@dataclass(frozen=True)
class Plan:
    """One storey, in metres from the origin."""

    storey: Storey
    walls: list[Wall]
    joints: list[Joint]
    rooms: list[shapely.Polygon]

    @property
    def has_ceiling(self) -> bool:
        """Level or sloping, over most of the walls."""
        ceilings = np.concatenate([face.ceiling for wall in self.walls for face in wall.faces])
        return bool(np.isfinite(ceilings).mean() > 0.3)


@dataclass(frozen=True)
class AsBuilt:
    """Everything that it gives out is in the cloud's own coordinates, converted to metres."""

    origin: Floats
    unit: str
    points: int
    plans: list[Plan]
    notes: list[str]

    def table(self) -> pd.DataFrame:
        return wall_table(self._row(*named) for named in self._walls())

    def shapes(self) -> list[Shape]:
        """A closed mesh with its openings for each row of the table."""
        shapes = []
        for name, _, wall in self._walls():
            vertices, triangles = extrude(
                _elevation(wall), wall.axis.origin, wall.axis.direction, wall.thickness
            )
            placed = vertices + self.origin + [0, 0, wall.base_z]
            shapes.append(Shape(name, True, "Walls", placed, triangles))
        return shapes

    def summary(self) -> dict[str, Any]:
        walls = [wall for _, _, wall in self._walls()]
        return {
            "points": self.points,
            "storeys": len(self.plans),
            "rooms": sum(len(plan.rooms) for plan in self.plans),
            "walls": len(walls),
            "measured_walls": sum(wall.is_measured for wall in walls),
            "openings": sum(len(wall.openings) for wall in walls),
            "length_m": round(float(sum(wall.length for wall in walls)), 2),
            "area_m2": round(sum(_elevation(wall).area for wall in walls), 2),
            "notes": self.notes,
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "units": "m",
            "metres_per_cloud_unit": UNITS[self.unit],
            "points": self.points,
            "notes": self.notes,
            "storeys": [self._storey_json(*numbered) for numbered in enumerate(self.plans, 1)],
            "walls": [self._wall_json(*named) for named in self._walls()],
        }

    def _walls(self) -> Iterator[tuple[str, str, Wall]]:
        for number, plan in enumerate(self.plans, 1):
            for index, wall in enumerate(plan.walls):
                yield _wall_id(number, index), f"Storey {number}", wall

    def _row(self, name: str, storey: str, wall: Wall) -> dict[str, Any]:
        x, y = self.origin[:2] + wall.axis.at((wall.start + wall.end) / 2)
        function = "exterior" if wall.is_external else "interior"
        area = _elevation(wall).area
        certainty = "measured" if wall.is_measured else "assumed"
        millimetres = round(wall.thickness * 100) * 10
        notes = ["Height from floor to ceiling, as scanned"]
        if not wall.is_measured:
            notes.insert(0, f"Thickness assumed: {_ASSUMED[wall.basis]}")
        return {
            "element_id": name,
            "type_name": f"Scanned {function} wall {millimetres} mm, {certainty}",
            "storey": storey,
            "function": function,
            "is_external": wall.is_external,
            "length_m": round(wall.length, 3),
            "height_m": round(wall.height, 3),
            "width_m": round(wall.thickness, 3),
            "area_m2": round(area, 3),
            "gross_area_m2": round(wall.length * wall.height, 3),
            "openings_m2": SEPARATOR.join(f"{opening.area:.3f}" for opening in wall.openings),
            "volume_m3": round(area * wall.thickness, 4),
            "area_source": "scan",
            "x_m": round(x, 3),
            "y_m": round(y, 3),
            "angle_deg": round(np.degrees(np.arctan2(*wall.axis.direction[::-1])) % 180, 2) % 180,
            "base_z_m": self._z(wall.base_z),
            "notes": SEPARATOR.join(notes),
        }

    def _wall_json(self, name: str, storey: str, wall: Wall) -> dict[str, Any]:
        return {
            "id": name,
            "storey": storey,
            "start": self._plan(wall.axis.at(wall.start)),
            "end": self._plan(wall.axis.at(wall.end)),
            "floor_z": self._z(wall.base_z),
            "height": round(wall.height, 3),
            "thickness": round(wall.thickness, 4),
            "thickness_source": "measured" if wall.is_measured else "assumed",
            "thickness_basis": wall.basis,
            "is_external": wall.is_external,
            "openings": [
                {
                    "kind": opening.kind,
                    "offset": round(opening.start - wall.start, 3),
                    "width": round(opening.end - opening.start, 3),
                    "sill": round(opening.sill, 3),
                    "height": round(opening.head - opening.sill, 3),
                }
                for opening in wall.openings
            ],
        }

    def _storey_json(self, number: int, plan: Plan) -> dict[str, Any]:
        storey = plan.storey
        tree = shapely.STRtree([wall.footprint() for wall in plan.walls])
        return {
            "name": f"Storey {number}",
            "floor_z": self._z(storey.floor_z),
            "ceiling_z": None if storey.ceiling_z is None else self._z(storey.ceiling_z),
            "joints": [
                {"kind": kind, "walls": [_wall_id(number, one), _wall_id(number, other)]}
                for one, other, kind in plan.joints
            ],
            "rooms": [
                {
                    "area_m2": round(room.area, 2),
                    "outline": self._plan(shapely.get_coordinates(room.exterior)),
                    "walls": [
                        _wall_id(number, at) for at in sorted(tree.query(room, "dwithin", 0.05))
                    ],
                }
                for room in plan.rooms
            ],
        }

    def _plan(self, places: Floats) -> Any:
        return (places + self.origin[:2]).round(4).tolist()

    def _z(self, z: float) -> float:
        return round(float(z + self.origin[2]), 3)


def _wall_id(storey: int, index: int) -> str:
    return f"scan-{storey}-{index + 1:03}"


def _elevation(wall: Wall) -> shapely.Geometry:
    holes = [shapely.box(one.start, one.sill, one.end, one.head) for one in wall.openings]
    return shapely.box(wall.start, 0, wall.end, wall.height).difference(shapely.union_all(holes))
