"""Walls to learn from or to predict: the wall table, and every other column they came with."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from models.errors import BadInput, TooLarge
from models.walls import SCHEMA, wall_table

CODE = "authored_code"
MAX_WALLS = 1_000_000

# These say where a wall came from, and nothing about the wall.
_BOOKKEEPING = ("element_id", "object_id", "source_model", "area_source", "notes", "openings_m2")
_CELL = "cell:"
_RESULT = re.compile(
    r"(?:^|\.)wythe[ ._]?(?:code|label|origin|confidence|quantity|unit|cost|currency|status)",
    re.IGNORECASE,
)

Units = dict[
    str, tuple[str, float]
]  # field -> its column in a file, and that column's factor to SI


def is_prediction(column: str) -> bool:
    """Wythe's own output, also as Speckle's exports name it (`properties.Wythe.Code`)."""
    return _RESULT.search(column.strip()) is not None


@dataclass(frozen=True)
class DataSet:
    walls: pd.DataFrame
    projects: pd.Series
    cells: pd.DataFrame  # a file's columns, as text; numbers are spelled as Python spells them
    fields: dict[str, str] = field(default_factory=dict)  # column -> the field that holds it all

    @classmethod
    def of_walls(cls, walls: pd.DataFrame, project: str) -> "DataSet":
        walls = walls[list(SCHEMA)].reset_index(drop=True)
        return cls(walls, pd.Series(project, walls.index, dtype="str"), walls[[]])

    def __len__(self) -> int:
        return len(self.walls)

    def holds_same(self, other: "DataSet") -> bool:
        return bool(self.walls.equals(other.walls) and self.cells.equals(other.cells))

    def select(self, rows: pd.Series) -> "DataSet":
        walls, projects, cells = (
            part[rows.to_numpy()].reset_index(drop=True)
            for part in (self.walls, self.projects, self.cells)
        )
        return DataSet(walls, projects, cells, self.fields)

    def without(self, target: str) -> "DataSet":
        """With the answers taken away."""
        walls = wall_table(self.walls.drop(columns=[CODE, target], errors="ignore"))
        cells = self.cells.drop(columns=self._names(target))
        return DataSet(walls, self.projects, cells, self.fields)

    def columns(self) -> pd.DataFrame:
        """All that could be a feature or the target, each once."""
        known = self.walls.drop(columns=list(_BOOKKEEPING))
        known = known.assign(type_name=known.type_name.replace("", None))
        further = self.cells.drop(columns=list(self.fields), errors="ignore")
        further = further.rename(columns=lambda name: f"{name} (file)" if name in SCHEMA else name)
        return known.join(further).dropna(axis="columns", how="all")

    def features(self, names: Sequence[str], units: Units) -> pd.DataFrame:
        """The columns that a classifier learned from. Those that are not here are left empty.

        A size without a unit is taken to be in the one that it had in training.
        """
        known = self.columns()
        cells = {_key(name): values for name, values in self.cells.items()}
        found = {}
        for name in names:
            header, factor = units.get(name, ("", 1.0))
            if name in known:
                found[name] = known[name]
            elif name not in SCHEMA and _key(name) in cells:
                found[name] = cells[_key(name)]
            elif _key(header) in cells:
                found[name] = as_numbers(cells[_key(header)]) * factor
        return pd.DataFrame(found, index=self.walls.index).reindex(columns=list(names))

    def units(self) -> Units:
        sizes = {held: name for name, held in self.fields.items() if SCHEMA[held] == "float64"}
        ratios = {held: self.walls[held] / as_numbers(self.cells[sizes[held]]) for held in sizes}
        return {
            held: (sizes[held], float(ratio.median()))
            for held, ratio in ratios.items()
            if ratio.count()
        }

    def title(self, column: str) -> str:
        """A column's name in the user's file."""
        return next((name for name, held in self.fields.items() if held == column), column)

    def find(self, name: str) -> str:
        """The column of `columns()` that a user means."""
        if is_prediction(name):
            raise BadInput(f'"{name}" is Wythe\'s own result, and Wythe never learns from that.')
        columns = list(self.columns())
        known = {column: column for column in columns} | {"code": CODE} | self.fields
        known |= {column: column for column in columns if column not in SCHEMA}
        by_key = {_key(title): column for title, column in known.items()}
        found = known.get(name) or by_key.get(_key(name))
        if found not in columns:
            names = ", ".join(self.title(column) for column in columns[:40])
            raise BadInput(f'No column "{name}" holds any values. There are: {names}.')
        return str(found)

    def labels(self, target: str) -> pd.Series:
        """The target's values as text, spelled as in the file. Missing where a wall has none."""
        names = self._names(target)
        if target != CODE and names:
            return self.cells[names].bfill(axis="columns")[names[0]]
        return self.walls.reindex(columns=[target])[target].astype("str")

    def _names(self, column: str) -> list[str]:
        return [name for name in self.cells if column in (name, self.fields.get(name))]

    def to_bytes(self) -> bytes:
        frame = self.walls.assign(project=self.projects).join(self.cells.add_prefix(_CELL))
        frame.attrs = {"fields": self.fields}
        content: bytes = frame.to_parquet(index=False, compression="zstd")
        return content

    @classmethod
    def from_bytes(cls, content: bytes) -> "DataSet":
        frame = pd.read_parquet(io.BytesIO(content))
        fields, frame.attrs = frame.attrs["fields"], {}
        cells = frame[[name for name in frame if name.startswith(_CELL)]]
        cells = cells.rename(columns=lambda name: name.removeprefix(_CELL))
        return cls(frame.reindex(columns=list(SCHEMA)).astype(SCHEMA), frame.project, cells, fields)


def combine(parts: Sequence[DataSet]) -> DataSet:
    """One data set. The same walls given twice count once, and namesakes stay apart."""
    if sum(map(len, parts)) > MAX_WALLS:
        raise TooLarge(f"A data set holds up to {MAX_WALLS:,} walls.")
    kept: list[DataSet] = []
    for part in parts:
        if not any(map(part.holds_same, kept)):
            taken = {name for other in kept for name in other.projects.unique()}
            projects = part.projects.mask(
                part.projects.isin(taken), part.projects + f" ({len(kept) + 1})"
            )
            kept.append(DataSet(part.walls, projects, part.cells, part.fields))
    return DataSet(
        _stacked(part.walls for part in kept),
        _stacked(part.projects for part in kept),
        _stacked(part.cells for part in kept).astype("str"),
        {name: held for part in kept for name, held in part.fields.items()},
    )


def updated(earlier: DataSet, later: DataSet) -> DataSet:
    """Both, with a project that is in both taken from the later."""
    return combine([earlier.select(~earlier.projects.isin(later.projects)), later])


def as_numbers(values: pd.Series) -> pd.Series:
    """Flags become 0 and 1, and text that is no number becomes missing."""
    if values.dtype == "str":
        values = values.where(values.str.fullmatch(r"-?\d*\.?\d+\.?(?:[eE][-+]?\d{1,2})?"))
    return values.astype("float64")


def is_numeric(values: pd.Series) -> bool:
    if values.name in SCHEMA:
        return SCHEMA[str(values.name)] != "str"
    return bool(as_numbers(values).count() >= 0.95 * values.count())


def _stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", "", name.casefold())
