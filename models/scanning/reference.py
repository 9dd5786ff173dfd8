"""The right answer for a virtual scan: the model's walls that the scanner saw."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import shapely

from models.measuring import Shape
from models.scanning.cloud import Floats
from models.scanning.scanner import Sweep, VirtualScan
from models.scanning.solids import left_of
from models.scanning.stations import TRIPOD_M

_CUT_M = 1.2  # a wall belongs to each floor plan that cuts it
_STOREY_M = 2.0
_PATCH_M = 0.1
_SEEN_PATCHES = 20  # 0.2 m²


class Reference:
    def __init__(self, scan: VirtualScan) -> None:
        self._scan = scan
        # By wall: rows of a point and the station that saw it.
        self._seen: dict[int, list[Floats]] = defaultdict(list)

    def watch(self, sweeps: Iterable[Sweep]) -> Iterator[Sweep]:
        """Pass the sweeps on, keeping a sample of what they saw of each wall."""
        is_wall = np.array([*(shape.is_wall for shape in self._scan.shapes), False])
        for station, sweep in zip(self._scan.stations, sweeps, strict=True):
            on_wall = is_wall[sweep.elements]
            points, elements = sweep.points[on_wall], sweep.elements[on_wall]
            for element in np.unique(elements):
                sample = _one_per_patch(points[elements == element])
                self._seen[element].append(np.hstack([sample, np.tile(station, (len(sample), 1))]))
            yield sweep

    def to_json(self) -> dict[str, Any]:
        shapes = self._scan.shapes
        floors = self._floors()
        walls = []
        for index, samples in sorted(self._seen.items()):
            seen = np.concatenate(samples)
            for floor, next_floor in zip(floors, [*floors[1:], np.inf], strict=True):
                on_storey = seen[(seen[:, 2] >= floor) & (seen[:, 2] < next_floor)]
                if len(_one_per_patch(on_storey)) >= _SEEN_PATCHES:
                    walls += _cut(shapes[index], floor, on_storey)
        return {
            "units": "m",
            "stations": self._scan.stations.round(4).tolist(),
            "elements": [
                {"index": index, "global_id": shape.element_id, "category": shape.category}
                for index, shape in enumerate(shapes)
            ],
            "reference_walls": walls,
        }

    def _floors(self) -> list[float]:
        heights, counts = np.unique(self._scan.stations[:, 2].round(2), return_counts=True)
        floors: list[float] = []
        for height in heights[np.argsort(-counts, kind="stable")] - TRIPOD_M:
            if all(abs(height - floor) > _STOREY_M for floor in floors):
                floors.append(round(float(height), 2))
        return sorted(floors)


def _one_per_patch(points: Floats) -> Floats:
    cells = np.floor((points[:, :3] - points[:1, :3]) / _PATCH_M).astype(np.int64)
    _, first = np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)
    return points[first]


def _cut(shape: Shape, floor: float, seen: Floats) -> list[dict[str, Any]]:
    """The wall as the storey's plan shows it, if it does."""
    heights = shape.vertices[:, 2]
    if not heights.min() < floor + _CUT_M < heights.max():
        return []
    origin = shape.vertices[0, :2]
    outline = shapely.oriented_envelope(shapely.multipoints(shape.vertices[:, :2] - origin))
    if not outline.area:
        return []
    corners = shapely.get_coordinates(outline)[:4] + origin
    across, along = sorted(np.diff(corners[:3], axis=0), key=lambda side: np.hypot(*side))
    centre, thickness = corners.mean(axis=0), float(np.hypot(*across))
    left = left_of(along / np.hypot(*along))
    points, stations = (seen[:, :2] - centre) @ left, (seen[:, 3:5] - centre) @ left
    on_faces = [
        len(_one_per_patch(seen[(side * points > 0.4 * thickness) & (side * stations > 0)]))
        for side in (-1, 1)
    ]
    wall = {
        "global_id": shape.element_id,
        "start": (centre - along / 2).round(4).tolist(),
        "end": (centre + along / 2).round(4).tolist(),
        "thickness": round(thickness, 4),
        "floor_z": floor,
        "both_faces_seen": bool(min(on_faces) >= max(_SEEN_PATCHES, 0.1 * max(on_faces))),
    }
    return [wall]
