"""Rate books from and to spreadsheets, and the template that starts one."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from connector.files import rate_facts
from connector.files.numbers import are_numbers
from connector.files.rate_columns import HEADER_WORDS, list_columns, match_columns
from connector.files.rate_rows import (
    NUMBERS,
    PARTS,
    Problem,
    Row,
    RowReader,
    check_together,
    in_words,
)
from connector.files.tables import read_table, write_table
from models.costing.estimate import Estimate
from models.costing.money import rounded
from models.costing.rates import SAMPLE_NOTICE, SAYS_SAMPLE, Rate, RateBook
from models.errors import BadInput, TooLarge

MAX_RATES = 100_000
LONGEST_CELL = 32_767  # as in Excel
_PREVIEW_ROWS = 20
_LISTED_PROBLEMS = 200
_FLAGS = ("includes_tax", "includes_markups", "sample")
_CONVERTED_STEP = Decimal("0.0001")


class ImportOptions(BaseModel):
    """What the file does not say, or says in a way that is not recognised."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: dict[str, str] = Field(default={}, description="The header that holds each field.")
    decimal_mark: Literal[".", ","] | None = None
    currency: str | None = None
    price_date: date | None = None
    source: str | None = Field(default=None, max_length=500)
    region: str | None = Field(default=None, max_length=500)
    exchange: list[str] = Field(default=[], examples=[["1 USD = 0.92 EUR on 2026-01-31"]])
    includes_tax: bool | None = None
    includes_markups: bool | None = None
    sample: bool | None = None


AS_WRITTEN = ImportOptions()


def import_options(**typed: object) -> ImportOptions:
    """From what a person typed into a command or a form."""
    try:
        return ImportOptions.model_validate(typed)
    except ValueError as error:
        raise BadInput(f"{in_words(error)}.") from None


@dataclass
class Preview:
    """How a file was understood. There is a book only if there are no problems."""

    headers: list[str]
    columns: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    book: RateBook | None = None

    def accepted(self) -> RateBook:
        if self.book is None:
            lines = [str(problem) for problem in self.problems[:10]]
            if len(self.problems) > 10:
                lines.append(f"There are {len(self.problems) - 10:,} more problems.")
            raise BadInput("\n".join(lines))
        return self.book

    def summary(self) -> dict[str, Any]:
        return {
            "book": self.book.describe() if self.book else None,
            "headers": self.headers,
            "columns": self.columns,
            "rows": [
                {"row": row.number, **row.rate.model_dump(mode="json")}
                for row in self.rows[:_PREVIEW_ROWS]
            ],
            "problem_count": len(self.problems),
            "problems": [problem._asdict() for problem in self.problems[:_LISTED_PROBLEMS]],
            "notes": _notes(self.book) if self.book else [],
        }


def read_rate_book(
    path: Path | str, options: ImportOptions = AS_WRITTEN, rules: Path | None = None
) -> RateBook:
    return preview_rate_book(Path(path), options, rules).accepted()


def preview_rate_book(
    path: Path, options: ImportOptions = AS_WRITTEN, rules: Path | None = None
) -> Preview:
    """`rules` is a second table, which ties codes to the items of a published price list."""
    table = _read(path, options)
    preview = Preview(list(table.columns))
    try:
        preview.columns = _columns(table, options.columns, needs_prices=True)
        readers = [RowReader(table, preview.columns, options.decimal_mark)]
        if rules:
            ties = _read(rules, AS_WRITTEN)
            readers.append(RowReader(ties, _columns(ties, {}, needs_prices=False), None))
        for reader in readers:
            preview.rows += reader.rows()
            preview.problems += reader.problems
        book = _book(preview, _facts(path, readers[0], preview.rows, options))
    except (ValueError, BadInput) as error:
        words = in_words(error) if isinstance(error, ValueError) else str(error)
        preview.problems.append(Problem(path.name, None, words.rstrip(".")))
    else:
        preview.book = None if preview.problems else book
    preview.problems.sort(key=lambda problem: (problem.file, problem.row or 0))
    return preview


