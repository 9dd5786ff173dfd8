"""`wythe inspect`, `wythe train` and `wythe predict`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cli.options import AsJson, Classifier, ProjectId, System
from cli.output import busy, follow, note, print_json, print_table, progress_bar, say
from models.errors import BadInput

app = typer.Typer()

Files = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE...",
        help="Wall schedules, IFC files or addresses of Speckle models; each is one project.",
    ),
]
Target = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="What to predict. Left out, the assembly code.")
]
DataSets = Annotated[
    list[str] | None, typer.Option("--data-set", help="A stored data set. May be repeated.")
]
OwnModels = Annotated[
    bool,
    typer.Option("--own-models", help="The authored and reviewed codes of --project's models."),
]


class Recipe(StrEnum):
    AUTO = "auto"
    PAPER = "paper"


@app.command()
def inspect(
    files: Files = None,
    target: Target = None,
    heat_map: Annotated[
        Path | None, typer.Option(help="Draw the correlations into a PNG, SVG or PDF file.")
    ] = None,
    data_sets: DataSets = None,
    own_models: OwnModels = False,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Show class counts, correlations, and the columns that repeat others or leak the target."""
    from dataclasses import asdict

    from cli.classifying import is_url, opened, uploaded
    from cli.learning_reports import show_exploration
    from connector.files.data_sets import read_data_set
    from models.classification import exploration
    from models.classification.data_sets import combine

    files = files or []
    if heat_map and heat_map.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise BadInput("The heat map's name must end in .png, .svg or .pdf.")
    if files and not (data_sets or own_models or any(map(is_url, files))):
        expect = (target,) if target else ()
        with busy("reading the walls"):
            data = combine([read_data_set(Path(file), expect=expect) for file in files])
        found = exploration.explore(data, target)
    else:
        from service.data_sets import Sources, inspect

        with opened(project, files) as where, uploaded(*where, files) as named:
            sources = Sources(**named, data_sets=data_sets or [], own_models=own_models)
            with busy("reading the walls"):
                found = inspect(*where, sources, target)
    if heat_map:
        heat_map.write_bytes(exploration.heat_map(found, heat_map.suffix[1:].lower()))
    if as_json:
        print_json(asdict(found))
    else:
        show_exploration(found)


@app.command()
def train(
    name: Annotated[str, typer.Option(help="The classifier's name. A known one gets a version.")],
    files: Files = None,
    system: System = None,
    target: Target = None,
    features: Annotated[
        str | None, typer.Option(metavar="A,B", help="Columns to learn from. Left out, all useful.")
    ] = None,
    recipe: Annotated[
        Recipe | None,
        typer.Option(
            case_sensitive=False,
            help="Left out, auto, unless the features are columns that only paper can use.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Makes a run repeatable.")] = 0,
    data_sets: DataSets = None,
    own_models: OwnModels = False,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Learn from walls that have codes. A new version is used only if it scores better."""
    from cli.classifying import is_code_list_file, opened, split_names, uploaded
    from cli.learning_reports import show_training
    from service.code_lists import import_code_list
    from service.registry import check_name
    from service.training import Training, start_training

    name, files = check_name(name), files or []
    with opened(project, files) as (service, member), uploaded(service, member, files) as named:
        if system and is_code_list_file(system):
            system = import_code_list(service, member, Path(system)).name
        request = Training(
            **named,
            name=name,
            recipe=recipe.value if recipe else None,
            system=system,
            target=target,
            features=split_names(features),
            seed=seed,
            data_sets=data_sets or [],
            own_models=own_models,
        )
        result = follow(service, start_training(service, member, request)).result
    if as_json:
        print_json(result)
    else:
        show_training(result)


@app.command()
def predict(
    file: Annotated[Path, typer.Argument(help="A wall schedule or an IFC file.")],
    out: Annotated[Path, typer.Option(help="A CSV or XLSX file; for an IFC file also IFC.")],
    system: System = None,
    classifier: Classifier = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Write the file again with a code, a confidence and an origin for each wall."""
    from cli.classifying import choose_coding
    from service.predictions import predict_file

    coding = choose_coding(system, classifier, project)
    with progress_bar() as progress:
        result = predict_file(file, out, **vars(coding), progress=progress)
    for remark in result["notes"]:
        note(remark)
    if as_json:
        print_json(result | {"out": str(out)})
        return
    rows = [(result["labels"][code], walls) for code, walls in result["codes"].items()]
    print_table((f"Code ({result['system']})", "Walls"), rows)
    for flag, walls in result["flags"].items():
        note(f"{walls:,} walls: {flag}")
    origins = ", ".join(f"{walls:,} {origin}" for origin, walls in result["origins"].items())
    say(f"{result['walls']:,} walls: {origins}. Written to {out}.")
