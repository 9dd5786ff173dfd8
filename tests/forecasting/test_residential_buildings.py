"""The UCI Residential Building workbook, as published."""

import pytest

from connector.files.histories import read_history
from connector.files.history_columns import Columns
from models.forecasting import backtests
from models.forecasting.methods import Method
from models.forecasting.training import RegressionRecipe, run_regression, task_of
from models.progress import unreported
from tests.needs import shared

SEVEN = "V-1 V-2 V-3 V-5 V-6 V-7 V-8"


@pytest.fixture(scope="module")
def tehran():
    columns = Columns(estimate="V-5", actual="V-10", categories=["V-1"], leave_out=["V-9"])
    return read_history(shared("costs/Residential-Building-Data-Set.xlsx"), columns)


def back_test(history, splits):
    return backtests.back_test(task_of(history, history.others, 42), splits, None, unreported)[0]


@pytest.mark.parametrize(
    ("inputs", "solver", "printed"),
    [
        ("V-2", "exact", "137.74 163.79 0.045"),
        ("V-5", "exact", "33.56 48.93 0.915"),
        (SEVEN, "paper", "24.22 32.68 0.962"),
        (SEVEN, "exact", "24.17 32.63 0.962"),
    ],
)
def test_the_articles_rows(tehran, inputs, solver, printed):
    test = run_regression(tehran, RegressionRecipe(inputs=inputs.split(), solver=solver)).test
    assert f"{test.mae:.2f} {test.rmse:.2f} {test.r2:.3f}" == printed


def test_the_duration_is_recognised_by_its_values(tehran):
    assert (len(tehran), tehran.roles.duration) == (372, "V-7")


def test_the_choice_halves_the_articles_error(tehran):
    assert back_test(tehran, backtests.random_split(tehran, 42)).scores.mae <= 12.1


def test_the_rolling_back_test(tehran):
    rolling = back_test(tehran, backtests.rolling_splits(tehran, 80))
    formulas = [round(rolling.methods[one].mae, 2) for one in (Method.ESCALATION, Method.UPLIFT)]
    assert (rolling.scores.projects, formulas) == (257, [26.55, 31.67])
    assert rolling.scores.mae <= 27
    assert rolling.scores.coverage[90] >= 85
