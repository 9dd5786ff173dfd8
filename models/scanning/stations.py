"""Where a surveyor would set up the scanner: in each room, until every spot is in sight."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from models.errors import BadInput
from models.measuring import Shape
from models.scanning.cloud import Floats
from models.scanning.rays import Scene

TRIPOD_M = 1.5
UP = np.array([0.0, 0.0, 1.0])
_REACH_M = 6.0
_HEADROOM_M = 2.0
_CLEARANCE_M = 0.3
_SPOTS_PER_M2 = 3
_MAX_SPOTS = 400_000
_BEARINGS = 32


def place_stations(shapes: Sequence[Shape], random: np.random.Generator) -> Floats:
    scene = Scene(shapes)
    spots = _spots_on_level_surfaces(shapes, random) + TRIPOD_M * UP
    spots = spots[np.abs(scene.cast(spots, -UP).distance - TRIPOD_M) < 0.01]
    spots = np.concatenate([spots, *_spots_without_floor(scene, random)])
    above = scene.cast(spots, UP).distance
    standing = above > _HEADROOM_M - TRIPOD_M
    spots, roofed = spots[standing], np.isfinite(above[standing])
    around = _distances_around(scene, spots)
    clearance = around.min(axis=1)
    indoors = (clearance > _CLEARANCE_M) & (np.isfinite(around).mean(axis=1) > 0.7)
    if (indoors & roofed).sum() > 0.5 * indoors.sum():  # a shell without a roof is scanned too
        indoors &= roofed
    if not indoors.any():
        raise BadInput("The model has no room to scan from: no floor with walls around it.")
    # Lowest first, so that a floor is taken before the table on it.
    order = np.lexsort((-clearance[indoors], np.round(spots[indoors, 2] / 0.3)))
    return _covering(scene, spots[indoors][order])


def _spots_on_level_surfaces(shapes: Sequence[Shape], random: np.random.Generator) -> Floats:
    corners = np.concatenate([shape.vertices[shape.triangles] for shape in shapes])
    spans = corners[:, 1:] - corners[:, :1]
    normals = np.cross(spans[:, 0], spans[:, 1])
    areas = np.linalg.norm(normals, axis=1) / 2
    areas[np.abs(normals[:, 2]) < 1.99 * areas] = 0
    if not areas.any():
        return np.empty((0, 3))
    count = min(int(areas.sum() * _SPOTS_PER_M2) + 1, _MAX_SPOTS)
    chosen = random.choice(len(areas), count, p=areas / areas.sum())
    shares = random.dirichlet(np.ones(3), count)
    return np.asarray(np.einsum("nc,ncx->nx", shares, corners[chosen]))


def _spots_without_floor(scene: Scene, random: np.random.Generator) -> Iterator[Floats]:
    """A model may hold a storey's walls and not its floor."""
    by_base = defaultdict(list)
    for shape in scene.shapes:
        if shape.is_wall and np.ptp(shape.vertices[:, 2]) > _HEADROOM_M:
            by_base[round(shape.vertices[:, 2].min(), 1)].append(shape.vertices[:, :2])
    bases: list[float] = []
    for base, walls in sorted(by_base.items(), key=lambda level: -len(level[1])):
        if len(walls) < 3 or any(abs(base - other) < _HEADROOM_M for other in bases):
            continue
        bases.append(base)
        outline = shapely.multipoints(np.concatenate(walls)).convex_hull
        count = min(int(outline.envelope.area * _SPOTS_PER_M2) + 1, _MAX_SPOTS)
        places = random.uniform(outline.bounds[:2], outline.bounds[2:], (count, 2))
        places = places[shapely.contains_xy(outline, *places.T)]
        spots = np.column_stack([places, np.full(len(places), base + TRIPOD_M)])
        below = scene.cast(spots, -UP).distance
        if np.isfinite(below).sum() < 0.6 * len(spots):  # or they are the upper part of a hall
            yield spots[below > TRIPOD_M + 0.6]


def _distances_around(scene: Scene, spots: Floats) -> Floats:
    angles = np.linspace(0, 2 * np.pi, _BEARINGS, endpoint=False)
    bearings = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_BEARINGS)])
    return np.column_stack([scene.cast(spots, bearing).distance for bearing in bearings])


def _covering(scene: Scene, spots: Floats) -> Floats:
    stations = []
    while len(spots):
        station, spots = spots[0], spots[1:]
        stations.append(station)
        towards = spots - station
        distance = np.linalg.norm(towards, axis=1) + 1e-9
        near = np.flatnonzero((distance < _REACH_M) & (np.abs(towards[:, 2]) < 1.3))
        seen = scene.cast(station, towards[near] / distance[near, None]).distance > distance[near]
        spots = np.delete(spots, near[seen], axis=0)
    return np.array(stations)
