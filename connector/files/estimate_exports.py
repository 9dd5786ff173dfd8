"""An estimate as a workbook, as one CSV table, as JSON or as Linked Data."""

from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from connector.files.estimate_sheets import SHEETS, Cell, Row, Sheet, sheet_rows
from connector.files.linked_data import InSpeckle, write_json_ld, write_turtle
from connector.files.tables import write_table
from models.costing.change import Change
from models.costing.estimate import Estimate
from models.costing.listing import listed_walls, records
from models.costing.summary import Json
from models.errors import BadInput

_FIRST_COLUMN_WIDTHS = {"bill": 10, "walls": 28, "unpriced": 28}
_WIDE_COLUMNS = {"label", "description", "type_name", "reason", "doubts", "Value"}


def check_export_name(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv", ".json", ".ttl", ".jsonld"):
        raise BadInput(
            f"Wythe cannot write {path.name}. End the name in .xlsx, .csv, .json, .ttl or .jsonld."
        )


def write_estimate(
    estimate: Estimate,
    path: Path,
    change: Change | None = None,
    *,
    sheet: Sheet = "bill",
    source: InSpeckle | None = None,
) -> None:
    """The file's ending chooses the format. A CSV file holds one of the workbook's sheets."""
    check_export_name(path)
    match path.suffix.lower():
        case ".xlsx":
            _write_workbook(estimate, path, change)
        case ".csv":
            _write_csv(sheet_rows(sheet, estimate, change), path)
        case ".ttl":
            write_turtle(estimate, path, source)
        case ".jsonld":
            write_json_ld(estimate, path, source)
        case _:
            path.write_bytes(orjson.dumps(_document(estimate, change)))


def _document(estimate: Estimate, change: Change | None) -> Json:
    return {
        **estimate.summary(),
        "by_type": estimate.breakdown("type_name"),
        "lines": [line.model_dump(mode="json") for line in estimate.lines],
        "elements": records(listed_walls(estimate)),
        "change": change.summary() | {"elements": records(change.walls)} if change else None,
    }


def _write_csv(rows: Iterable[Row], path: Path) -> None:
    texts = [[_text(cell) for cell in row.cells] for row in rows]
    width = max(map(len, texts))
    header, *body = (row + [""] * (width - len(row)) for row in texts)
    write_table(pd.DataFrame(body, columns=header), path)


def _text(cell: Cell) -> str:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    return "" if cell is None else str(cell)


def _write_workbook(estimate: Estimate, path: Path, change: Change | None) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        # By weight and number of decimals. "@" keeps a code text when someone edits the cell.
        shapes = {None: "@", 0: "General"} | {n: "#,##0." + "0" * n for n in range(1, 10)}
        styles = {
            (bold, decimals): workbook.add_format({"bold": bold, "num_format": shape})
            for decimals, shape in shapes.items()
            for bold in (False, True)
        }
        for name in SHEETS:
            sheet = workbook.add_worksheet(name.title())
            for number, row in enumerate(sheet_rows(name, estimate, change)):
                if number == 0:
                    _lay_out(sheet, name, row)
                _write_row(sheet, number, row, styles)


def _lay_out(sheet: Any, name: Sheet, header: Row) -> None:
    sheet.set_column(0, 0, _FIRST_COLUMN_WIDTHS.get(name, 52))
    for column, title in enumerate([*header.cells, *[""] * 10][1:], start=1):
        sheet.set_column(column, column, 40 if title in _WIDE_COLUMNS else 15)
    if name in _FIRST_COLUMN_WIDTHS:
        sheet.freeze_panes(1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _write_row(sheet: Any, number: int, row: Row, styles: dict[Any, Any]) -> None:
    for column, cell in enumerate(row.cells):
        if isinstance(cell, str):
            if cell:  # never as a formula, whatever it starts with
                sheet.write_string(number, column, cell, styles[row.is_heading, None])
        elif cell is not None:
            decimals = len(_text(cell).partition(".")[2]) if isinstance(cell, Decimal) else 0
            style = styles[row.is_heading, min(decimals, 9)]
            sheet.write_number(number, column, float(cell), style)
