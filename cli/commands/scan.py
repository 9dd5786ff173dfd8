"""`wythe scan walls` and `wythe scan simulate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli.options import AsJson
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
    as_json: AsJson = False,
) -> None:
    """Find the storeys, walls, openings and rooms in a point cloud."""
    from connector.files.clouds import read_cloud
    from connector.files.scan_results import check_walls_name, write_walls
    from models.scanning.survey import find_walls

    if out:
        check_walls_name(out, cloud, stations)
    with progress_bar() as progress:
        points = read_cloud(cloud, unit=unit, stations=stations, progress=progress)
        found = find_walls(points, progress)
    if out:
        write_walls(found, out)
        note(f"Wrote {out}.")
    summary = found.summary()
    if as_json:
        print_json(summary)
        return
    say("Points: {points:,}. Storeys: {storeys}. Rooms: {rooms}.".format(**summary))
    say(
        "Walls: {walls}, {length_m:,.1f} m in all. Openings: {openings}. "
        "Net area of one face, floor to ceiling: {area_m2:,.1f} m².".format(**summary)
    )
    say(f"Thickness is measured on {summary['measured_walls']} walls and assumed on the rest.")
    for remark in found.notes:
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
