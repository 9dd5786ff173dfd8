"""An estimate laid out as tables. Every export takes its figures from here or from the summary."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

import pandas as pd

from models.costing.change import Change
from models.costing.estimate import Estimate
from models.costing.listing import MONEY_COLUMNS, WALL_COLUMNS, listed_walls, records
from models.costing.rates import SAMPLE_NOTICE, TRADES
from models.costing.summary import Json

Sheet = Literal["summary", "bill", "walls", "unpriced", "changes", "assumptions"]
SHEETS: tuple[Sheet, ...] = ("summary", "bill", "walls", "unpriced", "changes", "assumptions")
Cell = str | int | float | Decimal | None

_BILL_COLUMNS = (
    *("kind", "number", "code", "label", "item", "description", "basis", "factor", "walls"),
    *("quantity", "unit", "rate", "amount", "currency", "percent", "base", "book_rate"),
    *(*TRADES, "unsplit"),
)
_BASES = {
    "cost": "walls and lump sums",
    "subtotal": "everything above",
    "price": "the price, as a margin",
}


class Row(NamedTuple):
    cells: Sequence[Cell]
    is_heading: bool = False


def sheet_rows(sheet: Sheet, estimate: Estimate, change: Change | None) -> Iterator[Row]:
    facts = estimate.summary()
    match sheet:
        case "summary":
            yield from _summary(facts, estimate)
        case "bill":
            yield from _bill(facts, estimate)
        case "walls":
            yield from _walls(listed_walls(estimate))
            yield from _reconciliation(facts)
        case "unpriced":
            yield from _walls(estimate.walls.loc[estimate.walls.status != "priced", WALL_COLUMNS])
        case "changes":
            yield from _changes(change)
        case "assumptions":
            yield from _assumptions(facts, estimate)
    if facts["sample_rates"]:
        yield Row([SAMPLE_NOTICE], is_heading=True)


def _heading(*cells: str) -> Row:
    return Row(cells, is_heading=True)


def _money(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)


def addition_title(addition: Json) -> str:
    if addition["percent"] is None:
        return str(addition["name"])
    return f"{addition['name']}, {addition['percent']}% of {_BASES[addition['on']]}"


def _summary(facts: Json, estimate: Estimate) -> Iterator[Row]:
    yield _heading("Estimate of walls", facts["currency"] or "quantities only")
    if facts["total"] is not None:
        yield Row(["Priced walls", _money(facts["walls_total"])])
        for addition in facts["additions"]:
            yield Row([addition_title(addition), _money(addition["amount"])])
        yield Row(["Total", _money(facts["total"])], is_heading=True)
    if facts["budget"]:
        yield Row(["Budget", _money(facts["budget"]["amount"])])
        yield Row(["Left in the budget", _money(facts["budget"]["left"])])
    if facts["class_range"]:
        yield Row(["Range of the declared class", *map(_money, facts["class_range"])])
    yield Row(["Complete", "yes" if facts["complete"] else "no"])
    yield Row(["Net area (m²)", facts["area_m2"]])
    yield Row(["Of which priced (m²)", facts["priced_area_m2"]])
    yield from (Row([warning]) for warning in facts["warnings"])

    yield from (Row([]), _heading("Status", "Walls"))
    yield from (Row(count) for count in facts["statuses"].items())
    if facts["split"]:
        yield from (Row([]), _heading("Trade", "Amount"))
        yield from (Row([trade, _money(amount)]) for trade, amount in facts["split"].items())
    groups = {
        "Origin of the code": ("origin", facts["by_origin"]),
        "Code": ("code", facts["by_code"]),
        "Storey": ("storey", facts["by_storey"]),
        "Type": ("type_name", estimate.breakdown("type_name")),
    }
    for title, (column, rows) in groups.items():
        yield from (Row([]), _heading(title, "Amount", "Net area (m²)", "Walls", "Priced"))
        for row in rows:
            name = row.get("label") or row[column] or "(none)"
            yield Row([name, _money(row["amount"]), row["area_m2"], row["walls"], row["priced"]])


def _bill(facts: Json, estimate: Estimate) -> Iterator[Row]:
    """The amounts above the last row add up to it."""

    def row(values: Json) -> list[Cell]:
        currency = None if values.get("amount") is None else facts["currency"]
        return [(values | {"currency": currency}).get(column) for column in _BILL_COLUMNS]

    yield _heading(*_BILL_COLUMNS)
    for line in estimate.lines:
        kind = "unpriced" if line.amount is None else "priced"
        yield Row(row(dict(line) | line.split | {"kind": kind}))
    for addition in facts["additions"]:
        amounts = {name: _money(addition[name]) for name in ("amount", "base", "percent")}
        yield Row(row(addition | amounts | {"description": addition_title(addition)}))
    if facts["total"] is not None:
        title = "Total" if facts["complete"] else "Total (incomplete)"
        total = {"kind": "total", "description": title, "amount": _money(facts["total"])}
        yield Row(row(total), is_heading=True)


def _walls(walls: pd.DataFrame) -> Iterator[Row]:
    yield _heading(*walls.columns)
    for record in records(walls):
        yield Row([_money(v) if name in MONEY_COLUMNS else v for name, v in record.items()])


def _reconciliation(facts: Json) -> Iterator[Row]:
    """The rows that take the column of wall costs to the total."""
    if facts["total"] is None:
        return
    gap = [None] * (WALL_COLUMNS.index("cost") - 1)
    yield Row(["Rounding at the bill's lines", *gap, _money(facts["rounding"])])
    for addition in facts["additions"]:
        yield Row([addition_title(addition), *gap, _money(addition["amount"])])
    yield Row(["Total", *gap, _money(facts["total"])], is_heading=True)


def _changes(change: Change | None) -> Iterator[Row]:
    if change is None:
        yield Row(["There is no earlier estimate to compare with."])
        return
    yield _heading("Cause", "Amount", "Walls")
    yield Row(["Before", change.before])
    for cause in change.summary()["causes"]:
        yield Row([cause["cause"], _money(cause["amount"]), cause["walls"]])
    yield Row(["After", change.after], is_heading=True)
    yield Row(["Difference", change.difference])
    yield from (Row([change.one_line()]), Row([]))
    yield from _walls(change.walls)


def _assumptions(facts: Json, estimate: Estimate) -> Iterator[Row]:
    terms, overlaps = estimate.terms, facts["overlaps"]
    stated: Json = {
        "Scope": "Walls only, without existing work, demolition and unchosen design options.",
        "Area": "One face, net of openings, unless the line has another basis.",
        "Rounding": facts["rounding_rule"],
        "Estimate class": terms.estimate_class or "not declared",
        "Openings not deducted up to (m²)": terms.openings_threshold_m2,
        "Index factor": terms.index_factor,
        "Index": terms.index_note,
        "Region factor": terms.region_factor,
        "Region": terms.region_note,
        "Overlapping walls count": terms.overlaps,
        "Preferred in an overlap": ", ".join(terms.overlaps_prefer),
        "Overlapping area (m²)": overlaps["area_m2"],
        "Overlapping amount": _money(overlaps["amount"]),
        "Walls not checked for overlaps": overlaps["unchecked"],
    }
    for title, record in (("Rate book", facts["rate_book"]), ("Made from", facts["made_from"])):
        for name, value in (record or {}).items():
            shown = ("yes" if value else "no") if isinstance(value, bool) else value
            stated[f"{title}: {name.replace('_', ' ')}"] = shown
    yield _heading("Assumption", "Value")
    yield from (Row([name, value]) for name, value in stated.items() if value not in (None, ""))
    for gap in facts["not_priced"]:
        if gap["status"] == "excluded":
            yield Row([f"Walls left out. {gap['reason']}", gap["walls"]])
