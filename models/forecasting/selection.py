"""Choosing a method by cross-validation. It sees only the rows that it may also train on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.forecasting.inputs import Floats
from models.forecasting.methods import FORMULAS, Fit, Method, Task, fit, obstacle
from models.forecasting.scores import conformal_margins, log_errors

FOLDS = 5
SHORT_HISTORY = 50


@dataclass(frozen=True)
class Selection:
    method: Method
    fits: dict[Method, Fit]  # of every method that could be tried, on all the rows
    predicted: dict[Method, Floats]  # each project's forecast while its fold was held out
    margins: dict[int, float]


def select(
    task: Task, table: pd.DataFrame, wanted: Method | None, tick: Callable[[], None]
) -> Selection:
    """`wanted` overrules the choice, with the uplift standing in. `tick` may raise to stop."""
    methods = [method for method in Method if not obstacle(method, task, table)]
    folds = np.random.default_rng(task.seed).permutation(len(table)) % FOLDS
    predicted = {method: np.empty(len(table)) for method in methods}
    for fold in np.unique(folds):
        training, held = table[folds != fold], table[folds == fold]
        for method in methods:
            tick()
            predicted[method][folds == fold] = fit(method, task, training).predict(held)
    actual = table[task.actual].to_numpy()
    errors = {method: log_errors(actual, predicted[method]) for method in methods}
    if wanted is None:
        chosen = simplest_good_one(errors)
    else:
        chosen = wanted if wanted in methods else Method.UPLIFT
    fits = {method: fit(method, task, table) for method in methods}
    return Selection(chosen, fits, predicted, conformal_margins(errors[chosen]))


def simplest_good_one(errors: Mapping[Method, Floats]) -> Method:
    """The first method that is within one standard error of the best.

    On a short history a lucky fit is likely, so only half the error displaces the formulas.
    """
    means = {method: each.mean() for method, each in errors.items()}
    projects = len(errors[Method.UPLIFT])
    if projects < SHORT_HISTORY:
        bar = min(means[method] for method in FORMULAS if method in means) / 2
        means = {method: mean for method, mean in means.items() if method in FORMULAS or mean < bar}
    best = min(means, key=means.__getitem__)
    doubt = errors[best].std(ddof=1) / np.sqrt(projects) + 1e-9
    return next(method for method, mean in means.items() if mean <= means[best] + doubt)
