"""Upright flat surfaces of a storey: how high they reach, and on which side the room is."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage

from models.scanning.cloud import Floats, Ints, Mask
from models.scanning.lines import Line, find_runs, fit_line
from models.scanning.sides import side_of_floor, side_of_more_points, side_of_stations
from models.scanning.storey_points import StoreyPoints
from models.scanning.surfaces import LEVEL, UPRIGHT

Span = tuple[float, float]

PIXEL_M = 0.1
_LEAST_POINTS = 20
_LONG_M = 2.0


@dataclass(frozen=True)
class Face:
    """`line.left` points into the room, which is a guess unless `side_known`."""

    line: Line
    start: float
    end: float
    side_known: bool
    base_z: float
    seen: Mask  # the elevation in pixels: columns from `start`, rows from `base_z`
    ceiling: Floats  # above `base_z`, in front of each column; NaN where there is none
    at_edge: Mask  # the columns that have a ceiling in front and none behind
    spanned: tuple[Span, ...] = ()  # where only the edge of the ceiling shows the wall

    @property
    def length(self) -> float:
        return self.end - self.start

    def part(self, columns: slice) -> Self:
        return replace(
            self,
            start=self.start + columns.start * PIXEL_M,
            end=min(self.start + columns.stop * PIXEL_M, self.end),
            seen=self.seen[columns],
            ceiling=self.ceiling[columns],
            at_edge=self.at_edge[columns],
        )

    @property
    def columns(self) -> Floats:
        """Where each column stands on the plan."""
        return _columns(self.line, self.start, len(self.seen))

    @property
    def tops(self) -> Floats:
        """How high each column was seen."""
        return np.asarray((self.seen * np.arange(1, self.seen.shape[1] + 1)).max(axis=1) * PIXEL_M)


def find_faces(storey: StoreyPoints) -> list[Face]:
    upright = np.flatnonzero((storey.tilt < UPRIGHT) & (storey.heights > 0.05))
    if len(upright) < _LEAST_POINTS:
        return []
    found = find_runs(storey.points[upright], storey.normals[upright], storey.tolerance)
    runs = [
        _Run.fitted(storey, line, upright[members])
        for line, members in found
        if len(members) >= _LEAST_POINTS and np.ptp(storey.heights[upright[members]]) > 0.08
    ]
    long = [run for run in runs if run.length > (_LONG_M if run.is_flat else 3 * _LONG_M)]
    long.sort(key=lambda run: -run.length)
    directions = np.reshape([(run.line.direction, run.line.left) for run in long], (-1, 2))
    faces = []
    for run in runs:
        line = _squared(run, directions, storey.tolerance)
        if line and not _is_echo(storey, line, run.members):
            faces.append(_face(storey, line, run.members))
    return faces


class _Run(NamedTuple):
    line: Line
    members: Ints
    length: float
    is_flat: bool

    @classmethod
    def fitted(cls, storey: StoreyPoints, line: Line, members: Ints) -> Self:
        line = _refitted(
            line, storey.points[members, :2], storey.weights[members], storey.tolerance
        )
        points = storey.points[members]
        # Points on a thin wall have neighbours on its other face, and do not count as flat.
        close = np.median(np.abs(line.across(points))) < min(0.3 * storey.tolerance, 0.015)
        is_flat = bool(close or storey.flat[members].mean() > 0.7)
        return cls(line, members, float(np.ptp(line.along(points))), is_flat)


def _squared(run: _Run, directions: Floats, tolerance: float) -> Line | None:
    """A run takes the direction of the longest one that its own points allow.

    One that fits none must be plainly flat, or it is a line drawn through clutter.
    """
    swing = np.abs(directions @ run.line.left) * run.length / 2
    allowed = swing < tolerance * (1 if run.length < 3 else 0.2)
    if allowed.any():
        return Line(run.line.origin, directions[allowed.argmax()])
    return run.line if run.length > 0.6 and run.is_flat else None


def _is_echo(storey: StoreyPoints, line: Line, members: Ints) -> bool:
    """A run of leftovers beside a better one: most points in its plane are the other's."""
    along = line.along(storey.points[members])
    near = storey.beside(line, along.min(), along.max(), storey.tolerance)
    return len(members) < 0.4 * int((np.abs(storey.normals[near, :2] @ line.left) > 0.9).sum())


def _face(storey: StoreyPoints, line: Line, members: Ints) -> Face:
    side = side_of_stations(storey, line, members) or side_of_floor(storey, line, members)
    if (side or side_of_more_points(storey, line)) < 0:
        line = Line(line.origin, -line.direction)
    along = line.along(storey.points[members])
    start, end = float(along.min()) - 0.03, float(along.max()) + 0.03
    return face_between(storey, line, start, end, side_known=side != 0)


def face_between(
    storey: StoreyPoints, line: Line, start: float, end: float, *, side_known: bool
) -> Face:
    near = storey.beside(line, start, end, 0.5)
    base_z = _floor_in_front(storey, line, near)
    on_plane = np.abs(line.across(storey.points[near])) < storey.tolerance
    facing = np.abs(storey.normals[near, :2] @ line.left) > 0.6
    seen = elevation(line, start, end, base_z, storey.points[near[on_plane & facing]])
    places = _columns(line, start, len(seen))
    ceiling = storey.ceiling_over(places + 0.15 * line.left) - base_z
    roofed = [
        np.isfinite(storey.ceiling_over(places + way * 1.1 * line.left, 0.45)) for way in (1, -1)
    ]
    return Face(line, start, end, side_known, base_z, seen, ceiling, roofed[0] & ~roofed[1])


def _columns(line: Line, start: float, count: int) -> Floats:
    return line.origin + np.outer(start + (np.arange(count) + 0.5) * PIXEL_M, line.direction)


def elevation(line: Line, start: float, end: float, base_z: float, points: Floats) -> Mask:
    """Which pixels of a wall's side hold points, with the gaps between scan lines closed."""
    width = int((end - start) / PIXEL_M) + 1
    column = np.clip((line.along(points) - start) / PIXEL_M, 0, width - 1).astype(int)
    row = np.maximum((points[:, 2] - base_z) / PIXEL_M, 0).astype(int)
    seen = np.zeros((width, row.max(initial=0) + 1), bool)
    seen[column, row] = True
    return np.asarray(ndimage.binary_closing(np.pad(seen, 1), np.ones((3, 3)))[1:-1, 1:-1])


def _refitted(line: Line, points: Floats, weights: Floats, tolerance: float) -> Line:
    """Let skirting boards, frames and pictures pull on the line less and less."""
    # A cube that only caught the surface's noise holds few points, and should count for little.
    weights = np.minimum(weights, np.median(weights) * 2)
    for scale in (0.6 * tolerance, 0.35 * tolerance):
        line = fit_line(points, weights / (1 + (line.across(points) / scale) ** 2) ** 2)
    return line


def _floor_in_front(storey: StoreyPoints, line: Line, near: Ints) -> float:
    """A room's own floor, which may be a step off the storey's."""
    near = near[(storey.tilt[near] > LEVEL) & (line.across(storey.points[near]) > 0)]
    for floor_z in storey.storey.floors:
        z = storey.points[near, 2]
        z = z[np.abs(z - floor_z) < 0.05]
        if len(z) > 10:
            return float(np.median(z))
    return storey.storey.floor_z