def _read(path: Path, options: ImportOptions) -> pd.DataFrame:
    table = read_table(path, expect=(*HEADER_WORDS, *filter(None, options.columns.values())))
    if len(table) > MAX_RATES:
        raise TooLarge(f"{path.name} has more than {MAX_RATES:,} rows. Keep those for walls.")
    lengths = [cells.str.len().max() for _, cells in table.items() if len(cells)]
    if max(*map(len, table.columns), *lengths, 0) > LONGEST_CELL:
        raise TooLarge(
            f"{path.name} has a cell of over {LONGEST_CELL:,} characters. Check that it is a table."
        )
    return table


def _columns(table: pd.DataFrame, chosen: dict[str, str], *, needs_prices: bool) -> dict[str, str]:
    columns = match_columns(list(table.columns), chosen)
    if "material" in columns and "material_rate" not in columns:
        named = table[columns["material"]]
        if (
            named.ne("").any()
            and are_numbers(named[named != ""]).all()
            and "material" not in chosen
        ):
            columns["material_rate"] = columns.pop("material")  # beside labour and plant
    if columns.keys().isdisjoint({"code", "type_name", "material"}) and "item" in columns:
        columns["code"] = columns.pop("item")
    needed = {"code": {"code", "type_name", "material"}}
    needed["rate"] = {"rate", *PARTS} if needs_prices else {"rate", "item"}
    for name, any_of in needed.items():
        if any_of.isdisjoint(columns):
            raise BadInput(
                f"no column is named '{name}'. {list_columns(table.columns)}. "
                f"Rename one, or choose it when importing: {name}=HEADER"
            )
    return columns


def _facts(
    path: Path, reader: RowReader, rows: list[Row], options: ImportOptions
) -> dict[str, Any]:
    """The importer's word comes first, then the columns, then the title rows."""

    def distinct(name: str) -> list[str]:
        return [cell for cell in reader.cells(name).unique() if cell]

    title = reader.table.attrs["title"]
    stated = rate_facts.facts_in_title(path.name, title)
    facts: dict[str, Any] = {
        name: "; ".join(distinct(name)[:10]) or stated.get(name, "")
        for name in ("source", "region", "exchange")
    }
    for name in _FLAGS:
        facts[name] = any(map(rate_facts.read_yes, distinct(name)))
    remarks = [title, *distinct("source"), *distinct("notes"), *distinct("description")]
    facts["sample"] |= any(map(SAYS_SAMPLE.search, remarks))
    if options.price_date is None:
        dates = distinct("price_date") or filter(None, [stated.get("price_date")])
        facts["price_date"] = min(map(rate_facts.read_date, dates), default=None)
    facts |= options.model_dump(exclude_defaults=True, exclude={"columns", "decimal_mark"})
    if options.exchange:
        facts["exchange"] = "; ".join(options.exchange)
    in_header = rate_facts.currency_in(reader.columns.get("rate", ""))
    facts["currency"] = _currency(options.currency, rows, in_header, stated["currency"])
    return facts


def _currency(chosen: str | None, rows: list[Row], in_header: str | None, in_title: str) -> str:
    if chosen and in_header not in (None, rate_facts.read_currency(chosen)):
        raise ValueError(f"its header says that the rates are in {in_header}, not {chosen}")
    typed = Counter(row.currency for row in rows if row.currency).most_common(1)
    signs = (rate_facts.currency_in(row.price) for row in rows)
    found = chosen or (typed and typed[0][0]) or in_header or next(filter(None, signs), in_title)
    if not found and any(row.rate.rate is not None for row in rows):
        raise ValueError("it names no currency. Add a column 'currency', or give one on import")
    return rate_facts.read_currency(found or "XXX")  # an empty list gets its own message


