"""Telling the faces of walls from those of furniture, beams and stairs."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from models.scanning.cloud import Floats, Mask
from models.scanning.faces import PIXEL_M, Face

_UNDER_CEILING_M = 0.25
_ABOVE_FURNITURE_M = 2.5
_DOOR_HEAD_M = 2.45
_LONGEST_LINTEL_M = 2.5


def wall_parts(face: Face) -> list[Face]:
    """The stretches of a face that reach the ceiling and come down far enough to be a wall."""
    reaching = _reaches_ceiling(face)
    bridged = ndimage.binary_closing(np.pad(reaching, 5), np.ones(9))[5:-5]
    bridged |= _is_under_glazing(face, bridged)
    parts = []
    for (columns,) in ndimage.find_objects(ndimage.label(bridged)[0]):
        part = _part(face, columns)
        if part.length >= 0.2 and _comes_down(part):
            parts.append(part)
    return parts


def _reaches_ceiling(face: Face) -> Mask:
    tops = face.tops
    under_ceiling = tops >= face.ceiling - _UNDER_CEILING_M
    tall = (tops >= _ABOVE_FURNITURE_M) & (_covered(face) > 1.0)
    open_above = np.isnan(face.ceiling) & (tops > 2.25)
    return np.asarray(under_ceiling | tall | open_above)


def _is_under_glazing(face: Face, reaching: Mask) -> Mask:
    """Between two stretches of wall, what lies in their plane is wall too."""
    after_first = np.maximum.accumulate(reaching)
    before_last = np.maximum.accumulate(reaching[::-1])[::-1]
    return np.asarray(after_first & before_last)


def _covered(face: Face) -> Floats:
    return np.asarray(face.seen.sum(axis=1) * PIXEL_M)


def _comes_down(face: Face) -> bool:
    """A beam stays overhead. A wall comes down to hand height, if only beside its door."""
    within_reach = face.seen[:, : round(1.7 / PIXEL_M)].sum(axis=1) * PIXEL_M
    standing = ((within_reach >= 0.3) & (_covered(face) >= 1.0)).sum() * PIXEL_M
    if standing >= max(0.2, 0.1 * face.length):
        return True
    lowest = np.median(face.seen.argmax(axis=1)) * PIXEL_M
    is_lintel = lowest < _DOOR_HEAD_M - 0.2 and np.median(_covered(face)) >= 0.25
    return bool(is_lintel and 0.6 < face.length < _LONGEST_LINTEL_M)


def _part(face: Face, columns: slice) -> Face:
    start = face.start + columns.start * PIXEL_M
    end = min(face.start + columns.stop * PIXEL_M, face.end)
    return replace(
        face, start=start, end=end, seen=face.seen[columns], ceiling=face.ceiling[columns]
    )
