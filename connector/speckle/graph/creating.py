"""Uploads a new graph, such as the walls found in a scan."""

from collections.abc import Mapping, Sequence
from typing import Any

from connector.speckle.client import Speckle
from connector.speckle.graph.objects import Json, absent, reference, upload
from connector.speckle.graph.patching import CLOSURE_DEPTH, digest
from models.errors import Unavailable
from models.measuring import Points, Triangles

CHUNK_LENGTH = 30_000
_DETACHED = ("elements", "displayValue")
_CHUNKED = ("vertices", "faces", "points")


def collection(name: str, elements: Sequence[Json], **members: Any) -> Json:
    kind = "Speckle.Core.Models.Collections.Collection"
    return {"speckle_type": kind, "name": name, "elements": list(elements), **members}


def data_object(
    name: str, application_id: str, properties: Mapping[str, Any], meshes: Sequence[Json]
) -> Json:
    return {
        "speckle_type": "Objects.Data.DataObject",
        "name": name,
        "applicationId": application_id,
        "properties": dict(properties),
        "displayValue": list(meshes),
    }


def mesh(vertices: Points, triangles: Triangles) -> Json:
    return {
        "speckle_type": "Objects.Geometry.Mesh",
        "units": "m",
        "vertices": vertices.ravel().tolist(),
        "faces": [number for triangle in triangles.tolist() for number in (3, *triangle)],
    }


def upload_graph(speckle: Speckle, project_id: str, root: Json) -> str:
    """Store nested objects as the connectors do, and return the root's id for a new version."""
    objects = stored_objects(root)
    upload(speckle, project_id, objects)
    if absent(speckle, project_id, [body["id"] for body in objects]):
        raise Unavailable("Speckle did not keep all the objects that were uploaded.")
    return str(objects[0]["id"])


def stored_objects(root: Json) -> list[Json]:
    """The root first. Elements, display values and long lists of numbers are stored apart."""
    stored: dict[str, Json] = {}
    _store(root, stored)
    return list(reversed(stored.values()))


def _store(nested: Json, stored: dict[str, Json]) -> Json:
    body = dict(nested)
    closure: dict[str, int] = {}
    for key, value in nested.items():
        if key in _CHUNKED:
            members = [
                _chunk(value[i : i + CHUNK_LENGTH]) for i in range(0, len(value), CHUNK_LENGTH)
            ]
        elif (key in _DETACHED or key.startswith("@")) and isinstance(value, list):
            members = value
        else:
            continue
        children = [_store(member, stored) for member in members]
        body[key] = [reference(child["id"]) for child in children]
        for child in children:
            closure |= {child["id"]: CLOSURE_DEPTH, **child.get("__closure", {})}
    body["id"] = digest(body)
    if closure:
        body["__closure"] = closure
    return stored.setdefault(body["id"], body)


def _chunk(data: list[Any]) -> Json:
    return {"speckle_type": "Speckle.Core.Models.DataChunk", "data": data}
