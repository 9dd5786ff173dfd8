"""Boils a stored object down to a node: what it says itself, and what it points at.

A node depends on nothing but its object, whose id never gets other content, so it can be cached.
"""

from typing import Any, TypedDict

import orjson

from connector.speckle.graph.limits import MAX_DEPTH, too_deep
from connector.speckle.graph.objects import Json, referenced
from connector.speckle.graph.properties import DISPLAY_KEYS, properties_of
from connector.speckle.producers.elements import Stated
from connector.speckle.producers.reading import RESULT_KEY, category_of, is_wall, read_stated
from models.units import metres_per

Address = list[Any]  # a stored object's id, then the keys that lead to something within it

LIBRARY = "definitionGeometry"
_GEOMETRY = "Objects.Geometry."
_FORMS = {"mesh": "mesh", "pointcloud": "cloud"}
_DEFINITION_KEYS = ("definition", "@definition", "blockDefinition", "@blockDefinition")
_PARAMETER_KEYS = ("properties", "parameters")
_NOT_SEARCHED = {*DISPLAY_KEYS, "__closure"}


class Node(TypedDict, total=False):
    """Children and display values are ids where they are stored apart, and nodes where inline."""

    at: Address  # of an inline object
    id: str  # of an inline object
    app: str  # applicationId
    name: str
    category: str
    is_collection: bool
    is_storey: bool
    stated: Stated  # of a wall
    result: Any  # what an earlier run of Wythe put on a wall
    materials: list[str]  # objects that name a wall's materials
    level: str  # the object that names its level
    children: list["str | Node"]
    display: list["str | Node"]
    form: str  # mesh or cloud
    transform: list[float] | None  # row by row, in metres; None where it cannot be read
    definition: str  # the applicationId of what an instance places
    definitions: dict[str, list[str]]  # the members of each, by applicationId
    levels: dict[str, list[str]]  # the members of each, by name
    library: list[str]  # the stored members of definitions
    closure: str  # ids apart by spaces, kept where references are not followed


def outline(object_id: str, body: Json) -> Node:
    return _Outliner(object_id).of(body)


class _Outliner:
    def __init__(self, object_id: str) -> None:
        self._id = object_id
        self._unfollowed: list[str] = []
        self._has_display = False

    def of(self, body: Json) -> Node:
        node = self._node(body, [self._id])
        if self._unfollowed or self._has_display:
            closure = body.get("__closure")
            listed = closure if isinstance(closure, dict) else {}
            node["closure"] = " ".join([*listed, *(i for i in self._unfollowed if i not in listed)])
        return node

    def _node(self, body: Json, at: Address) -> Node:
        kind = str(body.get("speckle_type")).rpartition(":")[2]
        node = _identify(body, kind)
        for key in DISPLAY_KEYS:
            if body.get(key) and (display := self._search(body[key], [*at, key])):
                node["display"] = node.get("display", []) + display
                self._unfollowed += _stored(display)
                self._has_display = True
        if kind.startswith(_GEOMETRY):
            if form := _FORMS.get(kind.removeprefix(_GEOMETRY).lower()):
                node["form"] = form
            self._unfollowed += _stored(self._members(body, at, geometry=True))
        elif body.get("name") == LIBRARY and "stated" not in node:
            node["library"] = _stored(self._members(body, at))
            self._unfollowed += node["library"]
        elif children := self._members(body, at):
            node["children"] = children
        if "display" in node or "form" in node or "definition" in node:
            node.setdefault("category", category_of(body))
        return node

    def _members(self, body: Json, at: Address, geometry: bool = False) -> list[str | Node]:
        members: list[str | Node] = []
        # The server reorders keys. Sorting gives the walls one order wherever they come from.
        for key in sorted(key for key, value in body.items() if type(value) in (dict, list)):
            value = body[key]
            if not value or key in _NOT_SEARCHED:
                continue
            if (geometry or key in _PARAMETER_KEYS) and not _may_hold_objects(value):
                continue
            found = self._search(value, [*at, key])
            if found and key in _DEFINITION_KEYS and "transform" in body:
                found = [{"transform": _transform(body), "children": found}]
            members += found
        return members

    def _search(self, value: Any, at: Address) -> list[str | Node]:
        """The references and the inline objects of interest within a value."""
        if len(at) > MAX_DEPTH:
            raise too_deep()
        if type(value) is list:
            found: list[str | Node] = []
            for index, item in enumerate(value):
                if type(item) in (dict, list):
                    found += self._search(item, [*at, index])
            return found
        if type(value) is not dict:
            return []
        if target := referenced(value):
            return [target]
        if "speckle_type" not in value:
            return self._members(value, at)
        if not _may_hold_objects(value):
            return []
        node = self._node(value, at)
        if node.keys() <= {"app", "name", "children"}:
            return node.get("children", [])
        node["at"], node["id"] = at, str(value.get("id") or self._id)
        return [node]


