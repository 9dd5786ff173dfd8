"""`wythe classifiers`: the versions of what has been trained."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.learning import DataSets, Files, OwnModels
from cli.learning_reports import describe, show_training, show_version
from cli.options import AsJson, ProjectId
from cli.output import follow, print_json, print_table, report, say
from cli.versions import Name, Number, versions_app

app = versions_app("classifiers", "classifier", "Manage trained classifiers.", describe)

NumberInUse = Annotated[int | None, typer.Argument(min=1, help="Left out, the version in use.")]


@app.command()
def show(
    name: Name, number: NumberInUse = None, project: ProjectId = "", as_json: AsJson = False
) -> None:
    """Show what a version learned from, and its scores."""
    from cli.classifying import opened
    from service.classifiers import get_classifier

    with opened(project, classifier=name) as where:
        asset = get_classifier(*where, name, number)
    if as_json:
        print_json({"name": asset.name, "number": asset.number, **asset.facts})
    else:
        say(asset.title)
        show_version(asset.facts)


@app.command()
def retrain(
    name: Name,
    files: Files = None,
    data_sets: DataSets = None,
    own_models: OwnModels = False,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Train again on the stored rows and these walls as well, or after an upgrade."""
    from cli.classifying import opened, uploaded
    from service.training import Retraining, start_training

    with opened(project, classifier=name) as where, uploaded(*where, files or []) as named:
        request = Retraining(**named, name=name, data_sets=data_sets or [], own_models=own_models)
        result = follow(where[0], start_training(*where, request)).result
    if as_json:
        print_json(result)
    else:
        show_training(result)


@app.command()
def compare(
    name: Name, first: Number, second: Number, project: ProjectId = "", as_json: AsJson = False
) -> None:
    """Score two versions on the same wall types, held out from both."""
    from cli.classifying import opened
    from service.classifiers import start_comparison

    with opened(project, classifier=name) as where:
        result = follow(where[0], start_comparison(*where, name, first, second)).result
    if as_json:
        print_json(result)
        return
    rows = [(first, f"{result['first']:.3f}"), (second, f"{result['second']:.3f}")]
    print_table(("Version", f"Accuracy on {result['types']} held-out types"), rows)


@app.command()
def preview(
    name: Name,
    number: Number,
    files: Files = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Show the codes that promoting a version would change: in files, or the project's models."""
    from cli.classifying import opened, uploaded
    from service.classifiers import preview_promotion
    from service.data_sets import Sources

    with opened(project, classifier=name) as where, uploaded(*where, files or []) as named:
        result = preview_promotion(*where, name, number, Sources(**named))
    if as_json:
        print_json(result)
        return
    if result["changes"]:
        header = ("Project", "Type", "Now", f"With v{number}", "Walls", "Area (m²)")
        print_table(header, [list(change.values()) for change in result["changes"]])
    say(f"{result['changed']:,} of {result['walls']:,} walls would get another code.")


@app.command()
def export(
    name: Name,
    out: Annotated[Path, typer.Option(help="A CSV or XLSX file.")],
    number: NumberInUse = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Write the rows that a version learned from, to train on them elsewhere."""
    from cli.classifying import opened
    from connector.files.data_sets import write_data_set
    from service.classifiers import get_classifier, load_rows

    with opened(project, classifier=name) as where:
        data = load_rows(where[0], get_classifier(*where, name, number))
    write_data_set(data, out)
    report(as_json, {"walls": len(data), "out": str(out)}, f"{len(data):,} walls written to {out}.")
