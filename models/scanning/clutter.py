"""Telling the faces of walls from those of furniture, beams and stairs."""

import numpy as np

from models.scanning.cloud import Floats, Mask
from models.scanning.faces import PIXEL_M, Face

_UNDER_CEILING_M = 0.25
_ABOVE_FURNITURE_M = 2.5
_LONGER_THAN_FURNITURE_M = 2.8
_DOOR_HEAD_M = 2.25
_LONGEST_LINTEL_M = 2.5


def wall_part(face: Face) -> Face | None:
    """The stretch of a face that reaches the ceiling and comes down far enough to be a wall."""
    part = up_to_ceiling(face)
    if part is None or part.length < 0.2 or _is_stair(face):
        return None
    return part if _comes_down(part) or _heads_glazing(part) else None


def up_to_ceiling(face: Face) -> Face | None:
    """Without low ends. Between two stretches of wall, what lies in their plane is wall too."""
    reaching = np.flatnonzero(_reaches_ceiling(face))
    return face.part(slice(reaching[0], reaching[-1] + 1)) if len(reaching) else None


def _is_stair(face: Face) -> bool:
    """Both edges of a stair's side climb. A wall beside or under it has one that is level."""
    if face.length < 1.2:
        return False
    edges = face.tops, face.seen.argmax(axis=1) * PIXEL_M
    top, bottom = (np.median(edge[5:] - edge[:-5]) / (5 * PIXEL_M) for edge in edges)
    return bool(top * bottom > 0 and 0.35 < abs(top) < 1.3 and 0.35 < abs(bottom) < 1.3)


def _reaches_ceiling(face: Face) -> Mask:
    tops = face.tops
    drop = face.ceiling[:, None] - (np.arange(face.seen.shape[1]) + 0.5) * PIXEL_M
    under_ceiling = (face.seen & (drop > 0.04) & (drop < _UNDER_CEILING_M)).any(axis=1)
    tall = (tops >= _ABOVE_FURNITURE_M) & (_covered(face) > 1.6)
    # With no ceiling to go by, what is higher or longer than furniture is a wall.
    long = (_covered(face) > 1.1).sum() * PIXEL_M > _LONGER_THAN_FURNITURE_M
    open_above = np.isnan(face.ceiling) & (tops > (1.1 if long else 2.35))
    return np.asarray(under_ceiling | tall | open_above)


def _covered(face: Face) -> Floats:
    """How much of each column was seen, without the slab's edge in a stairwell."""
    above_ceiling = np.arange(face.seen.shape[1]) * PIXEL_M > face.ceiling[:, None]
    return np.asarray((face.seen & ~above_ceiling).sum(axis=1) * PIXEL_M)


def _comes_down(face: Face) -> bool:
    """A beam stays overhead. A wall comes down to hand height, if only beside its door."""
    within_reach = face.seen[:, : round(1.7 / PIXEL_M)].sum(axis=1) * PIXEL_M
    standing = ((within_reach >= 0.3) & (_covered(face) >= 1.0)).sum() * PIXEL_M
    if standing >= max(0.2, 0.1 * face.length):
        return True
    low, high = np.quantile(face.seen.argmax(axis=1), [0.3, 0.8]) * PIXEL_M
    is_lintel = low > 1.8 and face.tops.max() > 2.35 and high < min(_DOOR_HEAD_M, low + 0.15)
    return bool(
        is_lintel and np.median(_covered(face)) > 0.25 and 0.6 < face.length < _LONGEST_LINTEL_M
    )


def _heads_glazing(face: Face) -> bool:
    """A strip under the ceiling with nothing beyond it is a facade, and not a beam."""
    hangs = face.seen.argmax(axis=1) * PIXEL_M < face.ceiling - 0.08
    return bool(face.length > 1 and (face.at_edge & hangs).mean() > 0.6)
