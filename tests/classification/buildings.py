"""Small wall tables to classify."""

import numpy as np

from models.walls import wall_table


def named(*names, **columns):
    """A schedule with names only, and whatever columns are given."""
    return wall_table({"type_name": list(names), **columns})


def segment(name, start, end, width=0.2, base=0.0, height=3.0, **more):
    (x0, y0), (x1, y1) = start, end
    length = float(np.hypot(x1 - x0, y1 - y0))
    return {
        "type_name": name,
        "x_m": (x0 + x1) / 2,
        "y_m": (y0 + y1) / 2,
        "angle_deg": np.degrees(np.arctan2(y1 - y0, x1 - x0)) % 180,
        "length_m": length,
        "width_m": width,
        "height_m": height,
        "base_z_m": base,
        "area_m2": length * height,
        **more,
    }


def storey(outer="A", inner="B", base=0.0, **more):
    """Four walls round 20 by 12 m, then four partitions."""
    corners = [(0, 0), (20, 0), (20, 12), (0, 12)]
    walls = [segment(outer, corners[i - 1], corners[i], base=base, **more) for i in range(4)]
    return walls + [segment(inner, (x, 0), (x, 12), base=base, **more) for x in (4, 8, 12, 16)]


def house(outer="A", inner="B", storeys=2, **more):
    return wall_table([w for n in range(storeys) for w in storey(outer, inner, 3.3 * n, **more)])


def moved(walls, degrees, x=0.0, y=0.0):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return walls.assign(
        x_m=walls.x_m * cos - walls.y_m * sin + x,
        y_m=walls.x_m * sin + walls.y_m * cos + y,
        angle_deg=(walls.angle_deg + degrees) % 180,
    )
