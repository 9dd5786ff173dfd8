"""What `wythe scan check` prints."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from cli.output import note, print_table, say
from connector.files.linked_data import InSpeckle
from models.costing.estimate import Estimate
from models.costing.listing import VERDICT_COLUMNS, records
from models.scanning.checked import scan_warnings, verdict_line

_LISTED = 30
_COLUMNS = ["element_id", "type_name", "storey", "code", "cost", *VERDICT_COLUMNS]


@dataclass(frozen=True)
class Checked:
    estimate: Estimate
    source: InSpeckle | None = None
    job_id: str | None = None
    version_id: str | None = None
    outcome: str | None = None  # of publishing, in words

    def to_json(self) -> dict[str, Any]:
        facts = self.estimate.summary()
        return {
            **{
                key: facts[key]
                for key in ("walls", "total", "currency", "complete", "sample_rates")
            },
            **facts["scan"],
            "elements": records(self.estimate.walls[_COLUMNS]),
            "job_id": self.job_id,
            "version_id": self.version_id,
            "message": self.outcome,
        }

    def show(self) -> None:
        facts = self.estimate.summary()
        scan = facts["scan"]
        say(
            "Aligned by {shift_m:,.3f} m and {turn_deg:.2f}°. Then {fit:.0%} of the scan's upright "
            "surface lies on the model, {residual_mm:.0f} mm off.".format(**scan["alignment"])
        )
        sums = [
            (
                row["verdict"],
                f"{row['walls']:,}",
                _number(row["area_m2"], 1),
                _number(row["amount"], 2),
            )
            for row in scan["by_verdict"]
        ]
        print_table(("Verdict", "Walls", "Area, m²", facts["currency"] or ""), sums)
        self._show_differences(scan["unmodelled"])
        say(verdict_line(facts) + ".")
        if self.outcome:
            say(self.outcome)
        for warning in (*scan_warnings(facts), *facts["warnings"]):
            note(warning)

    def _show_differences(self, unmodelled: list[dict[str, Any]]) -> None:
        walls = self.estimate.walls
        rows = [
            (
                wall["verdict"] + (f" {wall['offset_mm']:.0f} mm" if wall["offset_mm"] else ""),
                *(wall["storey"], wall["type_name"], wall["element_id"]),
            )
            for wall in records(walls.loc[walls.verdict.isin(["moved", "missing"]), _COLUMNS])
        ]
        place = "{length_m:.1f} m long, around x {x_m:.1f}, y {y_m:.1f}"
        rows += [("not modelled", wall["storey"], place.format(**wall), "") for wall in unmodelled]
        if rows:
            print_table(("Difference", "Level", "Wall", "Id"), rows[:_LISTED])
        if len(rows) > _LISTED:
            say(f"There are {len(rows) - _LISTED:,} more. --out and --json list them all.")


def _number(value: float | str | None, places: int) -> str:
    return "" if value is None else f"{Decimal(value):,.{places}f}"
