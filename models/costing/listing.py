"""An estimate's walls as rows for people and programs: the drill-down, and the exports."""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pandas as pd

from models.costing.estimate import Estimate
from models.costing.money import plain, rounded
from models.costing.quantities import cells, exact
from models.costing.summary import Json
from models.errors import NotFound

WALL_COLUMNS = [
    "element_id",
    "object_id",
    "source_model",
    "type_name",
    "storey",
    "code",
    "label",
    "origin",
    "confidence",
    "status",
    "reason",
    "quantity",
    "unit",
    "cost",
    "band",
    "area_m2",
    "gross_area_m2",
    "volume_m3",
    "length_m",
    "area_source",
    "counted",
    "overlap_m2",
    "overlaps_with",
    "doubts",
]
VERDICT_COLUMNS = ["verdict", "offset_mm", "seen_m2", "open_m2"]  # only after a scan check
MONEY_COLUMNS = ("cost", "cost_before", "cost_after", "amount")


def listed_walls(estimate: Estimate) -> pd.DataFrame:
    scanned = [column for column in VERDICT_COLUMNS if column in estimate.walls]
    return estimate.walls[WALL_COLUMNS + scanned]


def select_walls(
    estimate: Estimate,
    *,
    line: int | None = None,
    equal: Mapping[str, str] | None = None,
    overlapping: bool = False,
    search: str = "",
) -> pd.DataFrame:
    """Walls by line or by their values, where the empty text stands for none."""
    walls = listed_walls(estimate) if line is None else _walls_of_line(estimate, line)
    keep = np.ones(len(walls), dtype=bool)
    for column, value in (equal or {}).items():
        keep &= walls[column].fillna("").eq(value).to_numpy()
    if overlapping:
        keep &= walls.overlap_m2.notna().to_numpy()
    if search:
        names = walls.type_name + "\n" + walls.element_id
        keep &= names.str.contains(search, case=False, regex=False).to_numpy()
    return walls if keep.all() else walls[keep]


def _walls_of_line(estimate: Estimate, number: int) -> pd.DataFrame:
    """With what each wall adds to this line, which is only part of its cost in a build-up."""
    if not 1 <= number <= len(estimate.lines):
        raise NotFound(f"The estimate has no line {number}.")
    charges = estimate.charges[estimate.charges.line == number]
    rate = estimate.lines[number - 1].rate
    quantities = charges.quantity.to_numpy()
    walls = listed_walls(estimate).iloc[charges.wall.to_numpy()]
    return walls.assign(line_quantity=quantities, amount=quantities * float(rate or Decimal("nan")))


def records(frame: pd.DataFrame) -> list[Json]:
    """Rows for JSON: money as decimal text, quantities to six decimals, unknown as null."""
    columns = []
    for name, column in frame.items():
        if name in MONEY_COLUMNS:
            columns.append([_money(value) for value in cells(column)])
        else:
            columns.append(cells(column.round(6) if column.dtype == float else column))
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _money(value: float | None) -> str | None:
    return None if value is None else plain(rounded(exact(value)))
