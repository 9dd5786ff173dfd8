"""Measures many plain walls in one step. Most walls are boxes, and one at a time is slow."""

from collections.abc import Sequence

import numpy as np

from models.measuring import SLIVER_M2, Measurement, Points, Triangles, thicker_than_long

Wall = tuple[tuple[Points, Triangles] | None, float | None]  # a sound mesh, and the stated width

TOLERANCE_M = 1e-6


def measure_boxes(walls: Sequence[Wall]) -> list[Measurement | None]:
    """What `measure` gives for each upright box, and None for every other shape."""
    results: list[Measurement | None] = [None] * len(walls)
    meshes = {row: mesh for row, (mesh, _) in enumerate(walls) if mesh and len(mesh[1]) == 12}
    if not meshes:
        return results
    corners = np.array([vertices[triangles] for vertices, triangles in meshes.values()])
    with np.errstate(all="ignore"):  # a damaged mesh is simply no box
        is_box, figures = _boxes(corners)
    for row, (length, width, height, x, y, angle, base) in zip(
        np.array(list(meshes))[is_box].tolist(), figures[is_box].tolist(), strict=True
    ):
        if thicker_than_long(length, width, walls[row][1]):
            length, width, angle = width, length, angle + 90
        area, angle = length * height, round(angle, 4) % 180
        results[row] = Measurement(
            length, height, width, area, area, area, (), area * width, x, y, angle, base
        )
    return results


def _boxes(corners: Points) -> tuple[Triangles, Points]:
    """Which meshes are boxes; and the length, width, height, x, y, angle and base of each."""
    origins = corners[:, 0, 0]
    corners = corners - origins[:, None, None]
    normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
    sideways = normals[..., 0] + 1j * normals[..., 1]
    widest = sideways[np.arange(len(corners)), np.abs(sideways).argmax(axis=1)]
    direction = 1j * widest / np.abs(widest)
    plan = (corners[..., 0] + 1j * corners[..., 1]).reshape(-1, 36) / direction[:, None]
    points = np.stack([plan.real, plan.imag, corners[..., 2].reshape(-1, 36)], axis=1)
    low, high = points.min(axis=2), points.max(axis=2)
    sizes = high - low
    volume = np.abs(np.einsum("ijk,ijk->i", corners[:, :, 0], normals)) / 6
    at_corners = np.minimum(points - low[..., None], high[..., None] - points) < TOLERANCE_M
    is_box = (
        at_corners.all(axis=(1, 2))
        & (np.abs(normals.sum(axis=1)).max(axis=1) < SLIVER_M2)
        & (np.abs(volume / sizes.prod(axis=1) - 1) < 1e-4)
        & (sizes[:, 1] * sizes[:, 2] > SLIVER_M2)
    )
    middle = (low + high) / 2
    centre = (middle[:, 0] + 1j * middle[:, 1]) * direction + origins[:, 0] + 1j * origins[:, 1]
    place = [centre.real, centre.imag, np.angle(direction, deg=True), origins[:, 2] + low[:, 2]]
    return np.flatnonzero(is_box), np.column_stack([sizes, *place])
