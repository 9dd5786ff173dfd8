"""What an estimate tells a forecaster, and when it must not be given to one."""

from typing import Any

from models.costing.estimate import Estimate

_SUMS = {
    "Wall area (m²)": "area_m2",
    "Wall length (m)": "length_m",
    "Wall volume (m³)": "volume_m3",
}
NAMES = ("Walls", "Storeys", *_SUMS)


def quantities(estimate: Estimate) -> dict[str, float | None]:
    """Of the walls that are priced. A sum is unknown if one of its parts is."""
    walls = estimate.walls[estimate.walls.status == "priced"]
    found: dict[str, float | None] = {
        "Walls": float(len(walls)),
        "Storeys": float(walls.storey.nunique()) or None,
    }
    for name, column in _SUMS.items():
        parts = walls[column] * walls.counted
        found[name] = None if parts.hasnans else round(float(parts.sum()), 3)
    return found


def unfit(summary: dict[str, Any], currency: str | None) -> str | None:
    """Why an estimate cannot stand beside those of a history in this currency."""
    if summary["total"] is None:
        return "Nothing is priced."
    if not summary["complete"]:
        return "The estimate is incomplete, so its total is not comparable with a final cost."
    if float(summary["total"]) <= 0:
        return "The estimate's total is not above zero."
    if currency not in (None, summary["currency"]):
        return f"The estimate is in {summary['currency']}, and the past projects in {currency}."
    return None
