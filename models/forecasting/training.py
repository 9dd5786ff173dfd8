"""From a history to a forecaster, with the evidence for it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from models.errors import BadInput
from models.forecasting import backtests
from models.forecasting.backtests import BackTest, Split, back_test
from models.forecasting.forecaster import Forecaster, Variant
from models.forecasting.history import History, Roles
from models.forecasting.inputs import Input, describe
from models.forecasting.linear import Regression, listed, regress
from models.forecasting.methods import FORMULAS, TITLES, Method, Task, obstacle
from models.forecasting.scores import Points, log_errors
from models.forecasting.screening import choose_inputs, is_named_as_planned
from models.forecasting.selection import SHORT_HISTORY, select
from models.progress import Progress, unreported

FEWEST_PROJECTS = 5

ColumnName = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]


class RegressionRecipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    inputs: list[ColumnName] = Field(
        default=[], max_length=300, description="Left out, all that are known at the start."
    )
    seed: int = Field(default=42, ge=0, lt=2**32, description="Of the split, folds and trees.")


class Recipe(RegressionRecipe):
    method: Method | None = Field(default=None, description="Left out, cross-validation chooses.")
    rolling_from: int | None = Field(
        default=None,
        ge=0,
        le=9999,
        description="The back-test's first year. Left out, the last ten.",
    )


class Candidate(BaseModel):
    method: Method
    title: str
    error: float | None = Field(description="The mean cross-validated log error, times 100.")
    not_tried: str | None


class Evaluation(BaseModel):
    with_duration: bool
    method: Method
    title: str
    formula: str
    margins: dict[int, float] = Field(
        description="By level, the interval's upper side in per cent."
    )
    candidates: list[Candidate]
    split: BackTest | None
    rolling: BackTest | None


class Report(BaseModel):
    projects: int
    currency: str | None
    columns: Roles
    recipe: Recipe
    inputs: list[Input] = Field(description="What to ask of a new project.")
    left_out: dict[str, str] = Field(description="Columns, each with its reason.")
    evaluations: list[Evaluation] = Field(description="With the duration first, if there is one.")
    regressions: list[Regression] = Field(description="The simple one, then the multiple one.")
    notes: list[str]


def run_regression(history: History, recipe: RegressionRecipe) -> Regression:
    """On just the named inputs, or on the estimate and all else that is known at the start."""
    inputs, left_out, warnings = choose_inputs(history, recipe.inputs)
    roles = history.roles
    if not recipe.inputs and roles.estimate:
        inputs.insert(0, roles.estimate)
    if roles.duration in inputs and _duration_is_hindsight(roles):
        warnings.append(f'"{roles.duration}" is the actual duration, known only afterwards.')
    warnings += [f'"{name}" was left out: {why}.' for name, why in left_out.items()]
    regression = regress(history, inputs, recipe.seed)
    regression.warnings += warnings + history.notes
    return regression


def check_trainable(history: History) -> str:
    """Gives the name of the estimate's column."""
    if history.roles.estimate is None:
        raise BadInput("No column is named like an estimate. Say which column holds it.")
    if len(history) < FEWEST_PROJECTS:
        raise BadInput(
            f"A forecaster needs {FEWEST_PROJECTS} finished projects, and there are {len(history)}."
        )
    return history.roles.estimate


def train(
    history: History, recipe: Recipe, progress: Progress = unreported
) -> tuple[Forecaster, Report]:
    inputs, left_out, warnings = choose_inputs(history, recipe.inputs)
    task = task_of(history, inputs, recipe.seed)
    if recipe.method and (why := obstacle(recipe.method, task, history.table)):
        raise BadInput(f"The method '{recipe.method}' cannot be used: {why}.")
    tasks = [task, replace(task, duration=None)] if task.duration else [task]
    variants, evaluations = [], []
    for number, each in enumerate(tasks):
        variant, evaluation = _evaluate(history, each, recipe, _part(progress, number, len(tasks)))
        variants.append(variant)
        evaluations.append(evaluation)
    forecaster = Forecaster(
        roles=history.roles,
        currency=history.currency,
        projects=len(history),
        duration_is_hindsight=_duration_is_hindsight(history.roles),
        known=describe(history.table, task.columns(Method.FOREST), task.start),
        variants=variants,
    )
    lines = [m for m in (Method.LINEAR, Method.MULTIPLE) if not obstacle(m, task, history.table)]
    report = Report(
        projects=len(history),
        currency=history.currency,
        columns=history.roles,
        recipe=recipe,
        inputs=forecaster.inputs(),
        left_out=left_out,
        evaluations=evaluations,
        regressions=[regress(history, task.columns(method), task.seed) for method in lines],
        notes=[*history.notes, *warnings, *_notes(history, task, evaluations[0])],
    )
    return forecaster, report


