"""How walls relate: pieces of one wall, corners, and the rooms between them."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from models.scanning.found import Wall
from models.scanning.lines import Line
from models.scanning.pairing import project
from models.scanning.storey_points import StoreyPoints

_IN_LINE = np.cos(np.radians(3))
_CROSSING = np.cos(np.radians(15))
_BRIDGE_M = 0.9
_REACH_M = 0.4  # how far short of a corner a face may end
_WIDEST_COLUMN_M = 0.7
_SMALLEST_ROOM_M2 = 0.8


class Joint(NamedTuple):
    wall: int  # the one that ends here
    other: int
    kind: str  # "corner" or "tee"


def merge_pieces(walls: list[Wall]) -> list[Wall]:
    """Join pieces that lie in one line, and drop assumed ones that lie inside another wall."""
    walls = sorted(walls, key=lambda wall: (not wall.is_measured, -wall.length))
    tree = shapely.STRtree([wall.footprint(_BRIDGE_M / 2) for wall in walls])
    taken: set[int] = set()
    for index, wall in enumerate(walls):
        grown = index not in taken
        while grown:
            near = set(tree.query(wall.footprint(_BRIDGE_M / 2)).tolist()) - taken
            absorbed = {at for at in sorted(near) if at > index and _absorb(wall, walls[at])}
            taken |= absorbed
            grown = bool(absorbed)
    return _without_hidden([wall for index, wall in enumerate(walls) if index not in taken])


def _absorb(wall: Wall, piece: Wall) -> bool:
    start, end = project((piece.start, piece.end), piece.axis, wall.axis)
    aside = max(abs(wall.axis.across(piece.axis.at(place))) for place in (piece.start, piece.end))
    near_end = min(abs(wall.axis.across(piece.axis.at(at))) for at in (piece.start, piece.end))
    if max(start - wall.end, wall.start - end) > _BRIDGE_M or end - start < 0.95 * piece.length:
        return False
    if wall.is_measured:
        alike = piece.is_measured and abs(wall.thickness - piece.thickness) < 0.02
        if not (alike and aside < 0.04):
            return False
    elif not _share_a_face(wall, piece) or near_end > 0.2:
        return False
    wall.start, wall.end = min(wall.start, start), max(wall.end, end)
    wall.faces = [*wall.faces, *piece.faces]
    return True


def _share_a_face(wall: Wall, piece: Wall) -> bool:
    one, other = wall.faces[0].line, piece.faces[0].line
    ends = [other.at(place) for place in project((piece.start, piece.end), piece.axis, other)]
    same_way = one.direction @ other.direction > _IN_LINE
    return bool(same_way and np.abs(one.across(np.array(ends))).max() < 0.04)


def _without_hidden(walls: list[Wall]) -> list[Wall]:
    """Columns, the ends of walls and the sides of doorways have faces, and are no walls."""
    prints = [wall.footprint() for wall in walls]
    tree = shapely.STRtree(prints)
    kept = []
    for index, wall in enumerate(walls):
        touching = [walls[at] for at in tree.query(prints[index], "dwithin", 0.3)]
        alone = all(other.length < _WIDEST_COLUMN_M for other in touching)
        if alone or wall.length < max(0.3, 1.5 * wall.thickness):
            continue
        stronger = [
            walls[at].footprint(0.06) for at in tree.query(wall.footprint(0.1)) if at < index
        ]
        if prints[index].intersection(shapely.union_all(stronger)).area < 0.6 * prints[index].area:
            kept.append(wall)
    return kept


def join_corners(walls: list[Wall]) -> list[Joint]:
    """Take each end to the wall that it meets, so that no corner is counted twice or left out."""
    tree = shapely.STRtree([wall.footprint(_REACH_M) for wall in walls])
    moves, joints = [], []
    for index, wall in enumerate(walls):
        near = [int(at) for at in tree.query(wall.footprint(_REACH_M)) if at != index]
        for end, outward in (("start", -1), ("end", 1)):
            meetings = [(_meeting(wall, outward, walls[at], index < at), at) for at in near]
            if found := [(meeting, at) for meeting, at in meetings if meeting]:
                (_, place, kind), other = min(found)
                moves.append((wall, end, place))
                if kind == "tee" or Joint(other, index, kind) not in joints:
                    joints.append(Joint(index, other, kind))
    for wall, end, place in moves:
        if (place - wall.start if end == "end" else wall.end - place) > 0.1:
            setattr(wall, end, place)
    _trim_overlaps(walls)
    return joints


def _trim_overlaps(walls: list[Wall]) -> None:
    """Where a wall changes thickness, the thinner part starts where the thicker ends."""
    prints = [wall.footprint(-0.02) for wall in walls]
    for one, other in shapely.STRtree(prints).query(prints, "intersects").T:
        thin, thick = walls[one], walls[other]
        in_line = abs(thin.axis.direction @ thick.axis.direction) > _IN_LINE
        if in_line and (thin.thickness, one) < (thick.thickness, other):
            start, end = project((thick.start, thick.end), thick.axis, thin.axis)
            if thin.start + 0.1 < start < thin.end <= end + 0.1:
                thin.end = start
            elif start - 0.1 <= thin.start < end < thin.end - 0.1:
                thin.start = end


def _meeting(wall: Wall, outward: int, other: Wall, leads: bool) -> tuple[float, float, str] | None:
    """How far the end is from the other wall, where it should be, and the kind of joint."""
    cosine = abs(float(wall.axis.direction @ other.axis.direction))
    if cosine > _CROSSING:
        return None
    sine = math.sqrt(1 - cosine**2)
    crossing = _crossing(wall.axis, other.axis)
    half, own_half = other.thickness / 2 / sine, wall.thickness / 2 / sine
    short = outward * (crossing - (wall.end if outward > 0 else wall.start))
    on_other = float(other.axis.along(wall.axis.at(crossing)))
    past = max(other.start - on_other, on_other - other.end)
    if not -half - 0.15 < short < half + _REACH_M or past > own_half + _REACH_M:
        return None
    if past < -own_half - 0.15:
        return abs(short), crossing - outward * half, "tee"
    # At a square corner one wall runs through. Any other is closed well enough at the axes.
    through = (half if leads else -half) * (cosine < 0.2)
    return abs(short), crossing + outward * through, "corner"


def _crossing(line: Line, other: Line) -> float:
    return float(-other.across(line.origin) / (line.direction @ other.left))


def find_rooms(walls: list[Wall], storey: StoreyPoints) -> list[shapely.Polygon]:
    """The spaces that walls enclose, where floor or ceiling was seen."""
    margin = 0.15
    solid = shapely.union_all([wall.footprint(margin) for wall in walls])
    floor = storey.points[(np.abs(storey.heights) < 0.1) & (storey.tilt > 0.8), :2][::8]
    seen = np.concatenate([floor, storey.overhead[:, :2]])
    filled = shapely.union_all(
        [shapely.Polygon(part.exterior) for part in shapely.get_parts(solid)]
    )
    rooms = []
    for space in shapely.get_parts(filled.difference(solid)):
        room = space.buffer(margin, join_style="mitre").simplify(0.02)
        if room.area >= _SMALLEST_ROOM_M2 and shapely.contains_xy(space, *seen.T).sum() > 5:
            rooms.append(room)
    return rooms
