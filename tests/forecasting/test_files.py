"""Tables of projects, as people keep them."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connector.files.dates import parse_years, spell
from connector.files.histories import as_table, read_history
from connector.files.history_columns import Columns
from connector.files.tables import write_table
from models.errors import BadInput, TooLarge
from models.forecasting.history import MAX_PROJECTS, MONTHS_ON_SITE, History
from tests.forecasting.offices import history, projects


def year(text, day_first=None):
    return parse_years(pd.Series([text], dtype="str"), day_first).item()


@pytest.mark.parametrize(
    "text",
    [
        *("2024-10-01", "2024/10/01", "2024-10-01 00:00:00", "20241001", "45566", "2024-10"),
        *("1.10.2024", "01.10.24", "10/2024", "2024 Q4", "Q4 2024", "Oct-24", "01-Oct-24"),
        *("1 October 2024", "October 1, 2024", "1. Oktober 2024"),
    ],
)
def test_one_day_in_many_spellings(text):
    assert year(text) == 2024.75


@given(st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_a_date_is_spelt_as_it_was_read(day):
    assert spell(year(day.isoformat())) == day.isoformat()


def test_day_and_month_are_settled_by_other_dates_or_by_the_user(tmp_path):
    header = "Estimate,Actual,Start,Finish\n"
    shown = history(header + "10,11,04/01/2020,12/31/2020\n", tmp_path)
    assert spell(shown.table.Start.item()) == "2020-04-01"
    unclear = header + "10,11,04/01/2020,12/11/2020\n"
    with pytest.raises(BadInput, match=r'row 2, column "Start".*day or the month first'):
        history(unclear, tmp_path)
    assert spell(history(unclear, tmp_path, day_first=True).table.Start.item()) == "2020-01-04"


def test_an_offices_own_sheet(tmp_path):
    found = history(
        "Finished jobs\n\n"
        "Job;Budget (DKK);Final account (DKK);Start year;Start quarter;End year;End quarter;Frame\n"
        "School;1.200.000,50;1.310.000;2020;Q2;2021;1;Steel\n"
        "\n"
        "Hall;800.000;790.000;2021;1;2022;3;steel.\n"
        "Depot;500.000;;2023;1;;;Timber\n"
        "Total;2.500.000,50;2.100.000;;;;;\n",
        tmp_path,
    )
    assert found.currency == "DKK"
    assert found.table.to_dict("list") == {
        "Job": ["School", "Hall"],
        "Start year": [2020.25, 2021],
        "End year": [2021, 2022.5],
        "Budget (DKK)": [1_200_000.5, 800_000],
        "Final account (DKK)": [1_310_000, 790_000],
        "Frame": ["Steel", "Steel"],
        MONTHS_ON_SITE: [9, 18],
    }
    assert "Depot" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B\n1,2\n", 'named like an actual cost.*"A", "B"'),
        ("Estimate,Actual\n", "holds no project"),
        ("Estimate,Actual\n10,0\n", 'row 2, column "Actual": "0" is not above zero'),
        ("Estimate,Actual\n10,11\n10,about 12\n", "row 3.*not a number"),
        ("Estimate,Actual\n10,1e99\n", "out of range"),
        ("Estimate\tActual\n1.200\t1.300\n", "thousands or a fraction"),
        ("Estimate,Actual\nEUR 10,GBP 11\n", "EUR and GBP"),
        ("Estimate,Actual,Currency\n10,11,EUR\n10,11,USD\n", "EUR and USD"),
        ("Estimate,Actual,Actual (net)\n10,11,9\n", "could be the actual cost"),
        ("Estimate,Actual,Start,Finish\n10,11,2021,2020\n", "before the project's start"),
        ("Estimate,Actual,Start\n10,11,spring\n", "is not a date"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(BadInput, match=message):
        history(text, tmp_path)


def test_too_many_projects_are_refused(tmp_path):
    with pytest.raises(TooLarge):
        history(projects(MAX_PROJECTS + 1), tmp_path)


@pytest.mark.parametrize("name", ["copy.xlsx", "copy.csv"])
def test_an_exported_history_imports_again_unchanged(tmp_path, name):
    first = history(projects(dates=True), tmp_path, currency="EUR")
    write_table(as_table(History.from_bytes(first.to_bytes())), tmp_path / name)
    assert read_history(tmp_path / name, Columns()).to_bytes() == first.to_bytes()
