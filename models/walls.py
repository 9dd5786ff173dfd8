"""The wall table: one row per placed wall, in SI units. Every reader makes one.

A missing value is unknown, never zero. Lists are text joined by `SEPARATOR`, so that the table
goes to CSV and Parquet as it is.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

SEPARATOR = "|"

SCHEMA = {
    # The authoring tool's id, stable between versions. Further placed copies end in #2, #3, ...
    "element_id": "str",
    "object_id": "str",  # what Speckle's viewer knows the wall by in this version
    "source_model": "str",  # the linked or federated file that holds the wall
    "type_name": "str",  # never missing: walls without one share the empty name
    "family": "str",
    "is_curtain": "bool",
    "storey": "str",
    "materials": "str",  # one per layer where layers are known, from the outside in
    "layer_thicknesses_m": "str",
    "function": "str",  # interior, exterior, foundation, retaining, soffit or core shaft
    "is_external": "boolean",
    "load_bearing": "boolean",
    "authored_code": "str",
    "out_of_scope": "str",  # existing, demolished or design option; missing for new work
    "length_m": "float64",
    "height_m": "float64",
    "width_m": "float64",
    "area_m2": "float64",  # one face, net of openings
    "gross_area_m2": "float64",  # one face with its openings, only where that can be shown
    "openings_m2": "str",  # the area of each; empty when there are known to be none
    "volume_m3": "float64",
    "area_source": "str",  # the property that gave the area, or "mesh" or "scan"
    # The centre and direction (0 to 180) of the smallest rectangle round the plan.
    "x_m": "float64",
    "y_m": "float64",
    "angle_deg": "float64",
    "base_z_m": "float64",
    "notes": "str",  # doubts about the quantities, in words
}


def wall_table(walls: pd.DataFrame | Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Give walls the declared columns and types, and each its own element id."""
    table = pd.DataFrame(walls).reset_index(drop=True).reindex(columns=list(SCHEMA))
    table["is_curtain"] = table.is_curtain.eq(True).fillna(False)
    table = table.astype(SCHEMA)
    table["type_name"] = table.type_name.fillna("")
    table["element_id"] = _number_copies(table.element_id)
    return table


def storeys(walls: pd.DataFrame) -> list[str]:
    """From the lowest up, else by their numbers. Walls without a storey share the empty name."""
    heights = walls.base_z_m.groupby(walls.storey.fillna("")).median()
    by_name = sorted(heights.index, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
    return list(heights[by_name].sort_values(kind="stable").index)


def _number_copies(ids: pd.Series) -> pd.Series:
    if ids.hasnans:
        ids = ids.fillna("row " + pd.Series(ids.index + 1).astype("str"))
    if ids.is_unique:
        return ids
    copy = ids.groupby(ids).cumcount() + 1
    return ids.where(copy == 1, ids + "#" + copy.astype("str"))
