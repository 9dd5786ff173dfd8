"""The walls found in a scan, as a Speckle model with geometry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from connector.speckle.client import Speckle
from connector.speckle.graph.creating import collection, data_object, mesh, upload_graph
from connector.speckle.producers.descriptions import SCANNED_WALLS
from connector.speckle.producers.reading import RESULT_KEY
from connector.speckle.projects import create_version
from models.costing.listing import records
from models.measuring import Shape

if TYPE_CHECKING:
    from models.scanning.as_built import AsBuilt

# By column of the wall table. The producer SCAN reads them back.
_PROPERTIES = {
    "storey": "Storey",
    "function": "Function",
    "length_m": "Length m",
    "height_m": "Height m",
    "width_m": "Thickness m",
    "area_m2": "Net Area m2",
    "gross_area_m2": "Gross Area m2",
    "volume_m3": "Volume m3",
    "notes": "Notes",
}


@dataclass(frozen=True)
class StagedWalls:
    source: "ScannedWalls"
    model_id: str
    message: str
    reference: str
    ingestion_id: None = None

    def publish(self) -> str:
        return create_version(
            self.source.speckle,
            self.source.project_id,
            self.model_id,
            self.reference,
            message=self.message,
            parents=self.source.parents,
        )


@dataclass(frozen=True)
class ScannedWalls:
    """Stands in for the source of an enrichment."""

    speckle: Speckle
    project_id: str
    found: "AsBuilt"
    parents: Sequence[str] = ()

    @cached_property
    def walls(self) -> pd.DataFrame:
        return self.found.table()

    @property
    def notes(self) -> list[str]:
        return ["The walls were found in a point cloud. Look them over.", *self.found.notes]

    def stage(
        self,
        results: Sequence[Mapping[str, Any]],
        summary: Mapping[str, Any],
        *,
        model_id: str,
        message: str,
    ) -> StagedWalls:
        storeys: dict[str, list[dict[str, Any]]] = {}
        for wall, shape, result in zip(
            records(self.walls), self.found.shapes(), results, strict=True
        ):
            storeys.setdefault(wall["storey"], []).append(_wall(wall, shape, result))
        levels = [collection(name, walls) for name, walls in storeys.items()]
        root = collection("Walls from a scan", levels, units="m", **{RESULT_KEY: dict(summary)})
        root_id = upload_graph(self.speckle, self.project_id, root)
        return StagedWalls(self, model_id, message, root_id)


def _wall(wall: Mapping[str, Any], shape: Shape, result: Mapping[str, Any]) -> dict[str, Any]:
    scanned = {name: wall[column] for column, name in _PROPERTIES.items()}
    properties = {"Scan": scanned, RESULT_KEY: dict(result)}
    body = mesh(shape.vertices, shape.triangles)
    element = data_object(wall["type_name"], wall["element_id"], properties, [body])
    return element | {"category": SCANNED_WALLS, "units": "m"}
