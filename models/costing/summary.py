"""An estimate in brief: its totals, how much of the model they cover, and what is in doubt."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from models.costing.bill import Line, additions, split_of
from models.costing.money import ZERO, plain, rounded, share_out
from models.costing.overlaps import Overlaps
from models.costing.pricing import NO_BOOK, STATUSES
from models.costing.quantities import cells, exact
from models.costing.rates import SAMPLE_NOTICE, RateBook
from models.costing.terms import Terms
from models.walls import storeys

Json = dict[str, Any]
_LISTED = 50  # reasons and pairs of types; the walls themselves hold the rest


def totals(walls: pd.DataFrame, lines: Sequence[Line], book: RateBook | None, terms: Terms) -> Json:
    amounts = [line.amount for line in lines if line.amount is not None]
    if book is None or not amounts:
        unknown = ("total", "walls_total", "total_before_vat", "rounding", "budget", "class_range")
        return {**dict.fromkeys(unknown), "additions": [], "split": {}}
    walls_total = sum(amounts, ZERO)
    added = additions(walls_total, book, terms)
    total = walls_total + sum(line.amount for line in added)
    wall_costs = Decimal(sum(map(int, (walls.cost.dropna() * 100).round().tolist()))) / 100
    return {
        "total": plain(total),
        "walls_total": plain(walls_total),
        "total_before_vat": plain(total - sum(line.amount for line in added if line.kind == "vat")),
        # The walls' own rounded costs plus this make walls_total.
        "rounding": plain(rounded(walls_total - wall_costs)),
        "additions": [line.model_dump(mode="json") for line in added],
        "split": {part: plain(amount) for part, amount in split_of(lines).items()},
        "budget": _budget(total, terms.budget),
        "class_range": [
            plain(rounded(total * (100 + side) / 100)) for side in terms.class_range_percent or ()
        ]
        or None,
    }


def _budget(total: Decimal, budget: Decimal | None) -> Json | None:
    if budget is None:
        return None
    return {"amount": plain(rounded(budget)), "left": plain(budget - total), "over": total > budget}


def coverage(walls: pd.DataFrame) -> Json:
    status = walls.status.to_numpy(dtype=object)
    area = _counted_area(walls)
    whole, priced = np.nansum(area), np.nansum(area[status == "priced"])
    reasons = Counter(zip(status.tolist(), cells(walls.reason), strict=True))
    counts = Counter(status.tolist())
    return {
        "statuses": {name: counts[name] for name in STATUSES},
        "area_m2": round(float(whole), 3),
        "priced_area_m2": round(float(priced), 3),
        "priced_share": round(float(priced / whole), 4) if whole else None,
        "not_priced": [
            {"status": name, "reason": reason, "walls": count}
            for (name, reason), count in reasons.most_common(_LISTED)
            if name != "priced"
        ],
    }


def _counted_area(walls: pd.DataFrame) -> Any:
    return np.where(walls.status == "excluded", np.nan, walls.area_m2 * walls.counted)


def breakdown(
    walls: pd.DataFrame, charges: pd.DataFrame, lines: Sequence[Line], column: str
) -> list[Json]:
    """Walls, area and money by one column. Each line is shared out, so the money is the bill's."""
    group, names = pd.factorize(walls[column], sort=True, use_na_sentinel=False)
    status, area = walls.status.to_numpy(dtype=object), _counted_area(walls)
    size = len(names)
    counts = np.bincount(group, status != "excluded", size)
    priced = np.bincount(group, status == "priced", size)
    measured = np.bincount(group, ~np.isnan(area), size)
    areas = np.bincount(group, np.nan_to_num(area), size)
    amounts = _shares(group, size, charges, lines)
    rows = [
        {
            column: name,
            "walls": int(counts[position]),
            "priced": int(priced[position]),
            "area_m2": round(float(areas[position]), 3) if measured[position] else None,
            "amount": plain(amounts.get(position)),
        }
        for position, name in enumerate(cells(pd.Series(names)))
        if counts[position]
    ]
    if column == "storey":
        order = {name: position for position, name in enumerate(storeys(walls)) if name}
        rows.sort(key=lambda row: order.get(row[column], size))
    return rows


