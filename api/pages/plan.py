"""A floor plan of a wall table, for the macro `plan` of templates/drawings.html."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

FAINT = "#cfcac1"
UNKNOWN_WIDTH_M = 0.1
MARGIN = 0.04  # of the longer side


@dataclass(frozen=True)
class Layer:
    key: str
    colour: str
    walls: list[tuple[str, str | None]]  # the outline as an SVG path, and where a click leads


@dataclass(frozen=True)
class Drawing:
    view_box: str
    size_m: tuple[float, float]
    layers: list[Layer]
    unplaced: int  # walls whose position or length is unknown


def storeys(walls: pd.DataFrame) -> list[str]:
    """From the lowest up. Walls without a storey share the empty name."""
    heights = walls.base_z_m.groupby(walls.storey.fillna("")).median()
    return list(heights.sort_values(kind="stable").index)


def draw(
    walls: pd.DataFrame,
    keys: pd.Series,
    colours: Mapping[str, str],
    link: Callable[[int], str] | None = None,
) -> Drawing:
    """`keys` has each wall's entry in the legend, and `colours` the entries' colours and order.

    `link` is given a wall's index. A key without a colour is drawn faint, and listed last.
    """
    placed = walls[["x_m", "y_m", "angle_deg", "length_m"]].dropna().index
    if placed.empty:
        return Drawing("", (0, 0), [], len(walls))
    corners = _corners(walls.loc[placed])
    corners -= corners.min(axis=(0, 1))  # browsers draw in single precision; sites lie far out
    width, height = corners.max(axis=(0, 1)).tolist()
    margin = max(width, height, 1) * MARGIN
    box = (-margin, -margin, width + 2 * margin, height + 2 * margin)

    # Whole millimetres are much quicker to write than fractions.
    outlines = (corners * 1000).round().astype(np.int64).reshape(-1, 8).tolist()
    shapes: dict[str, list[tuple[str, str | None]]] = {key: [] for key in colours}
    for index, key, outline in zip(placed.tolist(), keys[placed].tolist(), outlines, strict=True):
        path = "M{} {} {} {} {} {} {} {}z".format(*outline)
        shapes.setdefault(key, []).append((path, link(index) if link else None))
    layers = [Layer(key, colours.get(key, FAINT), found) for key, found in shapes.items() if found]
    view_box = " ".join(f"{side * 1000:.0f}" for side in box)
    return Drawing(view_box, (width, height), layers, len(walls) - len(placed))


def _corners(walls: pd.DataFrame) -> np.ndarray:
    """Four for each wall, with y pointing down as it does in SVG."""
    angle = np.radians(walls.angle_deg.to_numpy())[:, None]
    half_length = walls.length_m.to_numpy()[:, None] / 2
    half_width = walls.width_m.fillna(UNKNOWN_WIDTH_M).to_numpy()[:, None] / 2
    along, across = half_length * [-1, 1, 1, -1], half_width * [-1, -1, 1, 1]
    x = walls.x_m.to_numpy()[:, None] + along * np.cos(angle) - across * np.sin(angle)
    y = walls.y_m.to_numpy()[:, None] + along * np.sin(angle) + across * np.cos(angle)
    return np.stack([x, -y], axis=2)
