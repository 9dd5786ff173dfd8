"""`wythe forecast`: the expected outturn, learnt from finished projects."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cli import forecasting as options
from cli.options import AsJson, ProjectId
from cli.output import follow, print_json, say
from cli.versions import Name, versions_app

Table = Annotated[Path, typer.Argument(help="A table of finished projects, as XLSX or CSV.")]
Number = Annotated[int | None, typer.Option("--version", min=1, help="Left out, the one in use.")]
Method = Literal["uplift", "escalation", "linear", "multiple", "forest", "boosting"]


def _describe(facts: Mapping[str, Any]) -> str:
    return f"{facts['evaluations'][0]['title']}, from {facts['projects']:,} projects"


def _describe_history(facts: Mapping[str, Any]) -> str:
    count = "1 project" if facts["projects"] == 1 else f"{facts['projects']:,} projects"
    return f"{count} in {facts['currency']}" if facts["currency"] else count


app = versions_app("forecast", "forecaster", "Forecast costs from finished projects.", _describe)
history_app = versions_app("history", "history", "Keep finished projects.", _describe_history)
app.add_typer(history_app)


@app.command()
def regress(
    context: typer.Context,
    file: Table,
    inputs: options.Inputs = None,
    estimate: options.Estimate = None,
    actual: options.Actual = None,
    label: options.Label = None,
    start: options.Start = None,
    finish: options.Finish = None,
    duration: options.Duration = None,
    categories: options.Categories = None,
    leave_out: options.LeaveOut = None,
    currency: options.Currency = None,
    day_first: options.DayFirst = None,
    seed: options.Seed = 42,
    solver: Annotated[
        Literal["exact", "paper"],
        typer.Option(help="`paper` is scikit-learn's, which iterates on categories."),
    ] = "exact",
    plot: options.Plot = None,
    as_json: AsJson = False,
) -> None:
    """Simple or multiple linear regression of the actual cost. Nothing is stored."""
    from cli.classifying import split_names
    from cli.forecast_reports import print_regression
    from connector.files.histories import read_history
    from connector.files.history_columns import Columns
    from models.forecasting.plots import draw
    from models.forecasting.training import RegressionRecipe, run_regression

    history = read_history(file, options.checked(Columns, **options.column_options(context)))
    recipe = options.checked(RegressionRecipe, inputs=split_names(inputs), seed=seed, solver=solver)
    regression = run_regression(history, recipe)
    if plot:
        plot.write_bytes(draw(regression.points, regression.target, options.picture_format(plot)))
    if as_json:
        print_json(regression.model_dump(mode="json"))
    else:
        print_regression(regression)


@app.command()
def train(
    context: typer.Context,
    name: Annotated[str, typer.Option(help="A known name gets a new version.")],
    file: Annotated[Path | None, typer.Argument(help="A table of finished projects.")] = None,
    history: Annotated[str | None, typer.Option(help="A stored history, for a file.")] = None,
    inputs: options.Inputs = None,
    estimate: options.Estimate = None,
    actual: options.Actual = None,
    label: options.Label = None,
    start: options.Start = None,
    finish: options.Finish = None,
    duration: options.Duration = None,
    categories: options.Categories = None,
    leave_out: options.LeaveOut = None,
    currency: options.Currency = None,
    day_first: options.DayFirst = None,
    method: Annotated[Method | None, typer.Option(help="Left out, it is chosen.")] = None,
    rolling_from: Annotated[
        int | None, typer.Option(min=0, max=9999, help="The back-test's first year.")
    ] = None,
    seed: options.Seed = 42,
    plot: options.Plot = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Compare the methods on finished projects, and keep the chosen one."""
    from cli.classifying import opened, split_names
    from service.forecasts import ForecasterTraining, start_training

    if plot:
        options.picture_format(plot)  # before the wait
    with opened(project) as where, options.file_id(*where, file) as file_id:
        source = {
            "file_id": file_id,
            "columns": options.column_options(context),
            "history": history,
        }
        recipe = {"inputs": split_names(inputs), "method": method, "rolling_from": rolling_from}
        request = ForecasterTraining.model_validate(
            {"name": name, "seed": seed, **source, **recipe}
        )
        result = follow(where[0], start_training(*where, request)).result
    show(result["name"], result["number"], plot, project, as_json)
    if not as_json:
        say(result["verdict"])


