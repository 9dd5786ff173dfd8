"""`wythe scan walls` and `wythe scan simulate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli.options import AsJson, Classifier, Rates, System
from cli.output import note, print_json, progress_bar, say

app = typer.Typer(name="scan", help="Work with point clouds.", no_args_is_help=True)

CloudFile = Annotated[Path, typer.Argument(help="A LAS, LAZ, E57, PLY, PCD or XYZ file.")]
Unit = Annotated[
    Literal["m", "cm", "mm", "ft", "us-ft", "in"] | None,
    typer.Option(help="The unit of the cloud. Left out, the one that it states, else metres."),
]
Stations = Annotated[
    Path | None, typer.Option(help="The scanner's positions, as JSON or as lines of x, y and z.")
]


@app.command()
def walls(
    cloud: CloudFile,
    out: Annotated[
        Path | None,
        typer.Option(help="Write the walls as JSON, or as CSV or XLSX for `wythe estimate`."),
    ] = None,
    unit: Unit = None,
    stations: Stations = None,
    rates: Rates = None,
    system: System = None,
    classifier: Classifier = None,
    publish: Annotated[
        str | None, typer.Option(help="Publish the walls to this Speckle project: its address.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Publish to as-built/NAME. Left out, the cloud's name.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the storeys, walls, openings and rooms in a point cloud."""
    from cli import scan_jobs
    from connector.files.scan_results import check_walls_name

    if out:
        check_walls_name(out, cloud, stations, rates)
    given = scan_jobs.Given(cloud, unit, stations, rates, system, classifier)
    if publish is not None:
        summary = scan_jobs.publish_walls(given, publish, name, out)
    elif name:
        raise typer.BadParameter("--name goes with --publish.")
    else:
        summary = scan_jobs.find_walls_here(given, out)
    if out:
        note(f"Wrote {out}.")
    if as_json:
        print_json(summary)
        return
    say("Points: {points:,}. Storeys: {storeys}. Rooms: {rooms}.".format(**summary))
    say(
        "Walls: {walls}, {length_m:,.1f} m in all. Openings: {openings}. "
        "Net area of one face, floor to ceiling: {area_m2:,.1f} m².".format(**summary)
    )
    say(f"Thickness is measured on {summary['measured_walls']} walls and assumed on the rest.")
    if "headline" in summary:
        say(f"Estimate: {summary['headline']}.")
    if "url" in summary:
        say(f"Published: {summary['url']}")
    for remark in summary["notes"]:
        note(remark)


@app.command()
def simulate(
    model: Annotated[str, typer.Argument(help="An IFC file, or a Speckle model's address.")],
    out: Annotated[
        Path, typer.Option(help="A LAZ or LAS file. The right answer goes beside it, as JSON.")
    ],
    preset: Annotated[
        Literal["ideal", "survey", "site", "rough"],
        typer.Option(help="How much noise, dropout, pose error and furniture to add."),
    ] = "survey",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same points.")] = 0,
    stations: Stations = None,
    as_json: AsJson = False,
) -> None:
    """Scan a model with a virtual scanner, which labels each point with the element it hit."""
    from cli.scanning import shapes_of
    from connector.files.clouds import read_stations
    from connector.files.scan_results import check_scan_name, write_scan
    from models.scanning.scanner import PRESETS, VirtualScan

    check_scan_name(out, stations)
    positions = read_stations(stations) if stations else None
    with progress_bar() as progress:
        shapes = shapes_of(model, progress)
        scan = VirtualScan(shapes, PRESETS[preset], seed=seed, stations=positions)
        summary = write_scan(scan, out, progress)
    note(f"Wrote {out} and {out.with_suffix('.json')}.")
    if as_json:
        print_json(summary)
    else:
        say(
            "Points: {points:,}. Scanner positions: {stations}. "
            "Walls seen: {walls_seen} of {walls}.".format(**summary)
        )
