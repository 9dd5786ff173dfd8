"""Publishes a generated building to any Speckle server, as an architect's connector would."""

import tempfile
from itertools import islice
from pathlib import Path

from connector.sandbox.as_graph import graph_objects
from connector.sandbox.building import Building
from connector.speckle.bundle.ingestion import Ingestion
from connector.speckle.client import Speckle
from connector.speckle.graph.objects import absent, upload
from connector.speckle.projects import Version, create_version, ensure_model, get_version

APPLICATION = "revit"

_BATCH = 5_000  # objects


def publish(
    speckle: Speckle,
    project_id: str,
    model_name: str,
    building: Building,
    *,
    bundle: bool = False,
    message: str = "Generated building",
) -> Version:
    """The model is created if need be."""
    model_id = ensure_model(speckle, project_id, model_name).id
    send = _send_bundle if bundle else _send_graph
    return get_version(speckle, project_id, send(speckle, project_id, model_id, building, message))


def _send_graph(
    speckle: Speckle, project_id: str, model_id: str, building: Building, message: str
) -> str:
    objects = graph_objects(building)
    while batch := list(islice(objects, _BATCH)):
        root_id = batch[-1]["id"]
        by_id = {each["id"]: each for each in batch}
        new_ids = absent(speckle, project_id, list(by_id))
        upload(speckle, project_id, (by_id[key] for key in new_ids))
    return create_version(
        speckle, project_id, model_id, root_id, message=message, application=APPLICATION
    )


def _send_bundle(
    speckle: Speckle, project_id: str, model_id: str, building: Building, message: str
) -> str:
    from connector.sandbox.as_bundle import write_bundle  # specklepy is slow to import

    with tempfile.TemporaryDirectory() as folder:
        count = write_bundle(building, Path(folder), "building")
        files = {path.name.removeprefix("building."): path for path in Path(folder).iterdir()}
        ingestion = Ingestion(speckle, project_id, model_id, message, APPLICATION)
        ingestion.upload(files, count, lambda: None)
    return ingestion.publish()
