"""A look at a data set before training: classes, correlations, and columns to distrust."""

import io
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.classification.data_sets import CODE, DataSet, as_numbers, is_numeric
from models.walls import SCHEMA

REDUNDANT = 0.95
LEAKING = 0.9
_SAMPLE_ROWS = 10_000
_CORRELATED_COLUMNS = 200
_BINS = 10
_LEAKS = "gives the target away"
_CONSTANT = "is the same for every wall"
_UNIQUE = "names single walls"
_USELESS = (_CONSTANT, _UNIQUE)
_PLACE = ("x_m", "y_m", "angle_deg")
_ID = re.compile(r"(?i:(?:^|[\s_.])(?:id|guid|mark)$)|[a-z](?:Id|ID|GUID)$")


@dataclass(frozen=True)
class Column:
    name: str  # as in the user's file
    kind: str  # number or category
    filled: float
    distinct: int
    explains: float | None  # the share of the target's uncertainty that it removes on its own
    left_out: str | None  # why it is no feature unless chosen

    @property
    def leaks(self) -> bool:
        return self.left_out == _LEAKS


@dataclass(frozen=True)
class Redundancy:
    column: str
    repeats: str
    correlation: float


@dataclass(frozen=True)
class Exploration:
    walls: int
    labelled: int
    types: int
    projects: dict[str, int]
    target: str | None
    classes: dict[str, int]
    columns: list[Column]
    features: list[str]  # those that the paper's recipe takes unless others are chosen
    leaking: list[str]
    redundant: list[Redundancy]
    correlated: list[str]  # the rows and columns of `correlations`
    correlations: list[list[float]]


def explore(data: DataSet, target_name: str | None = None) -> Exploration:
    target = data.find(target_name) if target_name else CODE
    labels = data.labels(target)
    columns = describe_columns(data, target)
    varied = [name for name, column in columns.items() if column.left_out not in _USELESS]
    table = data.columns()[varied[:_CORRELATED_COLUMNS]]
    has_target = labels.nunique() > 1
    matrix = correlations(table.assign(**{target: labels}) if has_target else table, target)
    return Exploration(
        walls=len(data),
        labelled=int(labels.count()),
        types=data.walls.type_name.nunique(),
        projects=data.projects.value_counts(sort=False).to_dict(),
        target=data.title(target) if labels.count() else None,
        classes=labels.value_counts().to_dict(),
        columns=list(columns.values()),
        features=[column.name for column in columns.values() if not column.left_out],
        leaking=[column.name for column in columns.values() if column.leaks],
        redundant=_redundancies(data, table, matrix),
        correlated=[data.title(name) for name in matrix],
        correlations=matrix.round(3).to_numpy().tolist(),
    )


def describe_columns(data: DataSet, target: str) -> dict[str, Column]:
    labels = data.labels(target)
    described = {}
    for name, values in data.columns().drop(columns=target, errors="ignore").items():
        explains = _explains(values, labels)
        described[name] = Column(
            name=data.title(name),
            kind="number" if is_numeric(values) else "category",
            filled=round(values.count() / len(values), 3),
            distinct=values.nunique(),
            explains=explains,
            left_out=_objection(values, explains),
        )
    return described


def _objection(values: pd.Series, explains: float | None) -> str | None:
    name, distinct = str(values.name), values.nunique()
    if values.nunique(dropna=False) == 1:
        return _CONSTANT
    is_measured = is_numeric(values) and not _ID.search(name)
    if not is_measured and distinct > max(0.9 * values.count(), 20):
        return _UNIQUE
    # A size or a flag that settles the class is good evidence. A name or an id only repeats it.
    if not is_measured and (explains or 0) >= LEAKING:
        return _LEAKS
    if name not in SCHEMA and explains == 1 and (as_numbers(values).dropna() % 1 == 0).all():
        return _LEAKS if distinct > 2 else None
    return "holds for one building only" if name in _PLACE or _ID.search(name) else None


