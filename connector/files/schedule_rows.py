"""Which rows of a schedule are walls, and which are its headings, totals and footnotes."""

import numpy as np
import pandas as pd

from connector.files.numbers import are_numbers
from connector.files.schedule_columns import QUANTITIES
from connector.files.schedule_sizes import POWERS
from connector.files.tables import total_rows

_COUNTED = r".*\S: [0-9]+"  # Revit's footer, such as `Level 1: 12`
_SUM_TOLERANCE = 0.01  # totals are made before their rows are rounded


def wall_rows(table: pd.DataFrame, columns: dict[str, str]) -> pd.Series:
    measures = [columns[field] for field in (*POWERS, "count") if field in columns]
    filled = table != ""
    cells = filled.sum(axis=1)
    words = filled.drop(columns=measures).sum(axis=1)
    first = table.iloc[:, 0]
    alone = filled.iloc[:, 0] & (cells == 1)
    usual = cells[~alone].median() if not alone.all() else 1

    is_wall = ~total_rows(table)
    is_wall &= ~(first.str.fullmatch(_COUNTED) & (words <= 1) & ((cells < usual) | _echoes(first)))
    if table.columns[0] in measures:
        is_wall &= ~(
            (words == 0)
            & filled.iloc[:, 0]
            & ~first.str.match(r"[-+.0-9]*[0-9]\s*(?:$|[^:\s]{1,4}$|['\"])")
        )
    if usual > 1:
        is_wall &= ~(alone & _are_headings(table, columns, alone))
    suspects = is_wall & (words <= 1) & (cells < usual)
    if suspects.any():
        is_wall &= ~_are_sums(table, columns, is_wall, suspects, words == 0)
    return is_wall


def rough_numbers(cells: pd.Series) -> pd.Series:
    """Digits only, good enough to see whether rows add up whatever their spelling and unit."""
    digits = cells.str.replace(r"\s*[^0-9.,\s].*", "", regex=True).str.replace(
        r"\s", "", regex=True
    )
    if cells.attrs.get("decimal_mark") == ",":
        digits = digits.str.replace(".", "").str.replace(",", ".")
    return pd.to_numeric(digits.str.replace(",", ""), errors="coerce").astype(float)


def _echoes(first: pd.Series) -> pd.Series:
    """Whether `Brick: 12` comes straight after a row of `Brick`."""
    return first.str.replace(r": [0-9]+$", "", regex=True) == first.shift()


def _are_headings(table: pd.DataFrame, columns: dict[str, str], alone: pd.Series) -> pd.Series:
    """A lone type name is a wall with nothing else known, unless its place says otherwise."""
    first = table.iloc[:, 0]
    if table.columns[0] not in (columns.get(f) for f in ("type_name", "family_and_type", "name")):
        return ~are_numbers(first) | (table.columns[0] != columns.get("area_m2"))
    below = table.shift(-1).fillna("")
    after_gap = table.index.to_series().diff() != 1
    heads_next = below.eq(first, axis=0).any(axis=1) & ~alone.shift(-1, fill_value=True)
    names_type = first.isin(first[~alone])
    is_footnote = alone[::-1].cummin()[::-1] & first.str.contains(r"^\W|^\w+:|(?:[a-z] .*){3}")
    # Headings come as a set, and the first of them stands right under the header.
    return after_gap | is_footnote | (alone.iloc[0] & (heads_next | ~names_type))


def _are_sums(
    table: pd.DataFrame,
    columns: dict[str, str],
    is_wall: pd.Series,
    suspects: pd.Series,
    wordless: pd.Series,
) -> pd.Series:
    """Sparse rows whose quantity is the sum of the rows above, back to some earlier break."""
    sums = np.zeros(len(table), dtype=bool)
    name = next((columns[f] for f in ("area_m2", *QUANTITIES, "count") if f in columns), None)
    if name is None:
        return pd.Series(sums, table.index)
    values = rough_numbers(table[name]).fillna(0).to_numpy()
    walls = (is_wall & ~suspects).to_numpy()
    running = np.concatenate([[0], np.cumsum(values * walls)])
    counted = np.concatenate([[0], np.cumsum(walls)])
    breaks = np.flatnonzero(~walls) + 1
    for row in np.flatnonzero(suspects.to_numpy() & (values > 0)):
        earlier = np.append(breaks[: np.searchsorted(breaks, row, "right")][-200:], 0)
        close = abs(running[row] - running[earlier] - values[row]) <= _SUM_TOLERANCE * values[row]
        sums[row] = (close & (counted[row] - counted[earlier] > (not wordless.iloc[row]))).any()
    return pd.Series(sums, table.index)
