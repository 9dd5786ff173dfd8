"""Where a wall stands among the others: on the envelope, lining another, or below ground.

Walls are drawn on a coarse plan, one bit per metre of height, and rays from both faces of each
show whether it looks into the open. Rays forgive the gaps that real models have, where a flood
fill would leak. The grid is fixed to the world, so a wall's answer depends only on its
surroundings.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.classification import vocabulary
from models.classification.answers import Floats, Ints
from models.classification.texts import lookup

Bits = NDArray[np.uint32]  # one for each metre of height

UNKNOWN, ENCLOSED, PARTLY_OPEN, OPEN, FREE_STANDING = range(5)

CELL_M = 0.3
REACH_M = 36.0  # wider than most rooms, narrower than many courtyards
COURTYARD_M = 13.0
OVERHEAD_M = 6
DOUBTFUL = 0.3  # what a ray counts that only gets far, or gets out under other walls
TILE_M = 240.0
BANDS = 32
TILE_HEIGHT_M = BANDS - OVERHEAD_M
FAN = np.radians([-55, -28, 0, 28, 55])
LONGEST_M = 300.0
MOSTLY_FREE = 0.35
THIN_M = 0.06
LINING_M = 0.13
NEIGHBOURS = 24  # looked at per cell, so that walls piled on one spot cannot take for ever

_NEGATIVE_LEVEL = re.compile(r"(^|[\s_(])-\s?0*[1-9](?![\d.,])")


class _Plan(NamedTuple):
    centre: Floats  # (n, 2)
    along: Floats  # (n, 2)
    length: Floats
    width: Floats
    base: Floats
    top: Floats

    @property
    def across(self) -> Floats:
        return self.along[:, ::-1] * [-1, 1]

    @property
    def middle(self) -> Floats:
        return (self.base + self.top) / 2

    def take(self, rows: Ints) -> "_Plan":
        return _Plan(*(column[rows] for column in self))

    def points(self, spacing: float) -> tuple[Ints, Floats]:
        """Points along every wall, and the wall that each is on."""
        counts = np.ceil(self.length / spacing).astype(np.intp) + 1
        wall, step = _expand(counts)
        offset = (step / (counts - 1)[wall] - 0.5) * self.length[wall]
        return wall, self.centre[wall] + offset[:, None] * self.along[wall]


def locate(walls: pd.DataFrame) -> pd.DataFrame:
    """For each wall: `exposure`, `lines_another` and `below_ground`."""
    exposure = np.full(len(walls), UNKNOWN)
    lines_another = np.zeros(len(walls), dtype=bool)
    rows, plan = _plan(walls)
    # Where the usual wall is longer or higher than a building, the unit is wrong.
    if len(rows) >= 4 and np.median(np.maximum(plan.length, plan.top - plan.base)) < 60:
        backing = _backing(plan)
        exposure[rows] = _exposure(plan, backing)
        lines_another[rows] = backing.any(axis=1)
    found = {"exposure": exposure, "lines_another": lines_another}
    return pd.DataFrame(found, index=walls.index).assign(below_ground=_below_ground(walls))


def _plan(walls: pd.DataFrame) -> tuple[Ints, _Plan]:
    names = ["x_m", "y_m", "angle_deg", "length_m", "base_z_m", "height_m", "width_m"]
    values = walls[names].to_numpy(float, copy=True)
    values[:, 6] = np.nan_to_num(values[:, 6], nan=0.2)
    usable = (np.abs(values) < 1e8).all(axis=1) & (values[:, 3] > 0) & (values[:, 5] > 0)
    rows = np.flatnonzero(usable)
    rows = rows[np.lexsort(values[rows].T)]
    x, y, angle, length, base, height, width = values[rows].T
    along = np.column_stack([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    length, top = np.minimum(length, LONGEST_M), base + np.minimum(height, LONGEST_M)
    return rows, _Plan(np.column_stack([x, y]), along, length, width.clip(0, 2), base, top)


def _expand(counts: Ints) -> tuple[Ints, Ints]:
    """Each index repeated its count of times, and the number of each repeat."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]


