"""Which columns may be inputs: none that is known only at the end, or gives the cost away."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from models.errors import BadInput
from models.forecasting.history import History, is_category

MAX_CATEGORIES = 50
_FEWEST = 10  # with fewer projects, two columns agree by chance
_LEAKS = "it gives the actual cost away"
_AFTERWARDS = re.compile(
    r"\b(?:actuals?|final|out-?turn|over-?runs?|under-?runs?|overspend|variance|deviation|delay\w*"
    r"|as.built|complet(?:ed|ion)|finish(?:ed)?|variations?|change orders?|claims?|invoiced|paid"
    r"|profit|sold|faktisk\w*|endelig\w*|afvigelse|ist|tatsächlich\w*|nachträge|abweichung"
    r"|werkelijk\w*|meerwerk|réel\w*)\b"
)
_BEFOREHAND = re.compile(r"\b(?:plan\w*|expected|estimated|target|geplan\w+|prévu\w*|forventet)\b")


def is_named_as_planned(name: str) -> bool:
    return bool(_BEFOREHAND.search(name.casefold().replace("_", " ")))


def follows(cells: pd.Series, other: pd.Series) -> bool:
    """Whether two columns put the projects in the same order, or in just the opposite one."""
    known = np.isfinite(cells) & np.isfinite(other)
    first, second = cells[known].rank(), other[known].rank()
    if known.sum() < _FEWEST or min(first.nunique(), second.nunique()) < 3:
        return False
    return bool(abs(first.corr(second)) > 0.99)


def choose_inputs(
    history: History, named: Sequence[str]
) -> tuple[list[str], dict[str, str], list[str]]:
    """The inputs, the reasons for leaving columns out, and warnings about named ones."""
    doubts = _doubts(history)
    if not named:
        unusable = {name: why for name in history.others if (why := _useless(history.table[name]))}
        left_out = doubts | unusable
        return [name for name in history.others if name not in left_out], left_out, []
    inputs = list(dict.fromkeys(_column(history, name) for name in named))
    warnings = [
        f'"{name}" was chosen as an input, but {doubts[name]}. Unless it is known when a project '
        "starts, the scores are too good."
        for name in inputs
        if name in doubts
    ]
    return inputs, {}, warnings


def _column(history: History, name: str) -> str:
    columns = {column.casefold(): column for column in history.table.columns}
    column: str | None = name if name in history.table else columns.get(name.strip().casefold())
    if column is None:
        raise BadInput(f'There is no column "{name}" to use as an input.')
    if column in (history.roles.actual, history.roles.finish):
        raise BadInput(f'"{column}" is known only when a project ends, so it cannot be an input.')
    if is_category(history.table[column]) and history.table[column].nunique() > MAX_CATEGORIES:
        raise BadInput(f'"{column}" has more than {MAX_CATEGORIES} categories. Group them first.')
    return column


def _useless(cells: pd.Series) -> str | None:
    different = cells.nunique()
    if cells.count() * 2 < len(cells):
        return "it is mostly empty"
    if different < 2:
        return "it never varies"
    if is_category(cells) and different > min(MAX_CATEGORIES, cells.count() / 2):
        return "it is text with too many different values"
    return None


def _doubts(history: History) -> dict[str, str]:
    table, roles = history.table, history.roles
    doubts = {
        name: "its name says that it is known only afterwards"
        for name in history.others
        if _AFTERWARDS.search(name.casefold().replace("_", " ")) and not is_named_as_planned(name)
    }
    numbers = [name for name in history.others if not is_category(table[name])]
    if roles.start and roles.finish:
        on_site = table[roles.finish] - table[roles.start]
        for name in numbers:
            if follows(table[name], on_site) and not is_named_as_planned(name):
                doubts[name] = "it follows the actual duration"
    if roles.estimate:
        estimate = table[roles.estimate]
        ratio = table[roles.actual] / estimate
        for name in numbers:
            if follows(table[name], ratio) or follows(table[name] / estimate, ratio):
                doubts[name] = _LEAKS
    return doubts | _factors_of_actual(history, [name for name in numbers if name not in doubts])


def _factors_of_actual(history: History, names: Sequence[str]) -> dict[str, str]:
    """A multiple of the actual cost, or a pair such as an area and the actual cost per m²."""
    table, roles = history.table, history.roles
    names = [name for name in names if (table[name] > 0).all()]
    actual = np.log(table[roles.actual].to_numpy())
    unexplained = actual - np.log(table[roles.estimate].to_numpy()) if roles.estimate else actual
    tolerance = min(0.05 * unexplained.std(), 0.005)
    if len(table) < _FEWEST or tolerance < 1e-9:
        return {}
    logs = np.log(table[names].to_numpy(dtype=float))
    rests = actual[:, None] - logs
    found = {
        name: _LEAKS for name, rest in zip(names, rests.T, strict=True) if rest.std() < tolerance
    }
    copies = set(found)
    for name, rest in zip(names, rests.T[:, :, None], strict=True):
        misfit = np.minimum((rest - logs).std(axis=0), (rest + logs).std(axis=0))
        for other in (names[position] for position in np.flatnonzero(misfit < tolerance)):
            if not copies & {name, other}:
                found.setdefault(name, f'together with "{other}" {_LEAKS}')
    return found