def _shares(
    group: Any, size: int, charges: pd.DataFrame, lines: Sequence[Line]
) -> dict[int, Decimal]:
    keys = charges.line.to_numpy() * size + group[charges.wall.to_numpy()]
    found, inverse = np.unique(keys, return_inverse=True)
    quantities = np.bincount(inverse, charges.quantity.to_numpy(), len(found))
    weights: dict[int, dict[int, Decimal]] = defaultdict(dict)
    for key, quantity in zip(found.tolist(), quantities.tolist(), strict=True):
        weights[key // size][key % size] = exact(quantity)
    amounts: dict[int, Decimal] = defaultdict(lambda: ZERO)
    for number, parts in weights.items():
        amount = lines[number - 1].amount
        if amount is not None:
            for position, share in zip(parts, share_out(amount, list(parts.values())), strict=True):
                amounts[position] += share
    return amounts


def overlap_report(walls: pd.DataFrame, found: Overlaps, money: Any, terms: Terms) -> Json:
    """The area and money that are there twice, in all and by pair of types."""
    doubled = np.flatnonzero(found.share)
    area = (walls.area_m2.to_numpy() * found.share)[doubled]
    types = walls.type_name.to_numpy(dtype=object)
    pairs = defaultdict(list)
    for position, pair in enumerate(zip(types[doubled], types[found.keeper[doubled]], strict=True)):
        pairs[tuple(sorted(pair))].append(position)

    def figures(positions: Any) -> Json:
        amounts = money[doubled[positions]]
        known = amounts[~np.isnan(amounts)]
        return {
            "walls": len(amounts),
            "area_m2": round(float(area[positions].sum()), 3),
            "amount": plain(rounded(exact(known.sum()))) if len(known) else None,
        }

    largest = sorted(pairs, key=lambda pair: -area[pairs[pair]].sum())[:_LISTED]
    return {
        **figures(slice(None)),
        "decision": terms.overlaps,
        "open": terms.overlaps == "undecided" and (found.crowded or len(doubled) > 0),
        "unchecked": found.unchecked,
        "pairs": [{"types": list(pair), **figures(pairs[pair])} for pair in largest],
    }


def warnings(summary: Json, book: RateBook | None, terms: Terms) -> list[str]:
    """What the person who signs should read first."""
    said = [f"{SAMPLE_NOTICE}."] if summary["sample_rates"] else []
    said += [
        f"{count_of_walls(gap['walls'])} not priced ({gap['status']}). {gap['reason']}."
        for gap in summary["not_priced"]
        if gap["status"] != "excluded" and gap["reason"] != NO_BOOK
    ]
    if summary["overlaps"]["open"]:
        said.append(_overlap_warning(summary["overlaps"], summary["currency"]))
    if summary["openings_unknown"]:
        count = count_of_walls(summary["openings_unknown"])
        said.append(f"The openings threshold was not applied to {count}: openings are unknown.")
    if summary["doubted"]:
        said.append(f"The quantities of {count_of_walls(summary['doubted'])} carry a note.")
    if book and book.includes_tax and terms.vat_percent:
        said.append("VAT was not added, since the rates already include tax.")
    if book and book.includes_markups and terms.markups:
        said.append("The rates already include mark-ups. Check that none is charged twice.")
    if summary["budget"] and summary["budget"]["over"]:
        excess = -Decimal(summary["budget"]["left"])
        said.append(f"The total is {summary['currency']} {excess:,} over the budget.")
    return said


def _overlap_warning(overlaps: Json, currency: str | None) -> str:
    if not overlaps["walls"]:
        return "Too many walls stand in one place to check them for overlaps."
    money = f" ({currency} {Decimal(overlaps['amount']):,})" if overlaps["amount"] else ""
    return (
        f"{overlaps['area_m2']:,.1f} m² of {count_of_walls(overlaps['walls'])}{money} overlap "
        "other walls, and count twice until it is decided which count."
    )


def count_of_walls(count: int) -> str:
    return "1 wall" if count == 1 else f"{count:,} walls"
