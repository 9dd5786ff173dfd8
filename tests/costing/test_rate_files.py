from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from connector.files.rate_books import (
    ImportOptions,
    preview_rate_book,
    read_rate_book,
    write_rate_book,
    write_template,
)
from models.costing.rates import Rate
from models.errors import BadInput
from tests.costing.making import book, priced, rate, saved, total, wall
from tests.needs import shared

HEADER = "code,unit,rate,currency\n"
SINAPI_XLSX = "costs/SINAPI_Custo_Ref_Composicoes_Sintetico_SC_202402_Desonerado.xlsx"
SINAPI_CSV = "costs/SINAPI_Custo_Ref_Composicoes_Sintetico_MS_202304_NaoDesonerado.csv"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "21.20,m2,1250.50,EUR\n",
        "Office rates\n\nCODE;Rate;Unit;Currency\n\n21.20;1.250,50;m2;eur\nTotal;1.250,50;;\n",
        "Kode\tEnhed\tPris (EUR)\n21\t\t\n21.20\tm2\t1 250,5\n",
        'Assembly code,Unit,Unit price\n21.20,m2,"€ 1,250.50"\n',
        "code,Price EUR/m2\n21.20,1250.5\n",
    ],
)
def test_the_simplest_book_however_it_is_typed(tmp_path, text):
    found = read_rate_book(saved(tmp_path, text))
    assert (found.currency, found.rates) == ("EUR", (rate(price="1250.5"),))


def test_every_wrong_row_is_named(tmp_path):
    text = (
        "code,unit,rate,currency,basis\n"
        "21,m2,ask,EUR,\n"
        "22,,5,EUR,\n"
        "23,m2,-5,EUR,\n"
        "24,m3,5,EUR,net area\n"
        ",m2,5,EUR,\n"
        "25,m2,5,EUR,\n"
        "25,SF,6,EUR,\n"
        "2027-10-21,m2,5,EUR,\n"
        "26,m2,5,EUR,weight\n"
    )
    preview = preview_rate_book(saved(tmp_path, text))
    expected = {
        2: "'ask' in the column 'rate' is not a number",
        3: "has no unit",
        4: "greater than or equal to 0",
        5: "'m3' is no unit of net area",
        6: "no code, type or material",
        8: "row 7 already prices '25'",
        9: "turned the code into the date",
        10: "'weight' is not net area",
    }
    assert preview.book is None
    assert [problem.row for problem in preview.problems] == list(expected)
    assert all(expected[problem.row] in problem.message for problem in preview.problems)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("code,unit,rate\n21,m2,5\n", "names no currency"),
        (HEADER + "21,m2,5,$\n", "does not name one currency"),
        (HEADER + "21,m2,$5,EUR\n", "cannot be mixed"),
        (HEADER + "21,m2,,\n", "no row has a rate"),
        (HEADER, "no row has a rate"),
        pytest.param("word " * 200_000, "a cell of over 32,767 characters", id="one long line"),
        ("code,unit,amount,currency\n21,m2,5,EUR\n", "no column is named 'rate'"),
        ("code,unit,rate,rate,currency\n21,m2,5,6,EUR\n", "could both be the rate"),
        ("code;unit;rate;currency\n21;m2;1.250;EUR\n", "thousands or a fraction"),
        ("code,unit,rate,currency,price date\n21,m2,5,EUR,01/02/2026\n", "day or the month"),
        ("code,unit,rate,currency,item\n21,m2,5,EUR,\n22,,,,X9\n", "prices the item 'X9'"),
        ("code,unit,rate,currency,waste\n21,m2,5,EUR,5\n", "needs a material rate"),
        ("code,unit,material rate,currency,waste\n21,m2,5,EUR,0.05\n", "may mean 5%"),
    ],
)
def test_what_is_unclear_is_not_guessed(tmp_path, text, words):
    with pytest.raises(BadInput, match=words):
        read_rate_book(saved(tmp_path, text))


def test_the_importer_can_say_what_the_file_does_not(tmp_path):
    path = saved(tmp_path, "Pos;ME;2025;2026\n21.20;m2;1.100;1.250\n")
    options = ImportOptions(
        columns={"code": "Pos", "unit": "me", "rate": "2026"},
        decimal_mark=",",
        currency="dkk",
        price_date=date(2026, 1, 1),
        source="Supplier",
    )
    expected = book(rate(price=1250), currency="DKK", price_date="2026-01-01", source="Supplier")
    assert read_rate_book(path, options) == expected


