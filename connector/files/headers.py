"""Finding the header among title rows, and making one name of a header in two rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from connector.files.numbers import NO_VALUE
from models.units import parse_unit

SAMPLE_ROWS = 200
_SEARCHED_ROWS = 60
_NUMBER = re.compile(r"[-+(€$£ ]*\d[\d.,'’\"/ \u00a0-]*(?:[^\W\d]{1,3}[23]?|[%)€])?")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LETTERS = str.maketrans({"æ": "ae", "ø": "o", "œ": "oe"})

Row = list[str]


@dataclass(frozen=True)
class Header:
    names: list[str]  # empty where the file gives none
    last_row: int  # its position in the grid
    matches: int  # how many of the names were expected


@lru_cache(maxsize=8192)
def header_key(name: str) -> str:
    """A name as it is compared: `Fläche [m²]` becomes `flache`, `Type_Name` becomes `typename`."""
    return fold(split_unit(name)[0])


def fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_LETTERS))
    return "".join(letter for letter in letters if letter.isalnum())


def split_unit(name: str) -> tuple[str, str]:
    """`Area (m²)`, `area_m2` and `Area in m²` each give the name and the unit."""
    if brackets := _BRACKETS.search(name):
        rest = _BRACKETS.sub("", name, count=1).strip()
        if rest and parse_unit(brackets[1]):
            return rest, brackets[1]
    ending = re.fullmatch(r"(.+?)(?:\s+(?:in|i|en))?[\s_,/]+((?:sq\.? ?)?[^\s_,/]+)", name[:200])
    if ending and parse_unit(ending[2]):
        return ending[1], ending[2]
    return name, ""


def find_header(rows: list[Row], expect: Iterable[str]) -> Header | None:
    """`rows` are the first rows of a sheet, without spaces round their cells."""
    expected = {header_key(word) for word in expect}
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    width = max(_count(rows[number]) for number in filled)

    def promise(number: int) -> tuple[bool, int, bool]:
        row = rows[number]
        matches = len({header_key(cell) for cell in row if cell} & expected)
        names = sum(not _NUMBER.fullmatch(cell) for cell in row if cell)
        is_wide = _count(row) > 0.6 * width and not any(cell.endswith(":") for cell in row[:1])
        is_names = is_wide and (names * 2 > _count(row) or matches > 0)
        return is_names or matches > 1, matches if matches > 1 else 0, is_wide

    number = max(filled[:_SEARCHED_ROWS], key=promise)
    names, last_row = _with_second_row(rows, number, expected)
    return Header(names, last_row, len({header_key(name) for name in names} & expected))


def _count(row: Row) -> int:
    return len(row) - row.count("")


def _with_second_row(rows: list[Row], number: int, expected: set[str]) -> tuple[Row, int]:
    row = rows[number]
    if number + 2 < len(rows) and _continues(row, rows[number + 1], rows[number + 2 :]):
        return _joined(row, rows[number + 1], expected), number + 1
    above = rows[number - 1] if number else []
    if _count(above) > 1 and _is_needed(above, row, rows[number + 1 :], expected):
        return _joined(above, row, expected), number
    return row, number


def _continues(header: Row, row: Row, body: list[Row]) -> bool:
    """Whether a row holds units, or names where the rows below it hold numbers."""
    cells = [(column, cell) for column, cell in enumerate(row) if cell]
    if not cells or any(_NUMBER.fullmatch(cell) for _, cell in cells):
        return False
    over_numbers = [
        cell
        for column, cell in cells
        if cell.casefold() not in NO_VALUE and _is_numeric([below[column] for below in body])
    ]
    if any(parse_unit(cell) or _BRACKETS.fullmatch(cell) for cell in over_numbers):
        return True
    return len(over_numbers) > 1 and row != header and not re.search(r"\d\d", "".join(over_numbers))


def _is_numeric(cells: Row) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 0.8 * _count(cells) > 0


def _is_needed(above: Row, header: Row, body: list[Row], expected: set[str]) -> bool:
    """Whether the row above the header names columns that the header leaves unclear."""
    if _count(header) > len(set(header) - {""}):
        return True
    return any(
        header_key(f"{upper} {lower}") in expected if lower else any(row[column] for row in body)
        for column, (upper, lower) in enumerate(zip(above, header, strict=True))
        if upper
    )


def _joined(upper: Row, lower: Row, expected: set[str]) -> Row:
    names, group, counts = [], "", Counter(lower)
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        is_unit = bool(parse_unit(below) or _BRACKETS.fullmatch(below))
        if below.casefold() in NO_VALUE or below == above or (is_unit and split_unit(above)[1]):
            names.append(above)
        elif above and is_unit:
            names.append(f"{above} ({below.strip('()[]')})")
        elif counts[below] > 1 or header_key(f"{group} {below}") in expected:
            names.append(f"{group} {below}".strip())
        else:
            names.append(below)
    return names
