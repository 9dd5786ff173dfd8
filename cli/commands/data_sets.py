"""`wythe data-sets`: walls kept to train on."""

from collections.abc import Mapping
from typing import Any

from cli.commands.learning import Files, OwnModels
from cli.options import AsJson, ProjectId
from cli.output import busy, print_json, say
from cli.versions import Name, versions_app


def _describe(facts: Mapping[str, Any]) -> str:
    return f"{facts['walls']:,} walls of {facts['types']:,} types; {', '.join(facts['projects'])}"


app = versions_app("data-sets", "data_set", "Keep walls to train on.", _describe)


@app.command()
def add(
    name: Name,
    files: Files = None,
    own_models: OwnModels = False,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Store walls with all their columns, for `train --data-set`."""
    from cli.classifying import opened, uploaded
    from service.data_sets import Sources, store_data_set

    with (
        opened(project, files or []) as where,
        uploaded(*where, files or []) as named,
        busy("reading the walls"),
    ):
        asset = store_data_set(*where, name, Sources(**named, own_models=own_models))
    if as_json:
        print_json({"name": asset.name, "number": asset.number, **asset.facts})
    else:
        say(f"{asset.title}: {_describe(asset.facts)}.")
