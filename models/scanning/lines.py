"""Clustering upright points into straight runs, at any angle, as seen from above."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from models.scanning.cloud import CELL_M, Floats, Ints
from models.scanning.solids import left_of
from models.scanning.storeys import tile_keys

_GAP_M = 0.45  # a run goes on behind the end of a cross wall
_SAME_WAY = np.cos(np.radians(25))
_LEAST_LENGTH_M = 0.2
_LEAST_POINTS = 3  # above one another, to start a run


@dataclass(frozen=True)
class Line:
    """Places are given by how far they are along the line, and how far to its left."""

    origin: Floats
    direction: Floats

    @property
    def left(self) -> Floats:
        return left_of(self.direction)

    def along(self, points: Floats) -> Floats:
        return np.asarray((points[..., :2] - self.origin) @ self.direction)

    def across(self, points: Floats) -> Floats:
        return np.asarray((points[..., :2] - self.origin) @ self.left)

    def at(self, along: float, across: float = 0) -> Floats:
        return np.asarray(self.origin + along * self.direction + across * self.left)


def fit_line(points: Floats, weights: Floats) -> Line:
    centre = weights @ points / weights.sum()
    x, y = (points - centre).T
    angle = np.arctan2(2 * weights @ (x * y), weights @ (x * x - y * y)) / 2
    return Line(centre, np.array([np.cos(angle), np.sin(angle)]))


def find_runs(points: Floats, normals: Floats, tolerance: float) -> Iterator[tuple[Line, Ints]]:
    """Each run's line, and which of the points lie on it. The best-seen runs come first."""
    plan = _Plan(points, normals, tolerance)
    for seed in np.argsort(-plan.weights * plan.agreement, kind="stable"):
        if plan.free[seed] and not plan.tried[seed] and plan.weights[seed] >= _LEAST_POINTS:
            line, cells = plan.grow(seed)
            plan.tried[cells] = True
            if len(cells) > 2 and np.ptp(line.along(plan.places[cells])) >= _LEAST_LENGTH_M:
                plan.free[cells] = False
                yield line, plan.points_in(cells)


class _Plan:
    """The points gathered into small squares, since a wall's points stand above one another."""

    def __init__(self, points: Floats, normals: Floats, tolerance: float) -> None:
        self._tolerance = tolerance
        _, cell, counts = np.unique(
            tile_keys(points, CELL_M), return_inverse=True, return_counts=True
        )
        self.weights = counts.astype(float)
        self.places = np.column_stack([np.bincount(cell, points[:, a]) / counts for a in (0, 1)])
        # Normals have no sign, so their angles are doubled before they are averaged.
        doubled = 2 * np.arctan2(normals[:, 1], normals[:, 0])
        cos, sin = (np.bincount(cell, part(doubled)) / counts for part in (np.cos, np.sin))
        angle = np.arctan2(sin, cos) / 2
        self.directions = np.column_stack([-np.sin(angle), np.cos(angle)])
        self.agreement = np.hypot(cos, sin)
        self.free = np.ones(len(counts), bool)
        self.tried = np.zeros(len(counts), bool)
        self._tree = cKDTree(self.places)
        self._by_cell = np.argsort(cell, kind="stable")
        self._starts = np.concatenate([[0], np.cumsum(counts)])

    def points_in(self, cells: Ints) -> Ints:
        spans = zip(self._starts[cells], self._starts[cells + 1], strict=True)
        return np.concatenate([self._by_cell[start:end] for start, end in spans])

    def grow(self, seed: int) -> tuple[Line, Ints]:
        """Take in the squares on the line, fit it again, and look twice as far."""
        line = Line(self.places[seed], self.directions[seed])
        cells, reach = np.array([seed]), 0.4
        for _ in range(12):
            before = len(cells)
            cells = self._on_line(line, reach)
            if len(cells) < 3:
                return line, np.append(cells, seed)
            line = fit_line(self.places[cells], self.weights[cells] ** 2)
            half = np.abs(line.along(self.places[cells])).max()
            if len(cells) <= before and half + _GAP_M < reach:
                break
            reach = 2 * half + 2 * _GAP_M
        return line, cells

    def _on_line(self, line: Line, reach: float) -> Ints:
        near: Ints = np.array(
            self._tree.query_ball_point(line.origin, reach, return_sorted=False), int
        )
        near = near[self.free[near] & (np.abs(line.across(self.places[near])) < self._tolerance)]
        near = near[np.abs(self.directions[near] @ line.direction) > _SAME_WAY]
        if not len(near):
            return np.empty(0, int)
        along = line.along(self.places[near])
        order = np.argsort(along)
        run = np.cumsum(np.diff(along[order], prepend=along.min()) > _GAP_M)
        return np.asarray(near[order][run == run[np.abs(along[order]).argmin()]])
