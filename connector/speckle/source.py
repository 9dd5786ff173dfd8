"""One version of a model, whichever of Speckle's two formats it is in."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from connector.speckle.client import Speckle
from connector.speckle.graph.source import pull_graph
from connector.speckle.projects import Version
from models.errors import BadInput
from models.measuring import Points, Shape
from models.progress import Progress, unreported


class Staged(Protocol):
    """An enriched version that is uploaded, and not yet visible."""

    @property
    def reference(self) -> str:
        """What the new version's `referencedObject` will be."""

    @property
    def ingestion_id(self) -> str | None:
        """A bundle's version is made by the server, at a time of its own choosing."""

    def publish(self) -> str:
        """Create the version and return its id. After `Unavailable` it may well exist."""


class Source(Protocol):
    @property
    def walls(self) -> pd.DataFrame:
        """The wall table. Raises `BadInput` for a version without walls."""

    @property
    def notes(self) -> list[str]:
        """Doubts about the whole model, in words."""

    @property
    def has_points(self) -> bool: ...

    def stage(
        self,
        results: Sequence[Mapping[str, Any]],
        summary: Mapping[str, Any],
        *,
        model_id: str,
        message: str,
    ) -> Staged:
        """Upload a copy in which row i of `walls` has `results[i]` as `properties.Wythe`."""

    def meshes(self) -> Iterator[Shape]:
        """All geometry, placed and in metres."""

    def points(self) -> Iterator[Points]:
        """The point clouds, in metres, a piece at a time."""

    def close(self) -> None:
        """Free the temporary files."""


def pull(
    speckle: Speckle,
    version: Version,
    cache: Path,
    progress: Progress = unreported,
    *,
    openings: bool = False,
) -> Source:
    """With `openings`, every wall's mesh is measured, so that gross areas are known."""
    if not version.reference:
        raise BadInput("Speckle no longer gives out this version: it is beyond the plan's history.")
    if version.reference.startswith("bundle."):
        # Imported here because its libraries would add to the memory of every graph job.
        from connector.speckle.bundle.source import pull_bundle

        return pull_bundle(speckle, version, cache, progress)
    return pull_graph(speckle, version, cache, progress, openings=openings)
