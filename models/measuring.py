"""Measures a wall from its mesh.

The area is that of the silhouette, seen square on, because layers double a sum of faces. A wall
that bends in plan is unrolled along its centre line first.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from models.centre_line import THICKEST_M, NoCentreLine, centre_line
from models.errors import BadInput

Points = NDArray[np.float64]
Triangles = NDArray[np.int64]

GRID_DECIMALS = 5  # corners within a hundredth of a millimetre are one corner
SLIVER_M2 = 1e-3
FARTHEST_M = 1e8
ALWAYS_STRAIGHT_M = 0.35  # a plan no wider than this has no room for a bend
SMALLEST_NOTCH_M = 0.5  # a smaller notch in the edge is the seat of a slab or beam, not an opening
JOINT_M = 0.03  # half the widest joint between two panels

_HALVES = np.array([1, 2, 3, 1, 3, 4])  # of a quadrilateral, which follows its count


@dataclass(frozen=True)
class Shape:
    """The geometry of one element, placed and in metres."""

    element_id: str
    is_wall: bool
    category: str
    vertices: Points
    triangles: Triangles


@dataclass(frozen=True)
class Measurement:
    length_m: float
    height_m: float
    width_m: float
    area_m2: float  # one face, net of openings
    outline_m2: float  # with its holes and doorways filled: a curtain wall's area
    # Both are None where a step in the edge could be an opening or the wall's own profile.
    gross_area_m2: float | None
    openings_m2: tuple[float, ...] | None
    volume_m3: float | None  # None where the mesh is too open to show it
    x_m: float
    y_m: float
    angle_deg: float
    base_z_m: float


def triangulate(
    faces: Sequence[int] | NDArray[np.integer], vertices: Points | None = None
) -> Triangles:
    """Split Speckle's faces (a count, then that many corners). Concave ones need the vertices."""
    flat = np.asarray(faces, dtype=np.int64)
    if len(flat) % 4 == 0 and not (flat[::4] != 3).any():
        return flat.reshape(-1, 4)[:, 1:]
    if len(flat) % 5 == 0 and not (flat[::5] != 4).any():
        return flat.reshape(-1, 5)[:, _HALVES].reshape(-1, 3)
    numbers, at = flat.tolist(), 0
    triangles: list[Sequence[int]] = []
    while at < len(numbers):
        # Old meshes count a triangle as 0 and a quadrilateral as 1.
        count = numbers[at] + 3 if numbers[at] < 3 else numbers[at]
        face = numbers[at + 1 : at + 1 + count]
        if count < 3 or len(face) < count:
            raise BadInput("The faces of its mesh are damaged.")
        if count > 4 and vertices is not None and 0 <= min(face) <= max(face) < len(vertices):
            triangles += _split_polygon(face, vertices[face])
        else:
            triangles += _fan(face)
        at += count + 1
    return np.array(triangles, dtype=np.int64).reshape(-1, 3)


def _fan(face: list[int]) -> list[Sequence[int]]:
    return [(face[0], face[i], face[i + 1]) for i in range(1, len(face) - 1)]


def _split_polygon(face: list[int], corners: Points) -> list[Sequence[int]]:
    corners = corners - corners[0]
    normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
    flat = np.delete(corners, np.abs(normal).argmax(), axis=1)
    if not np.isfinite(flat).all():
        return _fan(face)
    # A face with holes is drawn as one loop that runs out to each hole and back.
    polygon = shapely.make_valid(shapely.polygons(flat), method="structure", keep_collapsed=False)
    pieces = shapely.get_coordinates(shapely.constrained_delaunay_triangles(polygon))
    position = {(x, y): i for i, (x, y) in enumerate(flat.tolist())}
    found = np.array([position.get((x, y), -1) for x, y in pieces.tolist()], dtype=np.int64)
    if not len(found) or found.min() < 0:
        return _fan(face)
    local = found.reshape(-1, 4)[:, :3]
    backwards = _normals(corners[local]) @ normal < 0
    local[backwards] = local[backwards, ::-1]
    return list(np.array(face)[local].tolist())


