"""The generated building as a v3 JSON graph: collections by level, category and type."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from connector.sandbox import revit
from connector.sandbox.building import Building, Level
from connector.sandbox.revit import UNITS, Element, Json
from connector.sandbox.solids import Mesh

_COLLECTION = "Speckle.Core.Models.Collections.Collection"


def graph_objects(building: Building) -> Iterator[Json]:
    """Every stored object, children before their parents, so the root comes last.

    Ids are hashes of content, so what a revision leaves alone keeps its id.
    """
    tree: dict[str, Any] = {}
    on_level: dict[Level, list[str]] = defaultdict(list)
    for element in revit.elements(building):
        objects = list(_element(element, element.id))
        yield from objects
        categories = tree.setdefault(element.level.name, {})
        siblings = categories.setdefault(element.category, {}).setdefault(element.type, [])
        siblings.append({"id": objects[-1]["id"], "__closure": objects[-1]["__closure"]})
        on_level[element.level].append(element.id)
    proxies = [_level_proxy(level, ids) for level, ids in on_level.items()]
    yield from _collection("Kontorhus", tree, version=3, units=UNITS, levelProxies=proxies)


def _stored(content: Json, **detached: Iterable[Json]) -> Json:
    closure: dict[str, int] = {}
    for name, children in detached.items():
        content[name] = []
        for child in children:
            content[name].append({"speckle_type": "reference", "referencedId": child["id"]})
            closure |= {child["id"]: 100, **child.get("__closure", {})}  # v3 writes 100 throughout
    content["id"] = hashlib.sha256(orjson.dumps(content)).hexdigest()[:32]
    return content | {"__closure": closure} if closure else content


def _collection(name: str, members: dict[str, Any] | list[Json], **more: Any) -> Iterator[Json]:
    children = members if isinstance(members, list) else []
    if isinstance(members, dict):
        for inner_name, inner_members in members.items():
            objects = list(_collection(inner_name, inner_members))
            yield from objects
            children.append(objects[-1])
    yield _stored({"speckle_type": _COLLECTION, "name": name, **more}, elements=children)


def _element(element: Element, application_id: str | None) -> Iterator[Json]:
    meshes, parts = [], []
    if element.mesh:
        *chunks, mesh = _mesh(element.mesh)
        yield from (*chunks, mesh)
        meshes.append(mesh)
    for part in element.parts:
        objects = list(_element(part, None))  # the connector gives nested parts no applicationId
        yield from objects
        parts.append(objects[-1])
    content = {
        "speckle_type": revit.SPECKLE_TYPE,
        "applicationId": application_id,
        "name": element.name,
        "category": element.category,
        "family": element.family,
        "type": element.type,
        "level": element.level.name,
        "location": element.location,
        "units": UNITS,
        "properties": element.properties,
    }
    yield _stored(content, displayValue=meshes, elements=parts)


def _mesh(mesh: Mesh) -> list[Json]:
    vertices, faces = (
        _stored({"speckle_type": "Speckle.Core.Models.DataChunk", "data": data}) for data in mesh
    )
    content = {"speckle_type": "Objects.Geometry.Mesh", "units": UNITS}
    return [vertices, faces, _stored(content, vertices=[vertices], faces=[faces])]


def _level_proxy(level: Level, element_ids: list[str]) -> Json:
    value = {
        "speckle_type": "Objects.Data.DataObject",
        "name": level.name,
        "elevation": level.elevation,
        "units": UNITS,
        "displayValue": [],
        "properties": {},
    }
    proxy = {"speckle_type": "Objects.Other.LevelProxy", "applicationId": level.name}
    return _stored(proxy | {"value": _stored(value), "objects": element_ids})
