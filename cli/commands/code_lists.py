"""`wythe code-lists`: an office's own codes."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import AsJson, ProjectId
from cli.output import report
from cli.versions import versions_app

app = versions_app(
    "code-lists", "system", "Keep your own code lists.", lambda facts: f"{facts['codes']:,} codes"
)


@app.command("import")
def import_list(
    file: Annotated[Path, typer.Argument(help="Revit's assembly code file, or a spreadsheet.")],
    name: Annotated[str | None, typer.Option(help="Left out, the file's.")] = None,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Store a list, so that --system can name it."""
    from cli.classifying import opened
    from service.code_lists import import_code_list

    with opened(project) as where:
        asset = import_code_list(*where, file, name)
    result = {"name": asset.name, "number": asset.number, **asset.facts}
    report(as_json, result, f"{asset.title} has {asset.facts['codes']:,} codes.")


@app.command()
def export(
    system: Annotated[str, typer.Argument(help="A built-in system, a stored list or a file.")],
    out: Annotated[Path, typer.Option(help="A .txt file.")],
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Write a system as Revit's assembly code file."""
    from cli.classifying import choose_coding
    from connector.files.code_lists import revit_code_file
    from models.classification import systems

    chosen = choose_coding(system, None, project).system or systems.builtin(system)
    out.write_bytes(revit_code_file(chosen))
    count = len(chosen.codes)
    report(as_json, {"codes": count, "out": str(out)}, f"{count:,} codes written to {out}.")
