"""On which side of a face the room is: 1 for its line's left, -1 for its right, 0 for unclear."""

import numpy as np

from models.scanning.cloud import UNKNOWN_STATION, Floats, Ints, Mask
from models.scanning.lines import Line
from models.scanning.storey_points import StoreyPoints
from models.scanning.storeys import HEADROOM_M
from models.scanning.surfaces import SLOPING


def side_of_stations(storey: StoreyPoints, line: Line, members: Ints) -> int:
    station = storey.station[members]
    station = station[station != UNKNOWN_STATION]
    vote = np.sign(line.across(storey.stations[station])).sum()
    return int(np.sign(vote)) if abs(vote) > len(members) / 2 else 0


def side_of_floor(storey: StoreyPoints, line: Line, members: Ints) -> int:
    """Floor and ceiling come right up to the room's side of a face, and not to its back."""
    along = line.along(storey.points[members])
    near = storey.beside(line, along.min(), along.max(), 0.5)
    points = storey.points[near]
    across = line.across(points)
    strip = ((line.along(points) - along.min()) / 0.2).astype(int)
    level = storey.tilt[near] > SLOPING
    parallel = np.abs(storey.normals[near, :2] @ line.left) > 0.9
    low = storey.heights[near] < HEADROOM_M

    def nearest(chosen: Mask, side: int, beyond: float = 0.01) -> Floats:
        chosen = chosen & (side * across > beyond)
        distances = np.full(strip.max() + 1, np.inf)
        np.minimum.at(distances, strip[chosen], side * across[chosen])
        return distances

    vote = 0.0
    for chosen, weight in ((level & low, 1.5), (level & ~low, 1.0)):
        gaps = []
        for side in (1, -1):
            gap = nearest(chosen, side)
            # A floor beyond the wall's other face says nothing of this one.
            gap[gap > nearest(parallel & (low if weight > 1 else ~low), side, 0.05)] = np.inf
            gap[gap > 0.25] = np.inf
            gaps.append(gap)
        vote += weight * ((gaps[0] + 0.03 < gaps[1]).sum() - (gaps[1] + 0.03 < gaps[0]).sum())
    return int(np.sign(vote)) if abs(vote) > 0.15 * (strip.max() + 1) else 0


def side_of_more_points(storey: StoreyPoints, line: Line) -> int:
    """Points crowd round a scanner, so it stood on the side that holds more of them."""
    places, weights = storey.crowds
    across = line.across(places)
    nearness = 1 / (3 + np.hypot(across, line.along(places))) ** 2
    return int(np.sign((weights * nearness) @ (np.sign(across) * (np.abs(across) > 0.2))))
