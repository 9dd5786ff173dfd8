"""The points from one floor to the next, to be looked up by their place on the plan."""

from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from models.scanning.cloud import Cloud, Floats, Ints
from models.scanning.lines import Line
from models.scanning.storeys import Storey, on_broad_surface, tile_keys
from models.scanning.surfaces import SLOPING, Surfaces

_LOWEST_CEILING_M = 2.15  # anything lower is the top of a cupboard or a doorway
_TILE_M = 0.5


class StoreyPoints:
    def __init__(self, cloud: Cloud, surfaces: Surfaces, storey: Storey) -> None:
        normals = surfaces.normals
        self.tolerance = float(np.clip(4 * surfaces.roughness_m, 0.035, 0.12))
        z = cloud.points[:, 2]
        lowest = min(storey.floors, default=storey.floor_z)
        inside = (z > lowest - 0.1) & (z < storey.top_z - 0.1) & normals.any(axis=1)
        self.storey = storey
        self.points, self.normals = cloud.points[inside], normals[inside]
        self.weights, self.station = cloud.weights[inside], cloud.station[inside]
        self.stations = cloud.stations
        self.heights = self.points[:, 2] - storey.floor_z
        self.tilt = np.abs(self.normals[:, 2])
        keys = tile_keys(self.points, _TILE_M)
        self._by_tile = np.argsort(keys, kind="stable")
        self._keys = keys[self._by_tile]
        self.flat = surfaces.flat[inside]
        overhead = self._overhead_points()
        self.overhead = _highest_per_tile(overhead)
        self._overhead = cKDTree(self.overhead[:, :2])

    @cached_property
    def crowds(self) -> tuple[Floats, Floats]:
        """The middle of each tile's points, and how many the scanner took there."""
        _, tile = np.unique(self._keys, return_inverse=True)
        weights, points = self.weights[self._by_tile], self.points[self._by_tile]
        totals = np.bincount(tile, weights).astype(float)
        middles = [np.bincount(tile, weights * points[:, axis]) / totals for axis in (0, 1)]
        return np.column_stack(middles), totals

    def _overhead_points(self) -> Floats:
        clear = (self.storey.ceiling_z or np.inf) - self.storey.floor_z
        high = (self.tilt > SLOPING) & (self.heights > min(_LOWEST_CEILING_M, clear - 0.15))
        sloping = self.flat & (self.tilt > SLOPING) & (self.tilt < 0.96) & (self.heights > 1.0)
        return np.concatenate([self.points[high], on_broad_surface(self.points[sloping])])

    def beside(self, line: Line, start: float, end: float, reach: float) -> Ints:
        """The points within `reach` of a stretch of line."""
        step = _TILE_M / 2
        along, across = np.meshgrid(
            np.arange(start - step, end + 2 * step, step),
            np.arange(-reach - step, reach + 2 * step, step),
        )
        probes = line.origin + np.outer(along, line.direction) + np.outer(across, line.left)
        tiles = np.unique(tile_keys(probes, _TILE_M))
        spans = self._keys.searchsorted(np.column_stack([tiles, tiles + 1]))
        near = np.concatenate([self._by_tile[first:last] for first, last in spans])
        points = self.points[near]
        place = line.along(points)
        return near[(place >= start) & (place <= end) & (np.abs(line.across(points)) <= reach)]

    def ceiling_over(self, places: Floats, within: float = 1.0) -> Floats:
        distance, nearest = self._overhead.query(places, distance_upper_bound=within)
        return np.where(np.isfinite(distance), np.append(self.overhead[:, 2], 0)[nearest], np.nan)


def _highest_per_tile(points: Floats) -> Floats:
    points = points[np.argsort(-points[:, 2])]
    return points[np.unique(tile_keys(points, 0.2), return_index=True)[1]]
