"""Doors and windows: holes in a face whose sides run into the wall.

A cupboard's shadow is a hole too, but nothing is seen inside the wall there.
"""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from models.scanning.cloud import Floats, Mask
from models.scanning.faces import PIXEL_M, elevation
from models.scanning.found import Opening, Wall
from models.scanning.pairing import project
from models.scanning.storey_points import StoreyPoints

_SMALLEST_M = 0.3
_THRESHOLD_M = 0.15  # an opening that starts lower starts at the floor


def find_openings(wall: Wall, storey: StoreyPoints) -> list[Opening]:
    half, skin = wall.thickness / 2, 0.75 * storey.tolerance
    near = storey.beside(wall.axis, wall.start, wall.end, half + skin)
    above = storey.points[near, 2] - wall.base_z
    near = near[(above > -0.05) & (above < wall.height + 0.05)]
    points = storey.points[near]
    across = wall.axis.across(points)
    flat = np.abs(storey.normals[near, :2] @ wall.axis.left) > 0.7
    on_face = flat & (np.abs(across) > half - skin)
    if not wall.is_measured:  # its far side is a guess
        on_face &= across * wall.axis.across(wall.faces[0].line.origin) >= 0
    inner = np.abs(across) < half - skin
    seen = elevation(wall.axis, wall.start, wall.end, wall.base_z, points[on_face])
    seen = np.pad(seen, ((0, 0), (0, max(0, int(wall.height / PIXEL_M) - seen.shape[1]))))
    reveals = np.column_stack([wall.axis.along(points) - wall.start, points[:, 2] - wall.base_z])
    holes, count = ndimage.label(ndimage.binary_opening(~seen, np.ones((3, 3))))
    found = (_framed(holes == hole, reveals[inner], wall) for hole in range(1, count + 1))
    openings = [opening for opening in found if opening]
    return _apart(sorted([*openings, *_spanned(wall, seen, openings)]))


def _apart(openings: list[Opening]) -> list[Opening]:
    """Neighbours that share a reveal overlap, and their area would be taken off twice."""
    kept: list[Opening] = []
    for opening in openings:
        beside = [one.end for one in kept if one.sill < opening.head and opening.sill < one.head]
        start = max([opening.start, *beside])
        if opening.end - start >= _SMALLEST_M:
            kept.append(opening._replace(start=start))
    return kept


def _spanned(wall: Wall, seen: Mask, framed: list[Opening]) -> Iterator[Opening]:
    """Glass up to the ceiling may have no reveals, and is no wall for all that."""
    taken = [(opening.start, opening.end) for opening in framed]
    for face in wall.faces:
        for span in face.spanned:
            start, end = np.clip(project(span, face.line, wall.axis), wall.start, wall.end)
            if end - start < _SMALLEST_M or any(a < end and start < b for a, b in taken):
                continue
            columns = slice(*((np.array([start, end]) - wall.start) / PIXEL_M).astype(int))
            empty = np.flatnonzero(seen[columns].mean(axis=0) < 0.3) * PIXEL_M
            if len(empty) * PIXEL_M > _SMALLEST_M:
                taken.append((start, end))
                yield Opening(start, end, empty[0], min(empty[-1] + PIXEL_M, wall.height))


def _framed(hole: Mask, reveals: Floats, wall: Wall) -> Opening | None:
    """The rectangle that the points inside the wall mark round a hole."""
    pixels = np.clip((reveals / PIXEL_M).astype(int), 0, np.array(hole.shape) - 1)
    rim = reveals[ndimage.binary_dilation(hole, np.ones((3, 3)), iterations=2)[tuple(pixels.T)]]
    if len(rim) < 12:
        return None
    (start, sill), (end, head) = np.quantile(rim, [0.01, 0.99], axis=0)
    if min(end - start, head - sill) < _SMALLEST_M:
        return None
    (left, bottom), (right, top) = np.round(
        np.array([[start, sill], [end, head]]) / PIXEL_M
    ).astype(int)
    if hole[left:right, max(bottom, 0) : top].mean() < 0.6:
        return None
    sill = 0.0 if sill < _THRESHOLD_M else sill
    return Opening(wall.start + start, wall.start + end, float(sill), min(head, wall.height))
