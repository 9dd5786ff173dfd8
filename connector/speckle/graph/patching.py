"""Rewrites walls and their ancestors. Everything else stays where it is on the server.

A new id follows from the old id and the change, so it is known without the object itself. That is
how a wall whose result did not change keeps its id, and is neither fetched nor sent again.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from connector.speckle.graph.graph import Graph, stored_children, with_inline
from connector.speckle.graph.objects import Json, dump, incomplete, referenced
from connector.speckle.graph.outline import LIBRARY, Address
from connector.speckle.graph.properties import DISPLAY_KEYS
from connector.speckle.producers.reading import RESULT_KEY

Path = tuple[str | int, ...]
Edits = dict[Path, Mapping[str, Any] | None]  # None takes an earlier result off

CLOSURE_DEPTH = 100  # readers do not rely on these numbers, and this is what the connectors write
_LEFT_ALONE = {*DISPLAY_KEYS, "__closure"}


def digest(value: object) -> str:
    return hashlib.sha256(dump(value, orjson.OPT_SORT_KEYS)).hexdigest()[:32]


class Patch:
    def __init__(
        self,
        graph: Graph,
        results: Iterable[tuple[Address, Mapping[str, Any]]],
        summary: Mapping[str, Any],
    ) -> None:
        self._graph, self._summary = graph, summary
        self._results: dict[str, Edits] = defaultdict(dict)
        for (object_id, *path), result in results:
            # Copies that instances place share one object, which shows the first copy's result.
            self._results[object_id].setdefault(tuple(path), result)
        self._edits: dict[str, Edits] = {}
        self._unchanged: set[str] = set()
        self.new_ids: dict[str, str] = {}  # by old id, children before their parents
        self.root_id = self._plan(graph.root_id)

    def objects(self, new_ids: Iterable[str]) -> Iterator[Json]:
        wanted = set(new_ids)
        old_ids = [old_id for old_id, new_id in self.new_ids.items() if new_id in wanted]
        if missing := self._graph.objects.fetch(old_ids):
            raise incomplete(missing)
        return map(self._rewrite, old_ids)

    def _plan(self, object_id: str) -> str:
        """The id that the object has in the enriched version."""
        node = self._graph.nodes[object_id]
        is_root = object_id == self._graph.root_id
        if object_id in self._unchanged or not ("children" in node or "stated" in node or is_root):
            return object_id
        if object_id in self.new_ids:
            return self.new_ids[object_id]
        swaps = [new for old in stored_children(node) if (new := self._plan(old)) != old]
        results, edits = self._results.get(object_id, {}), {}
        for each in with_inline(node):
            if "stated" in each:
                path = tuple(each.get("at", ())[1:])
                if results.get(path) != each.get("result"):
                    edits[path] = results.get(path)
        if not (swaps or edits or is_root):
            self._unchanged.add(object_id)
            return object_id
        self._edits[object_id] = edits
        summary = self._summary if is_root else None
        self.new_ids[object_id] = digest([object_id, swaps, list(edits.items()), summary])
        return self.new_ids[object_id]

    def _rewrite(self, object_id: str) -> Json:
        body = self._graph.objects.get(object_id)
        edits = self._edits[object_id]
        if "children" in self._graph.nodes[object_id]:
            self._patch_within(body, (), edits)
        if () in edits:
            _put_result(body, edits[()])
        if object_id == self._graph.root_id:
            body[RESULT_KEY] = self._summary
        body["id"] = self.new_ids[object_id]
        body.pop("hash", None)  # the server would take it for the id
        closure = self._closure(object_id)
        if closure or "__closure" in body:
            body["__closure"] = closure
        if body.get("totalChildrenCount"):
            body["totalChildrenCount"] = len(closure)
        return body

    def _patch_within(self, value: Json | list[Any], path: Path, edits: Edits) -> bool:
        """Swap references and give inline walls their results. Says whether anything changed."""
        changed = False
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if type(item) not in (dict, list) or key in _LEFT_ALONE:
                continue
            if (target := referenced(item)) is None:
                changed |= self._patch_inline(item, (*path, key), edits)
            elif target in self.new_ids:
                item["referencedId"], changed = self.new_ids[target], True
        return changed

    def _patch_inline(self, item: Any, path: Path, edits: Edits) -> bool:
        if isinstance(item, dict) and item.get("name") == LIBRARY:
            return False
        changed = self._patch_within(item, path, edits)
        if path in edits:
            _put_result(item, edits[path])
        elif not changed:
            return False
        if isinstance(item, dict) and "speckle_type" in item:
            if isinstance(closure := item.get("__closure"), dict):
                item["__closure"] = {self.new_ids.get(i, i): n for i, n in closure.items()}
            item["id"] = digest(item)
        return True

    def _closure(self, object_id: str) -> dict[str, int]:
        """Built from the references. Swapping ids would lose an old wall that a library lists."""
        nodes, new_ids = self._graph.nodes, self.new_ids
        ids: list[str] = []
        waiting, seen = [object_id], {object_id}
        while waiting:
            node = nodes[waiting.pop()]
            if "children" not in node:
                ids += node.get("closure", "").split()
                continue
            # Its old closure names the geometry, and also children that now have other ids.
            ids += [i for i in node.get("closure", "").split() if i not in new_ids]
            ids += [i for inline in with_inline(node) for i in inline.get("library", ())]
            for child in stored_children(node):
                if child not in seen:
                    seen.add(child)
                    waiting.append(child)
                    ids.append(new_ids.get(child, child))
        return dict.fromkeys(ids, CLOSURE_DEPTH)


def _put_result(wall: Json, result: Mapping[str, Any] | None) -> None:
    properties = wall.get("properties")
    if not isinstance(properties, dict) or referenced(properties):
        # No known producer writes anything but a dictionary here. If one does, it is not lost.
        properties = wall["properties"] = {"Original": properties} if properties else {}
    if result is None:
        del properties[RESULT_KEY]
    else:
        properties[RESULT_KEY] = result
