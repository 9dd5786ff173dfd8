"""Points as lines of text: XYZ, PTS and CSV. The top of the file shows how to read the rest."""

import csv
import re
from dataclasses import dataclass
from io import TextIOWrapper
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from connector.files.cloud_formats import CHUNK_POINTS, Chunks
from connector.files.numbers import are_numbers, decimal_marks, parse_numbers
from models.errors import BadInput
from models.scanning.cloud import Chunk, Floats

_SAMPLE_BYTES = 32_768
_SPACES = r"\s+"
_SEPARATORS = (";", "\t", "|", ",", _SPACES)
_AXIS_NAMES = (
    r"x|e|east(?:ing)?|rechtswert",
    r"y|n|north(?:ing)?|hochwert",
    r"z|h|el(?:ev(?:ation)?)?|height|höhe",
)
_UNIT_IN_HEADING = re.compile(r"\s*[\[(][^\])]*[\])]")


@dataclass(frozen=True)
class _Layout:
    separator: str
    decimal_mark: str
    lines_above: int
    columns: list[int]  # of x, y and z
    width: int


def read_xyz(path: Path) -> Chunks:
    size = path.stat().st_size
    with path.open("rb") as file:
        top = file.read(_SAMPLE_BYTES)
    text = charset_normalizer.from_bytes(top).best()
    lines = str(text or "").splitlines()
    layout = _layout(lines[:-1] if size > len(top) else lines, path.name)
    encoding = text.encoding if text else None
    with path.open("rb") as file, TextIOWrapper(file, encoding, errors="replace") as source:
        for _ in range(layout.lines_above):
            source.readline()
        for frame in pd.read_csv(
            source, sep=layout.separator, decimal=layout.decimal_mark, names=range(layout.width),
            usecols=layout.columns, index_col=False, skip_blank_lines=False,
            skipinitialspace=True, low_memory=False, chunksize=CHUNK_POINTS,
        ):  # fmt: skip
            frame.index += layout.lines_above + 1
            frame.attrs = {"source": path.name, "decimal_mark": layout.decimal_mark}
            points = _points(frame[layout.columns].set_axis(list("xyz"), axis=1))
            yield Chunk(points), file.tell() / size


def _points(frame: pd.DataFrame) -> Floats:
    worded = [axis for axis in frame if not pd.api.types.is_numeric_dtype(frame[axis])]
    if worded:
        # A remark or a repeated heading is no point. A point with a wrong cell is refused.
        frame = frame[sum(are_numbers(frame[axis]).astype(int) for axis in frame) > 1]
        frame = frame.assign(**{axis: parse_numbers(frame[axis]) for axis in worded})
    points = frame.to_numpy(float)
    return np.asarray(points[np.isnan(points).sum(axis=1) < 2])  # PTS has a count above each scan


def _layout(lines: list[str], name: str) -> _Layout:
    readings = {separator: _cells(lines, separator) for separator in _SEPARATORS}
    numbers = {separator: cells.apply(are_numbers) for separator, cells in readings.items()}
    separator = max(_SEPARATORS, key=lambda one: (numbers[one].sum(axis=1) >= 3).sum())
    is_point = numbers[separator].sum(axis=1) >= 3
    if not is_point.any():
        raise BadInput(f"{name} holds no points: no line near its top has x, y and z as numbers.")
    widths = numbers[separator][is_point].sum(axis=1)
    is_point &= numbers[separator].sum(axis=1) >= widths.median() / 2
    first = int(is_point.idxmax())
    rows = readings[separator][is_point]
    headings = readings[separator].iloc[:first]
    columns = _named_columns(headings, rows, name) or _likely_columns(rows, name)
    if first and numbers[separator].loc[first - 1, columns].sum() == 2:
        first -= 1  # a point with a wrong cell, and no heading
    marks = set().union(*(decimal_marks(rows[column]) for column in columns))
    commas = rows[columns].apply(lambda cells: cells.str.contains(",")).any(axis=None)
    mark = "," if commas and marks != {"."} else "."
    return _Layout(separator, mark, first, columns, max(columns) + 1)


def _cells(lines: list[str], separator: str) -> pd.DataFrame:
    rows = []
    for line in lines:
        if separator == _SPACES:
            rows.append(_UNIT_IN_HEADING.sub("", line).replace('"', "").split()[:32])
        else:
            rows.append(next(csv.reader([line], delimiter=separator, skipinitialspace=True))[:32])
    width = max([1, *map(len, rows)])
    padded = [row + [""] * (width - len(row)) for row in rows]
    return pd.DataFrame(padded, columns=range(width), dtype="str")


def _named_columns(headings: pd.DataFrame, rows: pd.DataFrame, name: str) -> list[int] | None:
    for heading in reversed(headings.to_numpy().tolist()):
        names = [_UNIT_IN_HEADING.sub("", cell).strip('#/" ').lower() for cell in heading]
        if heading[0].strip() in ("#", "//"):
            names = names[1:]
        found = [
            [at for at, cell in enumerate(names) if re.fullmatch(axis, cell)]
            for axis in _AXIS_NAMES
        ]
        if all(found):
            named = max(at for at, cell in enumerate(names) if cell) + 1
            if not rows.iloc[:, :named].apply(lambda cells: cells.str.contains(r"\.")).any(
                axis=None
            ) and (rows.iloc[:, named:] != "").any(axis=None):
                raise BadInput(
                    f"{name} has more cells in a line than in its heading. If commas mark both "
                    "columns and decimals, export it with spaces or semicolons between columns."
                )
            return [places[0] for places in found]
    return None


def _likely_columns(rows: pd.DataFrame, name: str) -> list[int]:
    """The first three columns of numbers, after a column that only counts the points."""
    columns = [int(at) for at in rows if are_numbers(rows[at]).mean() > 0.5]
    if len(columns) < 3:
        raise BadInput(f"{name} does not have x, y and z in the same columns of each line.")
    first = rows[columns[0]].str.strip()
    counts = first.str.isdecimal().all() and (np.diff(first.astype(float)) > 0).all()
    return columns[1:4] if counts and len(columns) > 3 and len(rows) > 5 else columns[:3]
