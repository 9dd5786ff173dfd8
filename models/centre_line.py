"""Finds the line along which a curved or cornered wall runs, from its plan."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

Points = NDArray[np.float64]

CAVITY_M = 0.1  # half the widest gap between the leaves of one wall
RIB_M = 0.15  # how far mullions and piers may stand out without counting as length
THICKEST_M = 1.2  # a plan that is wider, and mostly empty, is no straight wall's
SHEET_M = 0.004


class NoCentreLine(Exception):
    """The wall bends in a way that cannot be followed, so its silhouette would be too small."""


@dataclass(frozen=True)
class CentreLine:
    path: shapely.LineString | shapely.MultiLineString
    length_m: float  # more than the path's where the wall branches
    width_m: float

    def unroll(self, corners: Points) -> Points:
        """Give each corner of each triangle as its distance along the line and its height."""
        along = shapely.line_locate_point(self.path, shapely.points(corners[:, :, :2]))
        along *= self.length_m / self.path.length
        unrolled = np.stack([along, corners[:, :, 2]], axis=2)
        return _cut_open(unrolled, self.length_m) if self.path.is_ring else unrolled


def centre_line(plan: Points, box_width_m: float) -> CentreLine | None:
    """The centre line of these triangles, or None if the wall is straight."""
    footprint = _footprint(plan)
    if footprint.area > 0.6 * footprint.envelope.area:
        return None
    parts = shapely.get_parts(shapely.orient_polygons(footprint))
    lines = [line for part in parts if (line := _strip(part))]
    if box_width_m <= THICKEST_M:
        is_bent = len(parts) == len(lines) == 1 and box_width_m >= 1.5 * lines[0].width_m
        return lines[0] if is_bent else None
    if not lines or len(lines) < len(parts):
        raise NoCentreLine
    if len(lines) == 1:
        return lines[0]
    # Openings of full height have cut the wall into pieces.
    length = sum(line.length_m for line in lines)
    path = shapely.multilinestrings([line.path for line in lines])
    return CentreLine(path, length, footprint.area / length)


def _footprint(plan: Points) -> shapely.Geometry:
    plan = plan.round(5)
    triangles = shapely.polygons(plan)
    solid = triangles[shapely.area(triangles) > 1e-8]
    if not len(solid):  # a sheet without thickness, or a wall without top and bottom
        sides = shapely.line_merge(shapely.union_all(shapely.convex_hull(triangles)))
        solid = [sides.buffer(SHEET_M / 2, cap_style="square", join_style="mitre")]
    union = shapely.union_all(solid)
    closed = union.buffer(CAVITY_M, join_style="mitre").buffer(-CAVITY_M, join_style="mitre")
    return closed.simplify(1e-4)


def _strip(footprint: shapely.Polygon) -> CentreLine | None:
    if footprint.is_empty:
        return None
    half = footprint.length / 2
    if footprint.interiors:
        width = footprint.area / half
        path = shapely.Polygon(footprint.exterior).buffer(-width / 2, join_style="mitre").boundary
    else:
        # A strip's length and width add up to half its perimeter, and multiply to its area.
        width = (half - math.sqrt(max(half**2 - 4 * footprint.area, 0))) / 2
        path = _between_ends(footprint.simplify(width / 25).exterior, width)
    if not isinstance(path, shapely.LineString) or not path.length:
        return None
    whole = footprint.area / width
    branches = whole > 1.15 * path.length and width > RIB_M / 2
    return CentreLine(path, whole if branches else path.length, width)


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
