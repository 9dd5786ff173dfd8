"""Rate books. One row holds a price, says which walls it is for, or does both."""

import hashlib
import re
from collections import defaultdict
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from models.costing.units import parse_unit

Basis = Literal["net area", "gross area", "volume", "length", "count"]
# 28.90 and 28.9 make the same book.
_TRIMMED = AfterValidator(lambda number: Decimal(f"{number.normalize():f}"))
Amount = Annotated[Decimal, Field(ge=0, lt=10**12), _TRIMMED]

DIMENSIONS: dict[Basis, str] = {
    "net area": "area",
    "gross area": "area",
    "volume": "volume",
    "length": "length",
    "count": "count",
}
_USUAL_BASES: dict[str | None, Basis] = {
    "area": "net area",
    "volume": "volume",
    "length": "length",
    "count": "count",
}
TRADES = ("labour", "material", "plant", "subcontract")
SAMPLE_NOTICE = "Invented sample rates, not real prices"
SAYS_SAMPLE = re.compile(
    r"invented|fictitious|\b(sample|demo|dummy)[ _-](rate|price)|^samples?$", re.I
)
# Lists round each part of a rate, so the parts may exceed it by this much.
_SPLIT_TOLERANCE = Decimal("0.02")


class Conditions(NamedTuple):
    """Which walls a rule is for. Rows with the same conditions make one build-up."""

    code: str
    type_name: str
    material: str
    min_thickness_mm: Decimal | None
    max_thickness_mm: Decimal | None
    per_layer: bool


def folded(text: str) -> str:
    """Names and codes match whatever their letter case and spacing."""
    return " ".join(text.casefold().split())


@lru_cache(maxsize=4096)  # a long book, and every wall, repeats a few codes
def code_key(code: str) -> str:
    """Undo only what cannot be another code: a decimal comma, and 211 written as 211.0."""
    code = folded(code)
    if re.fullmatch(r"\d+,\d+", code):
        code = code.replace(",", ".")
    return code[:-2] if re.fullmatch(r"\d{3,}\.0", code) else code


class Rate(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    code: str = ""
    type_name: str = ""
    material: str = ""
    min_thickness_mm: Amount | None = None
    max_thickness_mm: Amount | None = None
    per_layer: bool = False

    item: str = ""  # without a rate of its own, the row takes the price of this item
    description: str = ""
    unit: str = ""
    rate: Amount | None = None
    labour_rate: Amount | None = None
    material_rate: Amount | None = None
    plant_rate: Amount | None = None
    subcontract_rate: Amount | None = None
    waste_percent: Annotated[Decimal, Field(ge=0, le=100), _TRIMMED] | None = None

    basis: Basis | None = None
    factor: Annotated[Decimal, Field(gt=0, le=10**6), _TRIMMED] | None = None
    factor_per: str = ""  # the unit that a factor such as lb per CY is given for; else SI
    openings_threshold: Amount | None = None  # m², or m³ on the basis of volume

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        low, high = self.min_thickness_mm, self.max_thickness_mm
        if low is not None and high is not None and low > high:
            raise ValueError(f"the least thickness, {low}, is above the greatest, {high}")
        if self.rate is not None and not self.unit:
            raise ValueError("the rate has no unit")
        parts = sum(self.split.values())
        if self.rate is not None and parts > self.rate + _SPLIT_TOLERANCE:
            raise ValueError(f"the parts add up to {parts}, more than the rate of {self.rate}")
        if self.waste_percent and self.rate is not None and self.material_rate is None:
            raise ValueError("waste applies to material only, so it needs a material rate")
        return self

    @property
    def conditions(self) -> Conditions:
        names = (code_key(self.code), folded(self.type_name), folded(self.material))
        return Conditions(*names, self.min_thickness_mm, self.max_thickness_mm, self.per_layer)

    @property
    def is_rule(self) -> bool:
        limits = (self.min_thickness_mm, self.max_thickness_mm)
        return bool(self.code or self.type_name or self.material) or limits != (None, None)

    @property
    def is_lump_sum(self) -> bool:
        return not self.is_rule and parse_unit(self.unit).dimension == "sum"

    @property
    def split(self) -> dict[str, Decimal]:
        parts = (self.labour_rate, self.material_rate, self.plant_rate, self.subcontract_rate)
        return {trade: part for trade, part in zip(TRADES, parts, strict=True) if part}

    @property
    def measured_by(self) -> Basis | None:
        return self.basis or _USUAL_BASES.get(parse_unit(self.unit).dimension)

    def mismatch(self) -> str | None:
        """Why the basis does not give a quantity in this row's unit, if it does not."""
        basis, dimension = self.measured_by, parse_unit(self.unit).dimension
        if dimension == "sum":
            return "a lump sum prices no wall: leave its code empty to charge it once"
        if basis is None:
            return f"walls are not measured in '{self.unit}': give the row a basis and a factor"
        if self.factor_per and parse_unit(self.factor_per).dimension != DIMENSIONS[basis]:
            return f"the factor is per '{self.factor_per}', which is no unit of {basis}"
        if dimension != DIMENSIONS[basis] and self.factor is None:
            return f"'{self.unit}' is no unit of {basis}: change one of them, or give a factor"
        return None


class RateBook(BaseModel):
    """Immutable: other rates make another book, with another digest."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    currency: str = Field(pattern=r"^[A-Z]{3}$")
    rates: tuple[Rate, ...]
    price_date: date | None = None
    source: str = ""
    region: str = ""
    exchange: str = ""  # the dated rates at which rows in other currencies were converted
    includes_tax: bool = False
    includes_markups: bool = False
    sample: bool = False

    def __copy__(self) -> Self:
        """Without what is cached below, which `model_copy` would carry over to other rates."""
        return self.model_construct(**{name: getattr(self, name) for name in RateBook.model_fields})

    @property
    def is_sample(self) -> bool:
        return self.sample or bool(SAYS_SAMPLE.search(self.source))

    @cached_property
    def json_bytes(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.json_bytes).hexdigest()[:16]

    def describe(self) -> dict[str, object]:
        return {
            **self.model_dump(mode="json", exclude={"rates"}),
            "sample": self.is_sample,
            "items": len(self.rates),
            "digest": self.digest,
        }

    def prices_of(self, item: str) -> list[Rate]:
        """The priced rows that go by this number. In a published list it is their code."""
        return self._prices.get(code_key(item), [])

    @cached_property
    def _prices(self) -> dict[str, list[Rate]]:
        prices = defaultdict(list)
        for rate in self.rates:
            if rate.rate is not None:
                prices[code_key(rate.item or rate.code)].append(rate)
        return prices

    def with_price(self, rule: Rate) -> Rate:
        """A row as it is charged: one that only names an item takes that item's price."""
        if rule.rate is not None or not rule.item or not self.prices_of(rule.item):
            return rule
        item = self.prices_of(rule.item)[0]
        taken = {"unit", "rate", *(f"{trade}_rate" for trade in TRADES)}
        for field in ("description", "waste_percent", "basis", "factor", "factor_per"):
            if getattr(rule, field) in (None, ""):
                taken.add(field)
        return rule.model_copy(update={field: getattr(item, field) for field in taken})
