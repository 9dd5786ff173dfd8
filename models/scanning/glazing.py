"""Following a wall across glass that reaches the ceiling, where the laser finds no face.

The ceiling still shows the wall's line: it ends there, or steps down to the window's head.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from models.scanning.cloud import Floats, Mask
from models.scanning.faces import Face, face_between
from models.scanning.storey_points import StoreyPoints
from models.scanning.storeys import HEADROOM_M

_STEP_M = 0.2
_NARROWEST_M = 0.6
_WIDEST_GLAZING_M = 12.0
_WIDEST_DOORWAY_M = 2.5  # a longer step between two ceilings is a beam or a bulkhead
_BEYOND_M = 1.1


def span_glazing(faces: list[Face], storey: StoreyPoints) -> list[Face]:
    ends = np.array([[face.line.at(face.start), face.line.at(face.end)] for face in faces])
    spanning = []
    for face in faces:
        if face.side_known and face.length > 0.4 and np.isfinite(face.ceiling).any():
            in_line = np.abs(face.line.across(ends)).max(axis=1) < 2 * storey.tolerance
            face = _spanning(face, storey, face.line.along(ends[in_line]).ravel())
        spanning.append(face)
    return spanning


def _spanning(face: Face, storey: StoreyPoints, stops: Floats) -> Face:
    """`stops` are where other faces in the same plane begin."""
    before, after = (
        _reach(face, storey, way, gaps[gaps > 0.01].min(initial=_WIDEST_GLAZING_M))
        for way, gaps in ((-1, face.start - stops), (1, stops - face.end))
    )
    if not (before or after):
        return face
    start, end = face.start - before, face.end + after
    longer = face_between(storey, face.line, start, end, side_known=True)
    return replace(longer, spanned=((start, face.start), (face.end, end)))


def _reach(face: Face, storey: StoreyPoints, way: int, farthest: float) -> float:
    """How far the ceiling's edge goes on past one end of the face."""
    if farthest < _NARROWEST_M:
        return 0.0
    ceiling = face.base_z + np.nanmedian(face.ceiling)
    for limit in (min(1.6, farthest), farthest):  # a short look shows that most ends are corners
        front, soffit, beyond = _ceilings(face, storey, way, limit)
        same_room = np.abs(front - ceiling) < 0.08
        ends = same_room & np.isnan(beyond)
        edge = np.append(ends | (same_room & (soffit < front - 0.04)), False)
        # A cross wall that meets the glass hides the ceiling for a few steps.
        bridged = ndimage.binary_closing(np.pad(edge, 4, constant_values=(1, 0)), np.ones(5))[4:-4]
        steps = int(np.argmin(edge | (bridged & np.append(np.isnan(beyond), False))))
        if steps < len(ends) - 4:
            break
    length = min(steps * _STEP_M, farthest)
    if edge[:steps].sum() * _STEP_M < _NARROWEST_M:
        return 0.0
    return length if ends[:steps].sum() > 0.6 * steps or length <= _WIDEST_DOORWAY_M else 0.0


def _ceilings(face: Face, storey: StoreyPoints, way: int, limit: float) -> list[Floats]:
    """The height overhead at each step: in front of the line, just behind it, and well behind."""
    end = face.end if way > 0 else face.start
    first, last = sorted((end, end + way * limit))
    near = storey.beside(face.line, first, last, _BEYOND_M)
    near = near[storey.heights[near] > HEADROOM_M]
    points = storey.points[near]
    steps = round(limit / _STEP_M)
    step = np.minimum(np.abs(face.line.along(points) - end) // _STEP_M, steps - 1).astype(int)
    across = face.line.across(points)

    def highest(chosen: Mask, low: float, high: float) -> Floats:
        band = chosen & (across > low) & (across < high)
        heights = np.full(steps, np.nan)
        np.fmax.at(heights, step[band], points[band, 2])
        return heights

    level = storey.tilt[near] > 0.97
    front = highest(level, 0.05, 0.45)
    # Where the facade curves or steps in, the ceiling ends at that other face.
    parallel = storey.flat[near] & (np.abs(storey.normals[near, :2] @ face.line.left) > 0.85)
    front[highest(parallel, storey.tolerance, 0.45) > front - 0.15] = np.nan
    return [front, highest(level, -0.1, -0.02), highest(level, -_BEYOND_M, -0.6)]
