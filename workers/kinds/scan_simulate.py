"""Scan a model with the virtual scanner, and keep the cloud and its right answer as files."""

from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from connector.files.scan_results import write_scan
from models.scanning.scanner import PRESETS, VirtualScan
from service import files
from service.runtime import Service
from workers.running import RunningJob
from workers.scanning import job_model


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request = job.row.request
    _, shapes = job_model(service, job, job.within(0, 0.2))
    job.progress("placing the scanner", 0.2)
    scan = VirtualScan(shapes, PRESETS[request["preset"]], seed=request["seed"])
    name = files.plain_name(f"{PurePosixPath(request['model']).stem} simulated.laz")
    with TemporaryDirectory(prefix="wythe-") as folder:
        cloud = Path(folder, name)
        result: dict[str, Any] = dict(write_scan(scan, cloud, job.within(0.2, 0.95)))
        job.record()
        for key, path in (("file_id", cloud), ("answer_file_id", cloud.with_suffix(".json"))):
            with path.open("rb") as content:
                result[key] = files.store_file(service, job.member, path.name, content).id
    headline = "{points:,} points from {stations:,} positions, on {walls_seen:,} of {walls:,} walls"
    return result | {"headline": headline.format(**result)}
