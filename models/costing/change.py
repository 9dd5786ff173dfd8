"""Why two estimates differ, in causes that add up to the difference exactly.

A wall that is priced in both goes from one to the other in three steps: its new size at the old
code and rates, then its new code, type or materials at the old rates, then the new rates.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from models.costing.estimate import Estimate
from models.costing.money import ZERO, plain, rounded
from models.costing.pricing import Pricer
from models.costing.quantities import cells, exact, wall_rows
from models.costing.rates import SAMPLE_NOTICE
from models.costing.summary import Json, count_of_walls

WALL_CAUSES = (
    "added",
    "removed",
    "resized",
    "reclassified",
    "repriced",
    "newly priced",
    "no longer priced",
)
MARKUPS = "mark-ups"  # with lump sums and VAT: all that comes after the walls
_IDENTITY = ["code", "type_name", "materials"]
_NOISE = 1e-6
# A publish looks partial when this share of the walls is gone and not replaced.
_LOST_SHARE = 0.3
_LOST_SHARE_WITH_A_GROUP = 0.05


@dataclass(frozen=True, eq=False)
class Change:
    before: Decimal | None
    after: Decimal | None
    currency: str | None
    difference: Decimal | None  # None without a total to go to, or between currencies
    causes: dict[str, Decimal]  # empty when there is no difference to explain
    counts: dict[str, int]  # walls per cause; one wall may be both resized and repriced
    area_difference_m2: float
    walls: pd.DataFrame  # one row per changed wall and cause, the largest amounts first
    partial_publish: str | None
    currency_changed: bool
    sample_rates: bool

    def one_line(self, *, costs: bool = True) -> str:
        if costs and self.difference is not None and any(self.causes.values()):
            parts = [f"{cause} {amount:+,}" for cause, amount in self.causes.items() if amount]
            line = f"{self.currency} {self.difference:+,}: {', '.join(parts)}"
            if self.sample_rates:
                line += f" ({SAMPLE_NOTICE.lower()})"
        else:
            shown = WALL_CAUSES if costs else WALL_CAUSES[:4]
            parts = [f"{self.counts[cause]:,} {cause}" for cause in shown if self.counts[cause]]
            line = f"Walls: {', '.join(parts)}" if parts else "No wall changed"
            if round(self.area_difference_m2, 1):
                line += f" ({self.area_difference_m2:+,.1f} m²)"
            if costs and self.currency_changed:
                line += ". The currency changed, so the totals are not compared"
        return f"{line}. {self.partial_publish}" if self.partial_publish else line

    def summary(self) -> Json:
        return {
            "before": plain(self.before),
            "after": plain(self.after),
            "currency": self.currency,
            "difference": plain(self.difference),
            "causes": [
                {"cause": c, "walls": self.counts.get(c), "amount": plain(self.causes.get(c))}
                for c in (*WALL_CAUSES, MARKUPS)
            ],
            "area_difference_m2": self.area_difference_m2,
            "partial_publish": self.partial_publish,
            "sample_rates": self.sample_rates,
            "one_line": self.one_line(),
        }


def compare(before: Estimate, after: Estimate) -> Change:
    """Match walls by the authoring tool's id. One that leaves the scope counts as removed."""
    old, new = before.summary(), after.summary()
    currency_changed = len({old["currency"], new["currency"]} - {None}) > 1
    walls = _changed_walls(before, after, with_money=not currency_changed)
    counts = dict.fromkeys(WALL_CAUSES, 0) | walls.cause.value_counts().to_dict()
    old_total, new_total = _decimal(old["total"]), _decimal(new["total"])
    difference, causes = None, {}
    if new_total is not None and not currency_changed:
        difference = new_total - (old_total or ZERO)
        of_walls = Decimal(new["walls_total"]) - (_decimal(old["walls_total"]) or ZERO)
        causes = _causes(walls, counts, of_walls) | {MARKUPS: difference - of_walls}
    return Change(
        before=old_total,
        after=new_total,
        currency=new["currency"] or old["currency"],
        difference=difference,
        causes=causes,
        counts=counts,
        area_difference_m2=round(new["area_m2"] - old["area_m2"], 3),
        walls=walls,
        partial_publish=_partial_publish(before.walls, after.walls),
        currency_changed=currency_changed,
        sample_rates=old["sample_rates"] or new["sample_rates"],
    )


