"""Walls that stand in a scan and not in the model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage

from models.errors import BadInput
from models.progress import Progress
from models.scanning.alignment import Alignment
from models.scanning.cloud import CELL_M, Cloud, Floats, Mask
from models.scanning.sightings import Upright
from models.scanning.survey import find_walls

_STEP_M = 0.1
_SHORTEST_M = 0.6
_LEAST_M2 = 1.0
_ABOVE_FURNITURE_M = 2.28


def find_unmodelled(
    cloud: Cloud, alignment: Alignment, upright: Upright, explained: Mask, progress: Progress
) -> tuple[list[dict[str, Any]], list[str]]:
    """The stretches of the scan's own walls that nothing modelled accounts for, and notes."""
    if (~explained).sum() * CELL_M**2 < _LEAST_M2:
        return [], []
    origin = alignment.pose.middle
    points, stations = (alignment.place(one) - origin for one in (cloud.points, cloud.stations))
    placed = replace(cloud, origin=origin, points=points, stations=stations, unit_is_stated=True)
    try:
        found = find_walls(
            placed, lambda _, share: progress("finding other walls", 0.7 + share / 4)
        )
    except BadInput as error:
        return [], [f"Walls that are not modelled could not be looked for. {error}"]
    walls = found.to_json()["walls"]
    return [part for wall in walls for part in _new_parts(wall, upright, explained)], []


def _new_parts(
    wall: Mapping[str, Any], upright: Upright, explained: Mask
) -> Iterator[dict[str, Any]]:
    start, end = np.array(wall["start"]), np.array(wall["end"])
    length, reach = float(np.linalg.norm(end - start)), wall["thickness"] / 2 + 0.05
    direction = (end - start) / length
    across = np.array([-direction[1], direction[0]])
    near = upright.within(
        np.array([*np.minimum(start, end) - reach, wall["floor_z"]]),
        np.array([*np.maximum(start, end) + reach, wall["floor_z"] + wall["height"]]),
    )
    offsets = upright.points[near, :2] - start
    step = np.floor(offsets @ direction / _STEP_M).astype(int)
    steps = int(length / _STEP_M) + 1
    on_wall = (np.abs(offsets @ across) < reach) & (step >= 0) & (step < steps)
    on_wall &= np.abs(upright.normals[near, :2] @ across) > 0.8
    near, step = near[on_wall], step[on_wall]
    is_new = ~explained[near]
    new, known = (np.bincount(step[one], minlength=steps) for one in (is_new, ~is_new))
    stretches, _ = ndimage.label(
        ndimage.binary_closing(np.pad(new > 3 * known, 3), np.ones(4))[3:-3]
    )
    for (stretch,) in ndimage.find_objects(stretches):
        first, last = stretch.start * _STEP_M, min(stretch.stop * _STEP_M, length)
        inside = is_new & (step >= stretch.start) & (step < stretch.stop)
        heights = upright.points[near[inside], 2] - wall["floor_z"]
        if last - first >= _SHORTEST_M and _is_wall_high(heights):
            yield _row(wall, start + direction * (first + last) / 2, direction, last - first)


def _is_wall_high(heights: Floats) -> bool:
    """A filled-in doorway or a cupboard stops short of the top, and a beam of the floor."""
    if len(heights) * CELL_M**2 < _LEAST_M2 / 2:
        return False
    low, high = np.quantile(heights, [0.1, 0.99])
    return bool(low < 1.5 and high > _ABOVE_FURNITURE_M)


def _row(
    wall: Mapping[str, Any], centre: Floats, direction: Floats, length: float
) -> dict[str, Any]:
    """In the wall table's columns, so that it can be drawn with the model's walls."""
    sizes = {
        "x_m": centre[0],
        "y_m": centre[1],
        "angle_deg": np.degrees(np.arctan2(direction[1], direction[0])) % 180,
        "base_z_m": wall["floor_z"],
        "length_m": length,
        "height_m": wall["height"],
        "width_m": wall["thickness"],
        "gross_area_m2": length * wall["height"],
    }
    rounded = {name: round(float(size), 3) for name, size in sizes.items()}
    return rounded | {"thickness_source": wall["thickness_source"]}
