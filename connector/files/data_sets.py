"""A schedule or an IFC file as a data set, with whatever further columns it has."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from connector.files.numbers import are_empty, are_numbers, plain_numbers
from connector.files.schedules import Schedule, read_schedule
from connector.files.tables import write_table
from connector.files.walls import is_ifc, read_walls
from models.classification.data_sets import CODE, DataSet, is_prediction
from models.errors import BadInput
from models.walls import SCHEMA

_MOST_PROJECTS = 500  # a column with more values names something else
_UNIT = r"\s*(?:[mcd]?m[²³23]?|SF|CF|kg|°|min|dB)$"


def read_data_set(path: Path, *, expect: tuple[str, ...] = ()) -> DataSet:
    """Each file is one project, unless a column says otherwise."""
    if is_ifc(path):
        return DataSet.of_walls(read_walls(path), path.stem)
    return as_data_set(read_schedule(path, expect=expect), path.stem)


def as_data_set(schedule: Schedule, project: str) -> DataSet:
    walls, cells = schedule.walls, schedule.cells()
    projects = pd.Series(project, walls.index, dtype="str")
    name = schedule.columns.get("project")
    if name and cells[name].nunique() <= _MOST_PROJECTS:
        projects = cells.pop(name).reset_index(drop=True).replace("", project)
    columns = {name: _plain(cells[name]) for name in cells if not is_prediction(name)}
    table = pd.DataFrame({n: c.array for n, c in columns.items()}, index=walls.index)
    fields = {
        name: field
        for field, name in schedule.columns.items()
        if field in SCHEMA and walls[field].count() >= _needed(field, table[name])
    }
    return DataSet(walls, projects, table, fields)


def write_data_set(data: DataSet, path: Path) -> None:
    """Under the wall table's names and in SI units, so that it reads back as it is."""
    table = data.columns()
    table.insert(0, "element_id", data.walls.element_id)
    write_table(table.assign(project=data.projects), path)


def _needed(field: str, cells: pd.Series) -> int:
    if field == CODE:
        return 0
    # A zero stands for a size that is not known, so a size counts as held if any is.
    return min(int(cells.count()), 1) if SCHEMA[field] == "float64" else int(cells.count())


def _plain(cells: pd.Series) -> pd.Series:
    """Numbers in one spelling, so that files from two computers agree."""
    empty = cells == ""
    if cells.str.contains(r"[0-9][^0-9.]").any():
        bare = cells.str.replace(_UNIT, "", regex=True)
        units = cells[bare != cells].str.replace(r"^[-0-9., ]*", "", regex=True)
        if units.nunique() <= 1 and (are_numbers(bare) | are_empty(bare)).all():
            bare.attrs = cells.attrs
            with suppress(BadInput):  # the column stays text, which is no misreading
                return plain_numbers(bare)
    return cells.mask(empty)
