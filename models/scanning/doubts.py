"""What is wrong with a cloud, in words: its unit, its up axis, or what it does not show."""

from collections.abc import Iterator

import numpy as np

from models.errors import BadInput
from models.scanning.as_built import Plan
from models.scanning.cloud import UNITS, Cloud, Floats
from models.scanning.surfaces import Surfaces

_LEANING_DEG = 0.7
_STOREY_M = 4.5
_HALL_M = 6.5  # or a room of 2 m, in feet
_ROUGH_M = 0.015
_GIVE_UNIT = f"give its unit, one of {', '.join(UNITS)} (--unit)"


def no_walls(cloud: Cloud) -> BadInput:
    size = " × ".join(f"{side:,.1f}" for side in _size(cloud))
    return BadInput(
        "No walls were found: the cloud shows no plumb, flat surfaces of a room's height. "
        f"Read in {cloud.unit}, it measures {size} m. If that is not its size, {_GIVE_UNIT}."
    )


def check_upright(cloud: Cloud, normals: Floats) -> None:
    """Lines can be drawn through any points, but a building is mostly level or plumb."""
    normals = normals[normals.any(axis=1)]
    tilt = np.abs(normals[:, 2])
    if len(normals) < 0.2 * len(cloud.points) or ((tilt < 0.15) | (tilt > 0.95)).mean() < 0.3:
        raise no_walls(cloud)
    # Photogrammetry and phones often have Y up, and the floor would pass for a wall.
    _, facing_y, facing_z = (np.abs(normals) > 0.95).sum(axis=0)
    x, y, z = _size(cloud)
    is_low = 2 < y < min(x, z) * (1 if y < _STOREY_M else 0.6)
    if not cloud.unit_is_stated and facing_y > 1.3 * facing_z and is_low:
        raise BadInput(
            "The cloud seems to lie on its side, with Y pointing up. Export it with Z up. "
            f"If Z is up, {_GIVE_UNIT} to have it read as it is."
        )


def check_scale(cloud: Cloud, plans: list[Plan]) -> None:
    """A house in feet looks like a hall in metres, but for its doors."""
    walls = [wall for plan in plans for wall in plan.walls]
    height = float(np.median([wall.height for wall in walls]))
    doors = [one.head for wall in walls for one in wall.openings if one.kind == "door"]
    has_doors = bool(doors) and 1.8 < np.quantile(doors, 0.25) < 3
    if not cloud.unit_is_stated and height > _HALL_M and not has_doors:
        raise BadInput(
            f"The cloud states no unit, and its walls are {height:.1f} high: a hall in metres, "
            f"or a house in feet. Please {_GIVE_UNIT}."
        )


def notes(plans: list[Plan], surfaces: Surfaces) -> Iterator[str]:
    for number, plan in enumerate(plans, 1):
        if not plan.storey.floors:
            yield f"Storey {number} shows no floor. Its walls start where the scan of them does."
        if not plan.has_ceiling:
            yield f"Storey {number} shows no ceiling. Its walls end where the scan of them does."
    if (lean := _lean_deg(surfaces.normals)) > _LEANING_DEG:
        yield f"The floors and ceilings slope by {lean:.1f}°. Level the cloud for better results."
    if surfaces.roughness_m > _ROUGH_M:
        yield (
            f"Points lie about {surfaces.roughness_m * 1000:.0f} mm off their surfaces: too rough "
            "to measure thickness well, or to tell all furniture from walls."
        )


def _lean_deg(normals: Floats) -> float:
    level = normals[np.abs(normals[:, 2]) > 0.98]
    slope = np.median(level[:, :2] / level[:, 2:], axis=0) if len(level) else np.zeros(2)
    return float(np.degrees(np.arctan(np.hypot(*slope))))


def _size(cloud: Cloud) -> Floats:
    sample = cloud.points[:: len(cloud.points) // 100_000 + 1]
    return np.asarray(np.ptp(np.quantile(sample, [0.002, 0.998], axis=0), axis=0))
