"""What the forecast commands print."""

from collections.abc import Sequence

from cli.output import print_table, say
from models.forecasting.backtests import BackTest
from models.forecasting.forecaster import Forecast, money
from models.forecasting.linear import Regression, figure, listed
from models.forecasting.methods import Method
from models.forecasting.scores import Scores
from models.forecasting.training import Evaluation, Report


def print_regression(regression: Regression) -> None:
    say(regression.equation)
    rows = [(one.term, figure(one.value), one.vif) for one in regression.coefficients]
    print_table(
        ("Term", "Coefficient", "VIF"), [("intercept", figure(regression.intercept), None), *rows]
    )
    scored = {"training": regression.training, "held out": regression.test}
    print_table(
        ("Projects", "Number", "MAE", "RMSE", "R²"),
        [(name, each.projects, *_errors(each)) for name, each in scored.items() if each],
    )
    for warning in regression.warnings:
        say(f"Note: {warning}")


def print_report(report: Report) -> None:
    found = (f'{role} "{name}"' for role, name in report.columns if name and role != "project")
    say(f"{report.projects:,} projects, with {', '.join(found)}.")
    for evaluation in report.evaluations:
        _print_evaluation(evaluation)
    for regression in report.regressions:
        say(f"\n{'Simple' if len(regression.inputs) == 1 else 'Multiple'} regression")
        print_regression(regression)
    say(f"\nA new project needs {listed([one.name for one in report.inputs if not one.optional])}.")
    for name, why in report.left_out.items():
        say(f'Note: "{name}" was left out: {why}.')
    for note in report.notes:
        say(f"Note: {note}")


def print_forecasts(forecasts: Sequence[Forecast]) -> None:
    for number, forecast in enumerate(forecasts, start=1):
        name = forecast.project or (f"Project {number}" if len(forecasts) > 1 else "")
        say(f"{name}: {forecast.one_line()}" if name else forecast.one_line())
        for flag in forecast.flags:
            say(f"  Note: {flag}")


def _print_evaluation(evaluation: Evaluation) -> None:
    say(f"\n{'With' if evaluation.with_duration else 'Without'} a duration: {evaluation.title}")
    say(evaluation.formula)
    tests = {"Random split": evaluation.split, "Rolling": evaluation.rolling}
    done = {name: test for name, test in tests.items() if test}
    print_table(
        ("Method", "Cross-validated error", *(f"{name} MAE" for name in done), ""),
        [
            (
                one.title,
                "" if one.error is None else f"{one.error:.1f}%",
                *(_mae(test, one.method) for test in done.values()),
                "chosen" if one.method == evaluation.method else one.not_tried,
            )
            for one in evaluation.candidates
        ],
    )
    if done:
        print_table(
            (
                "Test of the choice",
                "Projects",
                "MAE",
                "RMSE",
                "R²",
                "In 80% interval",
                "In 90% interval",
            ),
            [
                (name, test.scores.projects, *_errors(test.scores), *_coverage(test.scores))
                for name, test in done.items()
            ],
        )


def _mae(test: BackTest, method: Method) -> str:
    return money(test.methods[method].mae) if method in test.methods else ""


def _errors(scores: Scores) -> tuple[str, str, str]:
    return money(scores.mae), money(scores.rmse), "" if scores.r2 is None else f"{scores.r2:.3f}"


def _coverage(scores: Scores) -> list[str]:
    return [f"{scores.coverage[at]:.0f}%" if at in scores.coverage else "" for at in (80, 90)]
