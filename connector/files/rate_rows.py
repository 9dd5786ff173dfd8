"""From the cells of a price list to rates, with every wrong row reported."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import pandas as pd
from pydantic import ValidationError

from connector.files.headers import fold, split_unit
from connector.files.numbers import are_empty, are_numbers, decimal_marks, parse_decimals
from connector.files.rate_facts import read_yes
from connector.files.tables import total_rows
from models.costing.rates import TRADES, Rate, RateBook, folded
from models.costing.units import parse_unit
from models.errors import BadInput

PARTS = tuple(f"{trade}_rate" for trade in TRADES)
THICKNESSES = ("min_thickness_mm", "max_thickness_mm")
NUMBERS = ("rate", *PARTS, *THICKNESSES, "waste_percent", "factor", "openings_threshold")
_TEXTS = ("code", "type_name", "material", "item", "description", "unit", "factor_per")
_MILLIMETRES = {"": 1, "mm": 1, "cm": 10, "m": 1000, "in": Decimal("25.4"), "ft": Decimal("304.8")}
_MILLIMETRES |= dict.fromkeys(("inch", "inches"), _MILLIMETRES["in"])
_BASES = {
    **dict.fromkeys(("netarea", "net", "area"), "net area"),
    **dict.fromkeys(("grossarea", "gross"), "gross area"),
    **dict.fromkeys(("volume", "netvolume"), "volume"),
    **dict.fromkeys(("count", "number", "each"), "count"),
    "length": "length",
}


class Problem(NamedTuple):
    file: str
    row: int | None
    message: str

    def __str__(self) -> str:
        place = self.file if self.row is None else f"{self.file}, row {self.row}"
        return f"{place}: {self.message}."


class Row(NamedTuple):
    file: str
    number: int
    rate: Rate
    currency: str  # as typed
    price: str  # as typed, with any currency sign


@dataclass
class RowReader:
    table: pd.DataFrame
    columns: Mapping[str, str]
    decimal_mark: Literal[".", ","] | None
    problems: list[Problem] = field(default_factory=list)

    def rows(self) -> list[Row]:
        values = {name: self.cells(name).tolist() for name in (*_TEXTS, "basis", "per_layer")}
        values |= {name: self._numbers(name) for name in NUMBERS}
        typed = zip(self.cells("currency").tolist(), self.cells("rate").tolist(), strict=True)
        is_total = (total_rows(self.table) & (self.cells("unit") == "")).tolist()
        header_unit = self._unit_in_header()
        skipped = {problem.row for problem in self.problems}
        rows = []
        for position, (number, as_typed) in enumerate(zip(self.table.index, typed, strict=True)):
            if is_total[position] or number in skipped or None in skipped:
                continue
            given = {name: column[position] for name, column in values.items()}
            try:
                rate = _rate(given | {"unit": given["unit"] or header_unit})
            except ValueError as error:
                self._report(number, in_words(error))
                continue
            if rate:
                rows.append(Row(self.table.attrs["source"], number, rate, *as_typed))
        return rows

    def cells(self, name: str) -> pd.Series:
        if name in self.columns:
            return self.table[self.columns[name]]
        if name in THICKNESSES and "thickness" in self.columns:  # "200" or "100-150"
            ends = self.cells("thickness").str.split(r"(?<=\d)\s*(?:-|–|to)\s*", n=1, regex=True)
            return ends.str[0 if name == THICKNESSES[0] else -1].astype("str")
        return pd.Series("", index=self.table.index, dtype="str")

    def _numbers(self, name: str) -> list[Decimal | None]:
        cells = self.cells(name).copy()
        if not cells.ne("").any():
            return [None] * len(cells)
        header = str(cells.name)
        if name in THICKNESSES and not split_unit(header)[1]:
            cells = cells.str.replace(r"\s*mm$", "", regex=True)
        wrong = ~are_numbers(cells) & ~are_empty(cells)
        for number, cell in cells[wrong].items():
            self._report(number, f"'{cell[:80]}' in the column '{header}' is not a number")
        cells = cells.mask(wrong, "")
        cells.attrs = dict(self.table.attrs)
        try:
            self._apply_decimal_mark(cells)
            numbers = parse_decimals(cells)
        except BadInput as error:
            self._report(None, str(error).removeprefix(f"{cells.attrs['source']}, ").rstrip("."))
            return [None] * len(cells)
        if name == "waste_percent":
            self._check_waste(cells, numbers)
        scale = _MILLIMETRES.get(split_unit(header)[1].lower()) if name in THICKNESSES else 1
        if scale is None:
            raise BadInput(f"Give the column '{header}' in mm, cm, m, in or ft.")
        return [None if number is None else number * scale for number in numbers]

    def _apply_decimal_mark(self, cells: pd.Series) -> None:
        if self.decimal_mark and cells.name not in cells.attrs["stored_numbers"]:
            if decimal_marks(cells) == {".", ","} - {self.decimal_mark}:
                raise BadInput(f"the decimal mark of '{cells.name}' is not '{self.decimal_mark}'")
            cells.attrs["decimal_mark"] = self.decimal_mark

    def _check_waste(self, cells: pd.Series, numbers: pd.Series) -> None:
        """A spreadsheet stores 5% as 0.05."""
        for number, cell, waste in zip(cells.index, cells, numbers, strict=True):
            if waste and 0 < waste < Decimal("0.5") and "%" not in cell:
                percent = f"{(waste * 100).normalize():f}"
                self._report(number, f"a waste of {cell} may mean {percent}%: write {percent}")

    def _unit_in_header(self) -> str:
        """As in "Price per m2"."""
        found = re.search(r"(?:/|per[ _])\s*([^)\]]+)", self.columns.get("rate", ""))
        return found[1] if found and parse_unit(found[1]).dimension else ""

    def _report(self, number: int | None, message: str) -> None:
        self.problems.append(Problem(self.table.attrs["source"], number, message))


def _rate(given: dict[str, Any]) -> Rate | None:
    """The row as a rate, or None for a heading or a remark."""
    parts = [given[part] for part in PARTS if given[part] is not None]
    if given["rate"] is None and parts:
        given["rate"] = sum(parts)
    basis, per_layer = given.pop("basis"), given.pop("per_layer")
    fields = {name: value for name, value in given.items() if value is not None and value != ""}
    if "rate" not in fields and "unit" not in fields and "item" not in fields:
        return None
    if re.match(r"\d{4}-\d\d-\d\d", given["code"]):
        raise ValueError(
            f"a spreadsheet has turned the code into the date {given['code']}: "
            "format the column as text and type the code again"
        )
    if basis and fold(basis) not in _BASES:
        raise ValueError(f"'{basis}' is not net area, gross area, volume, length or count")
    if basis:
        fields["basis"] = _BASES[fold(basis)]
    rate = Rate(**fields, per_layer=bool(per_layer) and read_yes(per_layer))
    return rate if rate.is_rule or rate.rate is not None else None


def in_words(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    message = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{'.'.join(map(str, first['loc']))} {message}".strip()


def check_together(book: RateBook, rows: Sequence[Row]) -> list[Problem]:
    """What is wrong with rows in the light of the others."""
    problems = []
    first_seen: dict[tuple[object, ...], Row] = {}
    lists_items = any(rate.rate is None and rate.item for rate in book.rates)
    for row, rate in zip(rows, book.rates, strict=True):
        message = _fault(book, rate, lists_items)
        unit = parse_unit(rate.unit)
        names = (folded(rate.item), folded(rate.description), unit.dimension or unit.name)
        earlier = first_seen.setdefault((rate.conditions, *names, rate.measured_by), row)
        if earlier is not row and (rate.item or None not in (rate.rate, earlier.rate.rate)):
            message = (
                f"row {earlier.number} already prices '{rate.code or rate.type_name or rate.item}'."
                " Remove one of them or, to charge both, give each its own description"
            )
        if message:
            problems.append(Problem(row.file, row.number, message))
    return problems


def _fault(book: RateBook, rate: Rate, lists_items: bool) -> str | None:
    if rate.is_lump_sum:
        return None if rate.description or rate.item else "a lump sum needs a description"
    if not rate.is_rule and not (rate.item and lists_items):
        return "it has a rate but no code, type or material. Write * as the code for any wall"
    if rate.rate is None and rate.item:
        prices = {(price.rate, price.unit) for price in book.prices_of(rate.item)}
        if len(prices) > 1:
            return f"the item '{rate.item}' has more than one price"
        if not prices and not rate.unit:
            return f"it has no rate, and no other row prices the item '{rate.item}'"
    charged = book.with_price(rate)
    asked_for = charged is not rate or rate.basis or rate.factor_per
    return charged.mismatch() if asked_for and charged.unit else None
