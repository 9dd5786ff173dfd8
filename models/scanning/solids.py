"""Meshes of upright solids: an elevation, given depth."""

import numpy as np
import shapely

from models.measuring import Points, Triangles
from models.scanning.cloud import Floats


def left_of(direction: Floats) -> Floats:
    return np.array([-direction[1], direction[0]])


def extrude(
    elevation: shapely.Geometry, start: Floats, direction: Floats, depth: float
) -> tuple[Points, Triangles]:
    """A closed mesh centred on the plan line from `start`. The elevation is (along, height)."""
    elevation = shapely.orient_polygons(elevation)
    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(elevation))
    front = shapely.get_coordinates(shapely.orient_polygons(pieces)).reshape(-1, 4, 2)[:, :3]
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(elevation)))
    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    half = depth / 2
    corners = np.concatenate(
        [
            _at_depths(front, [-half, -half, -half]),
            _at_depths(front[:, ::-1], [half, half, half]),
            _at_depths(edges[:, [1, 0, 0]], [-half, -half, half]),
            _at_depths(edges[:, [1, 0, 1]], [-half, half, half]),
        ]
    )
    local, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    plan = start + np.outer(local[:, 0], direction) + np.outer(local[:, 2], left_of(direction))
    return np.column_stack([plan, local[:, 1]]), triangles.reshape(-1, 3)


def _at_depths(triangles: Floats, depths: list[float]) -> Floats:
    return np.dstack([triangles, np.broadcast_to(depths, triangles.shape[:2])])
