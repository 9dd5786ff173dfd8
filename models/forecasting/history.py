"""Finished projects: what each was estimated at, what it cost, and what else is known of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import orjson
import pandas as pd
from pydantic import BaseModel

from models.errors import BadInput, TooLarge

MAX_PROJECTS = 5_000
MAX_COLUMNS = 300
MONTHS_ON_SITE = "Duration (months)"


class Roles(BaseModel):
    """The names of the columns that have a meaning of their own."""

    project: str = "Project"
    actual: str = "Actual"
    estimate: str | None = None
    start: str | None = None
    finish: str | None = None
    duration: str | None = None

    @property
    def names(self) -> list[str]:
        return [name for name in self.model_dump().values() if name]


@dataclass(frozen=True)
class History:
    """Numbers are floats and categories text. A date is a fractional year, of any calendar."""

    table: pd.DataFrame
    roles: Roles
    currency: str | None = None
    notes: list[str] = field(default_factory=list)  # about the file; not stored

    def __post_init__(self) -> None:
        check_size(self.table)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def others(self) -> list[str]:
        taken = self.roles.names
        return [name for name in self.table.columns if name not in taken]

    def to_bytes(self) -> bytes:
        columns = {name: _cells(cells) for name, cells in self.table.items()}
        stored = {"roles": self.roles.model_dump(), "currency": self.currency, "columns": columns}
        return orjson.dumps(stored)

    @classmethod
    def from_bytes(cls, content: bytes) -> "History":
        stored = orjson.loads(content)
        return cls(_table(stored["columns"]), Roles(**stored["roles"]), stored["currency"])

    def with_project(self, values: Mapping[str, float | str | None], roles: Roles) -> "History":
        """One more project, which replaces any of the same name."""
        name = str(values[roles.project])
        kept = self.table[self.table[roles.project].str.casefold() != name.casefold()]
        columns = {}
        for column in dict.fromkeys([*kept.columns, *values]):
            earlier = _cells(kept[column]) if column in kept else [None] * len(kept)
            columns[column] = [*earlier, values.get(column)]
        return History(_table(columns), roles, self.currency)


def empty_history(currency: str | None) -> History:
    table = pd.DataFrame({"Project": pd.Series(dtype="str")})
    return History(table, Roles(estimate="Estimate"), currency)


def is_category(cells: pd.Series) -> bool:
    return bool(cells.dtype != "float64")


def check_size(table: pd.DataFrame) -> None:
    if len(table) > MAX_PROJECTS or len(table.columns) > MAX_COLUMNS:
        raise TooLarge(
            f"A table of projects may have {MAX_PROJECTS:,} rows and {MAX_COLUMNS} columns."
        )


def _cells(cells: pd.Series) -> list[float | str | None]:
    return list(cells.astype(object).where(cells.notna(), None))


def _table(columns: Mapping[str, list[float | str | None]]) -> pd.DataFrame:
    typed = {}
    for name, cells in columns.items():
        are_text = {isinstance(cell, str) for cell in cells if cell is not None}
        if len(are_text) > 1:
            raise BadInput(f'The column "{name}" would hold both numbers and text.')
        typed[name] = pd.Series(cells, dtype="str" if any(are_text) else "float64")
    return pd.DataFrame(typed)
