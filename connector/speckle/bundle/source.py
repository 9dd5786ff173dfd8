"""A version that is a Parquet bundle."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from connector.speckle.bundle.contents import Contents
from connector.speckle.bundle.files import Bundle
from connector.speckle.bundle.ingestion import Ingestion
from connector.speckle.bundle.patching import patch
from connector.speckle.bundle.storage import download
from connector.speckle.client import Speckle
from connector.speckle.graph.cache import Memory, memory_path, recall, remember
from connector.speckle.heartbeat import Heartbeat
from connector.speckle.projects import Version
from models.measuring import Points, Shape
from models.progress import Progress, unreported


def pull_bundle(
    speckle: Speckle, version: Version, cache: Path, progress: Progress = unreported
) -> "BundleSource":
    return BundleSource(speckle, version, cache, Heartbeat(progress))


class BundleSource:
    def __init__(
        self, speckle: Speckle, version: Version, cache: Path, heartbeat: Heartbeat
    ) -> None:
        self._speckle, self._version, self._heartbeat = speckle, version, heartbeat
        self._memory_path = memory_path(cache, speckle.url, version)
        with ExitStack() as self._cleanup:
            heartbeat.begin("downloading the model", 0.0)
            self._bundle = Bundle(download(speckle, version, self._folder(), heartbeat))
            heartbeat.begin("reading the model", 0.5)
            self._contents = Contents(self._bundle, heartbeat, recall(self._memory_path).measured)
            self._cleanup = self._cleanup.pop_all()  # the files stay, as nothing has failed

    @property
    def walls(self) -> pd.DataFrame:
        return self._contents.take_off.walls

    @property
    def notes(self) -> list[str]:
        return self._contents.take_off.notes

    def stage(
        self,
        results: Sequence[Mapping[str, Any]],
        summary: Mapping[str, Any],
        *,
        model_id: str,
        message: str,
    ) -> Ingestion:
        by_object: dict[int, Mapping[str, Any]] = {}
        for index, result in zip(self._contents.wall_objects(), results, strict=True):
            # Copies that instances place share one object, which shows the first copy's result.
            by_object.setdefault(index, result)
        self._heartbeat.begin("uploading the result", 1.0)
        files = patch(self._bundle, by_object, summary, self._folder(), self._heartbeat)
        ingestion = Ingestion(self._speckle, self._version.project_id, model_id, message)
        self._cleanup.callback(ingestion.abandon)
        ingestion.upload(files, self._bundle.object_count, self._heartbeat)
        return ingestion

    def meshes(self) -> Iterator[Shape]:
        return self._contents.meshes()

    @cached_property
    def has_points(self) -> bool:
        return next(self.points(), None) is not None

    def points(self) -> Iterator[Points]:
        return self._contents.points()

    def close(self) -> None:
        """Also ends what was staged and not published."""
        if measured := self._contents.measured:
            remember(self._memory_path, Memory(measured=measured))
        self._cleanup.close()

    def _folder(self) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="wythe-bundle-", ignore_cleanup_errors=True)
        return Path(self._cleanup.enter_context(folder))
