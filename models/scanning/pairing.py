"""Faces that stand back to back are one wall, and the distance between them is its thickness."""

from typing import NamedTuple

import numpy as np
import shapely

from models.scanning.faces import PIXEL_M, Face, Span
from models.scanning.found import Stretch, Wall
from models.scanning.lines import Line

THICKEST_M = 0.7
_PARALLEL = np.cos(np.radians(4))
_LEAST_SHARED_M = 0.15
_UNSEEN_END_M = 0.8  # as far as a cross wall can hide one face


class _Pair(NamedTuple):
    thickness: float
    one: int
    other: int


def pair_faces(faces: list[Face], tolerance: float) -> tuple[list[Wall], list[Stretch]]:
    """The walls that were seen from both sides, and what is left of the faces."""
    free = [[(face.start, face.end)] for face in faces]
    walls = []
    for _, one, other in sorted(_candidates(faces, 1.4 * tolerance)):
        first, second = faces[one], faces[other]
        opposite = [project(span, second.line, first.line) for span in free[other]]
        for span in _shared(free[one], opposite):
            walls.append(_between(first, second, span))
            free[one] = _without(free[one], span)
            free[other] = _without(free[other], project(span, first.line, second.line))
    left = [Stretch(face, *span) for face, spans in zip(faces, free, strict=True) for span in spans]
    return walls, [stretch for stretch in left if not _continues(stretch, walls)]


def project(span: Span, source: Line, target: Line) -> Span:
    first, last = sorted(float(target.along(source.at(place))) for place in span)
    return first, last


def _candidates(faces: list[Face], thinnest: float) -> list[_Pair]:
    traces = [shapely.LineString([f.line.at(f.start), f.line.at(f.end)]) for f in faces]
    if not traces:
        return []
    pairs = []
    for one, other in shapely.STRtree(traces).query(traces, "dwithin", THICKEST_M).T:
        first, second = faces[one], faces[other]
        if (first.length, one) <= (second.length, other):
            continue
        turn = abs(first.line.direction @ second.line.direction)
        # The direction of a short face is less certain.
        if turn < min(_PARALLEL, np.cos(0.04 / second.length)):
            continue
        middle = second.line.at((second.start + second.end) / 2)
        offset = float(first.line.across(middle))
        if thinnest < abs(offset) < THICKEST_M and _back_to_back(first, second, offset):
            pairs.append(_Pair(abs(offset), one, other))
    return pairs


def _back_to_back(first: Face, second: Face, offset: float) -> bool:
    turned_away = (offset < 0, offset * (first.line.left @ second.line.left) > 0)
    known = (first.side_known, second.side_known)
    facing = sum(sure and not away for sure, away in zip(known, turned_away, strict=True))
    if facing == 0:
        return _overlap(first, second) > (0.15 if all(known) else 0.5)
    # Had both been seen from one side, the nearer would have hidden the other.
    return (
        facing == 1 and second.length > 2 and abs(offset) > 0.075 and _overlap(first, second) > 0.75
    )


def _overlap(first: Face, second: Face) -> float:
    """How far they cover each other. A blind or a slab's edge is seen where the wall is not."""
    columns = np.floor((first.line.along(second.columns) - first.start) / PIXEL_M).astype(int)
    shared = (columns >= 0) & (columns < len(first.seen))
    rows = min(first.seen.shape[1], second.seen.shape[1])
    one, other = first.seen[columns[shared], :rows], second.seen[shared, :rows]
    return float((one & other).sum() / max(1, min(one.sum(), other.sum())))


def _shared(spans: list[Span], others: list[Span]) -> list[Span]:
    overlaps = [(max(a, c), min(b, d)) for a, b in spans for c, d in others]
    return [(start, end) for start, end in overlaps if end - start >= _LEAST_SHARED_M]


def _without(spans: list[Span], taken: Span) -> list[Span]:
    parts = [part for a, b in spans for part in ((a, min(b, taken[0])), (max(a, taken[1]), b))]
    return [(start, end) for start, end in parts if end - start > 0.01]


def _between(longer: Face, shorter: Face, span: Span) -> Wall:
    middle = shorter.line.at(sum(project(span, longer.line, shorter.line)) / 2)
    offset = float(longer.line.across(middle))
    axis = Line(longer.line.at(0, offset / 2), longer.line.direction)
    return Wall(axis, *span, abs(offset), "both faces", [longer, shorter])


def _continues(stretch: Stretch, walls: list[Wall]) -> bool:
    """Give a short remnant to the thinnest wall that it lengthens."""
    if stretch.end - stretch.start > _UNSEEN_END_M:
        return False
    for wall in neighbours(stretch, walls):
        start, end = project((stretch.start, stretch.end), stretch.face.line, wall.axis)
        wall.start, wall.end = min(wall.start, start), max(wall.end, end)
        return True
    return False


def neighbours(stretch: Stretch, walls: list[Wall]) -> list[Wall]:
    """The measured walls that share the stretch's face and end where it starts."""
    found = []
    for wall in walls:
        if any(face is stretch.face for face in wall.faces):
            start, end = project((stretch.start, stretch.end), stretch.face.line, wall.axis)
            if max(start - wall.end, wall.start - end) < 0.05:
                found.append(wall)
    return found
