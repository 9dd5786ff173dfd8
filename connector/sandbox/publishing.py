"""Publishes a generated building to any Speckle server, as an architect's connector would."""

import tempfile
from itertools import islice
from pathlib import Path

from connector.sandbox.as_graph import graph_objects
from connector.sandbox.building import Building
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

    source = {"sourceApplicationSlug": APPLICATION, "sourceApplicationVersion": "2025"}
    details = {"projectId": project_id, "modelId": model_id, "progressMessage": message}
    reply = speckle.graphql(
        """mutation($input: ModelIngestionCreateInput!) { projectMutations {
            modelIngestionMutations { create(input: $input) { id versionId } } } }""",
        {"input": {**details, "sourceData": source}},
    )
    ingestion = reply["projectMutations"]["modelIngestionMutations"]["create"]
    version_id = str(ingestion["versionId"])
    uploads = f"/api/v2/projects/{project_id}/modelingestion/{ingestion['id']}/uploads"
    with tempfile.TemporaryDirectory() as folder:
        count = write_bundle(building, Path(folder), version_id)
        files = {path.name: path for path in Path(folder).iterdir()}
        signed = speckle.request("POST", f"{uploads}/sign", json={"files": list(files)}).json()
        etags = {
            name: speckle.request(
                "PUT", signed["uploads"][name]["url"], content=path.read_bytes(), anonymous=True
            ).headers["ETag"]
            for name, path in files.items()
        }
    root_id = f"bundle.{project_id}.{model_id}.{version_id}"
    body = {"etags": etags, "rootId": root_id, "totalChildrenCount": count, "message": message}
    speckle.request("POST", f"{uploads}/complete", json=body)
    return version_id
