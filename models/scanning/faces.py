"""Upright flat surfaces of a storey: how high they reach, and on which side the room is."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from models.scanning.cloud import UNKNOWN_STATION, Cloud, Floats, Ints, Mask
from models.scanning.lines import Line, find_runs, fit_line
from models.scanning.storeys import HEADROOM_M, Storey, tile_keys

PIXEL_M = 0.1
LEVEL, UPRIGHT = 0.8, 0.3  # the least and the most that a normal points up
_LEAST_POINTS = 20
_SLOPING = 0.5  # a ceiling may slope up to 60 degrees
_BESIDE_M = 0.5


@dataclass(frozen=True)
class Face:
    """`line.left` points into the room, where the scan shows which side that is."""

    line: Line
    start: float
    end: float
    side_known: bool
    base_z: float
    seen: Mask  # the elevation in pixels: columns from `start`, rows from `base_z`
    ceiling: Floats  # above `base_z`, in front of each column; NaN where there is none

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def tops(self) -> Floats:
        """How high each column was seen."""
        return np.asarray((self.seen * np.arange(1, self.seen.shape[1] + 1)).max(axis=1) * PIXEL_M)


class StoreyPoints:
    """The points from one floor to the next, to be looked up by their place on the plan."""

    def __init__(self, cloud: Cloud, normals: Floats, storey: Storey) -> None:
        z = cloud.points[:, 2]
        inside = (z > storey.floor_z - 0.6) & (z < storey.top_z - 0.1) & normals.any(axis=1)
        self.storey = storey
        self.points, self.normals = cloud.points[inside], normals[inside]
        self.weights, self.station = cloud.weights[inside], cloud.station[inside]
        self.stations = cloud.stations
        self.heights = self.points[:, 2] - storey.floor_z
        self.tilt = np.abs(self.normals[:, 2])
        keys = tile_keys(self.points, _BESIDE_M)
        self._by_tile = np.argsort(keys, kind="stable")
        self._keys = keys[self._by_tile]
        overhead = self.points[(self.tilt > _SLOPING) & (self.heights > HEADROOM_M)]
        self.overhead = _highest_per_tile(overhead)
        self._overhead = cKDTree(self.overhead[:, :2])

    def beside(self, line: Line, start: float, end: float, reach: float) -> Ints:
        """The points within `reach` of a stretch of line."""
        step = _BESIDE_M / 2
        along, across = np.meshgrid(
            np.arange(start - step, end + 2 * step, step),
            np.arange(-reach - step, reach + 2 * step, step),
        )
        probes = line.origin + np.outer(along, line.direction) + np.outer(across, line.left)
        tiles = np.unique(tile_keys(probes, _BESIDE_M))
        spans = zip(*(self._keys.searchsorted(tiles, s) for s in ("left", "right")), strict=True)  # type: ignore[call-overload]
        near = np.concatenate([self._by_tile[first:last] for first, last in spans])
        points = self.points[near]
        place = line.along(points)
        return near[(place >= start) & (place <= end) & (np.abs(line.across(points)) <= reach)]

    def ceiling_over(self, places: Floats) -> Floats:
        distance, nearest = self._overhead.query(places, distance_upper_bound=1.0)
        return np.where(np.isfinite(distance), np.append(self.overhead[:, 2], 0)[nearest], np.nan)


def _highest_per_tile(points: Floats) -> Floats:
    points = points[np.argsort(-points[:, 2])]
    return points[np.unique(tile_keys(points, 0.2), return_index=True)[1]]


def find_faces(storey: StoreyPoints) -> list[Face]:
    upright = np.flatnonzero((storey.tilt < UPRIGHT) & (storey.heights > 0.05))
    if len(upright) < _LEAST_POINTS:
        return []
    faces = []
    for line, members in find_runs(storey.points[upright], storey.normals[upright]):
        if len(members) >= _LEAST_POINTS and np.ptp(storey.heights[upright[members]]) > 0.2:
            faces.append(_face(storey, line, upright[members]))
    return faces


def _face(storey: StoreyPoints, line: Line, members: Ints) -> Face:
    line = _refitted(line, storey.points[members, :2], storey.weights[members])
    side = _side_of_stations(storey, line, members) or _side_of_floor(storey, line, members)
    if side < 0:
        line = Line(line.origin, -line.direction)
    along = line.along(storey.points[members])
    start, end = float(along.min()) - 0.03, float(along.max()) + 0.03
    near = storey.beside(line, start, end, _BESIDE_M)
    base_z = _floor_in_front(storey, line, near)
    # The run left out the points that bend round edges, and those under a crossing beam.
    on_face = near[(np.abs(line.across(storey.points[near])) < 0.03) & (storey.tilt[near] < LEVEL)]
    seen = elevation(line, start, end, base_z, storey.points[np.union1d(members, on_face)])
    columns = start + (np.arange(len(seen)) + 0.5) * PIXEL_M
    in_front = line.at(0, 0.3 * abs(side)) + np.outer(columns, line.direction)
    return Face(line, start, end, side != 0, base_z, seen, storey.ceiling_over(in_front) - base_z)


def elevation(line: Line, start: float, end: float, base_z: float, points: Floats) -> Mask:
    """Which pixels of a wall's side hold points, with the gaps between scan lines closed."""
    width = int((end - start) / PIXEL_M) + 1
    column = np.clip((line.along(points) - start) / PIXEL_M, 0, width - 1).astype(int)
    row = np.maximum((points[:, 2] - base_z) / PIXEL_M, 0).astype(int)
    seen = np.zeros((width, row.max(initial=0) + 1), bool)
    seen[column, row] = True
    return np.asarray(ndimage.binary_closing(np.pad(seen, 1), np.ones((3, 3)))[1:-1, 1:-1])


