"""The ways from an estimate to an outturn. All but the regressions learn log(actual / estimate)."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from models.forecasting.inputs import Floats, Input, describe, encode
from models.forecasting.linear import MAX_TERMS, equation, least_squares

_FEWEST_FOR_A_LINE = 10
_FEWEST_FOR_TREES = 20
_PROJECTS_PER_TERM = 5
_ROWS_PER_TREE = 1000
# No outturn is a hundred times its estimate, or a hundredth. A line can even go below zero.
_WIDEST_RATIO = 100


class Method(StrEnum):
    """From the simplest up."""

    UPLIFT = "uplift"
    ESCALATION = "escalation"
    LINEAR = "linear"
    MULTIPLE = "multiple"
    FOREST = "forest"
    BOOSTING = "boosting"


FORMULAS = (Method.UPLIFT, Method.ESCALATION)
REGRESSIONS = (Method.LINEAR, Method.MULTIPLE)
TREES = (Method.FOREST, Method.BOOSTING)
TITLES = {
    Method.UPLIFT: "median uplift",
    Method.ESCALATION: "escalation",
    Method.LINEAR: "simple regression",
    Method.MULTIPLE: "multiple regression",
    Method.FOREST: "random forest",
    Method.BOOSTING: "gradient boosting",
}


@dataclass(frozen=True)
class Task:
    """Which columns a forecast is made from, and of what."""

    actual: str
    estimate: str
    duration: str | None
    start: str | None
    others: tuple[str, ...]
    seed: int

    def columns(self, method: Method) -> list[str]:
        if method in (Method.UPLIFT, Method.LINEAR):
            return [self.estimate]
        columns = [self.estimate, self.duration]
        if method is not Method.ESCALATION:
            columns += self.others
        if method in TREES:  # a line through the dates would run on for ever
            columns.append(self.start)
        return list(filter(None, columns))


class Fit(BaseModel):
    task: Task
    method: Method
    inputs: list[Input]
    intercept: float
    weights: list[float]  # of every term in a regression, else of the duration if there is one
    trees: Any = Field(default=None, exclude=True)

    def predict(self, table: pd.DataFrame) -> Floats:
        given = table[self.task.estimate]
        estimate: Floats = given.where(given > 0).to_numpy()
        if self.method in REGRESSIONS:
            ratio = (self.intercept + encode(table, self.inputs) @ self.weights) / estimate
        else:
            log_ratio = self.formula(table)
            if self.trees is not None:
                log_ratio += self.trees.predict(encode(table, self.inputs))
            ratio = np.exp(np.minimum(log_ratio, np.log(_WIDEST_RATIO)))
        outturn: Floats = estimate * np.clip(ratio, 1 / _WIDEST_RATIO, _WIDEST_RATIO)
        return outturn

    def formula(self, table: pd.DataFrame) -> Floats:
        duration = [one for one in self.inputs if one.name == self.task.duration]
        log_ratio: Floats = self.intercept + encode(table, duration) @ np.array(self.weights)
        return log_ratio

    def explain(self) -> str:
        task = self.task
        if self.method in REGRESSIONS:
            terms = [term for one in self.inputs for term in one.terms]
            return equation(task.actual, self.intercept, terms, self.weights)
        growth = "".join(f" × {np.exp(rate):.4f}^{task.duration}" for rate in self.weights)
        trees = f" × a correction by {TITLES[self.method]}" if self.method in TREES else ""
        return f"{task.actual} = {task.estimate} × {np.exp(self.intercept):.3f}{growth}{trees}"


def obstacle(method: Method, task: Task, table: pd.DataFrame) -> str | None:
    """Why a method cannot be tried on these projects."""
    fewest = 0
    if method is Method.ESCALATION and task.duration is None:
        return "it needs a duration"
    if method is Method.MULTIPLE:
        terms = sum(len(one.terms) for one in describe(table, task.columns(method)))
        if not 1 < terms <= MAX_TERMS:
            return f"it needs 2 to {MAX_TERMS:,} terms"
        fewest = _PROJECTS_PER_TERM * (terms + 1)
    elif method is Method.LINEAR:
        fewest = _FEWEST_FOR_A_LINE
    elif method in TREES:
        fewest = _FEWEST_FOR_TREES
    return f"it needs {fewest} projects" if len(table) < fewest else None


def fit(method: Method, task: Task, table: pd.DataFrame) -> Fit:
    inputs = describe(table, task.columns(method), task.start)
    actual = table[task.actual].to_numpy()
    log_ratio = np.log(actual / table[task.estimate].to_numpy())
    duration = [one for one in inputs if one.name == task.duration]
    if method in REGRESSIONS:
        intercept, weights = least_squares(encode(table, inputs), actual)
    elif duration:
        intercept, weights = least_squares(encode(table, duration), log_ratio)
    else:
        intercept, weights = float(np.median(log_ratio)), np.empty(0)
    fitted = Fit(
        task=task, method=method, inputs=inputs, intercept=intercept, weights=weights.tolist()
    )
    if method in TREES:
        # Trees cannot extrapolate, so they only correct the formula, which can.
        trees = _trees(method, len(table), task.seed)
        fitted.trees = trees.fit(encode(table, inputs), log_ratio - fitted.formula(table))
    return fitted


def _trees(method: Method, projects: int, seed: int) -> Any:
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

    if method is Method.FOREST:
        return RandomForestRegressor(
            n_estimators=100,
            max_features=0.3,
            max_samples=min(projects, _ROWS_PER_TREE),
            min_samples_leaf=2,
            random_state=seed,
        )
    return GradientBoostingRegressor(
        n_estimators=150,
        learning_rate=0.1,
        max_features=0.3,
        subsample=min(0.8, _ROWS_PER_TREE / projects),
        random_state=seed,
    )
