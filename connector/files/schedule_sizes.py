"""A schedule's lengths, areas and volumes in SI, wherever it states their units."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from connector.files.headers import header_key, split_unit
from connector.files.numbers import are_empty, are_numbers, parse_numbers, refuse_first
from connector.files.schedule_columns import METRIC_KEYS
from models.units import AREA, FOOT, INCH, LENGTH, SIZE_POWERS, VOLUME, si_factor

_SIGNED = ("x_m", "y_m", "base_z_m")
POWERS = SIZE_POWERS | dict.fromkeys(_SIGNED, LENGTH)
_KINDS = {LENGTH: "length", AREA: "area", VOLUME: "volume"}
_NUMBER = "[-−+]?[.,]?[0-9](?:[.,'’ \u00a0\u202f]?[0-9])*(?:[eE][-+]?[0-9]+)?"
_FEET_AND_INCHES = re.compile(
    r"""(?P<sign>-?)\s*(?:(?P<feet>\d{1,6}(?:\.\d+)?)\s*(?:['’′](?!')|ft)\s*-?\s*)?
    (?:(?P<inches>\d{1,6}(?:\.\d+)?)(?![\d/]))?[\s-]*(?:(?P<over>\d{1,3})/(?P<under>[1-9]\d{0,2}))?
    \s*(?P<mark>["”″]|''|in)?""",
    re.VERBOSE,
)
# The median size of a building's walls, in metres.
_USUAL = {"length_m": (0.5, 50.0), "height_m": (1.0, 9.99), "width_m": (0.05, 0.499)}
_METRIC = {"mm": 0.001, "m": 1.0, "cm": 0.01}


@dataclass
class Sizes:
    values: pd.DataFrame  # SI, a column per field
    assumed: dict[str, str]  # column name -> the unit that the other columns point to
    unknown: list[str]  # the fields whose unit nothing shows; their values are missing


def read_sizes(table: pd.DataFrame, columns: dict[str, str]) -> Sizes:
    numbers, factors = {}, {}
    for field in POWERS.keys() & columns.keys():
        cells = table[columns[field]]
        numbers[field], factors[field] = _with_units(cells, POWERS[field])
        if field not in _SIGNED:
            refuse_first(cells, numbers[field] < 0, "is negative.")
            numbers[field] = numbers[field].where(numbers[field] > 0)
    bare = [f for f in POWERS if f in numbers and factors[f][numbers[f].notna()].isna().any()]
    assumed = _implied_units(table, columns, numbers, factors, bare) if bare else {}
    for field, unit in assumed.items():
        factors[field] = factors[field].fillna(si_factor(unit, POWERS[field]))
    return Sizes(
        pd.DataFrame({field: numbers[field] * factors[field] for field in numbers}, table.index),
        {columns[field]: unit for field, unit in assumed.items()},
        [field for field in bare if field not in assumed],
    )


def _with_units(cells: pd.Series, power: int) -> tuple[pd.Series, pd.Series]:
    """Each cell's number, and its factor to SI where the cell or the header gives a unit."""
    header_unit = split_unit(str(cells.name))[1]
    factor = pd.Series(si_factor(header_unit, power), index=cells.index, dtype=float)
    worded = ~(are_numbers(cells) | are_empty(cells))
    if not worded.any():
        return _numbers(cells, factor, power), factor
    imperial = pd.Series(np.nan, index=cells.index)
    if power == LENGTH:
        marked = cells[worded & cells.str.contains("['’′\"”″/]|ft")]
        feet = marked.map({text: _feet(text) for text in marked.unique()})
        imperial = feet.astype(float).reindex(cells.index)
    worded &= imperial.isna()
    labels = cells.str.replace(rf"^{_NUMBER}\s*", "", regex=True).where(worded, "")
    stated = labels.map({label: si_factor(label, power) for label in labels.unique()}).astype(float)
    wrong = worded & (stated.isna() | (labels == cells))
    refuse_first(cells, wrong, f"is not a number with a unit of {_KINDS[power]} that Wythe knows.")
    digits = cells.mask(worded, cells.str.replace(rf"^({_NUMBER}).*", r"\1", regex=True))
    digits = digits.mask(imperial.notna(), "")
    digits.attrs = cells.attrs
    stated = stated.mask(imperial.notna(), FOOT)
    factor = stated.fillna(
        stated.max() if factor.isna().all() and stated.nunique() == 1 else factor
    )
    return _numbers(digits, factor, power).fillna(imperial), factor


def _numbers(cells: pd.Series, factors: pd.Series, power: int) -> pd.Series:
    """Where the table does not say what `3.500` is, the unit may: no wall is 3,500 m long."""
    marks = [mark for mark in ".," if cells.str.contains(mark, regex=False).any()]
    factor = factors.max()
    if cells.attrs.get("decimal_mark") is None and len(marks) == 1 and factors.nunique() == 1:
        cells = cells.copy()
        if not _is_decimal(factor):
            cells.attrs["decimal_mark"] = "."
        elif power == LENGTH and factor in (1, 0.001):
            cells.attrs["decimal_mark"] = marks[0] if factor == 1 else ".,".replace(marks[0], "")
    return parse_numbers(cells)


def _is_decimal(factor: float) -> bool:
    """Whether a unit is metric."""
    return bool(np.isclose(np.log10(factor) % 1, [0, 1]).any())


def _feet(text: str) -> float:
    parts = _FEET_AND_INCHES.fullmatch(" ".join(text[:60].split()))
    if not parts or not (parts["feet"] or (parts["mark"] and (parts["inches"] or parts["over"]))):
        return np.nan
    inches = float(parts["inches"] or 0) + int(parts["over"] or 0) / int(parts["under"] or 1)
    feet = float(parts["feet"] or 0) + inches * INCH / FOOT
    return -feet if parts["sign"] else feet


def _implied_units(
    table: pd.DataFrame,
    columns: dict[str, str],
    numbers: dict[str, pd.Series],
    factors: dict[str, pd.Series],
    bare: list[str],
) -> dict[str, str]:
    """Revit shows millimetres without a symbol, so the other columns must tell."""
    stated = {factor for column in factors.values() for factor in column.dropna().unique()}
    if not all(map(_is_decimal, stated)):
        # Inches and decimal feet cannot be told apart.
        return {f: "SF" if POWERS[f] == AREA else "CF" for f in bare if POWERS[f] > LENGTH}
    if not (stated or _is_metric(table, columns, numbers)):
        return {}
    units = {field: "m²" if POWERS[field] == AREA else "m³" for field in bare if POWERS[field] > 1}
    for field in (field for field in bare if field in _USUAL):
        if unit := _length_unit(field, numbers):
            units[field] = unit
    # Square millimetres, as some IFC viewers export them, are not guessed at.
    return {f: unit for f, unit in units.items() if f in _USUAL or numbers[f].median() < 50_000}


def _is_metric(table: pd.DataFrame, columns: dict[str, str], numbers: dict[str, pd.Series]) -> bool:
    names = table[columns.get("type_name") or columns.get("family_and_type") or table.columns[0]]
    medians = {field: values.median() for field, values in numbers.items()}
    return bool(
        table.attrs.get("decimal_mark") == ","
        or table.attrs.get("separator") == ";"
        or any(header_key(name) in METRIC_KEYS for name in columns.values())
        or medians.get("width_m", 0) > 50  # as inches or feet, no wall is so thick or so tall
        or medians.get("height_m", 0) > 1000
        or 2 < medians.get("height_m", 0) < 4.5  # nor most of a building's so low
        or (names.str.contains(r"\d ?mm\b").any() and not names.str.contains("\\d['\"]").any())
    )


def _length_unit(field: str, numbers: dict[str, pd.Series]) -> str | None:
    size = numbers[field].median()
    low, high = _USUAL[field]
    if field == "width_m" and {"area_m2", "volume_m3"} <= numbers.keys():
        measured = (numbers["volume_m3"] / numbers["area_m2"] / numbers[field]).median()
        for unit, metres in _METRIC.items():
            if 0.5 < measured / metres < 2:
                return unit
    fitting = [unit for unit, metres in _METRIC.items() if low <= size * metres <= high]
    if field == "length_m" and "height_m" in numbers:
        like_height = _length_unit("height_m", numbers)
        if like_height in fitting:
            return like_height
    if field == "width_m" and size >= 500:
        return "mm"
    return fitting[0] if fitting else None
