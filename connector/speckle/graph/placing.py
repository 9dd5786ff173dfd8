"""Walks a graph to its placed elements.

Levels, definitions and parents can change while an object's id does not, so none of this is cached.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from connector.speckle.graph import limits
from connector.speckle.graph.graph import Graph, with_inline
from connector.speckle.graph.outline import Address, Node
from connector.speckle.producers.counting import PLACEMENT
from connector.speckle.producers.elements import Element

Matrix = tuple[float, ...]  # 16 numbers, row by row

UNMOVED: Matrix = ()
UNREADABLE: Matrix = (0.0,) * 16  # flattens the geometry, so that nothing is measured from it
# The Revit connector nests model, level, category and type when it sends linked models.
COLLECTIONS_WITH_MODEL = 4


def combine(outer: Matrix, inner: list[float] | None) -> Matrix:
    if inner is None:
        return UNREADABLE
    if not outer:
        return tuple(inner)
    return tuple((np.reshape(outer, (4, 4)) @ np.reshape(inner, (4, 4))).ravel().tolist())


class _Context(NamedTuple):
    matrix: Matrix = UNMOVED
    parent: int | None = None  # set only within a wall
    storey: str | None = None
    collections: tuple[str, ...] = ()


@dataclass(slots=True)
class Placed:
    entry: str | Node
    node: Node
    context: _Context

    @property
    def address(self) -> Address:
        return [self.entry] if isinstance(self.entry, str) else self.entry["at"]

    @property
    def object_id(self) -> str:
        return self.entry if isinstance(self.entry, str) else self.entry["id"]

    @property
    def has_geometry(self) -> bool:
        return "display" in self.node or "form" in self.node or "definition" in self.node


class Placements:
    """An object that is referenced twice is placed once, unless instances put it in two places."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.placed: list[Placed] = []
        self.definitions: dict[str, list[str]] = {}
        self.library: list[str] = []
        self._storeys: dict[str, str] = {}
        for stored in graph.nodes.values():
            for node in with_inline(stored) if "children" in stored else (stored,):
                self._note_proxies(node)
        self._members = {member for each in self.definitions.values() for member in each}
        self._seen: dict[Hashable, int | None] = {}
        self._visit(graph.root_id, _Context(), 0)

    @cached_property
    def by_application_id(self) -> dict[str, str | Node]:
        """The members of definitions that sit among the elements, as Rhino's and Revit's do."""
        return {
            node["app"]: object_id if node is stored else node
            for object_id, stored in self._graph.nodes.items()
            for node in with_inline(stored)
            if node.get("app") in self._members
        }

    def elements(self) -> list[Element]:
        """Walls and their parts, keyed by their position in `placed`."""
        return [
            self._element(key, placed)
            for key, placed in enumerate(self.placed)
            if "stated" in placed.node or placed.context.parent is not None
        ]

    def _note_proxies(self, node: Node) -> None:
        if "definitions" in node:
            self.definitions |= node["definitions"]
        if "library" in node:
            self.library += node["library"]
        if "levels" in node:
            self._storeys |= {app: name for name, apps in node["levels"].items() for app in apps}

    def _visit(
        self, entry: str | Node, context: _Context, depth: int, instanced: bool = False
    ) -> None:
        node = self._graph.node(entry)
        if not instanced and node.get("app") in self._members:
            return
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        is_element = "category" in node and not node.get("is_collection")
        # What holds no element of its own is walked once outside walls, and once within each.
        identity = entry if isinstance(entry, str) else id(entry)
        visit = identity, context.matrix, None if is_element else context.parent
        if visit not in self._seen:
            if len(self._seen) >= limits.MAX_OBJECTS:
                raise limits.too_many()
            self._seen[visit] = key = len(self.placed) if is_element else None
            if is_element:
                self.placed.append(Placed(entry, node, context))
        elif not self._adopt(key := self._seen[visit], context.parent):
            return
        if "children" in node or "definition" in node:
            self._visit_below(node, key, context, depth + 1)

    def _adopt(self, key: int | None, parent: int | None) -> bool:
        """An element that was met on its own may turn up again as a part of a wall."""
        if key is None or parent is None or self.placed[key].context.parent is not None:
            return False
        self.placed[key].context = self.placed[key].context._replace(parent=parent)
        return True

    def _visit_below(self, node: Node, key: int | None, context: _Context, depth: int) -> None:
        if key is not None and ("stated" in node or context.parent is not None):
            context = context._replace(parent=key)
        if "transform" in node:
            context = context._replace(matrix=combine(context.matrix, node["transform"]))
        if node.get("is_storey"):
            context = context._replace(storey=node.get("name"))
        if node.get("is_collection") and depth > 1:
            context = context._replace(collections=(*context.collections, node.get("name", "")))
        for child in node.get("children", ()):
            self._visit(child, context, depth)
        for member in self.definitions.get(node.get("definition", ""), ()):
            if member in self.by_application_id:
                self._visit(self.by_application_id[member], context, depth, instanced=True)

    def _element(self, key: int, placed: Placed) -> Element:
        node, context, app = placed.node, placed.context, placed.node.get("app")
        stated = node.get("stated") or {"category": node["category"]}
        if context.matrix and "position" in stated:
            stated = stated.copy()
            stated["position"] = _moved(stated["position"], context.matrix)
        if names := self._names(node.get("materials", [])):
            stated = stated | {"materials": names}
        level = self._names([node["level"]] if "level" in node else [])
        has_model = len(context.collections) == COLLECTIONS_WITH_MODEL
        from_revit = stated.get("producer") == "Revit"
        return Element(
            key=key,
            object_id=placed.object_id,
            element_id=app,
            stated=stated,
            has_geometry=placed.has_geometry,
            parent=context.parent,
            storey=level[0] if level else self._storey(app or "") or context.storey,
            source_model=context.collections[0] if has_model and from_revit else None,
        )

    def _storey(self, app: str) -> str | None:
        """Levels list a linked wall without the suffix that its placement gave it."""
        return self._storeys.get(app) or self._storeys.get(PLACEMENT.sub("", app))

    def _names(self, ids: list[str]) -> list[str]:
        return [name for i in ids if (name := self._graph.nodes.get(i, {}).get("name"))]


def _moved(position: list[float], matrix: Matrix) -> list[float]:
    x, y, angle_deg, z = position
    move, angle = np.reshape(matrix, (4, 4)), np.radians(angle_deg)
    x, y, z, _ = (move @ (x, y, z, 1)).tolist()
    along = move @ (np.cos(angle), np.sin(angle), 0, 0)
    return [x, y, round(float(np.degrees(np.arctan2(along[1], along[0]))), 6) % 180, z]
