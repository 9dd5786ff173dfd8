"""The bill: one line per code and price item, then lump sums, mark-ups and VAT."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from models.costing.money import ZERO, as_money, rounded, share_out
from models.costing.pricing import Item, Priced, adjusted_rate
from models.costing.quantities import Wall, exact
from models.costing.rates import TRADES, RateBook
from models.costing.terms import Markup, Terms
from models.costing.units import ONE, parse_unit
from models.errors import BadInput

_LARGEST_TOTAL = 10**18
_SQUARE_METRE = parse_unit("m2")


class Line(BaseModel):
    """Quantity times rate is the amount. Walls without a price get a line with neither."""

    number: int
    code: str | None
    label: str | None
    item: str = ""
    description: str = ""
    basis: str = "net area"
    factor: Decimal = ONE
    walls: int
    quantity: Decimal
    unrounded_quantity: Decimal
    unit: str = "m2"
    book_rate: Decimal | None = None
    rate: Decimal | None = None
    amount: Decimal | None = None
    split: dict[str, Decimal] = {}


class Addition(BaseModel):
    kind: Literal["lump sum", "mark-up", "vat"]
    name: str
    percent: Decimal | None = None
    on: str | None = None
    base: Decimal | None = None
    amount: Decimal


@dataclass
class Entry:
    """A line while it is being added up: each wall's position and its quantity."""

    code: str | None
    item: Item | None
    quantities: dict[int, Decimal] = field(default_factory=lambda: defaultdict(Decimal))


def collect(walls: Sequence[Wall], priced: Sequence[Priced]) -> list[Entry]:
    entries: dict[tuple[str | None, Item | None], Entry] = {}
    for position, (wall, result) in enumerate(zip(walls, priced, strict=True)):
        charges: Sequence[tuple[Item | None, Decimal]] = result.charges
        if result.status in ("no rate", "unclassified") and wall.area_m2 is not None:
            charges = [(None, exact(wall.area_m2 * wall.counted))]
        for item, quantity in charges:
            if (wall.code, item) not in entries:
                entries[wall.code, item] = Entry(wall.code, item)
            entries[wall.code, item].quantities[position] += quantity
    return sorted(entries.values(), key=_bill_order)


def _bill_order(entry: Entry) -> tuple[bool, str, bool, int]:
    row = entry.item.row if entry.item else 0
    return entry.code is None, entry.code or "", entry.item is None, row


def extend(entry: Entry, number: int, label: str | None) -> Line:
    item = entry.item
    unrounded = rounded(sum(entry.quantities.values(), ZERO), Decimal("1e-9"))
    quantity = rounded(unrounded, (item.unit if item else _SQUARE_METRE).step)
    measured = {
        "number": number,
        "code": entry.code,
        "label": label,
        "walls": len(entry.quantities),
        "quantity": quantity,
        "unrounded_quantity": unrounded,
    }
    if item is None:
        return Line.model_validate(measured)
    amount = rounded(quantity * item.rate)
    weights = {part: weight for part, weight in item.split.items() if weight} or {"unsplit": ONE}
    price = {
        "item": item.source.item,
        "description": item.source.description or item.source.type_name or item.source.material,
        "basis": _basis_in_words(item),
        "factor": item.factor,
        "unit": item.unit.name,
        "book_rate": as_money(item.source.rate or ZERO),
        "rate": item.rate,
        "amount": amount,
        "split": dict(zip(weights, share_out(amount, list(weights.values())), strict=True)),
    }
    return Line.model_validate(measured | price)


def _basis_in_words(item: Item) -> str:
    if not item.threshold or item.basis not in ("net area", "volume"):
        return item.basis
    unit = "m³" if item.basis == "volume" else "m²"
    return f"{item.basis}, openings up to {item.threshold:g} {unit} not deducted"


def split_of(lines: Sequence[Line]) -> dict[str, Decimal]:
    totals = dict.fromkeys((*TRADES, "unsplit"), ZERO)
    for line in lines:
        for part, amount in line.split.items():
            totals[part] += amount
    return totals


def additions(walls_total: Decimal, book: RateBook, terms: Terms) -> list[Addition]:
    """What comes after the walls, in order."""
    added = _lump_sums(book, terms)
    cost = subtotal = walls_total + sum(line.amount for line in added)
    for markup in terms.markups:
        added.append(_mark_up(markup, cost, subtotal))
        subtotal += added[-1].amount
        if abs(subtotal) > _LARGEST_TOTAL:
            raise BadInput(f"The mark-up '{markup.name}' takes the total past any real sum.")
    if terms.vat_percent is not None and not book.includes_tax:
        percent = terms.vat_percent
        vat = rounded(subtotal * percent / 100)
        added.append(
            Addition(
                kind="vat", name="VAT", percent=percent, on="subtotal", base=subtotal, amount=vat
            )
        )
    return added


def _lump_sums(book: RateBook, terms: Terms) -> list[Addition]:
    sums = [
        (rate.description or rate.item, adjusted_rate(rate, terms)[0] * (rate.factor or ONE))
        for rate in book.rates
        if rate.rate is not None and rate.is_lump_sum
    ]
    sums += [(lump.name, lump.amount) for lump in terms.lump_sums]
    return [Addition(kind="lump sum", name=name, amount=rounded(amount)) for name, amount in sums]


def _mark_up(markup: Markup, cost: Decimal, subtotal: Decimal) -> Addition:
    base = cost if markup.on == "cost" else subtotal
    if markup.on == "price":
        base = rounded(subtotal * 100 / (100 - markup.percent))
    amount = rounded(base * markup.percent / 100)
    return Addition(
        kind="mark-up",
        name=markup.name,
        percent=markup.percent,
        on=markup.on,
        base=base,
        amount=amount,
    )
