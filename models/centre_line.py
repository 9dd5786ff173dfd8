"""Finds the line along which a curved or cornered wall runs, from its plan."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

Points = NDArray[np.float64]

CAVITY_M = 0.1  # half the widest gap between the leaves of one wall
RIB_M = 0.15  # how far mullions and piers may stand out without counting as length


@dataclass(frozen=True)
class CentreLine:
    path: shapely.LineString
    length_m: float  # more than the path's where the wall branches
    width_m: float

    def unroll(self, corners: Points) -> Points:
        """Give each corner of each triangle as its distance along the line and its height."""
        along = shapely.line_locate_point(self.path, shapely.points(corners[:, :, :2]))
        along *= self.length_m / self.path.length
        unrolled = np.stack([along, corners[:, :, 2]], axis=2)
        return _cut_open(unrolled, self.length_m) if self.path.is_closed else unrolled


def centre_line(plan: Points, box_width_m: float) -> CentreLine | None:
    """The centre line of these triangles, or None if the wall is straight."""
    footprint = _footprint(plan)
    if footprint.is_empty or footprint.area > 0.6 * footprint.envelope.area:
        return None
    if shapely.get_num_geometries(footprint) > 1:
        return None
    footprint = shapely.orient_polygons(shapely.get_geometry(footprint, 0))
    half = footprint.length / 2
    if footprint.interiors:
        width = footprint.area / half
        path = footprint.exterior
        path = shapely.Polygon(path).buffer(-width / 2, join_style="mitre").boundary
    else:
        # A strip's length and width add up to half its perimeter, and multiply to its area.
        width = (half - math.sqrt(max(half**2 - 4 * footprint.area, 0))) / 2
        path = _between_ends(footprint.exterior, width)
    if box_width_m < 1.5 * width or not isinstance(path, shapely.LineString) or path.is_empty:
        return None
    whole = footprint.area / width
    branches = whole > 1.15 * path.length and width > RIB_M / 2
    return CentreLine(path, whole if branches else path.length, width)


def _footprint(plan: Points) -> shapely.Geometry:
    triangles = shapely.polygons(plan.round(5))
    union = shapely.union_all(triangles[shapely.area(triangles) > 1e-8])
    closed = union.buffer(CAVITY_M, join_style="mitre").buffer(-CAVITY_M, join_style="mitre")
    return closed.simplify(1e-4)


def _between_ends(ring: shapely.LinearRing, width: float) -> shapely.Geometry | None:
    """The shorter side of an anticlockwise strip, moved to its middle."""
    corners = shapely.get_coordinates(ring)[:-1]
    points = corners[:, 0] + 1j * corners[:, 1]
    edges = np.roll(points, -1) - points
    turns = np.angle(edges / np.roll(edges, 1))
    # At an end, the outline turns right round within one short edge.
    turns_back = turns + np.roll(turns, -1) > 0.8 * np.pi
    ends = np.flatnonzero(turns_back & (np.abs(edges) < 2 * width + 2 * RIB_M))
    if len(ends) < 2:
        return None
    starts = np.cumsum(np.abs(edges))[ends] - np.abs(edges[ends]) / 2
    ahead = (starts[None, :] - starts[:, None]) % ring.length
    shorter = np.where(ahead <= ring.length / 2, ahead, 0)
    first, last = ends[list(np.unravel_index(shorter.argmax(), shorter.shape))]
    side = np.roll(corners, -first - 1, axis=0)[: (last - first) % len(corners)]
    if len(side) < 2:
        return None
    line = shapely.linestrings(side)
    if len(ends) > 3:
        line = line.simplify(RIB_M)
    return shapely.line_merge(line.offset_curve(width / 2, join_style="mitre"))


def _cut_open(unrolled: Points, length: float) -> Points:
    """Lay a closed wall flat: a triangle across the cut is drawn on both sides of it."""
    across = np.ptp(unrolled[:, :, 0], axis=1) > length / 2
    right = unrolled[across]
    right[:, :, 0] += np.where(right[:, :, 0] < length / 2, length, 0)
    left = right - [length, 0]
    whole: Points = np.concatenate([unrolled[~across], left, right])
    whole[:, :, 0] = whole[:, :, 0].clip(0, length)
    return whole
