"""Walls that fill the same space, as when architect and engineer both model them.

Each wall is taken as an upright box. Two overlap when they are parallel, share most of the thinner
one's thickness, and share more of their faces than a joint does.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.costing.matching import ANY, fits
from models.costing.quantities import cells
from models.costing.rates import folded

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]

PLACEMENT = ["x_m", "y_m", "base_z_m", "angle_deg", "length_m", "height_m", "width_m", "area_m2"]
_MAX_ANGLE_DEG = 3.0
_JOINT_M = 0.4  # how far a wall may run into the next, or past a slab, and only be joined to it
_LINING_M = 0.04  # a board or membrane is other work, even if drawn inside its wall
_SLIVER_M2 = 0.1
_STOREY_M = 3.0
_MAX_BANDS = 300
_MAX_NEIGHBOURS = 200  # per wall on average; a real building has about ten
_MAX_PARTNERS = 25
_QUERY_SIZE = 500


class _Crowded(Exception):
    """So many walls share one place that their positions cannot be real."""


class _Boxes(NamedTuple):
    x: Floats
    y: Floats
    z: Floats
    angle: Floats
    length: Floats
    height: Floats
    width: Floats
    area: Floats
    is_wide: NDArray[np.bool_]
    is_curtain: NDArray[np.bool_]

    def take(self, positions: Positions) -> "_Boxes":
        return _Boxes._make(column[positions] for column in self)


@dataclass(frozen=True)
class Overlaps:
    """Arrays with one value per wall."""

    share: Floats  # of the wall, that another wall keeps
    keeper: Positions  # the wall that keeps most of that, or -1
    unchecked: int  # walls without a position or size
    crowded: bool = False


def find_overlaps(
    walls: pd.DataFrame, in_scope: NDArray[np.bool_], prefer: Sequence[str] = ()
) -> Overlaps:
    share, keeper = np.zeros(len(walls)), np.full(len(walls), -1, dtype=np.intp)
    values = walls[PLACEMENT].to_numpy(dtype=float)
    placed = in_scope & (np.abs(values) < 1e9).all(axis=1) & (values[:, 4:] > 0).all(axis=1)
    unchecked = int(in_scope.sum() - placed.sum())
    positions = np.flatnonzero(placed)
    if len(positions) < 2:
        return Overlaps(share, keeper, unchecked)
    boxes = _boxes(walls, values).take(positions)
    try:
        first, second = _overlapping_pairs(boxes)
    except _Crowded:
        return Overlaps(share, keeper, int(in_scope.sum()), crowded=True)
    if len(first):
        order = _precedence(walls, prefer)[positions]
        keeps = order[first] < order[second]
        losers, keepers = np.where(keeps, second, first), np.where(keeps, first, second)
        for loser, covered, main in _covered(boxes, losers, keepers):
            share[positions[loser]], keeper[positions[loser]] = covered, positions[main]
    return Overlaps(share, keeper, unchecked)


def _boxes(walls: pd.DataFrame, values: Floats) -> _Boxes:
    x, y, z, angle, length, height, width, area = values.T
    # The rectangle round a curved or bent wall is mostly air, in which other walls may stand.
    is_wide = (walls.width_m > 1.5 * walls.volume_m3 / walls.area_m2 + 0.1) | (walls.width_m > 2)
    flags = is_wide.to_numpy(), walls.is_curtain.to_numpy()
    return _Boxes(x, y, z, np.radians(angle), length, height, width, area, *flags)


def _overlapping_pairs(boxes: _Boxes) -> tuple[Positions, Positions]:
    firsts, seconds = [], []
    for first, second in _neighbours(boxes):
        turn = np.abs(np.sin(boxes.angle[first] - boxes.angle[second]))
        parallel = turn < np.sin(np.radians(_MAX_ANGLE_DEG))
        first, second = first[parallel], second[parallel]
        overlap = _do_overlap(boxes.take(first), boxes.take(second))
        firsts.append(first[overlap])
        seconds.append(second[overlap])
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    if len(first) > _MAX_PARTNERS * max(len(boxes.x), 1000):
        raise _Crowded
    real = ~_fills_openings(boxes, first, second)
    return first[real], second[real]


def _neighbours(boxes: _Boxes) -> Iterator[tuple[Positions, Positions]]:
    """Pairs whose bounds meet, each once. Storeys are laid side by side to search them apart."""
    import shapely  # only models with positions pay for loading it

    above = boxes.z - boxes.z.min()
    band_height = max(_STOREY_M, (above + boxes.height).max() / _MAX_BANDS)
    lowest = ((above + 0.25 * np.minimum(boxes.height, _JOINT_M)) // band_height).astype(np.intp)
    highest = (above + boxes.height - 0.25 * np.minimum(boxes.height, _JOINT_M)) // band_height
    counts = highest.astype(np.intp) - lowest + 1
    wall = np.repeat(np.arange(len(counts)), counts)
    band = lowest[wall] + np.arange(len(wall)) - np.repeat(counts.cumsum() - counts, counts)

    cos, sin = np.abs(np.cos(boxes.angle)), np.abs(np.sin(boxes.angle))
    half_x = ((boxes.length * cos + boxes.width * sin) / 2)[wall]
    half_y = ((boxes.length * sin + boxes.width * cos) / 2)[wall]
    x = boxes.x[wall] + band * (np.ptp(boxes.x) + 2 * half_x.max() + 1)
    y = boxes.y[wall]
    bounds = shapely.box(x - half_x, y - half_y, x + half_x, y + half_y)
    tree = shapely.STRtree(bounds)
    allowance = _MAX_NEIGHBOURS * max(len(wall), 5000)
    for start in range(0, len(wall), _QUERY_SIZE):
        asked, found = tree.query(bounds[start : start + _QUERY_SIZE])
        allowance -= len(found)
        if allowance < 0:
            raise _Crowded
        first, second = wall[asked + start], wall[found]
        once = (first < second) & (band[found] == np.maximum(lowest[first], lowest[second]))
        yield first[once], second[once]


def _shared_face(own: _Boxes, other: _Boxes) -> tuple[Floats, Floats, Floats, Floats]:
    """Left, right, bottom and top of what the other covers, from the own wall's centre foot."""
    along = (other.x - own.x) * np.cos(own.angle) + (other.y - own.y) * np.sin(own.angle)
    left = np.maximum(-own.length / 2, along - other.length / 2)
    right = np.minimum(own.length / 2, along + other.length / 2)
    rise = other.z - own.z
    return left, right, np.maximum(0, rise), np.minimum(own.height, rise + other.height)


