"""What commands print. Users' text stays text: no markup, and no terminal escapes."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

from models.errors import WytheError
from models.progress import Progress, unreported

if TYPE_CHECKING:
    from service.runtime import Service
    from service.tables import Job

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"[-+]?[\d,.]*%?")


def plain(text: object) -> str:
    return "" if text is None else _CONTROLS.sub(" ", str(text))


def say(text: str = "") -> None:
    print(plain(text), flush=True)


def note(text: str) -> None:
    """A remark beside the result, which `--json` must not have in its output."""
    print(plain(text), file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(1)


def report(as_json: bool, result: dict[str, Any], sentence: str) -> None:
    """For a command whose result fits in a sentence."""
    if as_json:
        print_json(result)
    else:
        say(sentence)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, default=str), flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[plain(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, title in enumerate(header):
        is_number = all(_NUMBER.fullmatch(row[column]) for row in cells)
        table.add_column(
            Text(plain(title)), justify="right" if is_number else "left", overflow="fold"
        )
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield unreported
        return
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda stage, share: bar.update(task, description=plain(stage), completed=share)


@contextmanager
def busy(stage: str) -> Iterator[None]:
    """For work that can take long and cannot tell how far it is."""
    with progress_bar() as progress:
        progress(stage, 0)
        yield


def follow(service: "Service", job: "Job") -> "Job":
    """See a job through with a progress bar. One that fails raises its message."""
    from workers.runner import see_through

    told: set[str] = set()

    def report(seen: "Job") -> None:
        waiting = seen.state == "queued"
        progress("waiting for a worker" if waiting else seen.stage or "starting", seen.progress)
        if waiting and seen.message and seen.message not in told:
            told.add(seen.message)
            note(seen.message)

    with progress_bar() as progress:
        job = see_through(service, job, report)
    if job.state in ("failed", "cancelled"):
        raise WytheError(job.message or f"The job was {job.state}.")
    return job
