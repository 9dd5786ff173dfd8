"""A flat of two rooms with known sizes, and coarse scans of it."""

from dataclasses import replace
from functools import cache

import numpy as np
import shapely

from benchmarks.scan_buildings import slab, solid
from models.scanning.cloud import Chunk, thin
from models.scanning.scanner import PRESETS, VirtualScan
from models.scanning.survey import find_walls

HEIGHT, OUTER, PARTITION = 2.7, 0.36, 0.15
STATIONS = np.array([[2.0, 2.2, 1.5], [6.0, 1.8, 1.5]])


def wall(start, end, thickness, *holes):
    side = shapely.box(0, 0, np.hypot(*np.subtract(end, start)), HEIGHT)
    for hole in holes:
        side = side.difference(shapely.box(*hole))
    return solid("Walls", np.array(start, float), np.array(end, float), side, thickness)


def block(category, start, end, bottom, top, depth):
    side = shapely.box(0, bottom, np.hypot(*np.subtract(end, start)), top)
    return solid(category, np.array(start, float), np.array(end, float), side, depth)


def flat(*more, window=(1.4, 0.9, 2.6, 2.1)):
    """8 by 4 m between the axes, with a window in the south wall and a door in the partition."""
    outline = shapely.box(-OUTER / 2, -OUTER / 2, 8 + OUTER / 2, 4 + OUTER / 2)
    shapes = [
        wall((0, 0), (8, 0), OUTER, window),
        wall((8, 0), (8, 4), OUTER),
        wall((8, 4), (0, 4), OUTER),
        wall((0, 4), (0, 0), OUTER),
        wall((4, 0), (4, 4), PARTITION, (1.5, 0, 2.4, 2.1)),
        slab(outline, 0),
        slab(outline, HEIGHT + 0.25),
        *more,
    ]
    return [replace(shape, element_id=f"element-{at}") for at, shape in enumerate(shapes)]


def scan(shapes, preset="ideal", stations=STATIONS, seed=0):
    coarse = replace(PRESETS[preset], step_deg=0.7)
    return VirtualScan(shapes, coarse, stations=stations, seed=seed)


def points_of(shapes, **options):
    return np.concatenate([sweep.points for sweep in scan(shapes, **options).sweeps()])


@cache
def flat_points():
    return points_of(flat())


def found_in(points, unit=None):
    return find_walls(thin([Chunk(points)], unit))
