from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connector.files.numbers import parse_decimals, parse_numbers
from models.errors import BadInput


def cells(*texts):
    return pd.Series(texts, index=range(2, len(texts) + 2), name="Rate", dtype="str")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1.234,5", "1234.5"),
        ("1,234.5", "1234.5"),
        ("1\u00a0234,5", "1234.5"),
        ("1'234.50", "1234.50"),
        ("12,34,567.8", "1234567.8"),
        ("1.234.567", "1234567"),
        ("0,125", "0.125"),
        ("€ 45,-", "45"),
        ("45 kr.", "45"),
        ("R$ 4.722,84", "4722.84"),
        ("(12.5)", "-12.5"),
        ("−3", "-3"),
        ("1,5E+03", "1500"),
    ],
)
def test_a_number_is_read_in_any_usual_spelling(text, number):
    assert parse_decimals(cells(text)).tolist() == [Decimal(number)]
    assert parse_numbers(cells(text)).tolist() == [float(number)]


def test_an_empty_cell_is_unknown_and_not_zero():
    assert parse_decimals(cells("", "n/a", "-", "0")).tolist() == [None, None, None, 0]


@pytest.mark.parametrize(("other", "number"), [("2,5", 1234), ("2.5", 1.234)])
def test_the_column_settles_a_number_that_reads_both_ways(other, number):
    assert parse_numbers(cells("1.234", other))[2] == number


@pytest.mark.parametrize("others", [("12",), ("2,5", "2.5")])
def test_what_nothing_settles_is_refused_with_row_and_value(others):
    with pytest.raises(BadInput, match=r'Row 2, column "Rate": "1\.234" may be thousands'):
        parse_numbers(cells("1.234", *others))


@pytest.mark.parametrize("text", ["12k", "1.2.3", "inf", "12 13", "#REF!", "1e999", "3-4"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(BadInput, match=r"Row 3.*not a number"):
        parse_numbers(cells("1", text))


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_formatted_amounts_come_back_exactly(amounts, marks):
    texts = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    assert parse_decimals(cells(*texts)).tolist() == amounts
