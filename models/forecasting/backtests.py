"""Testing the whole procedure, choice and intervals included, on projects that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from models.forecasting.history import History
from models.forecasting.inputs import Floats
from models.forecasting.linear import FEWEST_FOR_A_TEST
from models.forecasting.methods import Method, Task
from models.forecasting.scores import LEVELS, Points, Scores, hold_out, log_errors, score
from models.forecasting.selection import select
from models.progress import Progress

FEWEST_FINISHED = 10
YEARS = 10


@dataclass(frozen=True)
class Split:
    training: pd.DataFrame
    test: pd.DataFrame
    year: int | None = None


class Round(BaseModel):
    year: int | None = Field(description="In which the tested projects started.")
    trained_on: int
    method: Method
    scores: Scores


class BackTest(BaseModel):
    scores: Scores = Field(description="Of the method that each round chose for itself.")
    methods: dict[Method, Scores] = Field(description="Those that every round could try.")
    rounds: list[Round]


@dataclass(frozen=True)
class _Outcome:
    method: Method
    actual: Floats
    predicted: dict[Method, Floats]
    margins: dict[int, float]


def random_split(history: History, seed: int) -> list[Split]:
    if len(history) < FEWEST_FOR_A_TEST:
        return []
    return [Split(*(history.table.iloc[rows] for rows in hold_out(len(history), seed)))]


def rolling_splits(history: History, first_year: int | None) -> list[Split]:
    """Each year's new projects, and those that were finished before that year began."""
    table, roles = history.table, history.roles
    if roles.start is None or roles.finish is None:
        return []
    started = np.floor(table[roles.start])
    years = sorted(map(int, started.dropna().unique()))
    years = years[-YEARS:] if first_year is None else [y for y in years if y >= first_year]
    splits = (Split(table[table[roles.finish] < y], table[started == y], y) for y in years)
    return [split for split in splits if len(split.training) >= FEWEST_FINISHED]


def back_test(
    task: Task, splits: Sequence[Split], wanted: Method | None, progress: Progress
) -> tuple[BackTest, Points]:
    outcomes = [
        _outcome(task, split, wanted, partial(progress, "back-testing", number / len(splits)))
        for number, split in enumerate(splits)
    ]
    actual, predicted = _pooled(outcomes)
    methods = {
        method: score(actual, np.concatenate([one.predicted[method] for one in outcomes]))
        for method in Method
        if all(method in one.predicted for one in outcomes)
    }
    rounds = [
        Round(
            year=split.year, trained_on=len(split.training), method=one.method, scores=_score([one])
        )
        for split, one in zip(splits, outcomes, strict=True)
    ]
    title = "Held-out projects" if splits[0].year is None else "Rolling back-test"
    points = Points(title=title, actual=actual.tolist(), predicted=predicted.tolist())
    return BackTest(scores=_score(outcomes), methods=methods, rounds=rounds), points


def _outcome(task: Task, split: Split, wanted: Method | None, tick: Callable[[], None]) -> _Outcome:
    selection = select(task, split.training, wanted, tick)
    predicted = {method: fit.predict(split.test) for method, fit in selection.fits.items()}
    actual = split.test[task.actual].to_numpy()
    return _Outcome(selection.method, actual, predicted, selection.margins)


def _pooled(outcomes: Sequence[_Outcome]) -> tuple[Floats, Floats]:
    return (
        np.concatenate([one.actual for one in outcomes]),
        np.concatenate([one.predicted[one.method] for one in outcomes]),
    )


def _score(outcomes: Sequence[_Outcome]) -> Scores:
    actual, predicted = _pooled(outcomes)
    scores = score(actual, predicted)
    for level in LEVELS:
        if all(level in one.margins for one in outcomes):
            margins = [np.full(len(one.actual), one.margins[level]) for one in outcomes]
            inside = log_errors(actual, predicted) <= np.concatenate(margins) + 1e-9
            scores.coverage[level] = round(100 * float(inside.mean()), 1)
    return scores