@app.command()
def show(
    name: Name,
    number: Number = None,
    plot: options.Plot = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """How a forecaster was chosen, how it tested, and what it needs."""
    from cli.classifying import opened
    from cli.forecast_reports import print_report
    from models.forecasting.training import Report
    from service.forecasts import get_forecaster, plot_forecaster

    with opened(project) as where:
        asset = get_forecaster(*where, name, number)
        if plot:
            ending = options.picture_format(plot)
            plot.write_bytes(plot_forecaster(*where, name, number, file_format=ending))
    if as_json:
        print_json({"name": asset.name, "number": asset.number, **asset.facts})
    else:
        print_report(Report.model_validate(asset.facts))


@app.command()
def predict(
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="A table of new projects.")] = None,
    values: options.Values = None,
    out: Annotated[Path | None, typer.Option(help="Write the table with its forecasts.")] = None,
    number: Number = None,
    day_first: options.DayFirst = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """The expected outturn of a table of new projects, or of one that is given with --set."""
    from cli.classifying import opened
    from cli.forecast_reports import print_forecasts
    from models.errors import BadInput
    from service.forecasts import NewProjects, forecast_table, write_forecasts

    typed = options.named_values(values)
    with opened(project) as where, options.file_id(*where, file) as file_id:
        new = NewProjects(file_id=file_id, values=typed, day_first=day_first, number=number)
        table, forecasts = forecast_table(*where, name, new)
    if all(forecast.problem for forecast in forecasts):
        raise BadInput(forecasts[0].problem)
    if out:
        write_forecasts(table, forecasts, out)
    if as_json:
        print_json({"forecasts": [forecast.model_dump(mode="json") for forecast in forecasts]})
    else:
        print_forecasts(forecasts)


@app.command()
def record(
    history: Annotated[str, typer.Argument(help="The history's name. It may be new.")],
    estimate_id: Annotated[str, typer.Argument(help="See `wythe estimates list`.")],
    actual: Annotated[str, typer.Option(help="What the same work cost in the end.")],
    label: Annotated[str | None, typer.Option(help="Left out, the model's name.")] = None,
    start: Annotated[str | None, typer.Option(help="When work began, as 2025-03-01.")] = None,
    finish: Annotated[str | None, typer.Option(help="When it ended.")] = None,
    values: options.Values = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Add a project's actual cost to a history, with a stored estimate's total and quantities."""
    from cli.classifying import opened
    from service.access import operator
    from service.estimates import project_of_estimate
    from service.histories import Outturn, record_outturn

    outturn = options.checked(
        Outturn,
        estimate_id=estimate_id,
        actual=actual,
        project=label,
        start=start,
        finish=finish,
        values=options.named_values(values),
    )
    with opened(project) as (service, member):
        holder = operator(project_of_estimate(service, estimate_id))
        asset = record_outturn(service, member, history, outturn, of=holder)
    _tell_history(asset.name, asset.number, asset.facts, as_json)


@history_app.command("import")
def import_history(
    context: typer.Context,
    name: Name,
    file: Table,
    estimate: options.Estimate = None,
    actual: options.Actual = None,
    label: options.Label = None,
    start: options.Start = None,
    finish: options.Finish = None,
    duration: options.Duration = None,
    categories: options.Categories = None,
    leave_out: options.LeaveOut = None,
    currency: options.Currency = None,
    day_first: options.DayFirst = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Keep a table, to record further projects in and to train on."""
    from cli.classifying import opened
    from connector.files.histories import read_history
    from connector.files.history_columns import Columns
    from service.histories import store_history

    history = read_history(file, options.checked(Columns, **options.column_options(context)))
    with opened(project) as where:
        asset = store_history(*where, name, history)
    _tell_history(asset.name, asset.number, asset.facts, as_json)


@history_app.command()
def export(
    name: Name,
    out: Annotated[Path, typer.Argument(help="An XLSX or CSV file.")],
    project: ProjectId = "",
) -> None:
    """Write a history as a table that can be corrected and imported again."""
    from cli.classifying import opened
    from connector.files.histories import as_table
    from connector.files.tables import write_table
    from service.histories import load_history

    with opened(project) as where:
        write_table(as_table(load_history(*where, name)), out)
    say(f"Wrote {out}.")


def _tell_history(name: str, number: int, facts: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json({"name": name, "number": number, **facts})
        return
    say(f"{name} v{number}: {_describe_history(facts)}.")
    for note in facts["notes"]:
        say(f"Note: {note}")
