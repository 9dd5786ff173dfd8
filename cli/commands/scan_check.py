"""`wythe scan check`."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.scan import CloudFile, Stations, Unit
from cli.commands.scan import app as scan
from cli.options import AsJson, Classifier, Rates, System
from cli.output import note, print_json

app = typer.Typer()  # the command itself joins the group `scan`


@scan.command()
def check(
    cloud: CloudFile,
    model: Annotated[str, typer.Argument(help="An IFC file, or a Speckle model's address.")],
    rates: Rates = None,
    system: System = None,
    classifier: Classifier = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="Write the walls and verdicts to an XLSX, CSV, JSON, TTL or JSONLD file."
        ),
    ] = None,
    unit: Unit = None,
    stations: Stations = None,
    placement: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(
            metavar="X Y Z TURN",
            help="Where the model's origin lies in the scan, in metres, and its anticlockwise turn "
            "in degrees. Left out, Wythe finds it.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Publish nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say which of a model's walls a scan shows, and what the work in place is worth."""
    from cli import scan_jobs
    from cli.estimating import refuse_to_overwrite
    from connector.files.estimate_exports import check_export_name, write_estimate

    if out:
        check_export_name(out)
        refuse_to_overwrite(out, cloud, Path(model), rates, stations)
        scan_jobs.require_folder(out)
    given = scan_jobs.Given(cloud, unit, stations, rates, system, classifier)
    if "://" in model:
        checked = scan_jobs.check_version(given, model, placement, dry_run=dry_run)
    else:
        checked = scan_jobs.check_file(given, Path(model), placement)
    if out:
        write_estimate(checked.estimate, out, sheet="walls", source=checked.source)
        note(f"Wrote {out}.")
    if as_json:
        print_json(checked.to_json())
    else:
        checked.show()