def _refitted(line: Line, points: Floats, weights: Floats) -> Line:
    """Let skirting boards, frames and pictures pull on the line less and less."""
    # A cube that only caught the surface's noise holds few points, and should count for little.
    weights = np.minimum(weights, np.median(weights) * 2)
    for tolerance in (0.02, 0.012):
        line = fit_line(points, weights / (1 + (line.across(points) / tolerance) ** 2) ** 2)
    return line


def _side_of_stations(storey: StoreyPoints, line: Line, members: Ints) -> int:
    station = storey.station[members]
    station = station[station != UNKNOWN_STATION]
    vote = np.sign(line.across(storey.stations[station])).sum()
    return int(np.sign(vote)) if abs(vote) > len(members) / 2 else 0


def _side_of_floor(storey: StoreyPoints, line: Line, members: Ints) -> int:
    """Floor and ceiling come right up to the room's side of a face, and not to its back."""
    along = line.along(storey.points[members])
    near = storey.beside(line, along.min(), along.max(), _BESIDE_M)
    points = storey.points[near]
    across = line.across(points)
    strip = ((line.along(points) - along.min()) / 0.2).astype(int)
    level = (storey.tilt[near] > _SLOPING) & (storey.heights[near] > -0.1)
    parallel = np.abs(storey.normals[near, :2] @ line.left) > 0.9
    low = storey.heights[near] < HEADROOM_M

    def nearest(chosen: Mask, side: int, beyond: float = 0.01) -> Floats:
        chosen = chosen & (side * across > beyond)
        distances = np.full(strip.max() + 1, np.inf)
        np.minimum.at(distances, strip[chosen], side * across[chosen])
        return distances

    vote = 0.0
    for chosen, weight in ((level & low, 1.5), (level & ~low, 1.0)):
        gaps = []
        for side in (1, -1):
            gap = nearest(chosen, side)
            # A floor beyond the wall's other face says nothing of this one.
            gap[gap > nearest(parallel & (low if weight > 1 else ~low), side, 0.05)] = np.inf
            gaps.append(gap)
        vote += weight * ((gaps[0] + 0.03 < gaps[1]).sum() - (gaps[1] + 0.03 < gaps[0]).sum())
    return int(np.sign(vote)) if abs(vote) > 0.15 * (strip.max() + 1) else 0


def _floor_in_front(storey: StoreyPoints, line: Line, near: Ints) -> float:
    """A room's own floor, which may be a step off the storey's."""
    near = near[(storey.tilt[near] > LEVEL) & (np.abs(storey.heights[near]) < 0.1)]
    near = near[line.across(storey.points[near]) > 0]
    return float(np.median(storey.points[near, 2])) if len(near) > 10 else storey.storey.floor_z
