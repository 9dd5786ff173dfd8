"""A version that is a JSON object graph."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from connector.speckle.client import Speckle
from connector.speckle.graph.cache import Memory, memory_path, recall, remember
from connector.speckle.graph.geometry import Geometry, Piece
from connector.speckle.graph.graph import Graph
from connector.speckle.graph.objects import Objects, absent, upload
from connector.speckle.graph.patching import Patch
from connector.speckle.graph.placing import Placements
from connector.speckle.heartbeat import Heartbeat
from connector.speckle.producers.takeoff import TakeOff, take_off
from connector.speckle.projects import Version, create_version
from models.errors import Unavailable
from models.measuring import Points, Shape
from models.progress import Progress

# Asking first costs a request, which pays only when it can save a large upload.
ASK_FIRST_ABOVE = 500


def pull_graph(
    speckle: Speckle, version: Version, cache: Path, progress: Progress, *, openings: bool = False
) -> "GraphSource":
    heartbeat = Heartbeat(progress)
    heartbeat.begin("reading the model", 0.0)
    objects = Objects(speckle, version.project_id, heartbeat)
    try:
        return GraphSource(speckle, version, objects, cache, heartbeat, openings)
    except BaseException:
        objects.close()
        raise


@dataclass(frozen=True)
class StagedGraph:
    speckle: Speckle
    source: Version
    model_id: str
    message: str
    reference: str
    ingestion_id: None = None

    def publish(self) -> str:
        return create_version(
            self.speckle,
            self.source.project_id,
            self.model_id,
            self.reference,
            message=self.message,
            parents=[self.source.id],
        )


class GraphSource:
    def __init__(
        self,
        speckle: Speckle,
        version: Version,
        objects: Objects,
        cache: Path,
        heartbeat: Heartbeat,
        openings: bool,
    ) -> None:
        self._speckle, self._version = speckle, version
        self._heartbeat, self._openings = heartbeat, openings
        self._memory_path = memory_path(cache, speckle.url, version)
        self._meanwhile = ThreadPoolExecutor(1)
        recalled = self._meanwhile.submit(recall, self._memory_path)
        objects.fetch([version.reference])
        memory = recalled.result()
        self._uploaded, self._is_remembered = memory.uploaded, False
        self._graph = Graph(objects, version.reference, memory)
        self._graph.read()
        # Asked now, since the server has nothing else to do while the walls are worked on.
        self._lost = self._meanwhile.submit(absent, speckle, version.project_id, memory.uploaded)
        self._placements = Placements(self._graph)
        self._geometry = Geometry(self._graph, self._placements, memory.measured)

    @property
    def walls(self) -> pd.DataFrame:
        return self._take_off.walls

    @property
    def notes(self) -> list[str]:
        return self._take_off.notes

    @cached_property
    def _take_off(self) -> TakeOff:
        # Not before it is asked for, since a version that holds only a scan has no walls.
        elements = self._placements.elements()
        return take_off(elements, self._geometry.measure, openings=self._openings)

    def stage(
        self,
        results: Sequence[Mapping[str, Any]],
        summary: Mapping[str, Any],
        *,
        model_id: str,
        message: str,
    ) -> StagedGraph:
        addresses = [self._placements.placed[key].address for key in self._take_off.keys]
        self._heartbeat.begin("uploading the result", 1.0)
        patch = Patch(self._graph, zip(addresses, map(dict, results), strict=True), dict(summary))
        self._upload(patch)
        return StagedGraph(self._speckle, self._version, model_id, message, patch.root_id)

    def _upload(self, patch: Patch) -> None:
        speckle, project_id = self._speckle, self._version.project_id
        ids, held = list(patch.new_ids.values()), set(self._uploaded) - set(self._lost.result())
        unsent = [new_id for new_id in ids if new_id not in held]
        if len(unsent) > ASK_FIRST_ABOVE:
            unsent = absent(speckle, project_id, unsent)
        self._uploaded = ids
        upload(speckle, project_id, patch.objects(unsent))
        unconfirmed = self._meanwhile.submit(absent, speckle, project_id, unsent)
        self._remember()
        missing = unconfirmed.result()
        # Speckle checks no child of a version, so a gap would show only in the viewer.
        if missing:
            upload(speckle, project_id, patch.objects(missing))
            if absent(speckle, project_id, missing):
                raise Unavailable("Speckle did not keep all the objects that were uploaded.")

    def meshes(self) -> Iterator[Shape]:
        """Each wall under its id in the wall table, then everything else."""
        placed = self._placements.placed
        shapes: list[tuple[str, bool, str, Sequence[int]]] = []
        if any("stated" in each.node for each in placed):
            found = self._take_off
            for element_id, key, body in zip(
                found.walls.element_id, found.keys, found.bodies, strict=True
            ):
                shapes.append((element_id, True, placed[key].node["category"], body))
        in_walls = {key for *_, body in shapes for key in body}
        for key, each in enumerate(placed):
            if each.has_geometry and key not in in_walls and "stated" not in each.node:
                element_id = each.node.get("app", each.object_id)
                shapes.append((element_id, False, each.node["category"], [key]))
        groups = self._geometry.pieces([body for *_, body in shapes], "mesh")
        self._geometry.fetch([piece for pieces in groups for piece in pieces], "mesh")
        for (element_id, is_wall, category, _), pieces in zip(shapes, groups, strict=True):
            if mesh := self._geometry.mesh(pieces):
                yield Shape(element_id, is_wall, category, *mesh)

    @property
    def has_points(self) -> bool:
        return bool(self._clouds)

    def points(self) -> Iterator[Points]:
        self._geometry.fetch(self._clouds, "cloud")
        for piece in self._clouds:
            yield from self._geometry.points(piece)

    @cached_property
    def _clouds(self) -> list[Piece]:
        keys = [
            [key]
            for key, each in enumerate(self._placements.placed)
            if each.has_geometry and _may_be_cloud(each.node["category"])
        ]
        return [piece for pieces in self._geometry.pieces(keys, "cloud") for piece in pieces]

    def close(self) -> None:
        self._meanwhile.shutdown()
        if not self._is_remembered:
            self._remember()
        self._graph.objects.close()

    def _remember(self) -> None:
        graph = self._graph
        memory = Memory(graph.nodes, self._geometry.measured, self._uploaded, graph.geometry_depth)
        remember(self._memory_path, memory)
        self._is_remembered = True


def _may_be_cloud(category: str) -> bool:
    """Looking into every door and beam would mean fetching the whole model's meshes."""
    return category == "OST_PointClouds" or not category.upper().startswith(("OST_", "IFC"))
