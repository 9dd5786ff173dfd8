"""The `wythe` command."""

import importlib
import io
import pkgutil
import sys

import typer

from cli import commands
from cli.output import fail
from models.errors import WytheError


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="wythe",
        help="Assembly codes and costs for the walls of Speckle models, schedules and scans.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich's help takes longer to load than all the rest
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # not every console can show every wall's name
    try:
        build_app()()
    except WytheError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
