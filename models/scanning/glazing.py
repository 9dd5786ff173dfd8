"""Following a wall across glass that reaches the ceiling, where the laser finds no face.

The ceiling still shows the wall's line: it ends there, or steps down to the window's head.
"""

from dataclasses import replace

import numpy as np

from models.scanning.cloud import Floats
from models.scanning.faces import Face, face_between
from models.scanning.storey_points import StoreyPoints
from models.scanning.storeys import HEADROOM_M
from models.scanning.surfaces import LEVEL

_STEP_M = 0.2
_WIDEST_GLAZING_M = 12.0
_WIDEST_DOORWAY_M = 2.5  # a longer step between two ceilings is a beam or a bulkhead
_BEYOND_M = 1.1


def span_glazing(faces: list[Face], storey: StoreyPoints) -> list[Face]:
    return [
        _spanning(face, storey) if face.side_known and face.length > 0.4 else face for face in faces
    ]


def _spanning(face: Face, storey: StoreyPoints) -> Face:
    before, after = _reach(face, storey, -1), _reach(face, storey, 1)
    if not (before or after):
        return face
    start, end = face.start - before, face.end + after
    longer = face_between(storey, face.line, start, end, side_known=True)
    return replace(longer, spanned=((start, face.start), (face.end, end)))


def _reach(face: Face, storey: StoreyPoints, way: int) -> float:
    """How far the ceiling's edge goes on past one end of the face."""
    for limit in (1.0, _WIDEST_GLAZING_M):  # most ends are plain corners, which a short look shows
        front, soffit, beyond = _ceilings(face, storey, way, limit)
        ends = np.isfinite(front) & np.isnan(beyond)
        edge = ends | (soffit < front - 0.04)
        steps = int(np.argmin(np.append(edge, False)))
        if steps < len(edge):
            break
    length = steps * _STEP_M
    is_facade = ends[:steps].sum() > 0.7 * steps
    return length if length >= 0.6 and (is_facade or length <= _WIDEST_DOORWAY_M) else 0.0


def _ceilings(face: Face, storey: StoreyPoints, way: int, limit: float) -> list[Floats]:
    """The height overhead at each step: in front of the line, just behind it, and well behind."""
    end = face.end if way > 0 else face.start
    near = storey.beside(face.line, *sorted((end, end + way * limit)), reach=_BEYOND_M)
    points = storey.points[near[(storey.tilt[near] > LEVEL) & (storey.heights[near] > HEADROOM_M)]]
    steps = round(limit / _STEP_M)
    step = np.minimum(np.abs(face.line.along(points) - end) // _STEP_M, steps - 1).astype(int)
    across = face.line.across(points)
    heights = []
    for low, high in ((0.05, 0.45), (-0.1, -0.02), (-_BEYOND_M, -0.6)):
        band = (across > low) & (across < high)
        highest = np.full(steps, np.nan)
        np.fmax.at(highest, step[band], points[band, 2])
        heights.append(highest)
    return heights