def _do_overlap(own: _Boxes, other: _Boxes) -> NDArray[np.bool_]:
    left, right, bottom, top = _shared_face(own, other)
    middle = (left + right) / 2
    to_x = own.x + middle * np.cos(own.angle) - other.x
    to_y = own.y + middle * np.sin(own.angle) - other.y
    apart = np.abs(to_y * np.cos(other.angle) - to_x * np.sin(other.angle))
    thinner, thicker = np.minimum(own.width, other.width), np.maximum(own.width, other.width)
    shared_width = np.minimum((own.width + other.width) / 2 - apart, thinner)
    shorter, longer = np.minimum(own.length, other.length), np.maximum(own.length, other.length)
    same_plan = (shared_width > 0.9 * thicker) & (right - left > 0.9 * longer)
    overlap: NDArray[np.bool_] = (
        (shared_width > 0.55 * thinner)
        & (right - left > np.minimum(np.maximum(thicker, _JOINT_M), 0.55 * shorter))
        & (top - bottom > np.minimum(_JOINT_M, 0.55 * np.minimum(own.height, other.height)))
        & ((right - left) * (top - bottom) > _SLIVER_M2)
        & ((thinner > _LINING_M) | (thicker < 3 * thinner))
        & (same_plan | ~(own.is_wide | other.is_wide))
        & (own.is_curtain == other.is_curtain)  # a curtain wall cuts its own opening in its host
    )
    return overlap


def _fills_openings(boxes: _Boxes, first: Positions, second: Positions) -> NDArray[np.bool_]:
    """Pairs that are no doubles, since all that lies in one wall's box would fit into its gaps."""
    left, right, bottom, top = _shared_face(boxes.take(first), boxes.take(second))
    shared = (right - left) * (top - bottom)
    face = boxes.length * boxes.height
    solid = np.minimum(boxes.area / face, 1)
    inside = np.bincount(first, shared * solid[second], len(face))
    inside += np.bincount(second, shared * solid[first], len(face))
    has_room = inside <= 1.05 * (face - boxes.area)
    # Two gables of one size and place are doubles, although each would fit beside the other.
    twins = shared > 0.85 * np.maximum(face[first], face[second])
    twins &= np.abs(solid[first] - solid[second]) < 0.2
    infill: NDArray[np.bool_] = (has_room[first] | has_room[second]) & ~twins
    return infill


def _precedence(walls: pd.DataFrame, prefer: Sequence[str]) -> Positions:
    """Each wall's place in the queue for a shared part: preferred, then larger, then by id."""
    patterns = [folded(pattern) for pattern in prefer]
    places = []
    for column in (walls.type_name, walls.source_model):
        names, known = pd.factorize(column, use_na_sentinel=False)
        place = [_first_fit(name, patterns) for name in cells(pd.Series(known))]
        places.append(np.array(place)[names])
    by_id = walls.element_id.rank(method="first").to_numpy()
    larger = -walls.area_m2.round(4).to_numpy()
    return np.lexsort((by_id, larger, np.minimum(*places))).argsort()


def _first_fit(name: str | None, patterns: list[str]) -> int:
    if name is not None:
        name = folded(name)
        for place, pattern in enumerate(patterns):
            if name == pattern or (ANY in pattern and fits(name, pattern)):
                return place
    return len(patterns)


def _covered(
    boxes: _Boxes, losers: Positions, keepers: Positions
) -> Iterator[tuple[int, float, int]]:
    """Each losing wall, the share of it that others cover, and the one that covers most."""
    faces = np.column_stack(_shared_face(boxes.take(losers), boxes.take(keepers)))
    sizes = (faces[:, 1] - faces[:, 0]) * (faces[:, 3] - faces[:, 2])
    rectangles, main = defaultdict(list), {}
    order = np.argsort(sizes.round(6), kind="stable")
    for loser, keeper, face in zip(
        losers[order].tolist(), keepers[order].tolist(), faces[order].tolist(), strict=True
    ):
        rectangles[loser].append(face)
        main[loser] = keeper
    whole = (boxes.length * boxes.height).tolist()
    for loser, covering in rectangles.items():
        yield loser, min(round(_union_area(covering) / whole[loser], 6), 1.0), main[loser]


def _union_area(rectangles: list[list[float]]) -> float:
    """Where three walls meet, the shared part is taken from this one only once."""
    rectangles.sort(key=lambda rectangle: rectangle[2])
    edges = sorted({edge for rectangle in rectangles for edge in rectangle[:2]})
    area = 0.0
    for start, end in pairwise(edges):
        reached = 0.0
        for left, right, bottom, top in rectangles:
            if left <= start and end <= right and top > reached:
                area += (end - start) * (top - max(bottom, reached))
                reached = top
    return area
