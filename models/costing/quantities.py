"""A wall's quantity on each basis. One basis never stands in for another."""

from decimal import Decimal
from typing import Any, NamedTuple

import pandas as pd

from models.costing.rates import Basis
from models.walls import SEPARATOR

SIZES = ["length_m", "height_m", "width_m", "area_m2", "gross_area_m2", "volume_m3"]
LARGEST_SIZE = 1e7  # no wall is near it in m, m² or m³
_DISAGREEMENT = 0.15


class Unmeasured(Exception):
    """The wall lacks the quantity that its rate needs. The message says which."""


class Wall(NamedTuple):
    code: str | None
    type_name: str
    materials: str | None
    layer_thicknesses_m: str | None
    length_m: float | None
    width_m: float | None
    area_m2: float | None
    gross_area_m2: float | None
    openings_m2: str | None
    volume_m3: float | None
    counted: float  # the share that is left once overlaps are settled


def cells(column: pd.Series) -> list[Any]:
    """A column as Python values, with None for what is unknown."""
    values: list[Any] = column.to_numpy(dtype=object, na_value=None).tolist()
    return values


def wall_rows(walls: pd.DataFrame) -> list[Wall]:
    return list(map(Wall, *(cells(walls[field]) for field in Wall._fields)))


def exact(value: float) -> Decimal:
    """Nine decimals keep every real digit, and drop the noise of turning or converting a wall."""
    return Decimal(f"{value:.9f}")


def listed(text: str | None) -> list[float] | None:
    """The numbers in one of the wall table's lists, or None unless all of them are known."""
    if text is None:
        return None
    try:
        numbers = [float(part) for part in text.split(SEPARATOR)] if text else []
    except ValueError:
        return None
    return numbers if all(0 <= number < LARGEST_SIZE for number in numbers) else None


def measure(wall: Wall, basis: Basis, threshold: float | None = None) -> float:
    """The quantity in SI units, with openings up to the threshold left in where they are known."""
    if basis == "count":
        return 1.0
    if basis == "length":
        quantity = wall.length_m
    elif basis == "gross area":
        quantity = _gross_area(wall)
    else:
        quantity = wall.area_m2 if basis == "net area" else wall.volume_m3
    if quantity is None:
        raise Unmeasured(f"Its {basis} is unknown")
    if threshold:
        sizes = opening_sizes(wall, basis) or ()
        quantity += sum(size for size in sizes if round(size, 4) <= threshold)
    return quantity * wall.counted


def opening_sizes(wall: Wall, basis: Basis) -> list[float] | None:
    """What each opening takes from the quantity, or None where that is unknown."""
    if basis not in ("net area", "volume"):
        return []
    areas = listed(wall.openings_m2)
    if not areas or basis == "net area":
        return areas
    return None if wall.width_m is None else [area * wall.width_m for area in areas]


def _gross_area(wall: Wall) -> float | None:
    gross, net, openings = wall.gross_area_m2, wall.area_m2, listed(wall.openings_m2)
    if net is None:
        return gross
    # Some exporters repeat the net area as the gross one, although the wall has openings.
    if gross is not None and gross > net + (0.001 if openings else -0.001):
        return gross
    return None if openings is None else net + sum(openings)


def doubts(walls: pd.DataFrame) -> pd.Series:
    """The reader's note on each wall or, without one, what comparing its quantities shows."""
    expected_volume = walls.area_m2 * walls.width_m
    checks = {
        "The area exceeds length times height, as when a piece repeats the whole wall's area.": (
            walls.area_m2 > walls.length_m * walls.height_m * (1 + _DISAGREEMENT) + 0.05
        ),
        "Area times thickness disagrees with the volume.": (
            (expected_volume - walls.volume_m3).abs() > _DISAGREEMENT * expected_volume + 0.01
        ),
    }
    # A mesh agrees with itself, and a curtain wall is mostly air.
    is_stated = ~walls.is_curtain & ~walls.area_source.isin(["mesh", "scan"])
    notes = walls.notes
    for note, failed in checks.items():
        notes = notes.mask(failed & notes.isna() & is_stated, note)
    return notes
