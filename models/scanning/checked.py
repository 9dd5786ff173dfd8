"""The result of a scan check, and how it joins an estimate. It needs none of the scan extra."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import orjson
import pandas as pd

from models.costing.estimate import Estimate
from models.costing.listing import VERDICT_COLUMNS
from models.costing.money import ZERO, plain
from models.costing.quantities import cells

Json = dict[str, Any]

VERDICTS = ("present", "moved", "missing", "unseen", "unconfirmed")
IN_PLACE = ("present", "moved")
_PARTLY_OPEN = 0.2  # of what the scanner saw of a wall


@dataclass(frozen=True, eq=False)
class Check:
    walls: pd.DataFrame  # VERDICT_COLUMNS, by element id
    facts: Json  # points, stations, alignment, unmodelled, notes, and what names the scan

    @classmethod
    def of(cls, estimate: Estimate) -> "Check":
        walls = estimate.walls.set_index("element_id")
        return cls(walls[VERDICT_COLUMNS], estimate.summary()["scan"])


def is_checked(estimate: Estimate) -> bool:
    return "verdict" in estimate.walls


def with_verdicts(estimate: Estimate, check: Check) -> Estimate:
    """Its walls gain verdicts, and its summary `scan`, whose amounts add up to `walls_total`."""
    walls = estimate.walls.join(check.walls, on="element_id").fillna({"verdict": "unseen"})
    judged, facts = replace(estimate, walls=walls), estimate.summary()
    groups = {row["verdict"]: row for row in judged.breakdown("verdict")}
    counts = walls.verdict.value_counts()
    by_verdict: list[Json] = [
        {"verdict": verdict, "walls": int(counts[verdict])}
        | {key: groups.get(verdict, {}).get(key) for key in ("area_m2", "amount")}
        for verdict in VERDICTS
        if verdict in counts
    ]
    standing = [row["amount"] for row in by_verdict if row["verdict"] in IN_PLACE]
    in_place = sum((Decimal(amount) for amount in standing if amount), ZERO)
    facts["scan"] = check.facts | {
        "by_verdict": by_verdict,
        "in_place": None if facts["total"] is None else plain(in_place),
        "partly_open": int(is_partly_open(walls).sum()),
    }
    return replace(judged, summary_json=orjson.dumps(facts))


def is_partly_open(walls: pd.DataFrame) -> pd.Series:
    """Present, but half built or with an opening that the model lacks."""
    is_open = walls.open_m2 > (_PARTLY_OPEN * (walls.open_m2 + walls.seen_m2)).clip(lower=1)
    return is_open & (walls.verdict == "present")


def wall_results(estimate: Estimate, *, costs: bool) -> list[Json]:
    """`properties.Wythe` of each wall, with its verdict if it has one."""
    results = estimate.results(costs=costs)
    if is_checked(estimate):
        found = zip(cells(estimate.walls.verdict), cells(estimate.walls.offset_mm), strict=True)
        for result, (verdict, offset_mm) in zip(results, found, strict=True):
            result["Verdict"] = verdict
            if verdict == "moved":
                result["Moved mm"] = int(offset_mm)
    return results


def verdict_line(facts: Json, *, costs: bool = True) -> str:
    """From the summary of an estimate with verdicts."""
    scan = facts["scan"]
    counts = [f"{row['walls']:,} {row['verdict']}" for row in scan["by_verdict"]]
    if scan["unmodelled"]:
        counts.append(f"{len(scan['unmodelled']):,} not modelled")
    line = f"Walls in the scan: {', '.join(counts)}"
    if costs and scan["in_place"] is not None:
        invented = " (invented rates)" if facts["sample_rates"] else ""
        line += f". Work in place: {facts['currency']} {Decimal(scan['in_place']):,}{invented}"
    return line


def scan_warnings(facts: Json) -> list[str]:
    if (scan := facts.get("scan")) is None:
        return []
    if not scan["partly_open"]:
        return list(scan["notes"])
    partly = (
        f"Present walls that the scanner partly saw through: {scan['partly_open']:,}. They may be "
        "unfinished, and count in full as work in place."
    )
    return [partly, *scan["notes"]]