def _decimal(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)


def _causes(walls: pd.DataFrame, counts: dict[str, int], total: Decimal) -> dict[str, Decimal]:
    """Round each cause, and give the largest what rounding the two bills' lines left over."""
    sums = walls.amount.groupby(walls.cause).sum()
    causes = {cause: rounded(exact(sums.get(cause, 0.0))) for cause in WALL_CAUSES}
    # Quantities that move between lines at one rate cost nothing, but may round differently.
    ties = ("reclassified", "resized", *WALL_CAUSES)
    largest = max(ties, key=lambda cause: (abs(causes[cause]), counts[cause] > 0))
    if not causes[largest] and not counts[largest]:
        largest = "repriced"
    causes[largest] += total - sum(causes.values())
    return causes


def _changed_walls(before: Estimate, after: Estimate, *, with_money: bool) -> pd.DataFrame:
    old = before.walls[before.walls.status != "excluded"]
    new = after.walls[after.walls.status != "excluded"]
    earlier = _keys(old).get_indexer(_keys(new))
    is_gone = np.ones(len(old), dtype=bool)
    is_gone[earlier[earlier >= 0]] = False
    was, now = old.iloc[earlier[earlier >= 0]], new[earlier >= 0]

    # Per cause: positions in the earlier and the later estimate (-1 for none), and the money.
    added, gone = new.unrounded_cost[earlier < 0], old.unrounded_cost[is_gone]
    found = {
        "added": (np.full(len(added), -1), added.index, added.to_numpy()),
        "removed": (gone.index, np.full(len(gone), -1), -gone.to_numpy()),
    }
    for cause, (changed, money) in _steps(before, after, was, now, with_money).items():
        found[cause] = (was.index[changed], now.index[changed], money[changed])
    old_rows, new_rows, amounts = map(np.concatenate, zip(*found.values(), strict=True))
    causes = np.repeat(list(found), [len(money) for _, _, money in found.values()])
    walls = _side_by_side(before.walls, old_rows, after.walls, new_rows)
    walls = walls.assign(cause=causes, amount=amounts if with_money else np.nan)
    return walls.sort_values("amount", key=np.abs, ascending=False, kind="stable")


def _keys(walls: pd.DataFrame) -> pd.Index:
    """A schedule may have no ids. Its row numbers shift, so its walls are known by their looks."""
    if not walls.element_id.str.startswith("row ").all():
        return pd.Index(walls.element_id)
    looks = walls.type_name + "|" + walls.storey.fillna("")
    looks += "|" + walls.area_m2.round(3).astype("str").fillna("")
    return pd.Index(looks + "|" + looks.groupby(looks).cumcount().astype("str"))


