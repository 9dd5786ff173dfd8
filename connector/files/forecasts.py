"""New projects in a forecaster's terms, and their forecasts as a table."""

from collections.abc import Collection, Sequence

import pandas as pd

from connector.files import histories
from connector.files import history_columns as naming
from connector.files.numbers import refuse_first
from models.errors import BadInput
from models.forecasting.forecaster import Forecast, Forecaster
from models.forecasting.history import MONTHS_ON_SITE, Roles
from models.forecasting.scores import LEVELS


def match_columns(columns: Sequence[str], names: Collection[str], roles: Roles) -> dict[str, str]:
    """For the names of a history's columns, the table's. A role goes by any of its usual names."""
    found = {name: column for name in names if (column := naming.find(columns, name))}
    for role, name in roles.model_dump().items():
        free = [column for column in columns if column not in found.values()]
        if name in names and name not in found and (column := naming.by_role(free, role)):
            if role == "duration" and naming.unit_of_time(column) not in (
                "",
                naming.unit_of_time(name),
            ):
                raise BadInput(f'"{column}" may not be in the unit of "{name}". Use that name.')
            found[name] = column
    return found


def read_inputs(
    table: pd.DataFrame, forecaster: Forecaster, *, day_first: bool | None = None
) -> pd.DataFrame:
    """What `Forecaster.forecast` takes. Columns that it does not know are passed over."""
    roles, columns = forecaster.roles, list(table.columns)
    found = match_columns(columns, names_of(forecaster), roles)
    _check_currency(table, found.get(roles.estimate or ""), forecaster.currency)
    start, finish = found.get(roles.start or ""), found.get(roles.finish or "")
    dates, _ = histories.read_dates(table, start, finish, day_first)
    nothing = pd.Series("", index=table.index, dtype="str")

    def cells(name: str) -> pd.Series:
        return table[found[name]] if name in found else nothing

    values = {roles.project: cells(roles.project).replace("", None)}
    for one in forecaster.known:
        if one.kind == "date" and start:
            values[one.name] = dates[start]
        elif one.kind == "category":
            values[one.name] = histories.read_labels(cells(one.name))
        else:
            values[one.name] = histories.read_numbers(cells(one.name))
    if roles.duration and roles.duration in values:
        refuse_first(cells(roles.duration), values[roles.duration] < 0, "is less than nothing.")
        if roles.duration == MONTHS_ON_SITE and start and finish:
            planned = (12 * (dates[finish] - dates[start])).round(2)
            values[MONTHS_ON_SITE] = values[MONTHS_ON_SITE].fillna(planned)
    return pd.DataFrame(values)


def names_of(forecaster: Forecaster) -> list[str]:
    roles = forecaster.roles
    dates = filter(None, (roles.start, roles.finish, roles.duration))
    return list(dict.fromkeys([*(one.name for one in forecaster.known), roles.project, *dates]))


def unknown_columns(table: pd.DataFrame, forecaster: Forecaster) -> list[str]:
    columns = list(table.columns)
    used = set(match_columns(columns, names_of(forecaster), forecaster.roles).values())
    used |= {part[0] for name in used if (part := naming.part_of_year(columns, name))}
    return [name for name in columns if name not in (*used, naming.by_role(columns, "currency"))]


def with_forecasts(table: pd.DataFrame, forecasts: Sequence[Forecast]) -> pd.DataFrame:
    """The table's own rows and columns, and the forecasts beside them."""
    added: dict[str, Sequence[object]] = {"Wythe Outturn": [one.expected for one in forecasts]}
    for level in LEVELS:
        bounds = [next((i for i in one.intervals if i.level == level), None) for one in forecasts]
        added[f"Wythe Low {level}%"] = [bound and bound.low for bound in bounds]
        added[f"Wythe High {level}%"] = [bound and bound.high for bound in bounds]
    added["Wythe Notes"] = [one.problem or " ".join(one.flags) for one in forecasts]
    own = table.drop(columns=list(added), errors="ignore")
    return pd.concat([own, pd.DataFrame(added, index=table.index)], axis=1)


def _check_currency(table: pd.DataFrame, estimate: str | None, currency: str | None) -> None:
    column = naming.by_role(list(table.columns), "currency")
    others = histories.currencies(table, [estimate] if estimate else [], column) - {currency}
    if currency and others:
        raise BadInput(f"An estimate is in {min(others)}, and the past projects in {currency}.")
