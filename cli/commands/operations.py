from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.options import AsJson
from cli.output import print_json, progress_bar, say

app = typer.Typer()


@app.command()
def doctor(
    url: Annotated[
        str | None, typer.Argument(help="A model's address. Left out, every watched model.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check Speckle, the token, roles, webhooks, database and broker, and say what to mend."""
    from service.doctor import examine
    from service.settings import read_settings

    findings = []
    for finding in examine(read_settings(), url):
        findings.append(finding)
        if not as_json:
            say(f"{'ok  ' if finding.ok else 'FAIL'}  {finding.check}: {finding.detail}")
    is_well = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": is_well, "findings": [asdict(finding) for finding in findings]})
    raise typer.Exit(0 if is_well else 1)


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write everything that Wythe has stored to one file. The service may keep running."""
    from service.backups import back_up
    from service.runtime import Service

    with Service() as service, progress_bar() as progress:
        counts = back_up(service, file, progress)
    say(f"Saved to {file}. {_tally(counts)}")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="What `wythe backup` wrote.")]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup of either."""
    from service import backups
    from service.runtime import Service

    with Service() as service, progress_bar() as progress:
        counts = backups.restore(service, file, progress)
    say(f"Restored. {_tally(counts)}")


def _tally(counts: Mapping[str, int]) -> str:
    tables = ("watches", "jobs", "estimates", "decisions", "files")
    return ", ".join(f"{table}: {counts[table]:,}" for table in tables).capitalize() + "."
