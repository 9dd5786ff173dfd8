import csv
import json
from decimal import Decimal

import openpyxl
import pytest

from connector.files.estimate_exports import write_estimate
from connector.files.estimate_sheets import SHEETS
from models.costing.change import compare
from models.costing.rates import SAMPLE_NOTICE
from tests.costing.making import book, priced, rate, total, wall

WALLS = [
    wall("a", type_name="=1+1", area_m2=3.33333),
    wall("b", type_name="Block", area_m2=7.77777, storey="01"),
    wall("c", type_name="Stud", code="22.10"),
]
BOOK = book(rate(price="2894.55"), sample=True)
TERMS = {"markups": [{"name": "@Profit", "percent": 6}], "vat_percent": 21}


@pytest.fixture(scope="module")
def result():
    return priced(WALLS, BOOK, **TERMS)


@pytest.fixture(scope="module")
def workbook(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "estimate.xlsx"
    write_estimate(result, path, compare(priced(WALLS[:1], BOOK), result))
    return openpyxl.load_workbook(path)


def column(rows, name):
    header, *body = rows
    cells = [row[header.index(name)] for row in body]
    return [Decimal(str(cell)) for cell in cells if cell not in (None, "")]


def csv_rows(result, folder, sheet):
    write_estimate(result, folder / "estimate.csv", sheet=sheet)
    with (folder / "estimate.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_every_export_adds_up_to_the_same_total(result, workbook, tmp_path):
    assert total(result) == Decimal("41250.15")  # 11.111 m² x 2,894.55, then 6% and 21%
    for amounts in (
        column(workbook["Bill"].values, "amount"),
        column(workbook["Walls"].values, "cost"),
        column(csv_rows(result, tmp_path, "bill"), "amount"),
        column(csv_rows(result, tmp_path, "walls"), "cost"),
    ):
        assert sum(amounts[:-1]) == amounts[-1] == total(result)
    for sheet, title in (("Summary", "Total"), ("Changes", "After")):
        assert (title, float(total(result))) in [row[:2] for row in workbook[sheet].values]
    write_estimate(result, tmp_path / "estimate.json")
    document = json.loads((tmp_path / "estimate.json").read_bytes())
    assert Decimal(document["total"]) == total(result)
    assert [element["code"] for element in document["elements"]] == ["21.20", "21.20", "22.10"]


def test_the_workbook_has_its_sheets_and_each_says_that_the_rates_are_invented(workbook):
    assert workbook.sheetnames == [name.title() for name in SHEETS]
    assert all(list(sheet.values)[-1][0] == SAMPLE_NOTICE for sheet in workbook)
    assert [row[0] for row in workbook["Unpriced"].values][1:-1] == ["c"]


def test_text_stays_text(result, workbook, tmp_path):
    cells = [cell for sheet in workbook for row in sheet.rows for cell in row]
    assert {"=1+1", "21.20", "01"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [cell for cell in cells if cell.data_type == "f" or cell.value == 21.2]
    for sheet in SHEETS:
        texts = [cell for row in csv_rows(result, tmp_path, sheet) for cell in row]
        assert not [text for text in texts if text.startswith(("=", "@"))]


def test_without_rates_an_export_has_quantities_and_no_amounts(tmp_path):
    rows = csv_rows(priced(WALLS), tmp_path, "bill")
    assert column(rows, "quantity") == [Decimal("11.111"), 10]
    assert column(rows, "amount") == []
