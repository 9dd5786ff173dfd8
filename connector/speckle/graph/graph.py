"""A version's structure: every object but the geometry, fetched level by level."""

from collections.abc import Iterable, Iterator

from connector.speckle.graph import limits
from connector.speckle.graph.cache import Memory
from connector.speckle.graph.objects import Objects, incomplete, parse
from connector.speckle.graph.outline import Node, outline


class Graph:
    def __init__(self, objects: Objects, root_id: str, memory: Memory) -> None:
        self.objects, self.root_id = objects, root_id
        self.nodes: dict[str, Node] = {}  # those that this version uses
        self.geometry_depth = memory.geometry_depth
        self._known = memory.nodes

    def read(self) -> None:
        depths = self._read_root()
        level = [self.root_id]
        for _ in range(limits.MAX_DEPTH):
            if len(self.nodes) + len(level) > limits.MAX_OBJECTS:
                raise limits.too_many()
            if missing := self.load(level):
                raise incomplete(missing)
            below = dict.fromkeys(i for each in level for i in stored_children(self.nodes[each]))
            if not (level := [object_id for object_id in below if object_id not in self.nodes]):
                break
        else:
            raise limits.too_deep()
        self._height(self.root_id, {}, 0)
        if depths:
            self.geometry_depth = min((depths.get(i, 0) for i in self._geometry()), default=0)

    def load(self, ids: Iterable[str]) -> list[str]:
        """Bring objects into `nodes`. Returns the ids that Speckle does not have."""
        ids = list(ids)
        missing = self.objects.fetch((i for i in ids if i not in self._known), self._learn)
        self.nodes.update({i: self._known[i] for i in ids if i in self._known})
        return missing

    def node(self, entry: str | Node) -> Node:
        return self.nodes[entry] if isinstance(entry, str) else entry

    def _learn(self, object_id: str, text: bytes) -> None:
        self._known[object_id] = outline(object_id, parse(object_id, text))

    def _read_root(self) -> dict[str, int]:
        """Fetch the root and, in one more request, whatever is new above the geometry.

        A closure's depths are only a hint: the walk fetches anything that this misses.
        """
        root = self.objects.get(self.root_id)
        self._known[self.root_id] = outline(self.root_id, root)
        closure = root.get("__closure")
        if not isinstance(closure, dict) or set(map(type, closure.values())) != {int}:
            return {}
        above = [i for i, depth in closure.items() if depth < self.geometry_depth]
        # Where everything seems to lie above, another program has numbered the depths.
        if len(above) < min(len(closure), limits.MAX_OBJECTS):
            self.objects.fetch((i for i in above if i not in self._known), self._learn)
        return closure

    def _geometry(self) -> Iterator[str]:
        for node in self.nodes.values():
            for entry in node.get("display") or node.get("library") or ():
                if isinstance(entry, str):
                    yield entry

    def _height(self, entry: str | Node, heights: dict[str, int | None], depth: int) -> int:
        """Refuse cycles and long chains, which shared objects can hide from a walk by levels."""
        children = self.node(entry).get("children")
        if not children:
            return 0
        if depth >= limits.MAX_DEPTH:
            raise limits.too_deep()
        if isinstance(entry, str):
            if entry in heights:
                if (known := heights[entry]) is None:
                    raise limits.cyclic(entry)
                return known
            heights[entry] = None
        height = 1 + max(self._height(child, heights, depth + 1) for child in children)
        if height > limits.MAX_DEPTH:
            raise limits.too_deep()
        if isinstance(entry, str):
            heights[entry] = height
        return height


def stored_children(node: Node) -> list[str]:
    """The ids that an object points at, from within its inline objects too."""
    found = []
    for child in node.get("children", ()):
        if isinstance(child, str):
            found.append(child)
        else:
            found += stored_children(child)
    return found


def with_inline(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("children", ()):
        if not isinstance(child, str):
            yield from with_inline(child)
