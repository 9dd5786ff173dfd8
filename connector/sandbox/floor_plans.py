"""Where the walls of one storey of an office wing stand. Sizes are whole millimetres.

A wing runs along x in bays. Across it lie a row of rooms, a corridor and another row of rooms.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import dist
from random import Random
from typing import NamedTuple

from connector.sandbox import wall_types as types
from connector.sandbox.wall_types import WallType

Point = tuple[int, int]

BAY = 7_200
ROOM_DEPTH = 5_400
DEPTH = 2 * ROOM_DEPTH + 2_400
STOREY_HEIGHT = 3_600
SLAB = 250
CLEAR_HEIGHT = STOREY_HEIGHT - SLAB
GLAZED_HEIGHT = 2_700


class Opening(NamedTuple):
    along: int  # from the wall's start
    sill: int
    width: int
    height: int


@dataclass(frozen=True)
class Placement:
    type: WallType
    start: Point  # the centre line
    end: Point
    height: int = CLEAR_HEIGHT
    openings: tuple[Opening, ...] = ()
    base_offset: int = 0
    outside: bool = False
    phase: str = "new"  # or existing, or demolished

    @property
    def length(self) -> int:
        return round(dist(self.start, self.end))

    @property
    def area_m2(self) -> float:
        """One face, net of openings."""
        holes = sum(opening.width * opening.height for opening in self.openings)
        return (self.length * self.height - holes) / 1e6

    @property
    def code(self) -> str:
        """The right BIM7AA code. Its second digit says whether the wall is outside."""
        return ("21" if self.outside else "22") + self.type.code[2]

    def point_at(self, distance: float) -> Point:
        (x0, y0), (x1, y1), share = self.start, self.end, distance / self.length
        return round(x0 + share * (x1 - x0)), round(y0 + share * (y1 - y0))


_DOOR = (Opening(400, 0, 1_010, 2_100),)
_WINDOWS = (Opening(600, 900, 1_500, 1_800), Opening(5_100, 900, 1_500, 1_800))
# Where partitions may divide a bay without meeting a window.
_DIVISIONS = ((3_600,), (3_600,), (3_000,), (4_200,), (2_400, 4_800), ())
# The y of each row of rooms: at the facade, and at the corridor.
_ROWS = ((0, ROOM_DEPTH), (DEPTH, DEPTH - ROOM_DEPTH))


def basement(bays: int) -> Iterator[Placement]:
    yield from _long_sides(types.BASEMENT, bays, ())
    for end in ("west", "east"):
        yield _gable(types.BASEMENT, types.BASEMENT, bays, end)
    for row in _ROWS:
        for bay in range(bays):
            wall_type = types.CORE if _is_core(bay, row) else types.BLOCKWORK
            yield _along_corridor(wall_type, bay * BAY, (bay + 1) * BAY, row)
            if bay:
                yield _across(types.CORE if bay % 2 else types.BLOCKWORK, bay * BAY, row)


def office_floor(bays: int, random: Random, *, ground: bool, top: bool) -> Iterator[Placement]:
    facade = types.TOP_FACADE if top and not ground else types.FACADE
    yield from _long_sides(facade, bays, _WINDOWS)
    yield _gable(types.ENTRANCE if ground else types.GABLE, facade, bays, "west")
    yield _gable(types.GABLE, facade, bays, "east")
    for row in _ROWS:
        for bay in range(bays):
            if _is_core(bay, row):
                yield from _core(bay * BAY, row)
                continue
            if bay:
                yield _across(
                    types.CROSS_WALL if bay % 2 else types.QUIET_PARTITION, bay * BAY, row
                )
            yield from _rooms(bay * BAY, row, random)


def yard() -> Iterator[Placement]:
    """A new bicycle shelter, and what is left of the works that stood here."""
    corners = [(6_000, -4_000), (0, -4_000), (0, -8_000), (6_000, -8_000)]
    for start, end in pairwise(corners):
        yield Placement(types.BLOCKWORK, start, end, 2_400, outside=True)
    old = [(10_000, -9_000), (18_000, -9_000), (26_000, -9_000), (26_000, -4_000), (20_000, -4_000)]
    for place, (start, end) in enumerate(pairwise(old)):
        phase = "existing" if place < 2 else "demolished"
        yield Placement(types.OLD_BRICK, start, end, 2_800, outside=True, phase=phase)


def _is_core(bay: int, row: Point) -> bool:
    return row == _ROWS[1] and bay % 6 == 1


def _long_sides(type: WallType, bays: int, windows: tuple[Opening, ...]) -> Iterator[Placement]:
    for y in (-type.width // 2, DEPTH + type.width // 2):
        for x in range(0, bays * BAY, BAY):
            yield Placement(type, (x, y), (x + BAY, y), STOREY_HEIGHT, windows, outside=True)


def _gable(type: WallType, sides: WallType, bays: int, end: str) -> Placement:
    x = -type.width // 2 if end == "west" else bays * BAY + type.width // 2
    start, stop = (x, -sides.width), (x, DEPTH + sides.width)
    window = Opening(sides.width + ROOM_DEPTH + 450, 900, 1_500, 1_800)
    openings = (window,) if type is types.GABLE else ()
    return Placement(type, start, stop, STOREY_HEIGHT, openings, outside=True)


def _across(type: WallType, x: int, row: Point) -> Placement:
    return Placement(type, (x, row[0]), (x, row[1]))


def _along_corridor(
    type: WallType, west: int, east: int, row: Point, height: int = CLEAR_HEIGHT
) -> Placement:
    """It stands on the corridor's side of the line, so that cross walls end at its face."""
    y = row[1] + (type.width // 2 if row[1] > row[0] else -(type.width // 2))
    return Placement(type, (west, y), (east, y), height, _DOOR)


def _core(x: int, row: Point) -> Iterator[Placement]:
    """A stair, a lift and a toilet."""
    yield _across(types.CORE, x, row)
    yield _along_corridor(types.CORE, x, x + 3_000, row)
    yield _across(types.STAIR_WALL, x + 3_000, row)
    yield _along_corridor(types.CORE, x + 3_000, x + 4_800, row)
    yield _across(types.WET_ROOM, x + 4_800, row)
    yield _along_corridor(types.WET_ROOM, x + 4_800, x + BAY, row)


def _rooms(x: int, row: Point, random: Random) -> Iterator[Placement]:
    """Offices, or one meeting room behind glass. The first bay always has offices."""
    divisions = [x + each for each in random.choice(_DIVISIONS)]
    if not divisions and x == 0:
        divisions = [BAY // 2]
    if not divisions:
        glass = _along_corridor(types.GLAZED, x, x + BAY, row, GLAZED_HEIGHT)
        yield glass
        rest = CLEAR_HEIGHT - GLAZED_HEIGHT
        yield Placement(types.BULKHEAD, glass.start, glass.end, rest, base_offset=GLAZED_HEIGHT)
        return
    for division in divisions:
        yield _across(types.PARTITION, division, row)
    for west, east in pairwise([x, *divisions, x + BAY]):
        yield _along_corridor(types.CORRIDOR, west, east, row)
