"""What scan jobs read: a point cloud and a model, each from an upload or from Speckle."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pandas as pd

from connector.files.clouds import read_cloud
from connector.files.ifc import read_ifc, read_shapes
from connector.speckle.as_built import ScannedWalls
from connector.speckle.projects import Version, get_version
from connector.speckle.source import Source, pull
from models.errors import BadInput
from models.measuring import Shape
from models.progress import Progress
from models.scanning.cloud import Chunk, Cloud, thin
from models.scanning.survey import find_walls
from service import files
from service.jobs import TRAINING
from service.runtime import Service
from workers.running import GiveBack, RunningJob


def scanned_walls(
    service: Service, job: RunningJob, source: Source, version: Version
) -> ScannedWalls:
    """For an enrichment, which keeps its turn in the model's order and changes queue."""
    if job.row.queue != TRAINING:  # this takes minutes, and other commits must not wait for it
        job.record(queue=TRAINING)
        raise GiveBack
    found = find_walls(_source_cloud(source, job.within(0, 0.2)), job.within(0.2, 0.6))
    return ScannedWalls(service.speckle, version.project_id, found, [version.id])


def job_cloud(service: Service, job: RunningJob, progress: Progress) -> Cloud:
    request = job.row.request
    progress("fetching points", 0)
    if version_id := request.get("cloud_version_id"):
        with _pulled(service, job, version_id, progress) as source:
            return _source_cloud(source, progress)
    with ExitStack() as copies:
        path = copies.enter_context(_copy(service, job, request["file_id"]))
        stations_id = request["stations_file_id"]
        stations = copies.enter_context(_copy(service, job, stations_id)) if stations_id else None
        return read_cloud(path, unit=request["unit"], stations=stations, progress=progress)


def _source_cloud(source: Source, progress: Progress) -> Cloud:
    if not source.has_points:
        raise BadInput("That version holds no point cloud.")

    def chunks() -> Iterator[Chunk]:
        for points in source.points():
            progress("reading points", 1)
            yield Chunk(points)

    return thin(chunks(), "m")


def job_model(
    service: Service, job: RunningJob, progress: Progress, *, openings: bool = False
) -> tuple[pd.DataFrame, list[Shape]]:
    """The wall table, and all geometry."""
    progress("reading the model", 0)
    if job.row.source_version_id is None:
        with _copy(service, job, job.row.request["ifc_file_id"]) as path:
            return read_ifc(path), list(read_shapes(path))
    with _pulled(service, job, job.row.source_version_id, progress, openings) as source:
        return source.walls, list(source.meshes())


@contextmanager
def _copy(service: Service, job: RunningJob, file_id: str) -> Iterator[Path]:
    with files.on_disk(service, files.get_file(service, job.member, file_id)) as path:
        yield path


def _pulled(
    service: Service, job: RunningJob, version_id: str, progress: Progress, openings: bool = False
) -> closing[Source]:
    version = get_version(service.speckle, job.row.project_id, version_id)
    cache = service.settings.cache
    return closing(pull(service.speckle, version, cache, progress, openings=openings))
