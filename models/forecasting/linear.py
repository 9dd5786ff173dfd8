"""Least squares on the actual cost, with the coefficients and the doubts about them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from models.errors import BadInput
from models.forecasting.history import History
from models.forecasting.inputs import Floats, Input, describe, encode
from models.forecasting.scores import Points, Scores, hold_out, score

FEWEST_FOR_A_TEST = 10
MAX_TERMS = 1000
# An input is collinear when the others explain four fifths of it.
_COLLINEAR_VIF = 5
_NAMED = 8

Solver = Literal["exact", "paper"]


class Coefficient(BaseModel):
    term: str
    value: float
    vif: float | None = Field(description="The variance inflation factor of a number.")


class Regression(BaseModel):
    target: str
    inputs: list[str]
    intercept: float
    coefficients: list[Coefficient]
    equation: str
    training: Scores
    test: Scores | None = Field(description="On a fifth of the projects, held out at random.")
    warnings: list[str]
    points: Points = Field(exclude=True, default=Points(title="", actual=[], predicted=[]))


def least_squares(terms: Floats, target: Floats) -> tuple[float, Floats]:
    """Scaled first, or a column in millions would hide one in fractions from the solver."""
    centre = terms.mean(axis=0)
    scale = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), np.inf)
    weights = np.linalg.lstsq((terms - centre) / scale, target - target.mean())[0] / scale
    return float(target.mean() - centre @ weights), weights


def _as_in_the_paper(terms: Floats, target: Floats) -> tuple[float, Floats]:
    """scikit-learn keeps mostly empty terms sparse, and then stops just short of the optimum."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LinearRegression

    is_sparse = np.count_nonzero(terms) < 0.3 * terms.size
    line = LinearRegression().fit(csr_matrix(terms) if is_sparse else terms, target)
    return float(line.intercept_), line.coef_


def regress(
    history: History, names: Sequence[str], seed: int, solver: Solver = "exact"
) -> Regression:
    table, target = history.table, history.roles.actual
    training, test = table, None
    if len(table) >= FEWEST_FOR_A_TEST:
        training, test = (table.iloc[rows] for rows in hold_out(len(table), seed))
    inputs = describe(training, names)
    terms = [term for one in inputs for term in one.terms]
    _check_terms(len(terms), len(training))
    solve = _as_in_the_paper if solver == "paper" else least_squares
    intercept, weights = solve(encode(training, inputs), training[target].to_numpy())

    def outcomes(rows: pd.DataFrame) -> tuple[Floats, Floats]:
        return rows[target].to_numpy(), intercept + encode(rows, inputs) @ weights

    factors = _inflation_factors(training, inputs)
    actual, predicted = outcomes(training if test is None else test)
    title = "Training projects" if test is None else "Held-out projects"
    return Regression(
        target=target,
        inputs=[one.name for one in inputs],
        intercept=intercept,
        coefficients=[
            Coefficient(term=term, value=value, vif=factors.get(term))
            for term, value in zip(terms, weights, strict=True)
        ],
        equation=equation(target, intercept, terms, weights.tolist()),
        training=score(*outcomes(training)),
        test=None if test is None else score(actual, predicted),
        warnings=_warnings(table, inputs, factors),
        points=Points(title=title, actual=actual.tolist(), predicted=predicted.tolist()),
    )


def equation(target: str, intercept: float, terms: Sequence[str], weights: Sequence[float]) -> str:
    if len(terms) > _NAMED:
        return f"{target} = {intercept:,.2f} + {len(terms)} terms"
    parts = (
        f" {'−' if weight < 0 else '+'} {figure(abs(weight))} × {term}"
        for term, weight in zip(terms, weights, strict=True)
    )
    return f"{target} = {intercept:,.2f}{''.join(parts)}"


def figure(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def _check_terms(terms: int, projects: int) -> None:
    if not terms:
        raise BadInput("There is nothing to regress on. Name a column that varies as an input.")
    if terms + 1 >= projects or terms > MAX_TERMS:
        raise BadInput(
            f"{projects} training projects cannot settle {terms + 1} coefficients. "
            "Choose fewer inputs, or add projects."
        )


def _inflation_factors(table: pd.DataFrame, inputs: Sequence[Input]) -> dict[str, float]:
    numbers = [one for one in inputs if one.kind != "category" and one.low != one.high]
    if len(numbers) < 2:
        return {}
    correlations = np.corrcoef(encode(table, numbers), rowvar=False)
    # The small ridge keeps the factor of an exact copy finite.
    factors = np.diag(np.linalg.inv(correlations + 1e-9 * np.eye(len(numbers))))
    return {one.name: round(float(vif), 1) for one, vif in zip(numbers, factors, strict=True)}


def _warnings(table: pd.DataFrame, inputs: Sequence[Input], factors: dict[str, float]) -> list[str]:
    warnings = []
    if collinear := [name for name, vif in factors.items() if vif >= _COLLINEAR_VIF]:
        warnings.append(
            f"Collinear columns: {listed(collinear)}. Other inputs say nearly the same, so these "
            "coefficients are unstable and show no cause, though the forecast may still be good."
        )
    if gaps := [one.name for one in inputs if table[one.name].hasnans]:
        warnings.append(
            f"Empty cells in {listed(gaps)} count as the median, or as the first category."
        )
    if len(table) < FEWEST_FOR_A_TEST:
        warnings.append("There are too few projects to hold any out, so the scores flatter.")
    return warnings


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(f'"{name}"' for name in names[:_NAMED]) + more
