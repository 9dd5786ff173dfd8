"""From a history to a forecaster, with the evidence for it."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from models.errors import BadInput
from models.forecasting import backtests
from models.forecasting.backtests import BackTest, back_test
from models.forecasting.forecaster import Forecaster, Variant, money
from models.forecasting.history import History, Roles
from models.forecasting.inputs import Input, describe
from models.forecasting.linear import Regression, Solver, listed, regress
from models.forecasting.methods import FORMULAS, REGRESSIONS, TITLES, Method, Task, obstacle
from models.forecasting.scores import Points, log_errors
from models.forecasting.screening import choose_inputs, is_named_as_planned
from models.forecasting.selection import SHORT_HISTORY, Selection, select
from models.progress import Progress, unreported

FEWEST_PROJECTS = 5

ColumnName = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]


class _Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    inputs: list[ColumnName] = Field(
        default=[], max_length=300, description="Left out, all that are known at the start."
    )
    seed: int = Field(default=42, ge=0, lt=2**32, description="Of the split, folds and trees.")


class RegressionRecipe(_Recipe):
    solver: Solver = Field(
        default="exact", description="`paper` is scikit-learn's, which iterates on categories."
    )


class Recipe(_Recipe):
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
    regression = regress(history, inputs, recipe.seed, recipe.solver)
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
    lines = [method for method in REGRESSIONS if not obstacle(method, task, history.table)]
    cautions = [variant.caution for variant in variants if variant.caution]
    report = Report(
        projects=len(history),
        currency=history.currency,
        columns=history.roles,
        recipe=recipe,
        inputs=forecaster.inputs(),
        left_out=left_out,
        evaluations=evaluations,
        regressions=[regress(history, task.columns(method), task.seed) for method in lines],
        notes=[*history.notes, *warnings, *_notes(history, task, evaluations[0]), *cautions],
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


def _after(progress: Progress, done: float) -> Progress:
    return lambda stage, share: progress(stage, done + share * (1 - done))


def _duration_is_hindsight(roles: Roles) -> bool:
    return roles.duration is not None and not is_named_as_planned(roles.duration)


def _evaluate(
    history: History, task: Task, recipe: Recipe, progress: Progress
) -> tuple[Variant, Evaluation]:
    table = history.table
    selection = select(task, table, recipe.method, partial(progress, "cross-validating", 0))
    fit, folds = selection.fits[selection.method], selection.predicted[selection.method]
    points = Points(
        title="Cross-validation", actual=list(table[task.actual]), predicted=list(folds)
    )
    split = rolling = None
    if splits := backtests.random_split(history, task.seed):
        split, points = back_test(task, splits, recipe.method, _part(progress, 1, 10))
    if splits := backtests.rolling_splits(history, recipe.rolling_from):
        rolling, points = back_test(task, splits, recipe.method, _after(progress, 0.2))
    evaluation = Evaluation(
        with_duration=task.duration is not None,
        method=fit.method,
        title=TITLES[fit.method],
        formula=fit.explain(),
        margins={at: round(100 * np.expm1(margin), 1) for at, margin in selection.margins.items()},
        candidates=[_candidate(method, task, history, selection) for method in Method],
        split=split,
        rolling=rolling,
    )
    sternest = rolling or split
    variant = Variant(
        fit=fit,
        margins=selection.margins,
        tested=sternest.scores if sternest else None,
        points=points,
        caution=_caution(evaluation),
    )
    return variant, evaluation


def _candidate(method: Method, task: Task, history: History, selection: Selection) -> Candidate:
    error = None
    if method in selection.predicted:
        errors = log_errors(history.table[task.actual].to_numpy(), selection.predicted[method])
        error = round(100 * float(errors.mean()), 2)
    not_tried = obstacle(method, task, history.table)
    return Candidate(method=method, title=TITLES[method], error=error, not_tried=not_tried)


def _caution(evaluation: Evaluation) -> str | None:
    """The test must not choose, or it would be no test. It can still advise."""
    rolling = evaluation.rolling
    if rolling is None or evaluation.method in FORMULAS:
        return None
    mae, best = min((rolling.methods[one].mae, one) for one in FORMULAS if one in rolling.methods)
    if mae >= rolling.scores.mae:
        return None
    return (
        f"{'With' if evaluation.with_duration else 'Without'} a duration, {TITLES[best]} did "
        f"better in the rolling back-test (MAE {money(mae)} against {money(rolling.scores.mae)})."
    )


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
    if evaluation.rolling is None:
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
