"""A floor plan of a wall table, for the macro `plan` of templates/drawings.html."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

PLACE = ["x_m", "y_m", "angle_deg", "length_m"]
FAINT = "#cfcac1"
UNKNOWN_WIDTH_M = 0.1
MARGIN = 0.04  # of the longer side


@dataclass(frozen=True)
class Layer:
    key: str
    colour: str
    longest_m: float  # layers of short walls lie on top, where they show
    walls: list[tuple[str, str | None]]  # the outline as an SVG path, and where a click leads


@dataclass(frozen=True)
class Drawing:
    view_box: str
    size_m: tuple[float, float]
    turn_deg: int  # anticlockwise, from the model's own axes
    layers: list[Layer]
    unplaced: int  # walls whose position or length is unknown


def upright(walls: pd.DataFrame) -> int:
    """The turn, in degrees, that sets most of the walls square to the page, and the plan wide."""
    placed = walls.dropna(subset=PLACE)
    if placed.empty:
        return 0
    direction = int(placed.length_m.groupby(placed.angle_deg.round() % 90).sum().idxmax())
    turn = -direction if direction <= 45 else 90 - direction
    width, height = np.ptp(_corners(placed, turn), axis=(0, 1))
    return turn if width * 1.3 >= height else turn + (90 if turn <= 0 else -90)


def draw(
    walls: pd.DataFrame,
    keys: pd.Series,
    colours: Mapping[str, str],
    link: Callable[[int], str] | None = None,
    turn_deg: int | None = None,
) -> Drawing:
    """`keys` has each wall's entry in the legend, and `colours` the entries' colours and order.

    `link` is given a wall's index. A key without a colour is drawn faint, and listed last.
    For all storeys to face one way, give the `upright` turn of the whole model.
    """
    placed = walls[PLACE].dropna().index
    if placed.empty:
        return Drawing("", (0, 0), 0, [], len(walls))
    turn_deg = upright(walls) if turn_deg is None else turn_deg
    corners = _corners(walls.loc[placed], turn_deg)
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
    longest = walls.length_m.groupby(keys[placed]).max()
    layers = [
        Layer(key, colours.get(key, FAINT), longest[key], found)
        for key, found in shapes.items()
        if found
    ]
    view_box = " ".join(f"{side * 1000:.0f}" for side in box)
    return Drawing(view_box, (width, height), turn_deg, layers, len(walls) - len(placed))


def _corners(walls: pd.DataFrame, turn_deg: int) -> np.ndarray:
    """Four for each wall, with y pointing down as it does in SVG."""
    centre = (walls.x_m.to_numpy() + 1j * walls.y_m.to_numpy())[:, None]
    direction = np.exp(1j * np.radians(walls.angle_deg.to_numpy()))[:, None]
    along = walls.length_m.to_numpy()[:, None] * [-0.5, 0.5, 0.5, -0.5]
    across = walls.width_m.fillna(UNKNOWN_WIDTH_M).to_numpy()[:, None] * [-0.5, -0.5, 0.5, 0.5]
    corners = (centre + (along + 1j * across) * direction) * np.exp(1j * np.radians(turn_deg))
    return np.stack([corners.real, -corners.imag], axis=2)