def _exposure(plan: _Plan, backing: NDArray[np.bool_]) -> Ints:
    escaped = np.zeros((len(plan.length), 2))
    corner, lowest = plan.centre.min(axis=0), np.floor(plan.base.min())
    tiles = pd.DataFrame((plan.centre - corner) // TILE_M).groupby([0, 1]).indices
    for (x, y), rows in tiles.items():
        around = [tiles.get((x + i, y + j), rows[:0]) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        others = plan.take(np.concatenate(around))
        floors = lowest + (plan.middle[rows] - lowest) // TILE_HEIGHT_M * TILE_HEIGHT_M
        for floor in np.unique(floors):
            own = rows[floors == floor]
            escaped[own] = _escaping_rays(plan.take(own), others, floor)
    # A finish belongs to the side that it faces, whatever lies behind the wall that carries it.
    escaped[backing & (plan.width < THIN_M)[:, None]] = 0
    most, least = escaped.max(axis=1), escaped.min(axis=1)
    # Where many walls stand free, the table holds only part of the building. What encloses a wall
    # is still there, but an open view proves little.
    if (least >= 2).mean() > MOSTLY_FREE:
        return np.select([least >= 2, most >= 1.4], [UNKNOWN, PARTLY_OPEN], ENCLOSED)
    return np.select(
        [least >= 2, most >= 2.5, most >= 1.4], [FREE_STANDING, OPEN, PARTLY_OPEN], ENCLOSED
    )


def _escaping_rays(own: _Plan, others: _Plan, floor: float) -> Floats:
    """How many rays of the fan get away, from either face of the given walls."""
    low = np.floor((own.centre.min(axis=0) - REACH_M - 4) / CELL_M)
    shape = (np.ceil((own.centre.max(axis=0) + REACH_M + 4) / CELL_M) - low).astype(np.intp)
    grid = _draw(others, low, shape, floor)

    facing = np.stack([own.across, -own.across], axis=1)[:, :, None]
    heading = facing * np.cos(FAN)[:, None] + own.along[:, None, None] * np.sin(FAN)[:, None]
    # Start clear of the wall's own cells, and of the other leaves of a layered wall.
    start = own.centre[:, None, None] + facing * (own.width / 2 + 0.8)[:, None, None, None]
    start = np.broadcast_to(start / CELL_M - low, heading.shape)
    band = (own.middle - floor).clip(0, BANDS - 1).astype(np.uint32)
    level = np.repeat(np.uint32(1) << band, 2 * len(FAN))
    worth = _march(grid, start.reshape(-1, 2), heading.reshape(-1, 2), level)
    return np.asarray(worth.reshape(-1, 2, len(FAN)).sum(axis=2))


def _march(grid: Bits, start: Floats, heading: Floats, level: Bits) -> Floats:
    """Follow rays through the plan until a wall on their level stops them."""
    x, y = start.T.astype(np.float32)
    dx, dy = heading.T.astype(np.float32)
    unmet = column = level * np.uint32(2 ** (OVERHEAD_M + 1) - 1)
    worth = np.zeros(len(level))
    far = flying = np.arange(len(level))
    for number, step in enumerate(np.arange(0, REACH_M / CELL_M, 1.4, dtype=np.float32)):
        cell = (x + dx * step).astype(np.int32) * grid.shape[1] + (y + dy * step).astype(np.int32)
        unmet = unmet & ~grid.take(cell)
        if number % 6 == 5:
            alive = np.flatnonzero(unmet & level[flying])
            flying, unmet = flying[alive], unmet[alive]
            x, y, dx, dy = x[alive], y[alive], dx[alive], dy[alive]
            if step * CELL_M < COURTYARD_M:
                far = flying[unmet == column[flying]]
    # Walls overhead show that a ray left through glazing which the table does not hold.
    worth[far] = worth[flying[unmet & level[flying] > 0]] = DOUBTFUL
    worth[flying[unmet == column[flying]]] = 1
    return worth


def _draw(plan: _Plan, low: Floats, shape: Ints, floor: float) -> Bits:
    reach = plan.length[:, None] / 2 / CELL_M
    centre = plan.centre / CELL_M - low
    near = ((centre + reach >= 0) & (centre - reach <= shape)).all(axis=1)
    plan = plan.take(np.flatnonzero(near & (plan.top > floor) & (plan.base < floor + BANDS)))
    first = np.minimum(np.round(plan.base - floor), np.floor(plan.middle - floor))
    last = np.maximum(np.round(plan.top - floor), np.floor(plan.middle - floor) + 1)
    bits = (2 ** last.clip(0, BANDS) - 2 ** first.clip(0, BANDS)).astype(np.uint32)

    wall, points = plan.points(CELL_M)
    x, y = np.floor(points / CELL_M - low - 0.5).astype(np.intp).T
    inside = (x >= 0) & (x < shape[0]) & (y >= 0) & (y < shape[1])
    grid = np.zeros(shape, dtype=np.uint32)
    np.bitwise_or.at(grid.ravel(), (x * shape[1] + y)[inside], bits[wall[inside]])
    # Two cells thick, so that no ray slips through a slanting wall.
    grid[1:] |= grid[:-1]
    grid[:, 1:] |= grid[:, :-1]
    return grid


def _cell_key(cell: Floats, level: Floats) -> NDArray[np.int64]:
    x, y = cell.astype(np.int64).T
    key: NDArray[np.int64] = (x * 2**24 + y) * 2**12 + level.astype(np.int64)
    return key


def _backing(plan: _Plan) -> NDArray[np.bool_]:
    """Whether each face of a slender wall lies against a thicker, parallel one."""
    backed = np.zeros((len(plan.length), 2), dtype=bool)
    thin, other = _neighbours(plan, np.flatnonzero(plan.width <= LINING_M))
    thicker = plan.width[other] > plan.width[thin] + 0.02
    thin, other = thin[thicker], other[thicker]
    a, b = plan.take(thin), plan.take(other)
    apart = b.centre - a.centre
    across = (apart * b.across).sum(axis=1)
    alignment = (a.along * b.along).sum(axis=1)
    touches = (
        (np.abs(alignment) > 0.995)
        & (np.abs(np.abs(across) - (a.width + b.width) / 2) < 0.05)
        & (np.abs((apart * b.along).sum(axis=1)) < b.length / 2)
        & (np.abs(a.middle - b.middle) < (b.top - b.base) / 2)
    )
    backed[thin[touches], (across * alignment < 0)[touches].astype(np.intp)] = True
    return backed


def _neighbours(plan: _Plan, rows: Ints, cell_m: float = 1.5) -> tuple[Ints, Ints]:
    """Pairs of one of the given walls and a wall that passes near its centre."""
    if not len(rows):
        return rows, rows
    wall, points = plan.points(cell_m * 0.8)
    lowest = plan.base // 3
    point, rise = _expand((plan.top // 3 - lowest + 1).astype(np.intp)[wall])
    keys = _cell_key(points // cell_m, lowest[wall])[point] + rise
    order = np.argsort(keys, kind="stable")
    keys, wall = keys[order], wall[point[order]]

    corners = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) * cell_m / 2
    cells = ((plan.centre[rows, None] + corners) // cell_m).reshape(-1, 2)
    wanted = _cell_key(cells, np.repeat(plan.middle[rows] // 3, 4))
    first = np.searchsorted(keys, wanted)
    asked, step = _expand(np.minimum(np.searchsorted(keys, wanted, "right") - first, NEIGHBOURS))
    return rows[asked // 4], wall[first[asked] + step]


def _below_ground(walls: pd.DataFrame) -> pd.Series:
    """By height where the ground's level can be told, else by the storey's name."""
    storeys = {name: _storey_kind(name) for name in walls.storey.dropna().unique()}
    kind = lookup(walls.storey, storeys)
    by_name = kind.eq("basement").astype("boolean").mask(walls.storey.isna())
    middle = walls.base_z_m + walls.height_m / 2
    ground = walls.base_z_m[kind == "ground_floor"].median()
    if pd.isna(ground):
        # Zero is the ground only in a model that starts near it and mostly stands above it.
        starts_at_zero = walls.base_z_m.abs().lt(0.5).any() and walls.base_z_m.median() > -0.5
        if not starts_at_zero:
            return by_name
        ground = 0.0
    by_height = (middle < ground - 0.3).astype("boolean").mask(middle.isna())
    return (by_height | (by_name & (middle < ground + 1.5)).fillna(False)).fillna(by_name)


def _storey_kind(name: str) -> str:
    concepts = {term.concept for term in vocabulary.load().read(name)}
    if concepts & {"basement", "foundation"} or _NEGATIVE_LEVEL.search(name):
        return "basement"
    return "ground_floor" if "ground_floor" in concepts else "upper"
