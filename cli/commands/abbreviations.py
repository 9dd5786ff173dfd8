"""`wythe abbreviations`: an office's own short words in type names."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import AsJson, ProjectId
from cli.output import print_json, print_table, report

app = typer.Typer(
    name="abbreviations", help="Explain the short words in your type names.", no_args_is_help=True
)


@app.command("import")
def import_abbreviations(
    file: Annotated[Path, typer.Argument(help="A table of abbreviation and meaning.")],
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Replace the abbreviations with those of a file."""
    from cli.classifying import opened
    from connector.files.code_lists import read_abbreviations
    from service.code_lists import set_abbreviations

    meanings = read_abbreviations(file)
    with opened(project) as where:
        set_abbreviations(*where, meanings)
    report(as_json, {"abbreviations": meanings}, f"{len(meanings):,} abbreviations are in use.")


@app.command("list")
def list_abbreviations(project: ProjectId = "", as_json: AsJson = False) -> None:
    """Show the abbreviations in use."""
    from cli.classifying import opened
    from service.code_lists import get_abbreviations

    with opened(project) as where:
        meanings = get_abbreviations(*where)
    if as_json:
        print_json({"abbreviations": meanings})
    else:
        print_table(("Abbreviation", "Meaning"), meanings.items())


@app.command()
def clear(project: ProjectId = "", as_json: AsJson = False) -> None:
    """Stop using any."""
    from cli.classifying import opened
    from service.code_lists import set_abbreviations

    with opened(project) as where:
        set_abbreviations(*where, {})
    report(as_json, {"abbreviations": {}}, "No abbreviations are in use.")
