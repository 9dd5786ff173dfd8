"""From what a scan shows of a wall to a verdict."""

from typing import NamedTuple

import numpy as np

from models.scanning.alignment import TOLERANCE_M
from models.scanning.cloud import Floats, Ints, Mask
from models.scanning.sightings import PATCH_M, REACH_M, Sighting

_ENOUGH_M2 = 0.6
_ENOUGH_SHARE = 0.4  # of a wall too small for that
_LARGER_THAN_A_BOARD_M2 = 5.0
_LEAST_SEEN, _PLENTY_M2 = 0.1, 8.0  # a glimpse does not confirm a large wall
_SMALL_SHIFT_M = 0.15
_WINDOW_M = 0.02
_BEHIND_FURNITURE_M = 0.3  # a surface further in front of a wall may be a cupboard's


class Finding(NamedTuple):
    verdict: str
    shift_m: float | None = None  # along the sighting's `across`
    seen_m2: float = 0
    open_m2: float = 0  # where the model has wall and the scanner saw through


def judge(sighting: Sighting, own: Mask, free: Mask, *, has_rays: bool, is_glazed: bool) -> Finding:
    """Of the sighting's rows, `own` confirm the wall where it is, and `free` are of nothing else.

    Seeing through glass proves nothing, and what stands behind it is seen as plainly as its frame.
    """
    can_miss = has_rays and not is_glazed
    enough = max(min(_ENOUGH_M2, _ENOUGH_SHARE * sighting.face_m2), 2 * PATCH_M**2)
    seen = _solid(sighting.patch[own])
    seen_m2 = _area(seen)
    open_m2 = _area(np.setdiff1d(sighting.open_patches, seen)) if can_miss else 0
    to_move = max(_LARGER_THAN_A_BOARD_M2, sighting.face_m2 / 3) if is_glazed else enough
    # Furniture can add up to a commoner shift than the wall's own, so small ones get a second look.
    for reach_m in (REACH_M, _SMALL_SHIFT_M):
        shift_m = _commonest_shift(sighting.shift[free], reach_m)
        if moved := _moved(sighting, shift_m, own, free, to_move, open_m2):
            return moved
    if open_m2 >= enough and open_m2 > seen_m2:
        return Finding("missing", None, seen_m2, open_m2)
    if seen_m2 >= max(enough, min(_LEAST_SEEN * sighting.face_m2, _PLENTY_M2)):
        return Finding("present", float(np.median(sighting.shift[own])), seen_m2, open_m2)
    return Finding("unseen" if can_miss else "unconfirmed", None, seen_m2, open_m2)


def on_shifted(sighting: Sighting, shift_m: float) -> Mask:
    return np.asarray(np.abs(sighting.shift - shift_m) <= _WINDOW_M)


def _moved(
    sighting: Sighting, shift_m: float, own: Mask, free: Mask, enough: float, open_m2: float
) -> Finding | None:
    if abs(shift_m) <= TOLERANCE_M:
        return None
    there = free & on_shifted(sighting, shift_m)
    patches = _solid(sighting.patch[there])
    area = _area(patches)
    same_points = np.isin(sighting.point, sighting.point[there])
    if (
        area < max(enough, open_m2 / 2)
        or _area(_solid(sighting.patch[own & ~same_points])) > area / 4
    ):
        return None
    # A cupboard hides what is behind it, so it never shows two faces back to back.
    faces = [sighting.patch[there & (sighting.front == side)] for side in (True, False)]
    has_both_faces = _area(np.intersect1d(*faces)) > area / 3
    # Where normals have no sign, a face in its place also passes for the other face, shifted.
    may_be_other_face = (own & same_points & ~there).sum() > there.sum() / 4
    has_left_its_place = _area(np.intersect1d(patches, sighting.open_patches)) > area / 2
    is_close = abs(shift_m) <= _BEHIND_FURNITURE_M
    if not is_close and area < max(sighting.face_m2 / 4, 3 * _ENOUGH_M2):
        return None
    covers_wall = is_close and area > min(sighting.face_m2 / 3, _LARGER_THAN_A_BOARD_M2)
    if has_both_faces or (not may_be_other_face and (has_left_its_place or covers_wall)):
        return Finding("moved", shift_m, area)
    return None


def _commonest_shift(shifts: Floats, reach_m: float) -> float:
    shifts = np.sort(shifts)
    trials = np.arange(-reach_m, reach_m, 0.005)
    first, last = np.searchsorted(shifts, [trials - _WINDOW_M, trials + _WINDOW_M])
    # Of two shifts that explain the same points, the smaller wins.
    best = np.argmax((last - first) * (1 - np.abs(trials) / 2))
    return float(np.median(shifts[first[best] : last[best]])) if last[best] > first[best] else 0.0


def _solid(patches: Ints) -> Ints:
    """One point in a patch may be dust, or the edge of something else."""
    found, counts = np.unique(patches, return_counts=True)
    return np.asarray(found[counts > 1])


def _area(patches: Ints) -> float:
    return len(patches) * PATCH_M**2
