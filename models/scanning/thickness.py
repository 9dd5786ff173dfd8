"""The likeliest thickness of a wall that was seen from one side."""

import math

import numpy as np
import shapely
from scipy import ndimage

from models.scanning.cloud import Floats
from models.scanning.found import Basis, Stretch, Wall
from models.scanning.lines import Line
from models.scanning.openings import find_openings
from models.scanning.pairing import THICKEST_M, neighbours
from models.scanning.storey_points import StoreyPoints

EXTERNAL_M, INTERNAL_M = 0.25, 0.12
_SHORTEST_M = 0.3
_TILE_M = 0.25
_PARTITION_M = 0.3


class Indoors:
    """The part of the plan that has a ceiling, with the walls and the rooms that it encloses."""

    def __init__(self, storey: StoreyPoints, walls: Floats) -> None:
        """`walls` are plan points on the faces of walls."""
        self._corner = walls.min(axis=0) - 8 * _TILE_M
        self._tile = max(_TILE_M, np.ptp(walls, axis=0).max() / 4000)
        self._shape = (np.ptp(walls, axis=0) / self._tile).astype(int) + 17
        covered = np.zeros(self._shape, bool)
        covered[self._tiles(np.concatenate([walls, storey.overhead[:, :2]]))] = True
        if storey.storey.ceiling_z is None:
            floor = storey.points[np.abs(storey.heights) < 0.05, :2]
            within = shapely.contains_xy(shapely.multipoints(walls).convex_hull, *floor.T)
            covered[self._tiles(floor[within])] = True
        covered[[0, -1]] = covered[:, [0, -1]] = False
        closed = ndimage.binary_closing(covered, np.ones((5, 5)))
        self._inside = ndimage.binary_fill_holes(closed)

    def _tiles(self, places: Floats) -> tuple[np.ndarray, ...]:
        return tuple(
            np.clip((places - self._corner) // self._tile, 0, self._shape - 1).T.astype(int)
        )

    def borders_outdoors(self, line: Line, start: float, end: float, across: float) -> bool:
        probes = np.array([line.at(along, across) for along in np.linspace(start, end, 9)[1:-1]])
        return bool(self._inside[self._tiles(probes)].mean() < 0.5)


def assume_walls(
    stretches: list[Stretch], measured: list[Wall], storey: StoreyPoints, indoors: Indoors
) -> list[Wall]:
    walls = []
    for stretch in stretches:
        face, start, end = stretch
        if end - start < _SHORTEST_M:
            continue
        same = max(neighbours(stretch, measured), key=lambda wall: wall.length, default=None)
        basis: Basis
        if same and same.length > 0.25 * (end - start):
            thickness, basis = same.thickness, "same wall"
            behind = math.copysign(thickness / 2, float(face.line.across(same.axis.at(same.start))))
        else:
            thickness, basis = _likeliest(stretch, measured, storey, indoors)
            behind = -thickness / 2
        axis = Line(face.line.at(0, behind), face.line.direction)
        walls.append(Wall(axis, start, end, thickness, basis, [face]))
    _share_reveals(walls)
    return walls


def _share_reveals(walls: list[Wall]) -> None:
    """A facade without windows is likely as thick as those with."""
    told = [wall for wall in walls if wall.basis == "reveals" and wall.thickness > EXTERNAL_M]
    untold = [wall for wall in walls if wall.basis == "default" and wall.thickness == EXTERNAL_M]
    if sum(wall.length for wall in told) < sum(wall.length for wall in untold) / 2:
        return
    for wall in untold:
        wall.thickness, wall.basis = _usual(told), "similar walls"
        face = wall.faces[0].line
        wall.axis = Line(face.at(0, -wall.thickness / 2), face.direction)


def _usual(walls: list[Wall]) -> float:
    sizes, lengths = np.array([(wall.thickness, wall.length) for wall in walls]).T
    return float(np.quantile(sizes, 0.5, weights=lengths, method="inverted_cdf"))


def _likeliest(
    stretch: Stretch, measured: list[Wall], storey: StoreyPoints, indoors: Indoors
) -> tuple[float, Basis]:
    face, start, end = stretch
    external = any(indoors.borders_outdoors(face.line, start, end, side) for side in (-1, 1))
    basis: Basis
    usual, basis = (EXTERNAL_M, "default") if external else _usual_partition(measured)
    # A frame may hide the rest of a reveal, so its depth is only the least that the wall can be.
    reveal = _reveal_depth(stretch, storey)
    return (reveal, "reveals") if reveal > usual else (usual, basis)


def _usual_partition(measured: list[Wall]) -> tuple[float, Basis]:
    partitions = [wall for wall in measured if wall.thickness < _PARTITION_M]
    if not partitions:
        return INTERNAL_M, "default"
    return _usual(partitions), "similar walls"


def _reveal_depth(stretch: Stretch, storey: StoreyPoints) -> float:
    """How far the sides of the face's openings run back without a break."""
    face, start, end = stretch
    height = float(np.median(face.tops))
    axis = Line(face.line.at(0, -INTERNAL_M / 2), face.line.direction)
    trial = Wall(axis, start, end, INTERNAL_M, "default", [face], face.base_z, height)
    depths = []
    for opening in find_openings(trial, storey):
        near = storey.beside(face.line, opening.start - 0.08, opening.end + 0.08, THICKEST_M + 0.1)
        above = storey.points[near, 2] - face.base_z
        sideways = np.abs(storey.normals[near, :2] @ face.line.left) < 0.5
        near = near[
            sideways & (above > max(opening.sill - 0.08, 0.1)) & (above < opening.head + 0.08)
        ]
        behind = np.sort(-face.line.across(storey.points[near]))
        behind = behind[behind > 0]
        run = behind[np.cumsum(np.diff(behind, prepend=0) > 0.08) == 0]
        if len(run) >= 10 and run[-1] < THICKEST_M:
            depths.append(np.quantile(run, 0.98) + 0.01)
    return round(float(np.median(depths)), 2) if depths else 0.0
