"""Floors and ceilings, from the area that level surfaces cover at each height.

Area, not the number of points: the ground under a scanner holds more points than a whole hall.
"""

from dataclasses import dataclass

import numpy as np

from models.scanning.cloud import Floats, Ints

HEADROOM_M = 1.9
STEPS_M = 0.6
_SLICE_M = 0.04
_TILE_M = 0.25
_LEAST_AREA_M2 = 1.5
_LEAST_COLUMNS = 12  # 3 m of wall
_AROUND = [x * (1 << 32) + y for x in (-1, 0, 1) for y in (-1, 0, 1)]
_LEAST_SHARE = 0.03  # of the largest level: less is a landing or the top of a cupboard


@dataclass(frozen=True)
class Storey:
    floor_z: float
    ceiling_z: float | None  # of the largest level ceiling, if there is one
    top_z: float  # where the next storey starts
    floors: tuple[float, ...]  # those seen, the lowest first: rooms may be a few steps apart


@dataclass(frozen=True)
class _Level:
    z: float
    area_m2: float
    standing: int  # how much more wall rises from its edges than comes down

    @property
    def is_floor(self) -> bool:
        return self.standing > 0


def find_storeys(level: Floats, upright: Floats) -> list[Storey]:
    """`level` are the points on level surfaces, `upright` those on upright ones."""
    if not len(upright) or np.ptp(upright[:, 2]) < HEADROOM_M:
        return []
    upright = upright[np.argsort(upright[:, 2])]
    levels = _levels(level, upright)
    floors: list[float] = []
    # Not by area: the ground outside may be larger than the floor, and carries less wall.
    for candidate in sorted(levels, key=lambda one: -one.standing):
        if candidate.is_floor and all(abs(candidate.z - z) > HEADROOM_M for z in floors):
            floors.append(candidate.z)
    floors = [z for z in floors if z < np.quantile(upright[:, 2], 0.998) - HEADROOM_M]
    floors = sorted([*floors, *_unseen_floors(floors, upright)])
    tops = [*floors[1:], np.inf]
    return [_storey(floor, top, levels) for floor, top in zip(floors, tops, strict=False)]


def _storey(floor: float, top: float, levels: list[_Level]) -> Storey:
    ceilings = (one.z for one in levels if not one.is_floor and floor + HEADROOM_M < one.z < top)
    floors = [
        one.z
        for one in levels
        if one.z == floor or (one.is_floor and one.area_m2 > 8 and abs(one.z - floor) < STEPS_M)
    ]
    return Storey(floor, next(ceilings, None), top, tuple(sorted(floors)))


def _unseen_floors(floors: list[float], upright: Floats) -> list[float]:
    """Where many walls start at one height, they stand on a floor that the scan lacks."""
    feet, heads = _tall_columns(upright)
    heights = np.unique(np.round(feet, 1))
    starting = np.searchsorted(feet, heights + 0.25) - np.searchsorted(feet, heights - 0.25)
    unseen: list[float] = []
    for index in np.argsort(-starting, kind="stable"):
        z = float(np.median(feet[np.abs(feet - heights[index]) <= 0.25]))
        if starting[index] < max(_LEAST_COLUMNS, 0.1 * starting.max()):
            break
        passing = ((feet < z + 1) & (heads > z + 1)).sum()
        if starting[index] > 0.4 * passing and all(
            abs(z - other) > HEADROOM_M for other in (*floors, *unseen)
        ):
            unseen.append(z - 0.02)
    return unseen


def _tall_columns(upright: Floats) -> tuple[Floats, Floats]:
    """The foot and head of each unbroken stack of points of a room's height, the lowest first."""
    keys = tile_keys(upright, _TILE_M)
    order = np.argsort(keys, kind="stable")
    z = upright[order, 2]
    breaks = np.flatnonzero((np.diff(keys[order]) != 0) | (np.diff(z) > _TILE_M))
    feet, heads = z[np.append(0, breaks + 1)], z[np.append(breaks, -1)]
    tall = np.flatnonzero(heads - feet > HEADROOM_M)
    tall = tall[np.argsort(feet[tall])]
    return feet[tall], heads[tall]


def _levels(level: Floats, upright: Floats) -> list[_Level]:
    """The heights that hold much level surface, the largest first."""
    if not len(level):
        return []
    level = level[np.argsort(level[:, 2])]
    heights = np.unique(np.round(level[:, 2] / _SLICE_M)) * _SLICE_M
    slices = [_between(level, z - _SLICE_M, z + _SLICE_M) for z in heights]
    areas = np.array([_area(points) for points in slices])
    found: list[_Level] = []
    for index in np.argsort(-areas):
        if areas[index] < max(_LEAST_AREA_M2, _LEAST_SHARE * areas.max()):
            break
        z = float(np.median(slices[index][:, 2]))
        if all(abs(z - other.z) > 2.5 * _SLICE_M for other in found):
            found.append(_Level(z, areas[index], _standing(slices[index], z, upright)))
    return found


def _area(points: Floats) -> float:
    return len(_broad_tiles(points)) * _TILE_M**2


def on_broad_surface(points: Floats) -> Floats:
    return points[np.isin(tile_keys(points, _TILE_M), np.add.outer(_broad_tiles(points), _AROUND))]


def _broad_tiles(points: Floats) -> Ints:
    """The tiles that points cover, without narrow strips such as sills and the heads of doors."""
    tiles = np.unique(tile_keys(points, _TILE_M))
    neighbours: Ints = np.isin(np.add.outer(tiles, _AROUND), tiles).sum(axis=1)
    return tiles[neighbours >= 7]


def _standing(surface: Floats, z: float, upright: Floats) -> int:
    """Walls rise from the edges of a floor, and come down from those of a ceiling."""
    tiles = np.unique(tile_keys(surface, _TILE_M))
    beside = np.unique(np.add.outer(tiles, _AROUND))

    def touching(low: float, high: float) -> int:
        keys = np.unique(tile_keys(_between(upright, z + low, z + high), _TILE_M))
        return int(np.isin(keys, beside).sum())

    above = touching(0.04, 0.14) + touching(0.14, 0.3)
    return above - touching(-0.14, -0.04) - touching(-0.3, -0.14)


def _between(by_height: Floats, low: float, high: float) -> Floats:
    start, end = np.searchsorted(by_height[:, 2], [low, high])
    return by_height[start:end]


def tile_keys(points: Floats, size: float) -> Ints:
    """One number for each square of the plan."""
    x, y = np.floor(points[:, :2] / size).astype(np.int64).T
    return np.asarray(x * (1 << 32) + y)
