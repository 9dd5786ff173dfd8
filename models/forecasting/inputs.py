"""What a forecaster is told about a project, and the range in which it has seen that."""

import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from models.forecasting.history import is_category

Floats = NDArray[np.float64]


class Input(BaseModel):
    name: str
    kind: Literal["number", "category", "date"]
    low: float | None = None
    high: float | None = None
    typical: float | None = Field(default=None, description="The median, which fills gaps.")
    values: list[str] = []
    optional: bool = Field(default=False, description="Whether a project may leave it empty.")

    @property
    def terms(self) -> list[str]:
        """The first category is the one that the others are measured against."""
        if self.kind == "category":
            return [f"{self.name} = {value}" for value in self.values[1:]]
        return [self.name]


def category_key(label: str) -> str:
    """What is the same in `Steel`, `steel` and `Steel.`"""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def describe(table: pd.DataFrame, names: Sequence[str], start: str | None = None) -> list[Input]:
    """Columns that these rows leave empty are passed over."""
    inputs = []
    for name in names:
        cells = table[name]
        if is_category(cells):
            if values := sorted(cells.dropna().unique()):
                inputs.append(
                    Input(name=name, kind="category", values=values, optional=cells.hasnans)
                )
            continue
        numbers = cells.to_numpy()
        known = numbers[~np.isnan(numbers)]
        if len(known):
            inputs.append(
                Input(
                    name=name,
                    kind="date" if name == start else "number",
                    low=known.min(),
                    high=known.max(),
                    typical=float(np.median(known)),
                    optional=len(known) < len(numbers),
                )
            )
    return inputs


def encode(table: pd.DataFrame, inputs: Sequence[Input]) -> Floats:
    """One column for each of the inputs' terms."""
    columns = [np.empty((len(table), 0))]
    for one in inputs:
        if one.kind == "category":
            cells = table[one.name].fillna("").map(category_key).to_numpy(dtype=object)
            columns += [cells == category_key(value) for value in one.values[1:]]
        else:
            numbers = table[one.name].to_numpy()
            columns.append(np.where(np.isnan(numbers), one.typical or 0, numbers))
    return np.column_stack(columns)
