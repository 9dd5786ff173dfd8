"""Random buildings to scan: rooms at any angle, storeys, glazing, beams, stairs and attics."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import split

from models.measuring import Shape
from models.scanning.cloud import Floats
from models.scanning.solids import extrude, left_of

_SLAB_M = 0.25
_EAST = np.array([1.0, 0.0])


def generate(seed: int) -> list[Shape]:
    random = np.random.default_rng(seed)
    width, depth = random.uniform([10, 7], [20, 12])
    slant = random.choice([0, random.uniform(1, 3)])
    outline = shapely.Polygon([(0, 0), (width, 0), (width - slant, depth), (0, depth)])
    outer = random.uniform(0.2, 0.44)
    shapes, floor = [slab(outline, 0)], 0.0
    for _ in range(random.integers(1, 3)):
        height = random.uniform(2.45, 3.8)
        shapes += _storey(outline, floor, height, outer, random)
        floor += height + _SLAB_M
        shapes.append(slab(outline, floor))
    if not slant and random.random() < 0.6:
        shapes += _attic(width, depth, floor, outer, random)
    return [replace(shape, element_id=f"{seed}-{index}") for index, shape in enumerate(shapes)]


def surveyed(shapes: list[Shape], degrees: float) -> list[Shape]:
    """Turned, and moved to coordinates of the size that a national grid has."""
    east = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    turn = np.array([[*east, 0], [*left_of(east), 0], [0, 0, 1]])
    site = np.array([512_345.0, 6_123_456.0, 40.0])
    return [replace(shape, vertices=shape.vertices @ turn + site) for shape in shapes]


def solid(category: str, start: Floats, end: Floats, side: shapely.Geometry, depth: float) -> Shape:
    """`side` is the elevation, measured from `start` towards `end`."""
    direction = (end - start) / np.hypot(*(end - start))
    return Shape(category, category == "Walls", category, *extrude(side, start, direction, depth))


def slab(outline: shapely.Polygon, top: float, category: str = "Floors") -> Shape:
    thickness = _SLAB_M if category == "Floors" else 0.03
    vertices, triangles = extrude(outline, np.zeros(2), _EAST, thickness)
    laid_flat = vertices[:, [0, 2, 1]] + [0, 0, top - thickness / 2]
    return Shape(category, False, category, laid_flat, triangles)


def _storey(
    outline: shapely.Polygon, floor: float, height: float, outer: float, random: np.random.Generator
) -> Iterator[Shape]:
    suspended = height > 3.1 and random.random() < 0.6
    clear = height - 0.5 * suspended
    if suspended:
        yield slab(outline, floor + clear + 0.03, "Ceilings")
    corners = shapely.get_coordinates(outline)
    for start, end in pairwise(corners):
        windows = _windows(float(np.hypot(*(end - start))), clear, random)
        yield from _wall(start, end, floor, height, outer, "Windows", windows)
    for start, end in _partitions(outline, random):
        door = random.uniform(0.3, max(0.4, np.hypot(*(end - start)) - 1.3))
        thickness = random.choice([0.075, 0.1, 0.1, 0.125, 0.15, 0.2, 0.25])
        yield from _wall(
            start, end, floor, height, thickness, "Doors", [(door, 0, door + 0.9, 2.1)]
        )
    yield from _structure(outline, floor, clear, random)


def _wall(
    start: Floats,
    end: Floats,
    floor: float,
    height: float,
    thickness: float,
    filling: str,
    openings: list[tuple[float, ...]],
) -> Iterator[Shape]:
    side = shapely.box(0, floor, np.hypot(*(end - start)), floor + height)
    for left, sill, right, head in openings:
        hole = shapely.box(left, floor + sill, right, floor + head)
        side = side.difference(hole)
        yield solid(filling, start, end, hole, 0.04)
    yield solid("Walls", start, end, side, thickness)


def _windows(length: float, clear: float, random: np.random.Generator) -> list[tuple[float, ...]]:
    windows, left = [], random.uniform(0.5, 2)
    while (right := left + random.choice([0.6, 1.2, 1.8, 3.5])) < length - 0.5:
        head = random.choice([2.1, 2.2, clear - 0.08])
        windows.append((left, random.choice([0, 0.6, 0.9, 0.9]), right, head))
        left = right + random.uniform(0.6, 3)
    return windows


def _partitions(room: shapely.Polygon, random: np.random.Generator) -> Iterator[Floats]:
    """Cut a room in two across its longer side, until the rooms are small enough."""
    if room.area < random.uniform(12, 45):
        return
    low, high = np.reshape(room.bounds, (2, 2))
    angle = np.pi / 2 * ((high - low).argmax() == 0)
    if random.random() < 0.2:
        angle += random.uniform(-0.5, 0.5)
    middle = low + (high - low) * random.uniform(0.35, 0.65)
    reach = 100 * np.array([np.cos(angle), np.sin(angle)])
    cut = shapely.LineString([middle - reach, middle + reach])
    if room.intersection(cut).length > 2:
        yield shapely.get_coordinates(room.intersection(cut))
        for part in split(room, cut).geoms:
            yield from _partitions(part, random)


def _structure(
    outline: shapely.Polygon, floor: float, clear: float, random: np.random.Generator
) -> Iterator[Shape]:
    """What reaches the ceiling and is no wall."""
    width, depth = outline.bounds[2:]
    ceiling = floor + clear
    for x in random.uniform(1, width - 3, random.integers(0, 3)):
        side = shapely.box(0, ceiling - random.uniform(0.15, 0.4), depth, ceiling)
        yield solid("Beams", np.array([x, 0]), np.array([x, depth]), side, 0.25)
    for place in random.uniform([1, 1], [width - 3, depth - 1], (random.integers(0, 4), 2)):
        size = random.uniform(0.2, 0.45)
        yield solid("Columns", place, place + _EAST, shapely.box(0, floor, size, ceiling), size)
    if random.random() < 0.5:
        foot = np.array([random.uniform(0.5, width - 8.5), 0.75])
        rises = enumerate(np.arange(floor, ceiling, 0.18))
        steps = [shapely.box(0.26 * at, z, 0.26 * at + 0.45, z + 0.2) for at, z in rises]
        yield solid("Stairs", foot, foot + _EAST, shapely.union_all(steps), 1.0)


def _attic(
    width: float, depth: float, floor: float, outer: float, random: np.random.Generator
) -> Iterator[Shape]:
    eaves = floor + random.uniform(1.3, 1.8)
    ridge = eaves + depth / 2 * random.uniform(0.5, 0.9)
    slopes = [(0, eaves), (depth / 2, ridge), (depth, eaves)]
    gable = shapely.Polygon([(0, floor), *slopes, (depth, floor)])
    for x, thickness in ((0, outer), (width, outer), (width * random.uniform(0.3, 0.7), 0.12)):
        yield solid("Walls", np.array([x, 0]), np.array([x, depth]), gable, thickness)
    for y in (0, depth):
        knee = shapely.box(0, floor, width, eaves + 0.1)
        yield solid("Walls", np.array([0, y]), np.array([width, y]), knee, outer)
    roof = shapely.LineString(slopes).buffer(0.25, single_sided=True)
    yield solid("Roofs", np.array([width / 2, 0]), np.array([width / 2, depth]), roof, width + 1)
