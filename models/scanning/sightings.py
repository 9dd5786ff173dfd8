"""What a scan shows of each modelled wall: surfaces near its faces, and rays that went through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from models.measuring import Shape
from models.scanning.alignment import PARALLEL, TOLERANCE_M
from models.scanning.cloud import Floats, Ints, Mask
from models.scanning.placing import facets_of
from models.scanning.rays import Scene

REACH_M = 0.6  # a wall that stands further off is missing, and another is not modelled
PATCH_M = 0.2  # evidence is counted in patches, so that near and far walls weigh the same
_SIDE = 0.5  # the cosine that tells a wall's faces from its ends
_BEYOND_M = 2 * TOLERANCE_M
_EDGE_M = 0.04
_MOST_CROSSINGS = 12
_BATCH = 500_000


class Upright(NamedTuple):
    """The scan's upright surfaces in the model's coordinates, in the order of x."""

    points: Floats
    normals: Floats
    face_scanner: bool  # otherwise a normal's sign says nothing

    def within(self, low: Floats, high: Floats) -> Ints:
        first, last = np.searchsorted(self.points[:, 0], [low[0], high[0]])
        y, z = self.points[first:last, 1:].T
        inside = (y > low[1]) & (y < high[1]) & (z > low[2]) & (z < high[2])
        return np.flatnonzero(inside) + int(first)


class Crossings(NamedTuple):
    """Where rays passed through modelled walls and ended well beyond, in the order of the walls."""

    wall: Ints
    ray: Ints
    place: Floats
    normal: Floats

    def of(self, wall: int) -> "Crossings":
        rows = slice(*np.searchsorted(self.wall, [wall, wall + 1]))
        return Crossings(self.wall[rows], self.ray[rows], self.place[rows], self.normal[rows])


@dataclass(frozen=True)
class Sighting:
    """A row for each point that could be of the wall, and each face that it could be."""

    across: Floats  # the direction in which the wall's shift is measured
    face_m2: float
    width_m: float
    point: Ints
    shift: Floats  # how far the wall must have moved for that to be so
    front: Mask  # which face
    patch: Ints
    open_patches: Ints  # those that the scanner saw through

    @property
    def in_place(self) -> Mask:
        return np.abs(self.shift) <= TOLERANCE_M


def find_crossings(walls: Sequence[Shape], stations: Floats, points: Floats) -> Crossings:
    """`stations` has the scanner's position for each point."""
    scene, found = Scene(walls), []
    for first in range(0, len(points), _BATCH):
        ray = np.arange(first, min(first + _BATCH, len(points)))
        start, direction = stations[ray], points[ray] - stations[ray]
        left = np.linalg.norm(direction, axis=1) + 1e-9
        direction /= left[:, None]
        for _ in range(_MOST_CROSSINGS):
            hits = scene.cast(start, direction)
            goes_on = hits.distance < left - _BEYOND_M
            ray, direction, normal = ray[goes_on], direction[goes_on], hits.normal[goes_on]
            step = hits.distance[goes_on] + 0.002
            start, left = start[goes_on] + direction * step[:, None], left[goes_on] - step
            deep = -np.einsum("ij,ij->i", normal, direction) * left > _BEYOND_M
            found.append((hits.shape[goes_on][deep], ray[deep], start[deep], normal[deep]))
            if not len(ray):
                break
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Crossings(*(column[order] for column in columns))


def sight(wall: Shape, upright: Upright, crossings: Crossings | None) -> Sighting | None:
    """None if the scan has nothing near the wall."""
    margin = np.array([REACH_M, REACH_M, 0])
    near = upright.within(wall.vertices.min(axis=0) - margin, wall.vertices.max(axis=0) + margin)
    if not len(near) and not (crossings and len(crossings.ray)):
        return None
    body = _Body(wall)
    depth = np.abs((upright.points[near] - body.centre) @ body.across)
    along = np.abs(upright.normals[near] @ body.across) > _SIDE
    near = near[along & (depth < body.width_m / 2 + REACH_M)]
    normals = upright.normals[near]
    if not upright.face_scanner:
        near, normals = np.tile(near, 2), np.concatenate([normals, -normals])
    shift, front, is_before_face = body.shifts(upright.points[near], normals)
    near = near[is_before_face]
    return Sighting(
        body.across,
        body.face_m2,
        body.width_m,
        near,
        shift[is_before_face],
        front[is_before_face],
        body.patches(upright.points[near]),
        body.open_patches(crossings) if crossings else np.empty(0, int),
    )


def ends_of(wall: Shape) -> Shape:
    _, normals, areas = facets_of([wall])
    is_end = np.abs(normals @ _across(normals, areas)) <= _SIDE
    return replace(wall, triangles=wall.triangles[is_end])


def _across(normals: Floats, areas: Floats) -> Floats:
    """The level direction that most of a wall's surface faces."""
    x, y = np.linalg.eigh((normals[:, :2].T * areas) @ normals[:, :2])[1][:, 1]
    return np.array([x, y, 0])


class _Body:
    def __init__(self, wall: Shape) -> None:
        _, normals, areas = facets_of([wall])
        self.across = _across(normals, areas)
        self._along = np.cross([0, 0, 1], self.across)
        self.face_m2 = float(np.abs(normals @ self.across) @ areas / 2)
        depths = (wall.vertices - wall.vertices[0]) @ self.across
        self.width_m = float(np.ptp(depths))
        self.centre = wall.vertices[0] + self.across * (depths.min() + depths.max()) / 2
        self._scene = Scene([wall])

    def shifts(self, points: Floats, normals: Floats) -> tuple[Floats, Mask, Mask]:
        """Each point is compared with the face that looks the same way."""
        # Nearly level with the point, so that a noisy normal does not lead over the wall's top.
        towards = normals * [1, 1, 0]
        towards /= np.linalg.norm(towards, axis=1, keepdims=True)
        hits = self._scene.cast(points + towards * REACH_M, -towards)
        cosine = np.einsum("ij,ij->i", hits.normal, towards)
        facing = hits.normal @ self.across
        found = (hits.distance < 2 * REACH_M) & (cosine > PARALLEL) & (np.abs(facing) > _SIDE)
        gap = (np.where(found, hits.distance, 0) - REACH_M) * cosine
        return gap / np.where(found, facing, 1), facing > 0, found

    def patches(self, points: Floats) -> Ints:
        local = (points - self.centre) / PATCH_M
        along, up = np.floor([local @ self._along, local[:, 2]]).astype(np.int64)
        return np.asarray(along * (1 << 24) + up)

    def open_patches(self, crossings: Crossings) -> Ints:
        """Without the edges, which a ray to something else can graze."""
        on_face = np.abs(crossings.normal @ self.across) > _SIDE
        place, normal = crossings.place[on_face], crossings.normal[on_face]
        sideways, up = np.cross(normal, [0, 0, 1]), np.array([0, 0, 1])
        inside = np.ones(len(place), bool)
        for aside in (sideways + up, sideways - up, up - sideways, -sideways - up):
            probe = self._scene.cast(place + _EDGE_M * (aside + normal), -normal)
            inside &= probe.distance < 2 * _EDGE_M
        return np.unique(self.patches(place[inside]))