def _book(preview: Preview, facts: dict[str, Any]) -> RateBook:
    currency = facts["currency"]
    worth = rate_facts.read_exchange(filter(None, facts["exchange"].split("; ")), currency)
    rates = []
    for row in preview.rows:
        try:
            rates.append(_in_currency(row, currency, worth))
        except ValueError as error:
            preview.problems.append(Problem(row.file, row.number, in_words(error)))
            rates.append(row.rate)
    if not preview.problems and all(rate.rate is None for rate in rates):
        raise ValueError("no row has a rate")
    book = RateBook(rates=tuple(rates), **facts)
    preview.problems += check_together(book, preview.rows)
    return book


def _in_currency(row: Row, currency: str, worth: dict[str, Decimal]) -> Rate:
    own = rate_facts.read_currency(row.currency) if row.currency else currency
    rate_facts.check_sign(row.price, own)
    if own == currency or row.rate.rate is None:
        return row.rate
    if own not in worth:
        raise ValueError(
            f"it is in {own} and the book in {currency}. Currencies cannot be mixed without a "
            f"dated exchange rate, like 1 {own} = 0.92 {currency} on 2026-01-31"
        )
    fields = row.rate.model_dump()
    for name in ("rate", *PARTS):
        if fields[name] is not None:
            fields[name] = rounded(fields[name] * worth[own], _CONVERTED_STEP)
    return Rate(**fields)


def _notes(book: RateBook) -> list[str]:
    rules = [book.with_price(rate) for rate in book.rates if rate.is_rule]
    priced = [rule for rule in rules if rule.rate is not None]
    unusable = Counter(rule.unit for rule in priced if rule.mismatch())
    build_ups = sum(count > 1 for count in Counter(rule.conditions for rule in priced).values())
    notes = [f"{SAMPLE_NOTICE}."] if book.is_sample else []
    if book.price_date is None:
        notes.append("The book has no price date.")
    if len(priced) < len(rules):
        notes.append(f"Rows without a rate yet: {len(rules) - len(priced):,}.")
    if build_ups:
        notes.append(f"Rules with several rows, which are all charged: {build_ups:,}.")
    if unusable:
        units = ", ".join(unit for unit, _ in unusable.most_common(8))
        notes.append(
            f"Rows that need a basis and a factor before they can price a wall: "
            f"{unusable.total():,} ({units})."
        )
    return notes


def write_rate_book(book: RateBook, path: Path) -> None:
    """Every row repeats the book's facts, so that sorting or deleting rows loses none."""
    frame = pd.DataFrame(
        [{name: _cell(name, value) for name, value in rate} for rate in book.rates],
        columns=list(Rate.model_fields),
    )
    facts = book.model_dump(exclude={"rates"})
    frame = frame.assign(**{name: _cell(name, value) for name, value in facts.items()})
    used = [name for name in frame if frame[name].ne("").any() or name in ("code", "unit", "rate")]
    if book.is_sample:
        frame["notes"] = SAMPLE_NOTICE
        used.append("notes")
    write_table(frame[used], path, numbers=NUMBERS)


def _cell(name: str, value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}%" if name == "waste_percent" else f"{value:f}"
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)


def write_template(estimate: Estimate, path: Path, *, by_type: bool = False) -> None:
    """A row per code, or per code and type, with its quantities and room for a rate."""
    walls = estimate.walls[estimate.walls.status != "excluded"]
    walls = walls.assign(
        code=walls.code.fillna(""),
        type=walls.type_name.where(walls.code.isna() | by_type, ""),
        **{name: walls[name] * walls.counted for name in ("area_m2", "volume_m3", "length_m")},
    )
    groups = walls[(walls.code != "") | (walls.type != "")].groupby(["code", "type"])
    sums = groups[["area_m2", "volume_m3", "length_m"]].sum(min_count=1).round(3)
    frame = pd.DataFrame({"description": groups.label.first(), "unit": "m2", "rate": ""})
    frame = frame.assign(currency=estimate.summary()["currency"] or "", price_date="", source="")
    frame = frame.assign(walls=groups.size()).join(sums.rename(columns={"area_m2": "net_area_m2"}))
    write_table(frame.reset_index(), path)