def task_of(history: History, inputs: list[str], seed: int) -> Task:
    roles = history.roles
    has_durations = roles.duration and history.table[roles.duration].nunique() > 1
    return Task(
        actual=roles.actual,
        estimate=check_trainable(history),
        duration=roles.duration if has_durations else None,
        start=roles.start,
        others=tuple(name for name in inputs if name in history.others),
        seed=seed,
    )


def _part(progress: Progress, number: int, parts: int) -> Progress:
    return lambda stage, share: progress(stage, (number + share) / parts)


def _duration_is_hindsight(roles: Roles) -> bool:
    return roles.duration is not None and not is_named_as_planned(roles.duration)


def _evaluate(
    history: History, task: Task, recipe: Recipe, progress: Progress
) -> tuple[Variant, Evaluation]:
    table = history.table
    selection = select(task, table, recipe.method, partial(progress, "cross-validating", 0))
    actual, fit = table[task.actual].to_numpy(), selection.fits[selection.method]

    def tested(splits: list[Split], tick: Callable[[], None]) -> tuple[BackTest, Points] | None:
        return back_test(task, splits, recipe.method, tick) if splits else None

    split = tested(backtests.random_split(history, task.seed), partial(progress, "testing", 0.15))
    years = backtests.rolling_splits(history, recipe.rolling_from)
    rolling = tested(years, partial(progress, "back-testing", 0.3))
    errors = {
        method: round(100 * float(log_errors(actual, predicted).mean()), 2)
        for method, predicted in selection.predicted.items()
    }
    evaluation = Evaluation(
        with_duration=task.duration is not None,
        method=fit.method,
        title=TITLES[fit.method],
        formula=fit.explain(),
        margins={at: round(100 * np.expm1(margin), 1) for at, margin in selection.margins.items()},
        candidates=[
            Candidate(
                method=m, title=TITLES[m], error=errors.get(m), not_tried=obstacle(m, task, table)
            )
            for m in Method
        ],
        split=split[0] if split else None,
        rolling=rolling[0] if rolling else None,
    )
    folds = selection.predicted[fit.method].tolist()
    points = Points(title="Cross-validation", actual=actual.tolist(), predicted=folds)
    best, points = rolling or split or (None, points)
    scores = best.scores if best else None
    return Variant(fit=fit, margins=selection.margins, tested=scores, points=points), evaluation


def _notes(history: History, task: Task, evaluation: Evaluation) -> list[str]:
    notes = []
    if task.duration and _duration_is_hindsight(history.roles):
        notes.append(
            f'"{task.duration}" is known only afterwards. The scores with it hold for projects '
            "that keep to their programme. A project that states none is forecast without it."
        )
    if task.others:
        notes.append(f"Check that these are known when a project starts: {listed(task.others)}.")
    if len(history) < SHORT_HISTORY:
        notes.append(f"With under {SHORT_HISTORY} projects, intervals tend to be too narrow.")
    if rolling := evaluation.rolling:
        formulas = [method for method in FORMULAS if method in rolling.methods]
        best = min(formulas, key=lambda method: rolling.methods[method].mae)
        if evaluation.method not in FORMULAS and rolling.methods[best].mae < rolling.scores.mae:
            notes.append(f"In the rolling back-test {TITLES[best]} did better. Consider using it.")
    else:
        notes.append(
            "There is no rolling back-test. It needs start and finish dates, and "
            f"{backtests.FEWEST_FINISHED} projects finished before a year in which another "
            "started. A random split flatters when prices move."
        )
    ratios = history.table[task.actual] / history.table[task.estimate]
    odd = history.table[history.roles.project][abs(np.log(ratios / ratios.median())) > np.log(3)]
    if len(odd):
        notes.append(f"The actual cost is far from the estimate in {listed(list(odd))}. Check it.")
    return notes
