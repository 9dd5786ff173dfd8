"""Floors and ceilings, from the area that level surfaces cover at each height.

Area, not the number of points: the ground under a scanner holds more points than a whole hall.
"""

from dataclasses import dataclass

import numpy as np

from models.errors import BadInput
from models.scanning.cloud import Floats, Ints

HEADROOM_M = 1.9
_SLICE_M = 0.04
_TILE_M = 0.25
_LEAST_AREA_M2 = 2.0
_LEAST_SHARE = 0.03  # of the largest level: less is a landing or the top of a cupboard


@dataclass(frozen=True)
class Storey:
    floor_z: float
    ceiling_z: float | None  # of the largest level ceiling, if there is one
    top_z: float  # where the next storey starts
    floor_seen: bool = True


@dataclass(frozen=True)
class _Level:
    z: float
    area_m2: float
    is_floor: bool


def find_storeys(level: Floats, upright: Floats) -> list[Storey]:
    """`level` are the points on level surfaces, `upright` those on upright ones."""
    if not len(upright) or np.ptp(upright[:, 2]) < HEADROOM_M:
        raise BadInput("The cloud has no upright surfaces as high as a room.")
    upright = upright[np.argsort(upright[:, 2])]
    levels = _levels(level, upright)
    floors: list[float] = []
    for candidate in levels:
        if candidate.is_floor and all(abs(candidate.z - z) > HEADROOM_M for z in floors):
            floors.append(candidate.z)
    foot, head = (float(z) for z in np.quantile(upright[:, 2], [0.002, 0.998]))
    floors = sorted(z for z in floors if z < head - HEADROOM_M)
    unseen = _unseen_floors(floors, levels, foot)
    floors = sorted([*floors, *unseen])
    storeys = []
    for floor, top in zip(floors, [*floors[1:], np.inf], strict=True):
        ceilings = [one.z for one in levels if not one.is_floor]
        ceiling = next((z for z in ceilings if floor + HEADROOM_M < z < top), None)
        storeys.append(Storey(floor, ceiling, top, floor not in unseen))
    return storeys


def _unseen_floors(floors: list[float], levels: list[_Level], foot: float) -> list[float]:
    """Walls that go on well below the lowest floor stand on one that the scan lacks."""
    if not floors:
        return [foot]
    under = [one for one in levels if not one.is_floor and foot + HEADROOM_M < one.z < floors[0]]
    return [foot] if under else []


def _levels(level: Floats, upright: Floats) -> list[_Level]:
    """The heights that hold much level surface, the largest first."""
    if not len(level):
        return []
    level = level[np.argsort(level[:, 2])]
    heights = np.unique(np.round(level[:, 2] / _SLICE_M)) * _SLICE_M
    slices = [_between(level, z - _SLICE_M, z + _SLICE_M) for z in heights]
    areas = np.array([len(np.unique(tile_keys(points, _TILE_M))) for points in slices]) * _TILE_M**2
    found: list[_Level] = []
    for index in np.argsort(-areas):
        if areas[index] < max(_LEAST_AREA_M2, _LEAST_SHARE * areas.max()):
            break
        z = float(np.median(slices[index][:, 2]))
        if all(abs(z - other.z) > 2.5 * _SLICE_M for other in found):
            found.append(_Level(z, areas[index], _carries_walls(slices[index], z, upright)))
    return found


def _carries_walls(surface: Floats, z: float, upright: Floats) -> bool:
    """Walls rise from the edges of a floor, and come down from those of a ceiling."""
    tiles = np.unique(tile_keys(surface, _TILE_M))
    steps = [x * (1 << 32) + y for x in (-1, 0, 1) for y in (-1, 0, 1)]
    beside = np.unique(np.add.outer(tiles, steps))

    def touching(low: float, high: float) -> int:
        keys = np.unique(tile_keys(_between(upright, z + low, z + high), _TILE_M))
        return int(np.isin(keys, beside).sum())

    above = touching(0.04, 0.14) + touching(0.14, 0.3)
    return above > touching(-0.14, -0.04) + touching(-0.3, -0.14)


def _between(by_height: Floats, low: float, high: float) -> Floats:
    start, end = np.searchsorted(by_height[:, 2], [low, high])
    return by_height[start:end]


def tile_keys(points: Floats, size: float) -> Ints:
    """One number for each square of the plan."""
    x, y = np.floor(points[:, :2] / size).astype(np.int64).T
    return np.asarray(x * (1 << 32) + y)
