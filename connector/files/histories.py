"""Tables of finished projects, and of new ones to forecast."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from connector.files import history_columns as naming
from connector.files.dates import parse_years, shown_day_first, spell
from connector.files.history_columns import Columns
from connector.files.numbers import are_empty, are_numbers, parse_numbers, refuse_first
from connector.files.rate_facts import currency_in, read_currency
from connector.files.tables import read_table, total_rows
from models.errors import BadInput
from models.forecasting.history import MONTHS_ON_SITE, History, Roles, check_size, is_category
from models.forecasting.inputs import category_key
from models.forecasting.linear import listed
from models.forecasting.screening import follows

_LARGEST = 1e18


def read_projects(path: Path, expect: Iterable[str]) -> pd.DataFrame:
    """The rows as text, without totals."""
    table = read_table(path, expect=naming.expected(expect))
    check_size(table)
    return table[~total_rows(table)]


def read_history(path: Path, chosen: Columns) -> History:
    table = read_projects(path, [*chosen.chosen().values(), *chosen.categories])
    columns = list(table.columns)
    table = table.drop(columns=[naming.require(columns, name) for name in chosen.leave_out])
    roles, currency_column = _roles(list(table.columns), chosen)
    currency = _currency(table, roles, currency_column, chosen.currency)
    table, notes = _finished(table, roles)
    dates, spent = read_dates(table, roles.start, roles.finish, chosen.day_first)
    categories = {naming.require(columns, name) for name in chosen.categories}
    values = {roles.project: _project_names(table, roles.project), **dates}
    for name in table.columns:
        if name in (roles.actual, roles.estimate, roles.duration):
            values[name] = read_numbers(table[name])
        elif name not in (roles.project, currency_column, *spent):
            values[name] = read_labels(table[name]) if name in categories else read_any(table[name])
    if roles.duration:
        refuse_first(table[roles.duration], values[roles.duration] < 0, "is less than nothing.")
    elif roles.start and roles.finish:
        roles.duration = _duration(values, roles, dates[roles.finish] - dates[roles.start])
    return History(pd.DataFrame(values).reset_index(drop=True), roles, currency, notes)


def as_table(history: History) -> pd.DataFrame:
    """For a file that can be corrected and read again."""
    table = history.table.copy()
    for name, cells in history.table.items():
        if name in (history.roles.start, history.roles.finish):
            table[name] = cells.map(spell, na_action="ignore")
    return table.assign(Currency=history.currency) if history.currency else table


def typed_table(values: Mapping[str, float | str]) -> pd.DataFrame:
    """Values that were typed or sent, as the one row of a table."""
    cells = {
        name: [value.strip() if isinstance(value, str) else f"{value:.15g}"]
        for name, value in values.items()
    }
    table = pd.DataFrame(cells, index=[1], dtype="str")
    table.attrs = {"stored_numbers": [name for name in values if not isinstance(values[name], str)]}
    return table


def read_numbers(cells: pd.Series) -> pd.Series:
    numbers = parse_numbers(cells)
    size = numbers.abs()
    refuse_first(
        cells, (size > _LARGEST) | (size.between(0, 1 / _LARGEST, "neither")), "is out of range."
    )
    return numbers


def read_labels(cells: pd.Series) -> pd.Series:
    """`Steel` and `steel` are one category, as are 7 and 7.00."""
    labels = cells.str.replace(r"^(\d+)[.,]0{1,2}$", r"\1", regex=True).mask(are_empty(cells))
    keys = labels.map(category_key, na_action="ignore")
    return labels.groupby(keys).transform("first").astype("str")


def read_any(cells: pd.Series) -> pd.Series:
    """A column that is mostly numbers must be all numbers."""
    filled = cells[~are_empty(cells)]
    is_numbers = are_numbers(filled).sum() >= 0.8 * len(filled)
    return read_numbers(cells) if is_numbers else read_labels(cells)


def read_dates(
    table: pd.DataFrame, start: str | None, finish: str | None, day_first: bool | None
) -> tuple[dict[str, pd.Series], list[str]]:
    """The dates by column, and all the columns that went into them."""
    names = [name for name in (start, finish) if name]
    if day_first is None:
        day_first = shown_day_first(cell for name in names for cell in table[name])
    dates, spent = {}, list(names)
    for name in names:
        dates[name] = parse_years(table[name], day_first)
        if part := naming.part_of_year(list(table.columns), name):
            column, parts = part
            dates[name] = np.floor(dates[name]) + _share_of_year(table[column], parts)
            spent.append(column)
    if start and finish:
        refuse_first(table[finish], dates[finish] < dates[start], "is before the project's start.")
    return dates, spent


def currencies(table: pd.DataFrame, money: Sequence[str], column: str | None) -> set[str]:
    """Those named in a column of their own, or in the headers and cells of amounts."""
    texts = [text for name in money for text in (name, *table[name])]
    found = {currency for text in texts if (currency := currency_in(text))}
    if column:
        found |= set(map(_currency_code, table[column][~are_empty(table[column])].unique()))
    return found


def _share_of_year(cells: pd.Series, parts: int) -> pd.Series:
    numbers = read_numbers(cells.str.replace(r"^[QqKk]", "", regex=True))
    wrong = numbers.notna() & ~numbers.isin(range(1, parts + 1))
    refuse_first(cells, wrong, f"is not a number from 1 to {parts}.")
    return (numbers.fillna(1) - 1) / parts


def _roles(columns: list[str], chosen: Columns) -> tuple[Roles, str | None]:
    found = {role: naming.require(columns, name) for role, name in chosen.chosen().items()}
    if len(set(found.values())) < len(found):
        raise BadInput("One column was chosen for two things.")
    for role in naming.NAMES:
        free = [column for column in columns if column not in found.values()]
        if role not in found and (column := naming.by_role(free, role)):
            found[role] = column
    if "actual" not in found:
        raise BadInput(
            "No column is named like an actual cost. Say which column holds it. "
            + naming.on_offer(columns)
        )
    currency = found.pop("currency", None)
    found.setdefault("project", "Row" if "Project" in columns else "Project")
    return Roles(**found), currency


def _currency(
    table: pd.DataFrame, roles: Roles, column: str | None, chosen: str | None
) -> str | None:
    found = currencies(table, list(filter(None, (roles.estimate, roles.actual))), column)
    if chosen:
        found.add(_currency_code(chosen))
    if len(found) > 1:
        raise BadInput(
            f"The amounts are in {' and '.join(sorted(found))}. A history has one currency."
        )
    return found.pop() if found else currency_in(table.attrs["title"])


def _currency_code(text: str) -> str:
    try:
        return read_currency(text)
    except ValueError as error:
        raise BadInput(f"{error}.") from None


def _finished(table: pd.DataFrame, roles: Roles) -> tuple[pd.DataFrame, list[str]]:
    known = pd.Series(True, index=table.index)
    for name in filter(None, (roles.estimate, roles.actual)):
        amounts = read_numbers(table[name])
        why = "is not above zero. Correct it, or clear the cell to leave the project out."
        refuse_first(table[name], amounts <= 0, why)
        known &= amounts.notna()
    if not known.any():
        raise BadInput(f"{table.attrs['source']} holds no project with its actual cost.")
    if known.all():
        return table, []
    names = list(_project_names(table, roles.project)[~known])
    return table[known], [f"Left out for want of an estimate or an actual cost: {listed(names)}."]


def _project_names(table: pd.DataFrame, column: str) -> pd.Series:
    rows = pd.Series([f"Row {row}" for row in table.index], index=table.index, dtype="str")
    return table[column].where(table[column] != "", rows) if column in table else rows


def _duration(values: dict[str, pd.Series], roles: Roles, years: pd.Series) -> str:
    """The column that says what the dates say, under whatever name. Failing that, a new one."""
    for name, cells in values.items():
        is_free = name not in roles.names and not is_category(cells)
        if is_free and follows(cells, years) and cells.corr(years) > 0:
            return name
    values[MONTHS_ON_SITE] = (12 * years).round(2)
    return MONTHS_ON_SITE
