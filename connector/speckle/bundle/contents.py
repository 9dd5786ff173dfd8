"""The walls, meshes and point clouds of a bundle that is on disk."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from connector.speckle.bundle import files
from connector.speckle.bundle.files import Bundle, Relation, readable
from connector.speckle.bundle.geometry import Geometry, Mesh
from connector.speckle.bundle.placing import Copy, Piece, Relations
from connector.speckle.bundle.properties import Properties
from connector.speckle.producers.elements import Body, Element
from connector.speckle.producers.reading import category_of, is_wall, read_stated
from connector.speckle.producers.takeoff import TakeOff, take_off
from models.boxes import measure_boxes
from models.errors import BadInput
from models.measuring import Measurement, Points, Shape, measure

WALLS_AT_ONCE = 2_000
POINTS_AT_ONCE = 1_000_000


class Contents:
    """`tick` is called often, and may raise to stop the work. `known` is an earlier `measured`."""

    def __init__(
        self,
        bundle: Bundle,
        tick: Callable[[], None] = lambda: None,
        known: Mapping[str, Any] | None = None,
    ) -> None:
        self._bundle, self._tick, self._known = bundle, tick, known or {}
        self.measured: dict[str, Any] = {}  # by the hash of the placed mesh
        with readable(files.EAV):
            properties = Properties(bundle, tick)
            markers, units = properties.markers(), properties.units()
            walls = {index for index, marks in markers.items() if is_wall(marks)}
            self._categories = {index: category_of(marks) for index, marks in markers.items()}
            stated = properties.of(walls)
        self._stated = {index: read_stated(stated.pop(index, ())) for index in walls}
        self._ids: dict[int, str] = bundle.pairs(files.OBJECTS, "object_index", "application_id")
        self._relations = Relations(bundle, units)
        self._geometry = Geometry(bundle, units, tick)
        self._in_walls = self._relations.with_parts(walls)
        # An element's key is its place in this list.
        self._placed = list(self._relations.pieces(self._in_walls, others=False).items())

    @cached_property
    def take_off(self) -> TakeOff:
        # Not before it is asked for, since a version that holds only a scan has no walls.
        return take_off(self._elements(), self._measure)

    def wall_objects(self) -> list[int]:
        """The object of each row of the wall table."""
        return [self._placed[key][0].object_index for key in self.take_off.keys]

    def meshes(self) -> Iterator[Shape]:
        """Each wall under its id in the wall table, then everything else."""
        shapes: list[tuple[str, bool, Copy, list[Piece]]] = []
        drawn: set[Copy] = set()
        if self._stated:
            found = self.take_off
            rows = zip(found.walls.element_id, found.keys, found.bodies, strict=True)
            for element_id, key, body in rows:
                shapes.append((element_id, True, self._placed[key][0], self._pieces(body)))
                drawn.update(self._placed[part][0] for part in body)
        for copy, pieces in self._everything.items():
            if copy not in drawn and copy.object_index not in self._stated:
                shapes.append((self._id(copy), False, copy, pieces))
        meshes = self._geometry.meshes([pieces for *_, pieces in shapes])
        for (element_id, wall, copy, _), mesh in zip(shapes, meshes, strict=True):
            if mesh:
                yield Shape(element_id, wall, self._categories.get(copy.object_index, ""), *mesh)

    def points(self) -> Iterator[Points]:
        indices = self._geometry.point_indices()
        if not indices:
            return
        places = defaultdict(list)
        for pieces in self._everything.values():
            for geometry, matrix in pieces:
                if geometry in indices:
                    places[geometry].append(np.eye(4) if matrix is None else matrix)
        for index, cloud in self._geometry.clouds(places):
            for matrix in places[index]:
                if not np.isfinite(matrix).all():
                    raise BadInput("The placement of a point cloud is damaged. Publish it again.")
                for start in range(0, len(cloud), POINTS_AT_ONCE):
                    yield cloud[start : start + POINTS_AT_ONCE] @ matrix[:3, :3].T + matrix[:3, 3]

    @cached_property
    def _everything(self) -> dict[Copy, list[Piece]]:
        return self._relations.pieces(self._in_walls, others=True)

    def _id(self, copy: Copy) -> str:
        return self._ids.get(copy.object_index) or str(copy.object_index)

    def _elements(self) -> list[Element]:
        keys = {copy: key for key, (copy, _) in enumerate(self._placed)}
        storeys = self._relations.names(Relation.ON_LEVEL)
        models = self._relations.names(Relation.IN_MODEL)
        elements = []
        for key, (copy, pieces) in enumerate(self._placed):
            index, name = copy.object_index, self._id(copy)
            parent = self._relations.parents.get(index, -1)
            element = Element(
                key=key,
                object_id=name,
                element_id=name,
                stated=self._stated.get(index) or {"category": self._categories.get(index, "")},
                has_geometry=bool(pieces),
                parent=keys.get(Copy(parent, copy.instances)),
                storey=storeys.get(index),
                source_model=models.get(index),
            )
            elements.append(element)
        return elements

    def _pieces(self, keys: Sequence[int]) -> list[Piece]:
        return [piece for key in keys for piece in self._placed[key][1]]

    def _measure(self, bodies: list[Body]) -> Iterator[Measurement | None]:
        meshes = self._geometry.meshes([self._pieces(body.keys) for body in bodies])
        walls = zip(meshes, (body.width_m for body in bodies), strict=True)
        while some := list(islice(walls, WALLS_AT_ONCE)):
            for (mesh, width_m), box in zip(some, measure_boxes(some), strict=True):
                yield box or (self._measure_once(mesh, width_m) if mesh else None)

    def _measure_once(self, mesh: Mesh, width_m: float | None) -> Measurement | None:
        self._tick()
        content = mesh[0].tobytes() + mesh[1].tobytes() + repr(width_m).encode()
        key = hashlib.sha256(content).hexdigest()[:32]
        if key in self._known:
            self.measured[key] = fields = self._known[key]
            return Measurement(**fields) if fields else None
        result = measure(*mesh, width_m)
        self.measured[key] = result and asdict(result)
        return result