@pytest.mark.parametrize("day", ["2026-03-14", "14.03.2026", "3/14/2026", "14 Mar 2026", "46095"])
def test_price_dates_as_people_write_them(tmp_path, day):
    path = saved(tmp_path, f"code,unit,rate,currency,price date\n21,m2,5,EUR,{day}\n")
    assert read_rate_book(path).price_date == date(2026, 3, 14)


def test_thicknesses_and_parts_as_people_write_them(tmp_path):
    text = "code,thickness (cm),unit,labour,material,currency\n21,10-15,m2,30,45.5,EUR\n"
    parts = {"labour_rate": 30, "material_rate": "45.5"}
    expected = rate("21", "75.5", min_thickness_mm=100, max_thickness_mm=150, **parts)
    assert read_rate_book(saved(tmp_path, text)).rates == (expected,)


@pytest.mark.parametrize(
    "text",
    [
        "Invented rates for teaching\n" + HEADER + "21,m2,5,EUR\n",
        "code,unit,rate,currency,source\n21,m2,5,EUR,Invented for the demo\n",
        "code,unit,rate,currency,notes\n21,m2,5,EUR,sample rate\n",
        "code,unit,rate,currency,sample\n21,m2,5,EUR,yes\n",
    ],
)
def test_a_book_that_calls_its_rates_samples_is_believed(tmp_path, text):
    assert read_rate_book(saved(tmp_path, text)).is_sample


def test_codes_that_excel_stored_as_numbers(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (HEADER.strip().split(","), (21.2, "m2", 5, "EUR"), (22, "m2", 7, "EUR")):
        workbook.active.append(row)
    workbook.save(tmp_path / "rates.xlsx")
    result = priced([wall(), wall("b", code="22.10")], read_rate_book(tmp_path / "rates.xlsx"))
    assert total(result) == 120
    assert result.summary()["complete"]


FULL_BOOK = book(
    rate(price="1.234", type_name="=1+1", description='Blocks; "fair", faced'),
    rate("021", "28.90", labour_rate=10, material_rate="8.125", waste_percent="0.25"),
    rate("21", 2, "kg", basis="volume", factor=90, factor_per="CY", item="007"),
    rate("22", 0, material="12", per_layer=True, min_thickness_mm=0, openings_threshold="2.5"),
    Rate(code="42", item="007"),
    Rate(code="43", unit="m2"),
    Rate(description="Scaffold", unit="sum", rate=4000),
    price_date="2026-03-04",
    source="Office; 2026",
    region="North",
    includes_tax=True,
    sample=True,
)


@pytest.mark.parametrize("name", ["rates.csv", "rates.xlsx"])
def test_an_exported_book_imports_again_unchanged(tmp_path, name):
    write_rate_book(FULL_BOOK, tmp_path / name)
    again = read_rate_book(tmp_path / name)
    assert (again, again.digest) == (FULL_BOOK, FULL_BOOK.digest)


def test_a_filled_in_template_prices_the_model(tmp_path):
    walls = [wall(), wall("b", area_m2=2.5), wall("c", code=None, type_name="Odd one")]
    write_template(priced(walls), tmp_path / "rates.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "rates.xlsx")
    header, *rows = workbook.active.rows
    rows = [dict(zip([cell.value for cell in header], row, strict=True)) for row in rows]
    found = [(row["code"].value, row["type"].value, row["net_area_m2"].value) for row in rows]
    assert found == [(None, "Odd one", 10), ("21.20", None, 12.5)]
    rows[0]["rate"].value, rows[1]["rate"].value, rows[0]["currency"].value = 3, 100, "EUR"
    workbook.save(tmp_path / "rates.xlsx")
    assert total(priced(walls, read_rate_book(tmp_path / "rates.xlsx"))) == 1280


@pytest.mark.parametrize(
    ("name", "items", "month", "last_but_two"),
    [
        (SINAPI_XLSX, 7533, date(2024, 2, 1), "4722.84"),
        (SINAPI_CSV, 7494, date(2023, 4, 1), "4110.20"),
    ],
)
def test_sinapi_imports_whole(tmp_path, name, items, month, last_but_two):
    found = read_rate_book(shared(name))
    assert (len(found.rates), found.currency, found.price_date) == (items, "BRL", month)
    assert (found.rates[-3].code, found.rates[-3].rate) == ("101458", Decimal(last_but_two))
    assert not found.is_sample
    write_rate_book(found, tmp_path / "again.csv")
    assert read_rate_book(tmp_path / "again.csv") == found


def test_rules_tie_codes_to_a_published_list(tmp_path):
    rules = saved(tmp_path, "code,item,factor\n21,97141,2\n")
    found = read_rate_book(shared(SINAPI_CSV), rules=rules)
    assert total(priced([wall(length_m=5.0)], found)) == Decimal("87.30")
