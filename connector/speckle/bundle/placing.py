"""Follows a bundle's relations from each object to its parts, its level and its geometry."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from connector.speckle.bundle import files
from connector.speckle.bundle.files import Bundle, Relation, numbers
from connector.speckle.graph import limits
from models.measuring import Points
from models.units import metres_per

MAX_PIECES = 5 * limits.MAX_OBJECTS

Edges = dict[int, list[tuple[int, int]]]  # the target and the ordinal of each, by source


class Copy(NamedTuple):
    """An object in one place. A member of a definition is in as many as that is placed in."""

    object_index: int
    instances: tuple[int, ...] = ()


class Piece(NamedTuple):
    geometry: int
    matrix: Points | None  # not finite where the placement cannot be read


class Relations:
    def __init__(self, bundle: Bundle, units: str | None) -> None:
        self._bundle, self._units = bundle, units
        table = bundle.table(files.RELATIONS, ["rel", "src", "dst", "ord"])
        self._rows = np.column_stack([numbers(column) for column in table.columns])
        self.parents = {child: parent for parent, child, _ in self._of(Relation.SUBELEMENT)}

    def with_parts(self, objects: Iterable[int]) -> set[int]:
        children = self._edges(Relation.SUBELEMENT)
        found = level = set(objects)
        for _ in range(limits.MAX_DEPTH):
            level = {child for each in level for child, _ in children.get(each, ())} - found
            if not level:
                return found
            found = found | level
        raise limits.too_deep()

    def names(self, relation: Relation) -> dict[int, str | None]:
        """The name of the node, such as a level, that each object points at."""
        return {index: self._node_names.get(node) for index, node, _ in self._of(relation)}

    def pieces(self, objects: Collection[int], *, others: bool) -> dict[Copy, list[Piece]]:
        """The geometry of each copy of `objects` and, with `others`, of everything else."""
        members = {
            (definition, ordinal): member
            for definition, member, ordinal in self._of(Relation.DEFINES_MEMBER)
            if member in objects
        }
        walk = _Walk(self, members)
        for index, geometry, _ in self._of(Relation.DISPLAY):
            if others or index in objects:
                walk.found[Copy(index)].append(Piece(geometry, None))
        placed = [
            (index, instance)
            for index, instance, _ in self._of(Relation.DISPLAY_INSTANCE)
            if others or members or index in objects
        ]
        if sum(walk.size(instance) for _, instance in placed) > MAX_PIECES:
            raise limits.too_many()
        for index, instance in placed:
            walk.place(Copy(index), (instance,), None)
        # A member is only where its definition is placed.
        plain = sorted(set(objects).difference(members.values()))
        wanted = {
            copy: each
            for copy, each in walk.found.items()
            if others or copy.object_index in objects
        }
        return {Copy(index): [] for index in plain} | wanted

    def definition(self, instance: int) -> int | None:
        return self._instances.get(instance, (None,))[0]

    def matrix(self, instance: int) -> Points:
        """In metres."""
        _, transform, unit = self._instances.get(instance, (None, None, None))
        try:
            matrix = np.array((transform or "").split(","), dtype=np.float64).reshape(4, 4)
        except ValueError:
            return np.full((4, 4), np.nan)
        matrix[:3, 3] *= metres_per(unit or self._units) or np.nan
        return matrix

    @cached_property
    def defines(self) -> Edges:
        return self._edges(Relation.DEFINES)

    @cached_property
    def nests(self) -> Edges:
        return self._edges(Relation.DEFINES_INSTANCE)

    @cached_property
    def _node_names(self) -> dict[int, str]:
        return self._bundle.pairs(files.NODES, "id", "name")

    @cached_property
    def _instances(self) -> dict[int, tuple[int | None, str | None, str | None]]:
        table = self._bundle.table(files.NODES, ["kind", "id", "def_ref", "transform", "units"])
        table = table.filter(numbers(table["kind"]) == files.Kind.INSTANCE)
        ids, *details = (column.to_pylist() for column in table.columns[1:])
        return dict(zip(ids, zip(*details, strict=True), strict=True))

    def _of(self, relation: Relation) -> list[list[int]]:
        return list(self._rows[self._rows[:, 0] == relation, 1:].tolist())

    def _edges(self, relation: Relation) -> Edges:
        edges: Edges = defaultdict(list)
        for source, target, ordinal in self._of(relation):
            edges[source].append((target, ordinal))
        return edges


class _Walk:
    """Goes down through nested instances, and gives each mesh to the copy that it draws."""

    def __init__(self, relations: Relations, members: dict[tuple[int, int], int]) -> None:
        self._relations, self._members = relations, members
        self._sizes: dict[int, int] = {}
        self._listed: dict[int, list[int]] = defaultdict(list)
        for (definition, _), member in members.items():
            self._listed[definition].append(member)
        self.found: dict[Copy, list[Piece]] = defaultdict(list)

    def size(self, instance: int, within: tuple[int, ...] = ()) -> int:
        """The steps that `place` would take. A few nested definitions can multiply without end."""
        definition = self._relations.definition(instance)
        if definition is None:
            return 1
        if definition in within:
            raise limits.cyclic(f"definition {definition}")
        if len(within) > limits.MAX_DEPTH:
            raise limits.too_deep()
        if definition not in self._sizes:
            nested = self._relations.nests.get(definition, ())
            own = self._relations.defines.get(definition, ()), self._listed.get(definition, ())
            below = sum(self.size(each, (*within, definition)) for each, _ in nested)
            self._sizes[definition] = 1 + sum(map(len, own)) + below
        return self._sizes[definition]

    def place(self, owner: Copy, instances: tuple[int, ...], outer: Points | None) -> None:
        if len(instances) > limits.MAX_DEPTH:
            raise limits.too_deep()
        definition = self._relations.definition(instances[-1])
        if definition is None:
            self.found[owner].append(Piece(-1, None))  # a gap must not pass for the whole
            return
        matrix = self._relations.matrix(instances[-1])
        matrix = matrix if outer is None else outer @ matrix

        def drawn(ordinal: int) -> Copy:
            member = self._members.get((definition, ordinal))
            return owner if member is None else Copy(member, instances)

        for member in self._listed.get(definition, ()):
            self.found.setdefault(Copy(member, instances), [])
        for geometry, ordinal in self._relations.defines.get(definition, ()):
            self.found[drawn(ordinal)].append(Piece(geometry, matrix))
        for nested, ordinal in self._relations.nests.get(definition, ()):
            self.place(drawn(ordinal), (*instances, nested), matrix)