_TELLTALES = (b'"referencedId"', b"Wall", b"WALL", b'"vertices"', b'"points"', b'"definitionId"')


def _may_hold_objects(value: Any) -> bool:
    """Most of a model is parameters, and this rules them out far faster than walking them."""
    try:
        text = orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise too_deep() from None
    return b'"speckle_type"' in text and any(telltale in text for telltale in _TELLTALES)


def _identify(body: Json, kind: str) -> Node:
    node: Node = {}
    if isinstance(app := body.get("applicationId") or body.get("GlobalId"), str):
        node["app"] = app
    properties = body.get("properties")
    if not isinstance(properties, dict):
        properties = {}
    markers = {**body, "properties.builtInCategory": properties.get("builtInCategory")}
    if is_wall(markers):
        return node | _wall(body, properties)
    if markers["properties.builtInCategory"] or "builtInCategory" in body or "ifcType" in body:
        node["category"] = category_of(markers)
    if not any(body.get(key) for key in DISPLAY_KEYS):
        node |= _container(body, kind)
    if isinstance(definition := body.get("definitionId"), str):
        node["definition"], node["transform"] = definition, _transform(body)
    return node


def _wall(body: Json, properties: Json) -> Node:
    stated = read_stated(properties_of(body))
    node: Node = {"stated": stated, "category": stated["category"]}
    if RESULT_KEY in properties:
        node["result"] = properties[RESULT_KEY]
    if level := referenced(body.get("level")):
        node["level"] = level
    materials = [each.get("material") for each in _dicts(body.get("materialQuantities"))]
    if material_ids := [target for each in materials if (target := referenced(each))]:
        node["materials"] = material_ids
    return node


def _container(body: Json, kind: str) -> Node:
    node: Node = {}
    if isinstance(name := body.get("name") or body.get("Name"), str):
        node["name"] = name
    if kind.endswith("Collection"):
        node["is_collection"] = True
    if str(body.get("ifcType") or kind).upper() == "IFCBUILDINGSTOREY":
        node["is_storey"] = True
    for proxy in _dicts(body.get("levelProxies")):
        if isinstance(level := proxy.get("value"), dict) and level.get("name"):
            node.setdefault("levels", {}).setdefault(str(level["name"]), []).extend(_listed(proxy))
    for proxy in _dicts(body.get("instanceDefinitionProxies")):
        node.setdefault("definitions", {})[str(proxy.get("applicationId"))] = _listed(proxy)
    return node


def _transform(instance: Json) -> list[float] | None:
    matrix, unit = instance.get("transform"), instance.get("units")
    if isinstance(matrix, dict):
        unit = matrix.get("units") or unit
        matrix = matrix.get("matrix") or matrix.get("value")
    if not isinstance(matrix, list) or [type(n) in (int, float) for n in matrix] != [True] * 16:
        return None
    metres = metres_per(unit)
    if metres is None and any(matrix[3:12:4]):
        return None
    return [n * (metres or 1) if index in (3, 7, 11) else n for index, n in enumerate(matrix)]


def _stored(entries: list[str | Node]) -> list[str]:
    return [entry for entry in entries if isinstance(entry, str)]


def _dicts(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _listed(proxy: Json) -> list[str]:
    members = proxy.get("objects")
    return [str(member) for member in members] if isinstance(members, list) else []
