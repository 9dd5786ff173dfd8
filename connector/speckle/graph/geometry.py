"""Finds, fetches and decodes the meshes and point clouds of placed elements, and no others."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import orjson
from shapely.errors import ShapelyError

from connector.speckle.graph import limits
from connector.speckle.graph.graph import Graph
from connector.speckle.graph.objects import Json, referenced
from connector.speckle.graph.outline import Address, Node
from connector.speckle.graph.placing import UNREADABLE, Matrix, Placements, combine
from connector.speckle.producers.elements import Body
from models.boxes import measure_boxes
from models.errors import BadInput
from models.measuring import Measurement, Points, Triangles, join, measure, place, triangulate
from models.units import metres_per

WALLS_AT_ONCE = 200

_ARRAYS = {"mesh": ("vertices", "faces"), "cloud": ("points",)}
# What a missing chunk, a ragged list or text among the numbers raises.
_DAMAGE = (BadInput, LookupError, OverflowError, TypeError, ValueError)


class Piece(NamedTuple):
    address: Address
    matrix: Matrix


class Geometry:
    def __init__(self, graph: Graph, placements: Placements, measured: dict[str, Any]) -> None:
        self._graph, self._placements, self._known = graph, placements, measured
        self._library: dict[str, str] = {}  # object ids by applicationId
        self._steps = 0
        self.measured: dict[str, Any] = {}  # what this version used

    def measure(self, bodies: Sequence[Body]) -> list[Measurement | None]:
        found = self.pieces([body.keys for body in bodies], "mesh")
        keys = [
            hashlib.sha256(orjson.dumps([body.width_m, *map(tuple, pieces)])).hexdigest()[:32]
            for body, pieces in zip(bodies, found, strict=True)
        ]
        self.measured = {key: self._known[key] for key in keys if key in self._known}
        new = [each for each in zip(keys, found, bodies, strict=True) if each[0] not in self._known]
        self.fetch([piece for _, pieces, _ in new for piece in pieces], "mesh")
        for start in range(0, len(new), WALLS_AT_ONCE):
            self._measure(new[start : start + WALLS_AT_ONCE])
        return [Measurement(**fields) if (fields := self.measured.get(k)) else None for k in keys]

    def _measure(self, walls: Sequence[tuple[str, list[Piece], Body]]) -> None:
        meshes = [(self.mesh(pieces), body.width_m) for _, pieces, body in walls]
        boxes = measure_boxes(meshes)
        for (key, *_), (mesh, width_m), box in zip(walls, meshes, boxes, strict=True):
            # A mesh that is missing now may be there next time, so that is not remembered.
            if mesh:
                self.measured[key] = asdict(box) if box else _measured(mesh, width_m)

    def pieces(self, groups: Sequence[Sequence[int]], form: str) -> list[list[Piece]]:
        """The meshes or clouds of each group of elements; none if any of them is missing."""
        placed = self._placements.placed
        self._load_displays([placed[key].node for group in groups for key in group])
        self._steps = 0
        found = []
        for group in groups:
            pieces: list[Piece] = []
            try:
                for key in group:
                    self._collect(placed[key].entry, placed[key].context.matrix, form, pieces, 0)
            except KeyError:
                pieces = []
            found.append(pieces)
        return found

    def fetch(self, pieces: Sequence[Piece], form: str) -> None:
        """Two requests, however many pieces: the objects, then the chunks of their numbers."""
        objects = self._graph.objects
        missing = set(objects.fetch(piece.address[0] for piece in pieces))
        addresses = {tuple(piece.address) for piece in pieces if piece.address[0] not in missing}
        chunks = []
        for body in self._bodies(sorted(addresses, key=lambda address: address[0])):
            for key in _ARRAYS[form]:
                chunks += _chunk_ids(body.get(key))
        objects.fetch(chunks)

    def mesh(self, pieces: Sequence[Piece]) -> tuple[Points, Triangles] | None:
        """Fetched pieces as one mesh. A part of a wall would pass for the wall, so all or none."""
        if not pieces or any(piece.matrix == UNREADABLE for piece in pieces):
            return None
        bodies = self._bodies(piece.address for piece in pieces)
        try:
            return join(self._decode(*each) for each in zip(bodies, pieces, strict=True))
        except _DAMAGE:
            return None

    def points(self, piece: Piece) -> Iterator[Points]:
        (body,) = self._bodies([piece.address])
        if (metres := metres_per(body.get("units"))) is None or piece.matrix == UNREADABLE:
            raise BadInput("A point cloud of this version has no unit that Wythe knows.")
        move = np.reshape(piece.matrix, (4, 4)) if piece.matrix else np.eye(4)
        left = np.empty(0)
        try:
            for chunk in self._chunks(body.get("points") or []):
                # A chunk can end in the middle of a point.
                numbers = np.concatenate([left, _coordinates(chunk, metres)])
                whole = len(numbers) - len(numbers) % 3
                left = numbers[whole:]
                yield numbers[:whole].reshape(-1, 3) @ move[:3, :3].T + move[:3, 3]
        except (LookupError, TypeError, ValueError):
            raise BadInput("A point cloud of this version is damaged. Publish it again.") from None

    def _load_displays(self, nodes: list[Node]) -> None:
        """Follow display values and instances down to the objects that hold the numbers."""
        seen: set[int] = set()
        while nodes:
            self._find_in_library(node["definition"] for node in nodes if "definition" in node)
            entries = [entry for node in nodes for entry in self._below(node) if entry]
            self._graph.load(entry for entry in entries if isinstance(entry, str))
            known = self._graph.nodes
            below = (known.get(entry) if isinstance(entry, str) else entry for entry in entries)
            fresh = {id(node): node for node in below if node and id(node) not in seen}
            seen.update(fresh)
            nodes = list(fresh.values())

    def _below(self, node: Node, is_placed: bool = False) -> list[str | Node]:
        """What draws a node. An empty id stands for something that cannot be found."""
        entries = list(node.get("display", ()))
        if "category" not in node:  # a chunked list; an element's children are placed on their own
            entries += node.get("children", ())
        if "definition" in node:
            members = self._placements.definitions.get(node["definition"], [""])
            among_elements = self._placements.by_application_id
            if is_placed:  # then so are these members, each as an element of its own
                members = [app for app in members if app not in among_elements]
            entries += [among_elements.get(app) or self._library.get(app, "") for app in members]
        return entries

    def _find_in_library(self, definitions: Iterable[str]) -> None:
        """Only the members themselves say which is which, but they usually lie in order."""
        placements = self._placements
        wanted = {app for each in definitions for app in placements.definitions.get(each, ())}
        wanted -= placements.by_application_id.keys()
        if wanted <= self._library.keys():
            return
        in_order = [app for members in placements.definitions.values() for app in members]
        likely = [i for app, i in zip(in_order, placements.library, strict=False) if app in wanted]
        for ids in (likely, placements.library):
            self._graph.load(ids)
            self._library |= {self._graph.nodes.get(i, {}).get("app", ""): i for i in ids}
            self._library.pop("", None)
            if wanted <= self._library.keys():
                return

    def _collect(
        self, entry: str | Node, matrix: Matrix, form: str, pieces: list[Piece], depth: int
    ) -> None:
        self._steps += 1
        if self._steps > 5 * limits.MAX_OBJECTS:
            raise limits.too_many()
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        node = self._graph.node(entry)
        if node.get("form") == form:
            pieces.append(Piece([entry] if isinstance(entry, str) else entry["at"], matrix))
            return
        if "transform" in node:
            matrix = combine(matrix, node["transform"])
        for below in self._below(node, is_placed=depth == 0):
            self._collect(below, matrix, form, pieces, depth + 1)

    def _bodies(self, addresses: Iterable[Sequence[Any]]) -> Iterator[Json]:
        last_id, stored = None, {}
        for object_id, *path in addresses:
            if object_id != last_id:
                last_id, stored = object_id, self._graph.objects.get(object_id)
            body = stored
            for key in path:
                body = body[key]
            yield body

    def _decode(self, body: Json, piece: Piece) -> tuple[Points, Triangles]:
        if (metres := metres_per(body.get("units"))) is None:
            raise BadInput("Its mesh has no known unit.")
        numbers = [number for chunk in self._chunks(body["vertices"]) for number in chunk]
        vertices = np.array(numbers, dtype=np.float64).reshape(-1, 3) * metres
        faces = [number for chunk in self._chunks(body["faces"]) for number in chunk]
        triangles = triangulate(faces, vertices)
        if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(vertices):
            raise BadInput("The faces of its mesh are damaged.")
        if not piece.matrix:
            return vertices, triangles
        return place(vertices, triangles, np.reshape(piece.matrix, (4, 4)))

    def _chunks(self, values: list[Any]) -> Iterator[list[Any]]:
        if ids := _chunk_ids(values):
            yield from (self._graph.objects.get(chunk_id)["data"] for chunk_id in ids)
        elif values and isinstance(values[0], dict) and "data" in values[0]:
            yield from (chunk["data"] for chunk in values)
        else:
            yield values


def _measured(mesh: tuple[Points, Triangles], width_m: float | None) -> Json | None:
    try:
        measurement = measure(*mesh, width_m)
    except ShapelyError:  # a shape that defeats the geometry library costs that wall alone
        return None
    return asdict(measurement) if measurement else None


def _chunk_ids(values: object) -> list[str]:
    if not isinstance(values, list) or not values or not referenced(values[0]):
        return []
    return [referenced(value) or "" for value in values]


def _coordinates(chunk: list[Any], metres: float) -> Points:
    """.NET writes a flat list of numbers, and specklepy a list of points."""
    if chunk and isinstance(chunk[0], dict):
        chunk = [point[axis] for point in chunk for axis in "xyz"]
    return np.array(chunk, dtype=np.float64) * metres
