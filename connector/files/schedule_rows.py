"""Which rows of a schedule are walls, and which are its headings, totals and footnotes."""

import numpy as np
import pandas as pd

from connector.files.schedule_columns import QUANTITIES
from connector.files.schedule_sizes import POWERS
from connector.files.tables import total_rows

_COUNTED = r".*[^ ]: [0-9]+"  # Revit's footer, such as `Level 1: 12`
_MEASURE = r"""[-+.,0-9]*[0-9]\s*(?:$|[^:\s]{1,4}$|['"])"""
_NAMES = ("type_name", "family_and_type", "name")
_ALL = r"^(?:all|alle|tous|todos)(?: |$)"
_STOREY = (
    r"^(?:(?:level|storey|floor|plan|etage|ebene|niveau|nivel) ?[-0-9]+|stue|kælder|[eou]g"
    r"|.*(?:floor|geschoss|verdieping|grond|\. ?sal|\. ?og|étage))$"
)
_SENTENCE = r"^\W|^\w+: \D|(?:[a-z] .*){3}"
_ROUNDING = 0.02  # totals are made before their rows are rounded
_BREAKS = 200


def wall_rows(table: pd.DataFrame, columns: dict[str, str]) -> pd.Series:
    measures = [columns[field] for field in (*POWERS, "count") if field in columns]
    names = [columns[field] for field in _NAMES if field in columns]
    filled = table != ""
    cells = filled.sum(axis=1)
    words = filled.drop(columns=measures).sum(axis=1)
    first = table.iloc[:, 0]  # Revit writes headings and footers there, whatever the column is
    alone = filled.iloc[:, 0] & (cells == 1)
    usual = cells[~alone].median() if not alone.all() else 1

    is_wall = ~total_rows(table)
    titles = pd.Series(False, table.index)
    if usual > 1 and alone.any():
        titles = alone & _are_headings(table, alone, may_be_type=first.name in names)
    is_counted = first.str.fullmatch(_COUNTED) & (words <= 1)
    if first.name in names and is_counted.any():  # `Basic Wall: 200` looks the same
        title = first.str.replace(r": [0-9]+$", "", regex=True)
        is_wall &= ~(is_counted & (title.isin(first[titles]) | (title == first.shift())))
    elif first.name in measures:
        is_wall &= ~((words == 0) & filled.iloc[:, 0] & ~first.str.match(_MEASURE))
    else:
        is_wall &= ~(is_counted & (cells < usual))
    is_remark = (cells == 1) & ~filled[list(columns.values())].any(axis=1) & (usual > 2)
    is_wall &= ~(titles | is_remark)

    # Sums can agree by chance, so a row that names a wall type is never taken for one.
    may_be_title = is_counted | first.isin(first[titles]) | first.str.contains(_ALL, case=False)
    suspects = (
        is_wall & (words <= 1) & (cells < usual) & (may_be_title | ~filled[names].any(axis=1))
    )
    if suspects.any():
        is_wall &= ~_are_sums(table, columns, is_wall, suspects)
    return is_wall


def rough_numbers(cells: pd.Series) -> pd.Series:
    """Digits only, good enough to see whether rows add up whatever their spelling and unit."""
    digits = cells.str.replace(r"\s*[^0-9.,\s].*", "", regex=True).str.replace(
        r"\s", "", regex=True
    )
    if cells.attrs.get("decimal_mark") == ",":
        digits = digits.str.replace(".", "").str.replace(",", ".")
    return pd.to_numeric(digits.str.replace(",", ""), errors="coerce").astype(float)


def _are_headings(table: pd.DataFrame, alone: pd.Series, *, may_be_type: bool) -> pd.Series:
    """A lone type name is a wall with nothing else known, unless something says otherwise."""
    first = table.iloc[:, 0]
    if not may_be_type:
        return ~first.str.match(_MEASURE) | ~first[~alone].str.match(_MEASURE).any()
    after_gap = table.index.to_series().diff() > 1
    after_gap &= after_gap[~alone].mean() < 0.9  # unless every row follows an empty one
    heads_next = table.shift(-1).eq(first, axis=0).any(axis=1) & ~alone.shift(-1, fill_value=True)
    footers = first[first.str.fullmatch(r".*(?:: [0-9]+| [Tt]otal)")]
    has_footer = first.isin(footers.str.replace(r": [0-9]+$| [Tt]otal$", "", regex=True))
    is_storey = first.str.contains(_STOREY, case=False)
    is_footnote = alone[::-1].cummin()[::-1] & first.str.contains(_SENTENCE)
    # Headings come as a set, and the first of them stands right under the header.
    is_grouped = alone.iloc[0] and (heads_next | has_footer | is_storey | after_gap)[alone].any()
    in_set = is_grouped & (heads_next | ~first.isin(first[~alone]))
    return after_gap | is_footnote | is_storey | in_set


def _are_sums(
    table: pd.DataFrame, columns: dict[str, str], is_wall: pd.Series, suspects: pd.Series
) -> pd.Series:
    """The suspects whose quantity is the sum of the walls above, back to some earlier break."""
    sums = np.zeros(len(table), dtype=bool)
    name = next((columns[f] for f in ("area_m2", *QUANTITIES, "count") if f in columns), None)
    if name is not None:
        values = rough_numbers(table[name]).fillna(0).to_numpy()
        walls = (is_wall & ~suspects).to_numpy()
        running = np.concatenate([[0], np.cumsum(values * walls)])
        breaks = np.flatnonzero(~walls) + 1
        for row in np.flatnonzero(suspects.to_numpy() & (values > 0)):
            starts = np.append(breaks[: np.searchsorted(breaks, row, "right")][-_BREAKS:], 0)
            sums[row] = np.isclose(running[row] - running[starts], values[row], _ROUNDING).any()
    return pd.Series(sums, table.index)
