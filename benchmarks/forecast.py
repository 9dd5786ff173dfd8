"""Forecasts on the UCI Residential Building workbook: `python -m benchmarks.forecast [SEED]`."""

import sys
import time

from benchmarks.processes import SHARED
from connector.files.histories import read_history
from connector.files.history_columns import Columns
from models.forecasting.backtests import BackTest
from models.forecasting.history import History
from models.forecasting.linear import Solver
from models.forecasting.methods import TITLES, Method
from models.forecasting.scores import Scores
from models.forecasting.training import Recipe, RegressionRecipe, run_regression, train

WORKBOOK = SHARED / "data" / "costs" / "Residential-Building-Data-Set.xlsx"
COLUMNS = Columns(estimate="V-5", actual="V-10", categories=["V-1"], leave_out=["V-9"])
REGRESSIONS: tuple[tuple[str, Solver], ...] = (
    ("V-2", "exact"),
    ("V-5", "exact"),
    ("V-1,V-2,V-3,V-5,V-6,V-7,V-8", "paper"),
    ("V-1,V-2,V-3,V-5,V-6,V-7,V-8", "exact"),
    ("V-1,V-2,V-3,V-5,V-6,V-8", "exact"),
)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def errors(scores: Scores | None) -> str:
    return f"{scores.mae:.2f} / {scores.rmse:.2f} / {scores.r2:.3f}" if scores else ""


def print_regressions(history: History, seed: int) -> None:
    header("Inputs", "Solver", "MAE / RMSE / R²")
    for inputs, solver in REGRESSIONS:
        recipe = RegressionRecipe(inputs=inputs.split(","), solver=solver, seed=seed)
        row(inputs, solver, errors(run_regression(history, recipe).test))


def print_methods(title: str, tests: list[BackTest]) -> None:
    header(title, "Random split", "Rolling")
    for method in Method:
        if any(method in test.methods for test in tests):
            row(TITLES[method], *(errors(test.methods.get(method)) for test in tests))
    row("**chosen by cross-validation**", *(errors(test.scores) for test in tests))
    for level in (80, 90):
        row(f"inside the {level}% interval", *(f"{test.scores.coverage[level]}%" for test in tests))


def main(seed: int = 42) -> None:
    history = read_history(WORKBOOK, COLUMNS)
    print_regressions(history, seed)
    started = time.process_time()
    _, report = train(history, Recipe(rolling_from=80, seed=seed))
    for one in report.evaluations:
        tests = [test for test in (one.split, one.rolling) if test]
        print_methods("Duration known" if one.with_duration else "Without duration", tests)
    print(f"\nTraining with both back-tests took {time.process_time() - started:.0f} s of CPU.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