def _steps(
    before: Estimate, after: Estimate, was: pd.DataFrame, now: pd.DataFrame, with_money: bool
) -> dict[str, tuple[Any, Any]]:
    """Per cause, which of the walls that are in both estimates it touches, and by how much."""
    start, end = was.unrounded_cost.to_numpy(), now.unrounded_cost.to_numpy()
    both = ~np.isnan(start) & ~np.isnan(end) & with_money
    renamed = np.any([_differs(was[name], now[name]) for name in _IDENTITY], axis=0)
    resized = np.any([_differs(was[name], now[name]) for name in ("area_m2", "counted")], axis=0)

    at_old_rates = end.copy()
    same_book = before.book_json == after.book_json
    if not same_book or _rate_terms(before) != _rate_terms(after):
        at_old_rates[both] = _reprice(before, after, now[both])
        # Where the old book cannot price the wall as it is now, one cause takes the whole step.
        at_old_rates = np.where(np.isnan(at_old_rates), np.where(renamed, end, start), at_old_rates)
    at_old_code = at_old_rates.copy()
    moved = both & renamed
    if moved.any():
        at_old_code[moved] = _reprice(before, after, _with_old_identity(was[moved], now[moved]))
        at_old_code = np.where(np.isnan(at_old_code), start, at_old_code)

    resizing = np.where(both, at_old_code - start, np.nan)
    repricing = np.where(both, end - at_old_rates, np.nan)
    return {
        "resized": (resized | (np.abs(resizing) > _NOISE), resizing),
        "reclassified": (renamed, np.where(both, at_old_rates - at_old_code, np.nan)),
        "repriced": (np.abs(repricing) > _NOISE, repricing),
        "newly priced": (np.isnan(start) & ~np.isnan(end), end),
        "no longer priced": (~np.isnan(start) & np.isnan(end), -start),
    }


def _differs(was: pd.Series, now: pd.Series) -> Any:
    if was.dtype == float:
        return np.abs(was.to_numpy() - now.to_numpy()) > 1e-4  # unknown sizes do not differ
    return np.asarray(was.fillna("").array != now.fillna("").array)


def _rate_terms(estimate: Estimate) -> tuple[Decimal, Decimal | None]:
    return estimate.terms.rate_factor, estimate.terms.openings_threshold_m2


def _with_old_identity(was: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """Today's face on the earlier build-up. Another type's thickness is part of that change."""
    was = was.set_axis(now.index)
    rebuilt = _differs(was.type_name, now.type_name) | _differs(was.materials, now.materials)
    build_up = {
        "width_m": was.width_m,
        "layer_thicknesses_m": was.layer_thicknesses_m,
        "volume_m3": was.volume_m3 * now.area_m2 / was.area_m2.where(was.area_m2 > 0),
    }
    earlier = {name: now[name].mask(rebuilt, values) for name, values in build_up.items()}
    return now.assign(**{name: was[name] for name in _IDENTITY}, **earlier)


def _reprice(before: Estimate, after: Estimate, walls: pd.DataFrame) -> Any:
    """What walls cost at the earlier estimate's rates."""
    pricer = Pricer(before.book, before.terms, {**after.lineage, **before.lineage})
    return np.array([pricer.price(wall).cost for wall in wall_rows(walls)], dtype=float)


def _side_by_side(old: pd.DataFrame, old_rows: Any, new: pd.DataFrame, new_rows: Any) -> Any:
    columns: dict[str, pd.Series] = {}
    for name in ("element_id", "object_id", "type_name", "storey", "code", "area_m2", "cost"):
        was = pd.Series(old[name].array.take(old_rows, allow_fill=True))
        now = pd.Series(new[name].array.take(new_rows, allow_fill=True))
        if name in ("code", "area_m2", "cost"):
            columns |= {f"{name}_before": was, f"{name}_after": now}
        else:
            columns[name] = now.where(new_rows >= 0, was)
    return pd.DataFrame(columns)


def _partial_publish(old: pd.DataFrame, new: pd.DataFrame) -> str | None:
    """Count what was sent, excluded walls too: leaving a wall out by decision loses nothing."""
    lost = len(old) - len(new)
    if lost < max(_LOST_SHARE_WITH_A_GROUP * len(old), 2 if len(new) else 1):
        return None
    vanished = [
        name
        for column in ("source_model", "storey")
        for name in sorted(set(cells(old[column])) - set(cells(new[column])) - {None})
        if old[column].eq(name).sum() >= _LOST_SHARE_WITH_A_GROUP * len(old)
    ]
    if lost < _LOST_SHARE * len(old) and not vanished:
        return None
    where = f", and none is left in {', '.join(vanished[:3])}" if vanished else ""
    return (
        "This looks like a partial publish rather than a saving: "
        f"{count_of_walls(lost)} fewer than the {len(old):,} before{where}"
    )
