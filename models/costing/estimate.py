"""From walls and codes to an estimate, which holds all that is needed to make it again."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from models.classification.systems import CodeSystem
from models.costing import bill, summary
from models.costing.bill import Line
from models.costing.lineage import Lineage, lineage_of
from models.costing.money import ROUNDING_RULE, cost_band, rounded
from models.costing.overlaps import Overlaps, find_overlaps
from models.costing.pricing import Priced, Pricer
from models.costing.quantities import LARGEST_SIZE, SIZES, Wall, cells, doubts, wall_rows
from models.costing.rates import SAMPLE_NOTICE, RateBook
from models.costing.summary import Json, count_of_walls
from models.costing.terms import Terms
from models.walls import SCHEMA

CODE_COLUMNS = {
    "code": "str",
    "label": "str",
    "origin": "str",
    "confidence": "float64",
    "excluded": "str",
}
NO_TERMS = Terms()
_WHOLLY_COVERED = 0.98
_LINES = TypeAdapter(list[Line])


@dataclass(frozen=True, eq=False)
class Estimate:
    # The wall table with its codes, and per wall: status, reason, quantity, unit, cost,
    # unrounded_cost, band, counted, overlap_m2, overlaps_with and doubts.
    walls: pd.DataFrame
    lines: list[Line]
    charges: pd.DataFrame  # line (its number), wall (its position) and quantity
    terms: Terms
    lineage: Lineage
    book_json: bytes  # parsed only when asked for: reading an estimate seldom needs it
    summary_json: bytes

    @cached_property
    def book(self) -> RateBook | None:
        return _parsed_book(self.book_json) if self.book_json else None

    @property
    def codes(self) -> pd.DataFrame:
        """The classifier's columns, as they were given."""
        return self.walls.loc[:, "code":"counted"].drop(columns="counted")

    def summary(self) -> Json:
        facts: Json = orjson.loads(self.summary_json)
        return facts

    def breakdown(self, column: str) -> list[Json]:
        return summary.breakdown(self.walls, self.charges, self.lines, column)

    def one_line(self, *, costs: bool = True) -> str:
        return headline(self.summary(), costs=costs)

    def results(self, *, costs: bool = True) -> list[Json]:
        """`properties.Wythe` of each wall, in the wall table's order."""
        facts, walls = self.summary(), self.walls
        columns = {
            "Code": walls.code,
            "Label": walls.label,
            "Origin": walls.origin,
            "Confidence": walls.confidence.round(2).where(walls.origin == "predicted"),
            "Quantity": walls.quantity.round(3),
            "Unit": walls.unit,
            "Status": walls.status,
        }
        if costs:
            columns |= {"Cost": walls.cost, "Cost Band": walls.band}
        with_cost = {"Currency": facts["currency"]}
        if facts["sample_rates"]:
            with_cost["Rates"] = SAMPLE_NOTICE
        results = []
        for row in zip(*map(cells, columns.values()), strict=True):
            result = {key: cell for key, cell in zip(columns, row, strict=True) if cell is not None}
            results.append(result | with_cost if "Cost" in result else result)
        return results

    def repeat(self) -> "Estimate":
        """Work the estimate out again from nothing but what it holds."""
        made_from = self.summary()["made_from"]
        return _estimate(self.walls, self.codes, self.book, self.terms, self.lineage, made_from)

    def to_bytes(self) -> bytes:
        stored = io.BytesIO()
        with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("summary.json", self.summary_json)
            archive.writestr("lines.json", _LINES.dump_json(self.lines))
            archive.writestr("terms.json", self.terms.model_dump_json())
            archive.writestr("lineage.json", orjson.dumps(self.lineage))
            archive.writestr("book.json", self.book_json)
            archive.writestr("walls.arrow", _pack(self.walls), zipfile.ZIP_STORED)
            archive.writestr("charges.arrow", _pack(self.charges), zipfile.ZIP_STORED)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Estimate":
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            return cls(
                walls=_unpack(archive.read("walls.arrow")),
                lines=_LINES.validate_json(archive.read("lines.json")),
                charges=_unpack(archive.read("charges.arrow")),
                terms=Terms.model_validate_json(archive.read("terms.json")),
                lineage=orjson.loads(archive.read("lineage.json")),
                book_json=archive.read("book.json"),
                summary_json=archive.read("summary.json"),
            )


