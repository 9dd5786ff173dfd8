"""A sheet of text cells as it was saved, before anything is known about its header."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from models.errors import BadInput, TooLarge

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 25_000_000

SEPARATORS = "\t;,|"
_SAMPLE_LINES = 100


@dataclass
class Grid:
    cells: NDArray[np.object_]  # row i is the user's row i + 1
    separator: str | None = None  # None in a workbook
    widths: NDArray[np.int_] | None = None  # how many cells each line of a text file has
    # Where a workbook stores a number rather than text, so that its decimal mark is certain.
    stored_numbers: NDArray[np.bool_] | None = None
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)


class _Cut(NamedTuple):
    lines: int = 0  # that the separator cuts at all
    even: int = 0  # that it cuts into the usual number of cells
    width: int = 0  # that number


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TooLarge(
            f"{name} spans {rows:,} rows and {columns:,} columns. Wythe reads up to {MAX_ROWS:,} "
            f"rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. "
            "Clear stray cells, or split it."
        )


def decode(data: bytes, name: str) -> str:
    # In UTF-16 every separator and line end holds a zero byte.
    encodings = ["utf_16", "utf_16_le"] if b"\0" in data else ["utf_8", "cp1252"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=1, preemptive_behaviour=False)
    # Valid UTF-8 is no accident, though a short text can look tidier in Windows-1252.
    match = min(matches, key=lambda one: one.encoding == "cp1252", default=None)
    text = "\0" if match is None else str(match)
    if "\0" in text:
        raise BadInput(f"{name} is not a table that Wythe reads. Save it as XLSX or UTF-8 CSV.")
    return text.lstrip("\ufeff")


def text_grid(data: bytes, name: str) -> Grid:
    text = decode(data, name)
    check_size(name, max(text.count("\n"), text.count("\r")), 1)
    separator = _separator(text)
    if text[:4].lower() == "sep=":  # Excel's hint, which is no row of the table
        separator, text = text[4:5] or ",", text[5:]
    if text.count(separator) > MAX_CELLS:
        raise TooLarge(f"{name} has more than {MAX_CELLS:,} cells. Split it.")
    rows = _rows(text, separator)
    widths = np.array([len(row) for row in rows], dtype=int)
    width = int(widths.max(initial=0))
    check_size(name, len(rows), width)
    cells = np.full((len(rows), width), "", dtype=object)
    for number, row in enumerate(rows):
        cells[number, : len(row)] = row
    return Grid(cells, separator, widths)


def _separator(text: str) -> str:
    """The one that cuts most lines into the same number of cells, a line of names among them."""
    lines = (line[:100_000] for line in io.StringIO(text[:1_000_000], newline=None) if line.strip())
    sample = "".join(islice(lines, _SAMPLE_LINES))

    cuts = {separator: _cut(sample, separator) for separator in SEPARATORS}
    # Commas also occur in numbers and text, so they must do clearly better than the others.
    best = max(cuts, key=lambda one: (cuts[one].even + cuts[one].lines) * (2 if one in ",|" else 3))
    comma = cuts[","]
    if comma.even > cuts[best].even and comma.width > cuts[best].width:
        return ","
    if cuts[best].lines:
        return best
    return "," if "," in sample.partition("\n")[0] else ";"  # one column, or no header


def _cut(sample: str, separator: str) -> _Cut:
    rows = _rows(sample, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Cut()
    width, even = widths.most_common(1)[0]
    # Decimal commas cut the rows too, but not the header above them.
    if separator == "," and not any(len(row) >= width and _are_names(row) for row in rows[:20]):
        return _Cut()
    return _Cut(widths.total(), even, width)


def _are_names(row: list[str]) -> bool:
    return sum(cell.strip()[:1].isdigit() for cell in row) * 2 < len(row)


def _rows(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    padded = f'{separator} "' in text[:100_000]
    try:
        return list(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=padded))
    except csv.Error:
        # Inch marks that were not doubled. One of them must not swallow the rows after it.
        return [_line(line.rstrip("\n"), separator) for line in io.StringIO(text, newline=None)]


def _line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True), [])
    except csv.Error:
        if line.startswith('"') and line.endswith('"') and f'"{separator}"' in line:
            return line[1:-1].split(f'"{separator}"')
        return line.split(separator)