def join(meshes: Iterable[tuple[Points, Triangles]]) -> tuple[Points, Triangles]:
    """Make one mesh of several."""
    points, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), dtype=np.int64)], 0
    for vertices, corners in meshes:
        points.append(vertices)
        triangles.append(corners + count)
        count += len(vertices)
    return np.concatenate(points), np.concatenate(triangles)


def place(vertices: Points, triangles: Triangles, matrix: Points) -> tuple[Points, Triangles]:
    """Move a mesh by a 4 x 4 matrix. A mirrored copy keeps its faces turned outwards."""
    turn = matrix[:3, :3]
    mirrored = np.linalg.det(turn) < 0
    return vertices @ turn.T + matrix[:3, 3], triangles[:, ::-1] if mirrored else triangles


def measure(
    vertices: Points, triangles: Triangles, width_m: float | None = None
) -> Measurement | None:
    """Measure a wall, or return None for a mesh that is damaged or has no face to follow.

    The longer side of the plan is the length, unless the stated `width_m` shows that this wall is
    thicker than it is long.
    """
    if not len(triangles) or triangles.min() < 0 or triangles.max() >= len(vertices):
        return None
    corners = vertices[triangles]
    if not np.abs(corners).max() < FARTHEST_M:  # also where a number is none
        return None
    try:
        return _measure(corners, width_m)
    except (NoCentreLine, shapely.errors.GEOSException):
        return None


def _measure(corners: Points, width_m: float | None) -> Measurement | None:
    # Survey coordinates would use up the precision that the geometry needs.
    origin = corners[0, 0].copy()
    points = (corners - origin).reshape(-1, 3)
    axes = _axes(points[:, :2], width_m)
    if axes is None:
        return None
    points = points @ axes.T
    low, high = points.min(axis=0), points.max(axis=0)
    corners = (points - low).reshape(-1, 3, 3)
    length, width, height = (high - low).tolist()
    normals = _normals(corners)
    volume = _volume(corners, normals, length * width * height)

    if _is_plain(corners, normals, length, height):
        face = _Face(length * height, length * height, ())
    else:
        upright, length, width = _unroll(corners, length, width)
        face = _face(upright)
    if face.area < SLIVER_M2 / 10:
        return None
    x, y, _ = (origin + (low + high) / 2 @ axes).tolist()
    return Measurement(
        length_m=length,
        height_m=height,
        width_m=width,
        area_m2=face.area,
        outline_m2=face.outline,
        gross_area_m2=None if face.openings is None else face.area + sum(face.openings),
        openings_m2=face.openings,
        volume_m3=volume,
        x_m=x,
        y_m=y,
        angle_deg=round(float(np.degrees(np.arctan2(axes[0, 1], axes[0, 0]))), 4) % 180,
        base_z_m=float(origin[2] + low[2]),
    )


def thicker_than_long(longer: float, shorter: float, width_m: float | None) -> bool:
    """Whether the stated width is the longer side of the plan."""
    if not width_m:
        return False
    return abs(longer - width_m) < min(0.01 * width_m, abs(shorter - width_m))


def _axes(plan: Points, width_m: float | None) -> Points | None:
    """Rows that point along the smallest rectangle round the plan, across it, and up."""
    hull = shapely.get_coordinates(shapely.convex_hull(shapely.linestrings(plan)))
    if len(hull) < 2:
        return None
    corners = hull[:, 0] + 1j * hull[:, 1]
    edges = corners[1:] - corners[:-1]
    edges = edges[np.argsort(-np.abs(edges))[:256]]
    directions = edges / np.abs(edges)
    turned = corners / directions[:, None]
    along, across = np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)
    # Rectangles of the same area are common. The narrowest wins, however the wall is turned.
    best = (along * across * (1 + 1e-4 * np.minimum(along, across) / along.max())).argmin()
    shorter, longer = sorted((along[best], across[best]))
    sideways = (across[best] > along[best]) != thicker_than_long(longer, shorter, width_m)
    direction = directions[best] * (1j if sideways else 1)
    cos, sin = direction.real, direction.imag
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def _normals(corners: Points) -> Points:
    """Each as long as its triangle is large. np.cross is slow on so few rows."""
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals: Points = a[:, [1, 2, 0]] * b[:, [2, 0, 1]] - a[:, [2, 0, 1]] * b[:, [1, 2, 0]]
    return normals / 2