@lru_cache(maxsize=2)  # a model's estimates mostly share one book
def _parsed_book(book_json: bytes) -> RateBook:
    return RateBook.model_validate_json(book_json)


def _pack(frame: pd.DataFrame) -> bytes:
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    packed = io.BytesIO()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(packed, table.schema, options=options) as writer:
        writer.write_table(table)
    return packed.getvalue()


def _unpack(packed: bytes) -> pd.DataFrame:
    return pa.ipc.open_stream(packed).read_all().to_pandas(use_threads=False)


def headline(facts: Json, *, costs: bool = True) -> str:
    """A summary in one line."""
    size = f"{count_of_walls(facts['walls'])}, {facts['area_m2']:,.1f} m²"
    if not costs or facts["total"] is None:
        return size
    remarks = [] if facts["complete"] else ["incomplete"]
    if facts["budget"] and facts["budget"]["over"]:
        remarks.append("over budget")
    if facts["sample_rates"]:
        remarks.append(SAMPLE_NOTICE.lower())
    total = f"{size}, {facts['currency']} {Decimal(facts['total']):,}"
    return f"{total} ({'; '.join(remarks)})" if remarks else total


def estimate(
    walls: pd.DataFrame,
    codes: pd.DataFrame,
    book: RateBook | None,
    terms: Terms = NO_TERMS,
    system: CodeSystem | None = None,
    *,
    made_from: Mapping[str, str | None] | None = None,
) -> Estimate:
    """Price the walls. `made_from` names the version, classifier and whatever else is on record."""
    lineage = lineage_of(codes.code.dropna().unique(), system, book) if system else {}
    record = {"system": system.name if system else None, **(made_from or {})}
    return _estimate(walls, codes, book, terms, lineage, record)


def _estimate(
    walls: pd.DataFrame,
    codes: pd.DataFrame,
    book: RateBook | None,
    terms: Terms,
    lineage: Lineage,
    made_from: Mapping[str, str | None],
) -> Estimate:
    table = _join(walls, codes)
    left_out = table.excluded.fillna("Out of scope: " + table.out_of_scope)
    overlaps = find_overlaps(table, left_out.isna().to_numpy(), terms.overlaps_prefer)
    table["counted"] = 1.0
    if terms.overlaps == "once":
        table["counted"] = np.where(overlaps.share < _WHOLLY_COVERED, 1 - overlaps.share, 0.0)
        left_out = left_out.mask(table.counted == 0, "Modelled twice: another wall counts instead")

    pricer, rows = Pricer(book, terms, lineage), wall_rows(table)
    priced = [
        pricer.price(wall) if reason is None else Priced("excluded", reason)
        for wall, reason in zip(rows, cells(left_out), strict=True)
    ]
    table = pd.concat([table, _wall_results(table, rows, priced, overlaps)], axis=1)
    entries = bill.collect(rows, priced)
    labels = dict(zip(cells(table.code), cells(table.label), strict=True))
    lines = [bill.extend(entry, n, labels[entry.code]) for n, entry in enumerate(entries, 1)]
    charges = _charges(entries)

    facts = _summarise(table, charges, lines, book, terms)
    doubled_money = _doubled_money(table, rows, overlaps, pricer)
    facts["overlaps"] = summary.overlap_report(table, overlaps, doubled_money, terms)
    facts["complete"] &= not facts["overlaps"]["open"]
    facts["openings_unknown"] = sum(result.openings_unknown for result in priced)
    facts["warnings"] = summary.warnings(facts, book, terms)
    facts["made_from"] = dict(made_from)
    book_json = book.json_bytes if book else b""
    return Estimate(table, lines, charges, terms, lineage, book_json, orjson.dumps(facts))


