"""A point cloud, reduced as it streams to one point per small cube.

Memory then follows the surface of the building, however many points the scanner took.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors import BadInput, TooLarge
from models.units import FOOT, INCH, SURVEY_FOOT

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": FOOT, "us-ft": SURVEY_FOOT, "in": INCH}
CELL_M = 0.05
MAX_CELLS = 40_000_000  # 100,000 m² of surface
UNKNOWN_STATION = -1
_BITS = 21  # per axis, so that a cube's key fits one integer: 52 km each way
_MILLIMETRE_SPAN = 1000


class Chunk(NamedTuple):
    """Some points of a file, with the scanner's positions where they are known."""

    points: Floats
    station: Ints | None = None  # per point, a row of `stations`
    stations: Floats | None = None  # all of the file's, the same in every chunk


@dataclass(frozen=True)
class Cloud:
    """Metres from `origin`, as survey coordinates are too large for ray casting and fitting."""

    origin: Floats
    points: Floats  # the mean of the points in each cube
    weights: Floats  # how many points each stands for
    station: Ints  # per point, a row of `stations`, or UNKNOWN_STATION
    stations: Floats
    count: int  # points read
    unit: str  # of the source's coordinates
    unit_is_stated: bool
    notes: tuple[str, ...]


class _Cells(NamedTuple):
    keys: Ints
    within: Floats  # the mean position, in cubes from the cube's corner
    weights: Floats
    station: Ints


def thin(chunks: Iterable[Chunk], unit: str | None = None) -> Cloud:
    """Reduce a stream of points. Without a unit they are metres, unless plainly millimetres."""
    if unit is not None and unit not in UNITS:
        raise BadInput(f"The unit {unit!r} is unknown. Use one of {', '.join(UNITS)}.")
    grid: _Grid | None = None
    count = 0
    for chunk in chunks:
        count += len(chunk.points)
        finite = np.isfinite(chunk.points).all(axis=1)
        if finite.any():
            grid = grid or _Grid(chunk.points[finite], chunk.stations, unit)
            grid.add(chunk)
    if grid is None:
        raise BadInput("The point cloud is empty: it holds no points with coordinates.")
    return grid.cloud(count, unit_is_stated=unit is not None)


class _Grid:
    def __init__(self, first: Floats, stations: Floats | None, unit: str | None) -> None:
        sample = first[:: len(first) // 10_000 + 1]
        self.unit = unit or _likely_unit(sample)
        self.scale = UNITS[self.unit]
        # A middle point, since a mean of two far parts could lie near neither.
        self.origin = np.round(np.quantile(sample, 0.5, axis=0, method="lower") * self.scale)
        self.stations = np.empty((0, 3)) if stations is None else stations
        self.parts: list[_Cells] = []
        self.kept = 0

    def add(self, chunk: Chunk) -> None:
        half = 1 << (_BITS - 1)
        position = (chunk.points * self.scale - self.origin) / CELL_M
        usable = (np.abs(position) < half - 1).all(axis=1)
        station = np.full(len(position), UNKNOWN_STATION, np.int32)
        if chunk.station is not None:
            station[:] = chunk.station
        if not usable.all():
            position, station = position[usable], station[usable]
        corner = np.floor(position)
        x, y, z = (corner.astype(np.int64) + half).T
        keys = (x << 2 * _BITS) | (y << _BITS) | z
        within = (position - corner).astype(np.float32)
        self.kept += len(keys)
        self.parts.append(_merged(_Cells(keys, within, np.ones(len(keys), np.float32), station)))
        # Merging only once the newcomers match the store keeps the work near linear.
        if sum(len(part.keys) for part in self.parts[1:]) > len(self.parts[0].keys) / 2:
            self._merge()

    def _merge(self) -> None:
        joined = _Cells(*(np.concatenate(column) for column in zip(*self.parts, strict=True)))
        self.parts.clear()
        self.parts.append(_merged(joined))
        if len(self.parts[0].keys) > MAX_CELLS:
            raise TooLarge(
                f"The cloud covers more than {MAX_CELLS * CELL_M**2:,.0f} m² of surface, read as "
                f"{self.unit}. Check its unit, or export one building or a few storeys at a time."
            )

    def cloud(self, count: int, *, unit_is_stated: bool) -> Cloud:
        self._merge()
        cells = self.parts[0]
        points = np.empty((len(cells.keys), 3))
        for axis in range(3):
            corner = (cells.keys >> (2 - axis) * _BITS) % (1 << _BITS) - (1 << (_BITS - 1))
            points[:, axis] = (corner + cells.within[:, axis]) * CELL_M
        notes = []
        if not unit_is_stated and self.unit != "m":
            notes.append("The cloud states no unit. By its size it was read as millimetres.")
        if self.kept < count:
            notes.append(
                f"{count - self.kept:,} points were left out: they have no coordinates, or lie "
                "more than 50 km from the rest."
            )
        stations = self.stations * self.scale - self.origin
        return Cloud(
            self.origin, points, cells.weights, cells.station, stations,
            count, self.unit, unit_is_stated, tuple(notes),
        )  # fmt: skip


def _merged(cells: _Cells) -> _Cells:
    """One row per cube. It keeps the station that saw it first."""
    order = np.argsort(cells.keys, kind="stable")
    keys = cells.keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    weights = cells.weights[order]
    total = np.add.reduceat(weights, starts)
    within = np.empty((len(starts), 3), np.float32)
    for axis in range(3):
        within[:, axis] = np.add.reduceat(cells.within[order, axis] * weights, starts) / total
    return _Cells(keys[starts], within, total, cells.station[order[starts]])


def _likely_unit(sample: Floats) -> str:
    """No building is a kilometre long in two directions, and any room is that in millimetres."""
    low, high = np.quantile(sample, [0.05, 0.95], axis=0)
    return "mm" if np.median(high - low) > _MILLIMETRE_SPAN else "m"
