"""An invented office building of any size, and revisions of it. One seed gives one building."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from random import Random
from typing import NamedTuple
from uuid import UUID

from connector.sandbox import floor_plans, wall_types
from connector.sandbox.floor_plans import BAY, STOREY_HEIGHT, Placement, Point

DEMO_RATES = Path(__file__).with_name("demo_rates.csv")

_WALLS_PER_BAY = 10.6  # on one storey, on average
_WING_SPACING = 30_000
_FIRST_NUMBER = 300_000
_OTHER_PARTITION = {
    wall_types.PARTITION: wall_types.QUIET_PARTITION,
    wall_types.QUIET_PARTITION: wall_types.PARTITION,
}


class Level(NamedTuple):
    name: str
    elevation: int  # mm


@dataclass(frozen=True, kw_only=True)
class Wall(Placement):
    """`code` is its right code and `area_m2` its right area, whatever the model says."""

    number: int  # Revit's ElementId
    level: Level


class Slab(NamedTuple):
    number: int
    level: Level  # its top
    corner: Point
    length: int


@dataclass(frozen=True)
class Building:
    document_id: str
    walls: tuple[Wall, ...]
    slabs: tuple[Slab, ...]
    next_number: int

    def element_id(self, element: Wall | Slab) -> str:
        """Revit's UniqueId, which an element keeps through revisions."""
        return f"{self.document_id}-{element.number:08x}"

    def true_codes(self) -> dict[str, str]:
        """The right BIM7AA code by element id. One type has two, inside and outside."""
        return {self.element_id(wall): wall.code for wall in self.walls}


def generate(walls: int = 300, seed: int = 0) -> Building:
    """A building of about that many walls. From 100 on it has a basement and a yard."""
    random = Random(seed)
    document_id = str(UUID(int=random.getrandbits(128), version=4))
    storeys = min(8, max(1, round((walls / 20) ** 0.5)))
    lowest = -1 if walls >= 100 else 0
    bays_in_all = walls / _WALLS_PER_BAY / (storeys - 0.6 * lowest)
    wings = ceil(bays_in_all / 16)
    bays = max(1, round(bays_in_all / wings))
    made: list[Wall] = []
    slabs: list[Slab] = []
    for wing in range(wings):
        corner = (wing % 4 * (bays * BAY + _WING_SPACING), wing // 4 * _WING_SPACING)
        for storey in range(lowest, storeys):
            plan = _plan(storey, storeys, bays, random)
            made += _placed(plan, _level(storey, storeys), corner, _FIRST_NUMBER + len(made))
        for storey in range(lowest, storeys + 1):
            slabs.append(Slab(1_000 + len(slabs), _level(storey, storeys), corner, bays * BAY))
    if lowest:
        made += _placed(floor_plans.yard(), _level(0, storeys), (0, 0), _FIRST_NUMBER + len(made))
    return Building(document_id, tuple(made), tuple(slabs), _FIRST_NUMBER + len(made))


def _plan(storey: int, storeys: int, bays: int, random: Random) -> Iterator[Placement]:
    if storey < 0:
        return floor_plans.basement(bays)
    return floor_plans.office_floor(bays, random, ground=storey == 0, top=storey == storeys - 1)


def _level(storey: int, storeys: int) -> Level:
    name = {-1: "Kælder", 0: "Stue", storeys: "Tag"}.get(storey, f"{storey}. sal")
    return Level(name, storey * STOREY_HEIGHT)


def _placed(plan: Iterable[Placement], level: Level, corner: Point, first: int) -> list[Wall]:
    walls = []
    for number, placement in enumerate(plan, first):
        wall = Wall(**vars(placement), number=number, level=level)
        walls.append(replace(wall, start=_moved(wall.start, corner), end=_moved(wall.end, corner)))
    return walls


def _moved(point: Point, by: Point) -> Point:
    return point[0] + by[0], point[1] + by[1]


def revise(building: Building, share: float = 0.05) -> Building:
    """The next version, in which about this share of the walls has changed.

    Partitions are removed, shortened, given another type and joined by new ones, equally often.
    """
    random = Random(f"{building.document_id} {building.next_number}")
    partitions = [wall for wall in building.walls if wall.type in _OTHER_PARTITION]
    count = min(len(partitions), 4 * max(1, round(share * len(building.walls) / 4)))
    chosen = random.sample(partitions, count)
    walls = {wall.number: wall for wall in building.walls}
    for wall in chosen[0::4]:
        walls[wall.number] = replace(wall, type=_OTHER_PARTITION[wall.type])
    hosts = chosen[1::4]
    for number, wall in enumerate(hosts, building.next_number):
        start = wall.point_at(wall.length * random.uniform(0.3, 0.7))
        end = _moved(start, (1_500, 0) if wall.start[0] == wall.end[0] else (0, 1_000))
        walls[number] = replace(wall, number=number, start=start, end=end)
    for wall in chosen[2::4]:
        walls[wall.number] = replace(wall, end=wall.point_at(wall.length * 0.75))
    for wall in chosen[3::4]:
        del walls[wall.number]
    next_number = building.next_number + max(1, len(hosts))
    return replace(building, walls=tuple(walls.values()), next_number=next_number)