def _join(walls: pd.DataFrame, codes: pd.DataFrame) -> pd.DataFrame:
    columns = list(dict.fromkeys([*CODE_COLUMNS, *codes.columns]))
    coded = codes.reindex(columns=columns).astype(CODE_COLUMNS)
    table = pd.concat([walls[list(SCHEMA)], coded], axis=1).reset_index(drop=True)
    sizes = table[SIZES].to_numpy()
    table[SIZES] = np.where((sizes >= 0) & (sizes < LARGEST_SIZE), sizes, np.nan)
    return table


def _wall_results(
    table: pd.DataFrame, rows: Sequence[Wall], priced: Sequence[Priced], overlaps: Overlaps
) -> pd.DataFrame:
    measured = [_main_quantity(wall, result) for wall, result in zip(rows, priced, strict=True)]
    costs = [None if result.cost is None else float(rounded(result.cost)) for result in priced]
    ids = table.element_id.to_numpy(dtype=object)
    texts = {
        "status": [result.status for result in priced],
        "reason": [result.reason for result in priced],
        "unit": [unit for _, unit in measured],
        "band": [None if cost is None else cost_band(cost) for cost in costs],
        "overlaps_with": np.where(overlaps.keeper >= 0, ids[overlaps.keeper], None),
    }
    numbers = {
        "quantity": [quantity for quantity, _ in measured],
        "cost": costs,
        "unrounded_cost": [result.cost for result in priced],
        "overlap_m2": np.where(overlaps.share > 0, overlaps.share * table.area_m2, np.nan),
    }
    return pd.DataFrame(
        {name: pd.array(values, dtype="str") for name, values in texts.items()}
        | {name: np.array(values, dtype=float) for name, values in numbers.items()}
        | {"doubts": doubts(table)}
    )


def _main_quantity(wall: Wall, result: Priced) -> tuple[float | None, str | None]:
    """The first quantity charged without a factor, or else the first; unpriced, the net area."""
    for item, quantity in result.charges:
        if item.factor == 1:
            return float(quantity), item.unit.name
    if result.charges:
        item, quantity = result.charges[0]
        return float(quantity), item.unit.name
    if wall.area_m2 is None or result.status == "unmeasured":
        return None, None
    return wall.area_m2 * (wall.counted or 1), "m2"


def _charges(entries: Sequence[bill.Entry]) -> pd.DataFrame:
    sizes = [len(entry.quantities) for entry in entries]
    positions = [position for entry in entries for position in entry.quantities]
    quantities = [quantity for entry in entries for quantity in entry.quantities.values()]
    return pd.DataFrame(
        {
            "line": np.repeat(np.arange(1, len(entries) + 1), np.array(sizes, dtype=np.int64)),
            "wall": np.array(positions, dtype=np.int64),
            "quantity": np.array(quantities, dtype=float),
        }
    )


def _doubled_money(
    table: pd.DataFrame, rows: Sequence[Wall], overlaps: Overlaps, pricer: Pricer
) -> Any:
    """Per wall, what the part that another wall covers costs or would have cost."""
    whole = table.unrounded_cost.to_numpy(copy=True)
    for position in np.flatnonzero(table.counted < 1).tolist():
        cost = pricer.price(rows[position]._replace(counted=1.0)).cost
        whole[position] = np.nan if cost is None else cost
    return whole * overlaps.share


def _summarise(
    table: pd.DataFrame,
    charges: pd.DataFrame,
    lines: Sequence[Line],
    book: RateBook | None,
    terms: Terms,
) -> Json:
    coverage = summary.coverage(table)
    statuses = coverage["statuses"]
    groups = {
        f"by_{column}": summary.breakdown(table, charges, lines, column)
        for column in ("code", "storey", "origin")
    }
    labels = {line.code: line.label for line in lines}
    return {
        "walls": len(table),
        **summary.totals(table, lines, book, terms),
        "currency": book.currency if book else None,
        "complete": 0 < statuses["priced"] == len(table) - statuses["excluded"],
        "sample_rates": bool(book and book.is_sample),
        **coverage,
        **groups,
        "by_code": [row | {"label": labels.get(row["code"])} for row in groups["by_code"]],
        "doubted": int((table.doubts.notna() & (table.status != "excluded")).sum()),
        "rate_book": book.describe() if book else None,
        "terms": terms.model_dump(mode="json"),
        "rounding_rule": ROUNDING_RULE,
    }
