"""`wythe estimates`: the estimates that jobs have stored."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.options import AsJson
from cli.output import busy, print_json, print_table, say

app = typer.Typer(name="estimates", help="Read the stored estimates.", no_args_is_help=True)

EstimateId = Annotated[str, typer.Argument(help="The estimate's id, which is that of its job.")]


@app.command("list")
def list_estimates(
    project: Annotated[str, typer.Argument(help="A Speckle project's id.")],
    model: Annotated[str | None, typer.Option(help="Only those of the model with this id.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 20,
    as_json: AsJson = False,
) -> None:
    """Show a project's estimates, newest first."""
    from models.costing.estimate import headline
    from service import estimates
    from service.access import operator
    from service.runtime import Service

    with Service() as service:
        found, total = estimates.list_estimates(service, operator(project), model, limit=limit)
    if as_json:
        print_json({"items": [asdict(issued) for issued in found], "total": total})
    elif not found:
        say("There are none yet.")
    else:
        rows = [
            (
                one.id,
                one.model_name,
                one.source_version_id,
                one.issued_at.date(),
                headline(one.summary),
            )
            for one in found
        ]
        print_table(("Id", "Model", "Version", "Issued", "Result"), rows)


@app.command()
def show(estimate_id: EstimateId, as_json: AsJson = False) -> None:
    """Show an estimate's bill."""
    from cli import estimating

    result = estimating.stored_estimate(estimate_id)
    if as_json:
        print_json(result.summary())
    else:
        estimating.show_estimate(result)


@app.command()
def export(
    estimate_id: EstimateId,
    out: Annotated[Path, typer.Option(help="An XLSX, CSV, JSON, TTL or JSONLD file.")],
    since: Annotated[
        str | None, typer.Option(help="The estimate to compare with. Left out, the one before.")
    ] = None,
) -> None:
    """Write an estimate and its changes to a file."""
    from connector.files.estimate_exports import write_estimate
    from service import estimates
    from service.access import operator
    from service.runtime import Service

    with Service() as service:
        member = operator(estimates.project_of_estimate(service, estimate_id))
        change = estimates.compare_estimates(service, member, estimate_id, since)
        source = estimates.in_speckle(service, estimates.get_estimate(service, member, estimate_id))
        estimate = estimates.open_estimate(service, member, estimate_id)
        with busy(f"writing {out.name}"):
            write_estimate(estimate, out, change, source=source)
    say(f"Wrote {out}.")