def _volume(corners: Points, normals: Points, box_m3: float) -> float | None:
    """A closed mesh has the same volume whichever axis it is summed along.

    Exporters leave out faces where walls join. That spoils one axis, so two that agree will do.
    """
    volumes = np.abs((corners.sum(axis=1) * normals).sum(axis=0)) / 3
    volume = float(np.sort(volumes)[1])
    sound = (np.abs(normals.sum(axis=0)) < 1e-3) & (np.abs(volumes - volume) <= 1e-3 * volume)
    return volume if sound.sum() >= 2 and 1e-9 < volume <= box_m3 * 1.001 else None


def _is_plain(corners: Points, normals: Points, length: float, height: float) -> bool:
    """Whether it is a box, as most walls are. Its silhouette needs no drawing."""
    if len(corners) != 12:
        return False
    front = corners[:, :, 1].max(axis=1) < 1e-5
    whole = abs(np.abs(normals[front, 1]).sum() - length * height) < 1e-5
    return bool(whole and front.sum() == 2)


def _unroll(corners: Points, length: float, width: float) -> tuple[Points, float, float]:
    """The triangles by distance along the wall and height, and the wall's length and width."""
    line = centre_line(corners[:, :, :2], width) if width > ALWAYS_STRAIGHT_M else None
    # A pier makes the plan wider, and the wall no longer.
    if line is None or (line.length_m < length + 0.01 and width <= THICKEST_M):
        return corners[:, :, ::2], length, width
    return line.unroll(corners), line.length_m, line.width_m


@dataclass(frozen=True)
class _Face:
    area: float
    outline: float
    openings: tuple[float, ...] | None


def _face(upright: Points) -> _Face:
    upright = upright.round(GRID_DECIMALS)
    a, b = upright[:, 1] - upright[:, 0], upright[:, 2] - upright[:, 0]
    seen = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) > 1e-8
    silhouette = shapely.union_all(shapely.polygons(upright[seen]))
    area, hull = silhouette.area, silhouette.convex_hull
    if hull.area - area < SLIVER_M2:
        return _Face(area, area, ())
    solid = silhouette
    if shapely.get_num_geometries(silhouette) > 1:
        joined = silhouette.buffer(JOINT_M, join_style="mitre")
        solid = joined.buffer(-JOINT_M, join_style="mitre")
    openings, doubtful = _openings(solid, hull)
    return _Face(area, solid.area + sum(openings), None if doubtful else openings)


def _openings(solid: shapely.Geometry, hull: shapely.Geometry) -> tuple[tuple[float, ...], bool]:
    """The areas of holes and doorways, largest first, and whether there may be others."""
    # Stay inside the hull's edge, or a hair's breadth along it would join the notches into one.
    inside = hull.buffer(-2e-5, join_style="mitre")
    gaps = shapely.get_parts(inside.difference(solid))
    gaps = gaps[shapely.area(gaps) > SLIVER_M2]
    areas, bounds = shapely.area(gaps), shapely.bounds(gaps)
    sizes = bounds[:, 2:] - bounds[:, :2]
    notch = shapely.dwithin(gaps, inside.boundary, 1e-6)
    # A doorway cuts through the whole of a plinth, however low that is.
    _, bottom, _, top = hull.bounds
    least_height = min(SMALLEST_NOTCH_M, top - bottom - 1e-3)
    large = (sizes[:, 0] >= SMALLEST_NOTCH_M) & (sizes[:, 1] >= least_height)
    # The hull cuts across a step, leaving a triangle. A doorway has wall on three sides.
    framed = areas > 0.75 * sizes.prod(axis=1)
    openings = np.sort(areas[~notch | (large & framed)])[::-1]
    return tuple(openings.round(4).tolist()), bool((notch & large & ~framed).any())
