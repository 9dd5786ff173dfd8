"""Project dates as people write them, as fractional years: `31/01/2024`, `Mar 2024`, `2024 Q1`."""

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date

import pandas as pd

from connector.files.numbers import are_empty, refuse_first
from connector.files.rate_facts import read_date

_TIME = re.compile(r"[ T]+\d\d?:\d\d.*$")
_YEAR = re.compile(r"(\d{1,4})(?:[.,]0+)?")
_QUARTER = re.compile(
    r"(?P<year>\d{1,4})[ /-]*[qk](?P<q>[1-4])|[qk](?P<q2>[1-4])[ /-]*(?P<year2>\d{4})", re.I
)
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)[./-] ?(\d{4}|\d\d)")
_SHORT_YEAR = re.compile(r"(?:(?<=[a-z]-)|(?<=\d [a-z]{3} ))\d\d$")
# Months whose first letters differ from the English ones.
_OTHER_MONTHS = {"mär": "mar", "mrt": "mar", "maa": "mar", "mai": "may", "maj": "may"}
_OTHER_MONTHS |= {"mei": "may", "okt": "oct", "dez": "dec", "des": "dec", "fév": "feb"}
_OTHER_MONTHS |= {"avr": "apr", "juin": "jun", "juil": "jul", "aoû": "aug", "déc": "dec"}


def shown_day_first(cells: Iterable[str]) -> bool | None:
    """The order that dates such as 31/01/2024 show, if they agree."""
    found = (_YEAR_LAST.fullmatch(_TIME.sub("", cell)) for cell in cells)
    orders = {int(m[1]) > 12 for m in found if m and max(int(m[1]), int(m[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_years(cells: pd.Series, day_first: bool | None) -> pd.Series:
    """NaN for an empty cell. A bare year or quarter may be of any calendar."""
    years = {}
    for text in cells[~are_empty(cells)].unique():
        try:
            years[text] = _year(_TIME.sub("", text).lower(), day_first)
        except _Ambiguous:
            why = "may put the day or the month first. Write it like 2026-01-31, or say which."
            refuse_first(cells, cells == text, why)
        except ValueError:
            refuse_first(cells, cells == text, "is not a date. Write it like 2026-01-31.")
    return cells.map(years).astype("float64")


def spell(year: float) -> str:
    """The other way round."""
    months = round(year * 12, 6)
    whole, month = divmod(int(months), 12)
    if whole < 1900:
        return f"{whole} Q{month // 3 + 1}"
    day = 1 + round(months % 1 * monthrange(whole, month + 1)[1])
    return date(whole, month + 1, day).isoformat()


class _Ambiguous(ValueError):
    pass


def _year(text: str, day_first: bool | None) -> float:
    if bare := _YEAR.fullmatch(text):
        return float(bare[1])
    if quarter := _QUARTER.fullmatch(text):
        return (
            int(quarter["year"] or quarter["year2"]) + (int(quarter["q"] or quarter["q2"]) - 1) / 4
        )
    day = _date(text, day_first)
    return day.year + (day.month - 1 + (day.day - 1) / monthrange(day.year, day.month)[1]) / 12


def _date(text: str, day_first: bool | None) -> date:
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        if day_first is None and found[2] != "." and first != second and max(first, second) <= 12:
            raise _Ambiguous
        is_day = second <= 12 if day_first is None else day_first
        day, month = (first, second) if is_day else (second, first)
        return date(_full_year(found[4]), month, day)
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    for name, english in _OTHER_MONTHS.items():
        text = re.sub(rf"\b{name}[^\W\d]*", english, text)
    return read_date(_SHORT_YEAR.sub(lambda year: str(_full_year(year[0])), text))


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)
