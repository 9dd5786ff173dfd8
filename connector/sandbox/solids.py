"""Closed meshes of upright blocks with rectangular openings, in Speckle's flat lists."""

from functools import lru_cache
from itertools import product
from math import dist
from typing import NamedTuple

from connector.sandbox.floor_plans import Opening

Corner = tuple[int, int, int]  # along, side (-1 or 1), up


class Mesh(NamedTuple):
    vertices: list[float]
    faces: list[int]


def block(
    start: tuple[float, float],
    end: tuple[float, float],
    base: float,
    width: float,
    height: int,
    openings: tuple[Opening, ...] = (),
) -> Mesh:
    """A block that stands on the centre line from `start` to `end`."""
    length = dist(start, end)
    cos, sin = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    corners, faces = _outline(round(length), height, openings)
    vertices: list[float] = []
    for along, side, up in corners:
        across = side * width / 2
        x, y = start[0] + along * cos - across * sin, start[1] + along * sin + across * cos
        vertices += (x, y, base + up)
    return Mesh(vertices, faces)


@lru_cache(256)
def _outline(
    length: int, height: int, openings: tuple[Opening, ...]
) -> tuple[list[Corner], list[int]]:
    """Cut the face into cells along the openings' edges, and cover the solid ones all round."""
    xs = sorted({0, length, *(x for o in openings for x in (o.along, o.along + o.width))})
    zs = sorted({0, height, *(z for o in openings for z in (o.sill, o.sill + o.height))})
    solid = [
        (i, k)
        for i, k in product(range(len(xs) - 1), range(len(zs) - 1))
        if not any(_covers(opening, xs[i], zs[k]) for opening in openings)
    ]
    quads: list[list[Corner]] = []
    for i, k in solid:
        ring = [(xs[i], zs[k]), (xs[i + 1], zs[k]), (xs[i + 1], zs[k + 1]), (xs[i], zs[k + 1])]
        quads.append([(x, -1, z) for x, z in ring])
        quads.append([(x, 1, z) for x, z in reversed(ring)])
        for edge, neighbour in enumerate([(i, k - 1), (i + 1, k), (i, k + 1), (i - 1, k)]):
            if neighbour not in solid:
                (x0, z0), (x1, z1) = ring[edge], ring[(edge + 1) % 4]
                quads.append([(x1, -1, z1), (x0, -1, z0), (x0, 1, z0), (x1, 1, z1)])
    numbers: dict[Corner, int] = {}
    faces: list[int] = []
    for quad in quads:
        a, b, c, d = (numbers.setdefault(corner, len(numbers)) for corner in quad)
        faces += (3, a, b, c, 3, a, c, d)
    return list(numbers), faces


def _covers(opening: Opening, x: int, z: int) -> bool:
    return 0 <= x - opening.along < opening.width and 0 <= z - opening.sill < opening.height
