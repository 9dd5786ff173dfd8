"""A fitted forecaster, and what it says of a new project."""

from math import exp
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from models.forecasting.history import Roles
from models.forecasting.inputs import Input, category_key
from models.forecasting.linear import figure, listed
from models.forecasting.methods import TITLES, Fit, Method
from models.forecasting.scores import Points, Scores

STALE_AFTER_YEARS = 5


class Interval(BaseModel):
    level: int = Field(examples=[90])
    low: float
    high: float
    coverage: float | None = Field(description="The per cent that it held in the back-test.")


class Forecast(BaseModel):
    project: str | None = None
    estimate: float | None = None
    currency: str | None = None
    expected: float | None = Field(default=None, description="Null when there is a problem.")
    intervals: list[Interval] = []
    method: Method | None = None
    past_projects: int | None = None
    tested_on: int | None = Field(default=None, description="Projects behind the coverage.")
    flags: list[str] = Field(default=[], description="Reasons to trust the forecast less.")
    problem: str | None = Field(default=None, description="Why there is no forecast.")

    def one_line(self) -> str:
        if self.expected is None or self.method is None:
            return f"No forecast. {self.problem}"
        currency = f"{self.currency} " if self.currency else ""
        line = f"Expected outturn {currency}{money(self.expected)}"
        for interval in self.intervals[-1:]:
            tested = "not back-tested"
            if interval.coverage is not None:
                tested = f"held {interval.coverage:.0f}% of {self.tested_on} back-tested projects"
            line += (
                f", {interval.level}% interval {money(interval.low)} to {money(interval.high)}"
                f" ({tested})"
            )
        return f"{line}, by {TITLES[self.method]} from {self.past_projects} past projects."


class Variant(BaseModel):
    """The forecaster for projects that state a duration, or for those that do not."""

    fit: Fit
    margins: dict[int, float]
    tested: Scores | None
    points: Points
    caution: str | None  # said beside every forecast


class Forecaster(BaseModel):
    roles: Roles
    currency: str | None
    projects: int
    duration_is_hindsight: bool
    known: list[Input]  # every input on offer, which is flagged even where the method ignores it
    variants: list[Variant]  # the one that needs no duration comes last

    def inputs(self) -> list[Input]:
        """What to ask of a new project."""
        used = {one.name for variant in self.variants for one in variant.fit.inputs}
        optional = {self.roles.duration, *(one.name for one in self.known if one.optional)}
        return [
            one.model_copy(update={"optional": one.name in optional})
            for one in self.known
            if one.name in used
        ]

    def forecast(self, table: pd.DataFrame) -> list[Forecast]:
        """`table` has a column for each known input, with gaps where nothing was given."""
        predicted = [variant.fit.predict(table) for variant in self.variants]
        return [
            self._one(row, [float(values[position]) for values in predicted])
            for position, row in enumerate(table.to_dict("records"))
        ]

    def _one(self, row: dict[str, Any], predicted: list[float]) -> Forecast:
        given = {name: value for name, value in row.items() if pd.notna(value)}
        number = 0 if self.roles.duration in given else -1
        variant, expected = self.variants[number], predicted[number]
        forecast = Forecast(
            project=given.get(self.roles.project),
            estimate=given.get(variant.fit.task.estimate),
            currency=self.currency,
        )
        gaps = [one for one in variant.fit.inputs if one.name not in given]
        if missing := [one.name for one in gaps if not one.optional]:
            forecast.problem = f"The forecaster needs a value for {listed(missing)}."
        elif not np.isfinite(expected) or expected <= 0:
            forecast.problem = "The estimate must be above zero."
        else:
            coverage = variant.tested.coverage if variant.tested else {}
            forecast.expected = _rounded(expected)
            forecast.intervals = [
                Interval(
                    level=level,
                    low=_rounded(expected / exp(margin)),
                    high=_rounded(expected * exp(margin)),
                    coverage=coverage.get(level),
                )
                for level, margin in variant.margins.items()
            ]
            forecast.method, forecast.past_projects = variant.fit.method, self.projects
            forecast.tested_on = variant.tested.projects if variant.tested else None
            forecast.flags = self._flags(given, variant, gaps)
        return forecast

    def _flags(self, given: dict[str, Any], variant: Variant, gaps: list[Input]) -> list[str]:
        flags = [
            flag
            for one in self.known
            if one.name in given and (flag := _outside(one, given[one.name]))
        ]
        if gaps:
            names = listed([one.name for one in gaps])
            flags.append(f"No value was given for {names}, so a typical one stands in.")
        if self.duration_is_hindsight and any(
            one.name == self.roles.duration for one in variant.fit.inputs
        ):
            flags.append("The interval assumes that the project takes as long as planned.")
        if variant.caution:
            flags.append(variant.caution)
        if 90 not in variant.margins:
            flags.append("A 90% interval needs at least 9 past projects.")
        return flags


def money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 1000 else f"{amount:,.2f}"


def _rounded(amount: float) -> float:
    """To the cent, unless the history counts in thousands or millions."""
    return round(amount, 2) if amount >= 100 else float(f"{amount:.5g}")


def _outside(known: Input, value: Any) -> str | None:
    if known.low is None or known.high is None:
        if category_key(value) in map(category_key, known.values):
            return None
        return f'No past project has "{value}" as its "{known.name}".'
    if known.kind == "date":
        if known.low <= value <= known.high + STALE_AFTER_YEARS:
            return None
        return f"The past projects started from {int(known.low)} to {int(known.high)}."
    if known.low <= value <= known.high:
        return None
    return (
        f'"{known.name}" is {figure(value)}, outside the past projects\' range of '
        f"{figure(known.low)} to {figure(known.high)}."
    )