def _explains(values: pd.Series, labels: pd.Series) -> float | None:
    """Goodman and Kruskal's lambda, among the walls whose value another wall shares."""
    rows = labels.notna() & values.notna()
    rows &= values.where(rows).duplicated(keep=False)
    if rows.sum() < 0.5 * labels.count() or labels[rows].nunique() < 2:
        return None
    pairs = labels[rows].groupby([values[rows], labels[rows]]).size()
    by_value = pairs.groupby(level=0).max()
    # The first wall of each value is right by definition, and so is not counted.
    right = (by_value.sum() - len(by_value)) / (rows.sum() - len(by_value))
    blind = labels[rows].value_counts(normalize=True).max()
    return round(float(max(right - blind, 0) / (1 - blind)), 3)


def correlations(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Pearson's r between numbers, and Cramér's V where either column holds categories."""
    table = table.sample(min(len(table), _SAMPLE_ROWS), random_state=0)
    names = list(table)
    numbers = {n: as_numbers(table[n]) for n in names if n != target and is_numeric(table[n])}
    matrix = pd.DataFrame(numbers).corr().reindex(index=names, columns=names).to_numpy(copy=True)
    levels = [_levels(numbers[n]) if n in numbers else pd.factorize(table[n])[0] for n in names]
    for row, name in enumerate(names):
        if name not in numbers:
            for column in (at for at, other in enumerate(names) if other in numbers or at > row):
                matrix[row, column] = matrix[column, row] = _cramers_v(levels[row], levels[column])
    np.fill_diagonal(matrix, 1)
    return pd.DataFrame(matrix, index=names, columns=names, dtype=float).fillna(0)


def _levels(numbers: pd.Series) -> np.ndarray:
    if numbers.nunique() > 10 * _BINS:
        numbers = pd.qcut(numbers, _BINS, labels=False, duplicates="drop")
    return np.asarray(pd.factorize(numbers)[0])


def _cramers_v(first: np.ndarray, second: np.ndarray) -> float:
    both = (first >= 0) & (second >= 0)
    first, second = first[both], second[both]
    in_first, in_second = np.bincount(first), np.bincount(second)
    freedom = min(np.count_nonzero(in_first), np.count_nonzero(in_second)) - 1
    if freedom < 1:
        return 0.0
    pairs, counts = np.unique(first * len(in_second) + second, return_counts=True)
    expected = in_first[pairs // len(in_second)] * in_second[pairs % len(in_second)]
    return float(np.sqrt(max((counts**2 / expected).sum() - 1, 0) / freedom))


def _redundancies(data: DataSet, table: pd.DataFrame, matrix: pd.DataFrame) -> list[Redundancy]:
    names, distinct = list(table), table.nunique()
    numeric = {name for name in names if is_numeric(table[name])}
    found = []
    for position, name in enumerate(names):
        strengths = matrix[name].iloc[:position]
        for other, strength in strengths[strengths.abs() >= REDUNDANT].items():
            # Cramér's V is also 1 where one column only subdivides the other.
            if {name, other} <= numeric or distinct[name] == distinct[other]:
                found.append(Redundancy(data.title(name), data.title(other), round(strength, 3)))
                break
    return found


def heat_map(exploration: Exploration, file_format: str = "png") -> bytes:
    from matplotlib.figure import Figure

    names = [name[:40] for name in exploration.correlated] or ["no column varies"]
    side = min(4 + 0.35 * len(names), 30)
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(exploration.correlations or [[0]], cmap="RdBu_r", vmin=-1, vmax=1)
    size = 9 if len(names) < 80 else 6
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size, parse_math=False)
    axes.set_yticks(range(len(names)), names, fontsize=size, parse_math=False)
    if len(names) <= 20:
        for (row, column), value in np.ndenumerate(exploration.correlations):
            colour = "white" if abs(value) > 0.6 else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, size=7)
    figure.colorbar(image, shrink=0.6, label="Pearson's r, or Cramér's V for categories")
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format)
    return picture.getvalue()
