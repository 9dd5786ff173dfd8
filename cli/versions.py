"""The commands that everything in the registry has: list, promote, rollback, delete and attach."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.options import AsJson, ProjectId
from cli.output import print_json, print_table, report, say

if TYPE_CHECKING:
    from service.access import Member
    from service.registry import Kind
    from service.runtime import Service

Name = Annotated[str, typer.Argument(help="Its name.")]
Number = Annotated[int, typer.Argument(min=1, help="The version's number.")]


@contextmanager
def _opened(project: str, kind: str) -> Iterator[tuple["Service", "Member", "Kind"]]:
    from service.access import operator
    from service.registry import Kind
    from service.runtime import Service

    with Service() as service:
        yield service, operator(project), Kind(kind)


def versions_app(
    name: str, kind: str, help: str, describe: Callable[[Mapping[str, Any]], str]
) -> typer.Typer:
    """A group of commands for one kind. `describe` puts a version's facts into one line."""
    app = typer.Typer(name=name, help=help, no_args_is_help=True)

    @app.command("list")
    def list_versions(project: ProjectId = "", as_json: AsJson = False) -> None:
        """Show every version."""
        from service import registry

        with _opened(project, kind) as where:
            versions = registry.list_versions(*where)
        in_use = registry.ids_in_use(versions)
        if as_json:
            items = [
                {"name": one.name, "number": one.number, "in_use": one.id in in_use}
                | {"created_at": one.created_at.isoformat(), "facts": one.facts}
                for one in versions
            ]
            print_json({"items": items})
        elif not versions:
            say("There are none yet.")
        else:
            rows = [
                (
                    one.name,
                    one.number,
                    "yes" * (one.id in in_use),
                    one.created_at.date(),
                    describe(one.facts),
                )
                for one in versions
            ]
            print_table(("Name", "Version", "In use", "Made", "About"), rows)

    @app.command()
    def promote(
        name: Name, number: Number, project: ProjectId = "", as_json: AsJson = False
    ) -> None:
        """Put a version in use. Watches that use the name run again."""
        from service import registry

        with _opened(project, kind) as where:
            asset = registry.promote(*where, name, number)
        report(as_json, {"name": asset.name, "number": asset.number}, f"{asset.title} is in use.")

    @app.command()
    def rollback(name: Name, project: ProjectId = "", as_json: AsJson = False) -> None:
        """Go back to the version that was in use before."""
        from service import registry

        with _opened(project, kind) as where:
            asset = registry.roll_back(*where, name)
        report(as_json, {"name": asset.name, "number": asset.number}, f"{asset.title} is in use.")

    @app.command()
    def delete(
        name: Name,
        number: Annotated[int | None, typer.Argument(help="Left out, every version.")] = None,
        project: ProjectId = "",
        as_json: AsJson = False,
    ) -> None:
        """Delete one version, or all of them."""
        from service import registry

        with _opened(project, kind) as where:
            registry.delete(*where, name, number)
        report(as_json, {"name": name, "number": number}, "Deleted.")

    @app.command()
    def attach(
        name: Name,
        to: Annotated[str, typer.Argument(help="The id of the project that gets it.")],
        project: ProjectId = "",
        as_json: AsJson = False,
    ) -> None:
        """Copy the version in use to a project."""
        from service import registry
        from service.access import operator

        with _opened(project, kind) as (service, lender, of_kind):
            asset = registry.lend(service, lender, operator(to), of_kind, name)
        result = {"name": asset.name, "number": asset.number, "project_id": to}
        report(as_json, result, f"Project {to} has {asset.title}.")

    return app
