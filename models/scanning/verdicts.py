"""From what a scan shows of a wall to a verdict."""

from typing import NamedTuple

import numpy as np

from models.scanning.alignment import TOLERANCE_M
from models.scanning.cloud import Ints, Mask
from models.scanning.sightings import PATCH_M, REACH_M, Sighting

_ENOUGH_M2 = 0.6
_ENOUGH_SHARE = 0.4  # of a wall too small for that
_WINDOW_M = 0.02
_BEHIND_FURNITURE_M = 0.3  # a surface further in front of a wall may be a cupboard's


class Finding(NamedTuple):
    verdict: str
    shift_m: float | None = None  # along the sighting's `across`
    seen_m2: float = 0
    open_m2: float = 0  # where the model has wall and the scanner saw through


def judge(sighting: Sighting, own: Mask, free: Mask, *, can_miss: bool) -> Finding:
    """Of the sighting's rows, `own` confirm the wall where it is, and `free` are of nothing else.

    Without `can_miss`, seeing through the wall proves nothing: it is glass, or no ray is known.
    """
    enough = max(min(_ENOUGH_M2, _ENOUGH_SHARE * sighting.face_m2), 2 * PATCH_M**2)
    seen = _solid(sighting.patch[own])
    seen_m2 = _area(seen)
    open_m2 = _area(np.setdiff1d(sighting.open_patches, seen)) if can_miss else 0
    if moved := _moved(sighting, own, free, enough, open_m2):
        return moved
    if open_m2 >= enough and open_m2 > seen_m2:
        return Finding("missing", None, seen_m2, open_m2)
    if seen_m2 >= enough:
        return Finding("present", float(np.median(sighting.shift[own])), seen_m2, open_m2)
    return Finding("unseen" if can_miss else "unconfirmed", None, seen_m2, open_m2)


def on_shifted(sighting: Sighting, shift_m: float) -> Mask:
    return np.abs(sighting.shift - shift_m) <= _WINDOW_M


def _moved(
    sighting: Sighting, own: Mask, free: Mask, enough: float, open_m2: float
) -> Finding | None:
    shift_m = _commonest_shift(sighting, free)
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
    covers_wall = abs(shift_m) <= _BEHIND_FURNITURE_M and area > sighting.face_m2 / 3
    if has_both_faces or (not may_be_other_face and (has_left_its_place or covers_wall)):
        return Finding("moved", shift_m, area)
    return None


def _commonest_shift(sighting: Sighting, free: Mask) -> float:
    shifts = np.sort(sighting.shift[free])
    trials = np.arange(-REACH_M, REACH_M, 0.005)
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
