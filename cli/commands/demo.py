from typing import TYPE_CHECKING, Annotated

import typer

from cli.options import AsJson
from cli.output import note, print_json, print_table, say
from cli.signals import wait_until_stopped

if TYPE_CHECKING:
    from cli.demo.stage import Stage
    from service.tables import Job

app = typer.Typer()


@app.command()
def demo(
    once: Annotated[bool, typer.Option("--once", help="Print the result and exit.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the pages in a browser.")] = True,
    as_json: AsJson = False,
) -> None:
    """Try Wythe on an invented building. Nothing leaves this computer, and nothing is kept."""
    from cli.demo.stage import set_stage
    from connector.sandbox.building import generate, revise

    tell = note if as_json else say
    tell("Starting Wythe and a sandbox Speckle server on this computer.")
    with set_stage(port) as stage:
        building = generate()
        tell(f"Publishing a building of {len(building.walls)} walls, some of them coded.")
        job = stage.commit(building)
        if not as_json:
            _show_codes(stage, job)
        tell("Publishing a revision.")
        building = revise(building)
        job = stage.commit(building)
        if as_json:
            print_json(job.result | {"version_id": job.version_id})
        else:
            _show_outcome(job)
        if not once:
            from cli.demo.history import add_history
            from cli.demo.learning import furnish
            from cli.demo.scan import add_scan

            tell("Publishing a few more versions, and deciding on two wall types.")
            add_history(stage, building, job)
            add_scan(stage)
            furnish(stage)
            tell(f"\nOpen {stage.entrance}\nStop with Ctrl-C.")
            if browser:
                _open_browser(stage.entrance)
            wait_until_stopped()


def _open_browser(url: str) -> None:
    import webbrowser
    from threading import Thread

    # With some browsers the call returns only when they are closed.
    Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _show_codes(stage: "Stage", job: "Job") -> None:
    from service.estimates import get_estimate

    facts = get_estimate(stage.service, stage.member, job.id).summary
    rows = [
        (
            row["label"] or row["code"] or "unclassified",
            row["walls"],
            f"{row['area_m2']:,.1f}",
            f"{float(row['amount']):,.2f}" if row["amount"] else "",
        )
        for row in facts["by_code"]
    ]
    print_table(("Code", "Walls", "Area, m²", f"{facts['currency']}, invented rates"), rows)
    _show_outcome(job)


def _show_outcome(job: "Job") -> None:
    say(f"Back through the webhook in {sum(job.timings.values()):.1f} s: {job.result['headline']}")
    if job.result["change"]:
        say(f"Change: {job.result['change']}")
