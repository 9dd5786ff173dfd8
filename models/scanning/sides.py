"""On which side of a face the room is: 1 for its line's left, -1 for its right, 0 for unclear."""

import numpy as np

from models.scanning.cloud import UNKNOWN_STATION, Floats, Ints, Mask
from models.scanning.lines import Line
from models.scanning.storey_points import StoreyPoints
from models.scanning.storeys import HEADROOM_M
from models.scanning.surfaces import SLOPING

_STRIP_M = 0.2
_TOUCHING_M = 0.25


def side_of_stations(storey: StoreyPoints, line: Line, members: Ints) -> int:
    station = storey.station[members]
    station = station[station != UNKNOWN_STATION]
    vote = np.sign(line.across(storey.stations[station])).sum()
    return int(np.sign(vote)) if abs(vote) > len(members) / 2 else 0


def side_of_floor(storey: StoreyPoints, line: Line, members: Ints) -> int:
    """Floor and ceiling come up to the room's side of a face. Sills and heads lie behind it."""
    along = line.along(storey.points[members])
    start, end = float(along.min()), float(along.max())
    near = storey.beside(line, start, end, _TOUCHING_M)
    points = storey.points[near]
    across, strip = line.across(points), ((line.along(points) - start) / _STRIP_M).astype(int)
    above, below = _face_next_to(storey, members, (along - start) / _STRIP_M, strip, points[:, 2])
    level = storey.tilt[near] > SLOPING
    parallel = np.abs(storey.normals[near, :2] @ line.left) > 0.9
    low = storey.heights[near] < HEADROOM_M

    def nearest(chosen: Mask, side: int, beyond: float) -> Floats:
        chosen = chosen & (side * across > beyond)
        distances = np.full(strip.max() + 1, np.inf)
        np.minimum.at(distances, strip[chosen], side * across[chosen])
        return distances

    def vote(surface: Mask, in_the_way: Mask) -> int:
        left, right = gaps = [nearest(level & surface, side, 0.01) for side in (1, -1)]
        for side, gap in zip((1, -1), gaps, strict=True):
            gap[gap > nearest(in_the_way, side, 0.05)] = np.inf  # past the wall's other face
        return int((left + 0.03 < right).sum() - (right + 0.03 < left).sum())

    floor, ceiling = vote(low & above, parallel & low), vote(~low & below, parallel & ~low)
    reveals = vote(np.where(low, below & ~above, above & ~below), np.zeros_like(low))
    total = 1.5 * floor + ceiling - 0.5 * reveals
    return int(np.sign(total)) if abs(total) > 0.15 * (strip.max() + 1) else 0


def _face_next_to(
    storey: StoreyPoints, members: Ints, along: Floats, strip: Ints, z: Floats
) -> tuple[Mask, Mask]:
    """Whether the face was seen a little above each of some points, and a little below."""
    apart = 1000  # metres, so that one sorted list holds every strip's heights
    heights = np.sort(along.astype(int) * apart + storey.points[members, 2])
    edges = np.searchsorted(heights, np.add.outer([0.06, 0.35, -0.35, -0.06], strip * apart + z))
    return edges[1] > edges[0], edges[3] > edges[2]


def side_of_more_points(storey: StoreyPoints, line: Line) -> int:
    """Points crowd round a scanner, so it stood on the side that holds more of them."""
    places, weights = storey.crowds
    across = line.across(places)
    nearness = 1 / (3 + np.hypot(across, line.along(places))) ** 2
    return int(np.sign((weights * nearness) @ (np.sign(across) * (np.abs(across) > 0.2))))
