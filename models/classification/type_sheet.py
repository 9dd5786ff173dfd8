"""The codes by wall type, as an architect enters them in the authoring tool."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from models.classification.decisions import Decision
from models.classification.systems import CodeSystem

COLUMNS = [
    "Type Name",
    "Assembly Code",
    "Description",
    "Origin",
    "Walls",
    "Code in Model",
    "To Do",
    "Decided By",
]


def type_sheet(
    walls: pd.DataFrame,
    codes: pd.DataFrame,
    queue: Sequence[Mapping[str, Any]],
    system: CodeSystem,
) -> pd.DataFrame:
    """A row per type and code. A type with several rows needs splitting, as Revit holds one."""
    types = {row["type_name"]: row for row in queue}
    coded = codes[["code", "origin"]].assign(name=walls.type_name, written=walls.authored_code)
    rows = []
    for (name, code), group in coded.groupby(["name", "code"]):
        origin = "predicted" if (group.origin == "predicted").any() else group.origin.iloc[0]
        written = ", ".join(sorted(group.written.dropna().unique()))
        title = system.label(code).removeprefix(code).strip()
        to_do = _to_do(types[name], origin)
        rows.append(
            (name, code, title, origin, len(group), written, to_do, types[name]["decided_by"])
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _to_do(wall_type: Mapping[str, Any], origin: str) -> str:
    if origin == "predicted":
        return "Review it first: this code is only predicted"
    if wall_type["applied"] or (origin == "authored" and len(wall_type["codes"]) == 1):
        return "Nothing"
    decision = wall_type["decision"] and Decision.from_json(wall_type["decision"])
    if decision and decision.split:
        return f"Duplicate the type, one for each code ({decision.split.describe()})"
    if len(wall_type["codes"]) > 1:
        return "Review it first: its walls have different codes"
    return "Enter the code"
