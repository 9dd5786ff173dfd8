"""Pricing one wall at a time. A wall's cost depends on no other wall."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from models.costing.lineage import Lineage
from models.costing.matching import Layer, Matcher, NoRate
from models.costing.money import ZERO, as_money, rounded
from models.costing.quantities import Unmeasured, Wall, exact, listed, measure, opening_sizes
from models.costing.rates import DIMENSIONS, Basis, Rate, RateBook
from models.costing.terms import Terms
from models.costing.units import ONE, Unit, parse_unit
from models.walls import SEPARATOR

STATUSES = ("priced", "no rate", "unclassified", "unmeasured", "excluded")
NO_BOOK = "There is no rate book"
_ADJUSTED_RATE_STEP = Decimal("0.0001")


@dataclass(frozen=True, eq=False)
class Item:
    """A row of the rate book, ready to be charged on these terms."""

    row: int
    source: Rate
    unit: Unit
    basis: Basis
    threshold: float | None
    factor: Decimal
    divisor: Decimal  # takes an SI quantity to the item's unit
    rate: Decimal  # with waste and the index and region factors
    split: dict[str, Decimal]  # the parts of the rate, as weights


class Charge(NamedTuple):
    item: Item
    quantity: Decimal  # unrounded, in the item's unit


class Priced(NamedTuple):
    status: str
    reason: str | None = None
    charges: tuple[Charge, ...] = ()
    cost: Decimal | None = None  # unrounded
    openings_unknown: bool = False  # so a threshold could not be applied


Plan = list[tuple[Item, int | None]]  # items, each for a layer or for the whole wall


class Pricer:
    def __init__(self, book: RateBook | None, terms: Terms, lineage: Lineage) -> None:
        self._book = book
        self._terms = terms
        self._matcher = Matcher(book, lineage) if book else None
        self._items: dict[int, Item] = {}
        self._plans: dict[tuple[object, ...], Plan | str] = {}

    def price(self, wall: Wall) -> Priced:
        plan = self._plan(wall)
        if isinstance(plan, str):
            if wall.code is None:
                return Priced("unclassified", "It has no code")
            if wall.area_m2 is None:
                return Priced("unmeasured", "Its net area is unknown")
            return Priced("no rate", plan)
        try:
            charges = tuple([Charge(item, _quantity(wall, item, layer)) for item, layer in plan])
        except Unmeasured as missing:
            return Priced("unmeasured", str(missing))
        cost, openings_unknown = ZERO, False
        for item, quantity in charges:
            cost += quantity * item.rate
            if item.threshold and opening_sizes(wall, item.basis) is None:
                openings_unknown = True
        return Priced("priced", None, charges, cost, openings_unknown)

    def _plan(self, wall: Wall) -> Plan | str:
        """What to charge for walls like this one, or why nothing can be."""
        if self._book is None or self._matcher is None:
            return NO_BOOK
        thickness_mm = _millimetres(wall.width_m)
        key = (wall.code, wall.type_name, thickness_mm, wall.materials, wall.layer_thicknesses_m)
        if key not in self._plans:
            try:
                found = self._matcher.match(wall.code, wall.type_name, thickness_mm, _layers(wall))
                self._plans[key] = [(self._item(self._book, row), layer) for row, layer in found]
            except NoRate as reason:
                self._plans[key] = str(reason)
        return self._plans[key]

    def _item(self, book: RateBook, row: int) -> Item:
        if row not in self._items:
            self._items[row] = _prepare(row, book.with_price(book.rates[row]), self._terms)
        return self._items[row]


def needs_openings(book: RateBook | None, terms: Terms) -> bool:
    """Whether it is worth measuring the meshes of walls that state their net area."""
    if book is None:
        return False
    by_item = any(rate.basis == "gross area" or rate.openings_threshold for rate in book.rates)
    return by_item or bool(terms.openings_threshold_m2)


def adjusted_rate(source: Rate, terms: Terms) -> tuple[Decimal, dict[str, Decimal]]:
    """The rate with waste and factors, and the weights of its parts."""
    book_rate = source.rate or ZERO
    split = source.split
    split["unsplit"] = max(book_rate - sum(split.values()), ZERO)
    waste = (source.material_rate or ZERO) * (source.waste_percent or ZERO) / 100
    if waste:
        split["material"] += waste
    rate = (book_rate + waste) * terms.rate_factor
    return as_money(rate if rate == book_rate else rounded(rate, _ADJUSTED_RATE_STEP)), split


def _prepare(row: int, source: Rate, terms: Terms) -> Item:
    name = source.item or source.description or source.code or source.type_name or source.material
    if source.rate is None:
        raise NoRate(f"The item '{name}' has no rate yet")
    basis = source.measured_by
    if basis is None or source.mismatch():
        raise NoRate(f"The rate for '{name}' cannot be used: {source.mismatch()}")
    unit = parse_unit(source.unit)
    size = unit.size if unit.dimension == DIMENSIONS[basis] else ONE
    if source.factor_per:
        size = parse_unit(source.factor_per).size * parse_unit(source.factor_per).per
    threshold = source.openings_threshold
    if threshold is None and basis == "net area":
        threshold = terms.openings_threshold_m2
    limit = float(threshold) if threshold else None
    rate, split = adjusted_rate(source, terms)
    return Item(row, source, unit, basis, limit, source.factor or ONE, size * unit.per, rate, split)


def _quantity(wall: Wall, item: Item, layer: int | None) -> Decimal:
    if layer is not None and item.basis == "volume":
        thicknesses = _layer_thicknesses(wall)
        if thicknesses is None:
            raise Unmeasured("The thicknesses of its layers are unknown")
        thickness = thicknesses[layer]
        limit = item.threshold / thickness if item.threshold and thickness else None
        measured = measure(wall, "net area", limit) * thickness
    else:
        measured = measure(wall, item.basis, item.threshold)
    return exact(measured) * item.factor / item.divisor


def _layer_thicknesses(wall: Wall) -> list[float] | None:
    count = (wall.materials or "").count(SEPARATOR) + 1
    thicknesses = listed(wall.layer_thicknesses_m)
    if thicknesses and len(thicknesses) == count:
        return thicknesses
    return [wall.width_m] if count == 1 and wall.width_m is not None else None


def _layers(wall: Wall) -> list[Layer]:
    materials = wall.materials.split(SEPARATOR) if wall.materials else []
    thicknesses = _layer_thicknesses(wall)
    return [
        Layer(material, _millimetres(thicknesses[position]) if thicknesses else None)
        for position, material in enumerate(materials)
    ]


def _millimetres(metres: float | None) -> int | None:
    return None if metres is None else round(round(metres * 1000, 6))
