"""Walls from point clouds: accuracy on simulated scans, and time and memory by size.

python -m benchmarks.scan_walls accuracy
python -m benchmarks.scan_walls size 3 30      (millions of points)
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from benchmarks.scan_buildings import generate, surveyed
from benchmarks.scan_scores import (
    DATA,
    MODELS,
    Score,
    sample_model,
    scanned,
    score,
    without_stations,
)
from connector.files.clouds import read_cloud
from connector.files.las import write_las
from models.measuring import Shape
from models.scanning.scanner import PRESETS, VirtualScan
from models.scanning.survey import find_walls

# None of these seeds was used to choose a setting.
SCAN_SEEDS = (501, 502, 503)
GENERATED = range(600, 610)


def accuracy() -> None:
    print("| Scan | Precision | Recall | F1 | Length | Thickness error | F1 with positions |")
    print("| --- " * 7 + "|")
    folder = DATA / "scans" / "virtual"
    positions = folder / "duplex_scan.json"
    reference = json.loads(positions.read_bytes())["reference_walls"]
    cloud = read_cloud(folder / "duplex_scan.laz", stations=positions)
    both = [find_walls(one).to_json()["walls"] for one in (without_stations(cloud), cloud)]
    _row("duplex_scan.laz", [[score(reference, found) for found in both]])
    for name in MODELS:
        shapes = sample_model(name)
        _row(f"{name}, rough", [_rough(shapes, seed) for seed in SCAN_SEEDS])
    _row(f"{len(GENERATED)} generated, rough", [_rough(generate(seed), seed) for seed in GENERATED])


def _rough(shapes: list[Shape], seed: int) -> list[Score]:
    cloud, reference = scanned(shapes, PRESETS["rough"], seed)
    clouds = without_stations(cloud), cloud
    return [score(reference, find_walls(one).to_json()["walls"]) for one in clouds]


def _row(title: str, scores: list[list[Score]]) -> None:
    plain, placed = (Score(*row) for row in np.nanmean(scores, axis=0))
    print(
        f"| {title} | {plain.precision:.2f} | {plain.recall:.2f} | {plain.f1:.2f} "
        f"| {plain.length_error:+.0%} | {plain.thickness_error_mm:.0f} mm | {placed.f1:.2f} |",
        flush=True,
    )


def size(millions: list[float]) -> None:
    print("| Points | LAZ | CPU time | Elapsed | Peak memory |\n" + "| --- " * 5 + "|")
    shapes = surveyed(sample_model("duplex"), 30)
    coarse = replace(PRESETS["survey"], step_deg=2)
    per_square_degree = 4 * sum(len(one.points) for one in VirtualScan(shapes, coarse).sweeps())
    for wanted in millions:
        step = (per_square_degree / (wanted * 1e6)) ** 0.5
        scan = VirtualScan(shapes, replace(coarse, step_deg=step))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scan.laz")
            points = write_las(path, scan.stations, scan.sweeps())
            print(
                f"| {points:,} | {path.stat().st_size / 1e6:.0f} MB | {_timed(path)} |", flush=True
            )


def _timed(cloud: Path) -> str:
    """The whole command, in a process of its own."""
    command = [sys.executable, "-m", "cli", "scan", "walls", cloud, "--json"]
    started, peak, cpu = time.perf_counter(), 0, 0.0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.01)
    if process.returncode:
        sys.exit("The command failed.")
    return f"{cpu:.1f} s | {time.perf_counter() - started:.1f} s | {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    if sys.argv[1:2] == ["size"]:
        size([float(count) for count in sys.argv[2:]] or [3, 30])
    else:
        accuracy()
