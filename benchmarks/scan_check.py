"""Scans checked against models that differ from them, and the time of a Linked Data export.

python -m benchmarks.scan_check [FIRST_SEED [SCANS]]
"""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import scan_buildings
from benchmarks.scan_scores import DATA, MODELS, sample_model, without_stations
from connector.files.clouds import read_cloud
from connector.files.estimate_exports import write_estimate
from connector.files.ifc import read_ifc
from connector.files.rate_books import read_rate_book
from connector.sandbox import building
from connector.sandbox.publishing import publish
from connector.sandbox.server import Sandbox
from connector.speckle.client import Speckle
from connector.speckle.source import pull
from models.classification import systems
from models.classification.classify import classify
from models.costing.estimate import estimate
from models.errors import BadInput
from models.measuring import Shape, measure
from models.scanning.check import check_scan
from models.scanning.checked import Check
from models.scanning.cloud import Cloud, thin
from models.scanning.placing import turned
from models.scanning.scanner import PRESETS, Preset, VirtualScan
from models.walls import wall_table

FIRST_SEED = 800  # no setting was chosen on these
SHIFT_M = 0.08
COLUMNS = (
    "Altered",
    "Flagged",
    "Exactly",
    "Unchanged",
    "False alarms",
    "Extra",
    "Found",
    "Invented",
)


class Model(NamedTuple):
    walls: pd.DataFrame
    shapes: list[Shape]


class Case(NamedTuple):
    model: Model
    cloud: Cloud
    truth: dict[str, str]  # the verdict of each altered wall
    extra: list[Shape]  # built and not modelled


def misplaced(cloud: Cloud) -> Cloud:
    """0.3 m and 2 degrees out."""
    turn, shift = turned(2), np.array([0.2, -0.2, 0.1])
    points, stations = (one @ turn.T + shift for one in (cloud.points, cloud.stations))
    return replace(cloud, points=points, stations=stations)


def altered(model: Model, preset: Preset, seed: int) -> Case:
    """Of the walls in plain sight, a tenth is removed, a tenth moved and one left unmodelled."""
    random = np.random.default_rng(seed)
    shapes = scan_buildings.surveyed(model.shapes, random.uniform(0, 360))
    glance = VirtualScan(shapes, Preset(step_deg=2), seed=seed)
    hits = Counter(np.concatenate([sweep.elements for sweep in glance.sweeps()]).tolist())
    seen = [one for at, one in enumerate(glance.shapes) if one.is_wall and hits[at] >= 300]
    extra, *others = (seen[at] for at in random.permutation(len(seen)))
    count = max(1, len(seen) // 10)
    truth = {one.element_id: "missing" for one in others[:count]}
    truth |= {one.element_id: "moved" for one in others[count : 2 * count]}
    built = [
        _moved(one, random.choice([-SHIFT_M, SHIFT_M])) if one.element_id in truth else one
        for one in shapes
        if truth.get(one.element_id) != "missing"
    ]
    scan = VirtualScan(built, preset, seed=seed, stations=glance.stations)
    walls = model.walls[model.walls.element_id != extra.element_id]
    modelled = Model(walls, [one for one in shapes if one is not extra])
    return Case(modelled, misplaced(thin(scan.chunks())), truth, [extra])


def _moved(wall: Shape, shift_m: float) -> Shape:
    size = measure(wall.vertices, wall.triangles)
    across = turned(size.angle_deg if size else 0) @ [0, shift_m, 0]
    return replace(wall, vertices=wall.vertices + across)


def tally(case: Case, check: Check) -> Counter[str]:
    verdicts = check.walls.verdict
    is_altered = verdicts.index.isin(case.truth)
    is_flagged = verdicts.isin(["moved", "missing"])
    claims = [[_covers(one, wall) for one in case.extra] for wall in check.facts["unmodelled"]]
    counts = (
        is_altered.sum(),
        (is_altered & is_flagged).sum(),
        sum(verdicts[element_id] == verdict for element_id, verdict in case.truth.items()),
        (~is_altered).sum(),
        (~is_altered & is_flagged).sum(),
        len(case.extra),
        sum(map(any, zip(*claims, strict=True))),
        sum(not any(claim) for claim in claims),
    )
    return Counter(dict(zip(COLUMNS, map(int, counts), strict=True)))


def _covers(shape: Shape, found: dict[str, float]) -> bool:
    middle = [found["x_m"], found["y_m"], found["base_z_m"] + found["height_m"] / 2]
    low, high = shape.vertices.min(axis=0) - 0.4, shape.vertices.max(axis=0) + 0.4
    return bool(((low < middle) & (middle < high)).all())


def sandbox_model(walls: int) -> Model:
    with Sandbox() as sandbox, tempfile.TemporaryDirectory() as cache:
        user = sandbox.add_user("Architect")
        with closing(Speckle(sandbox.url, user.token)) as speckle:
            project = sandbox.add_project(user, "Office")
            version = publish(speckle, project, "architecture", building.generate(walls))
            with closing(pull(speckle, version, Path(cache))) as source:
                return Model(source.walls, list(source.meshes()))


def generated_model(seed: int) -> Model:
    shapes = scan_buildings.generate(seed)
    return Model(
        wall_table({"element_id": one.element_id} for one in shapes if one.is_wall), shapes
    )


def _changed_duplex(model: Model) -> Iterator[tuple[str, list[Case]]]:
    folder = DATA / "scans" / "virtual"
    cloud = read_cloud(folder / "duplex_changed_scan.laz", stations=folder / "duplex_scan.json")
    changes = json.loads((folder / "duplex_changed_scan.json").read_bytes())
    truth = dict.fromkeys(changes["removed"], "missing") | dict.fromkeys(changes["moved"], "moved")
    yield "duplex_changed_scan.laz", [Case(model, cloud, truth, [])]
    yield "The same, out of place", [Case(model, misplaced(cloud), truth, [])]
    built = [
        replace(one, vertices=one.vertices + changes["moved"].get(one.element_id, 0))
        for one in model.shapes
        if one.element_id not in changes["removed"]
    ]
    stations = cloud.stations + cloud.origin
    scans = [
        VirtualScan(built, PRESETS["rough"], seed=seed, stations=stations) for seed in range(3)
    ]
    clouds = [misplaced(thin(scan.chunks())) for scan in scans]
    yield "The same changes, 3 rough scans", [Case(model, one, truth, []) for one in clouds]


def _report(title: str, cases: list[Case]) -> None:
    for suffix, view in (("", lambda cloud: cloud), (", no positions", without_stations)):
        total, started = Counter[str](), time.process_time()
        for case in cases:
            try:
                total.update(tally(case, check_scan(view(case.cloud), *case.model)))
            except BadInput:
                total["Refused"] += 1
        cells = [str(total[column]) for column in (*COLUMNS, "Refused")]
        seconds = (time.process_time() - started) / len(cases)
        print(f"| {title}{suffix} | {' | '.join(cells)} | {seconds:.1f} s |", flush=True)


def _linked_data(model: Model) -> None:
    walls = wall_table(model.walls.sample(40_000, replace=True, random_state=0).assign(x_m=None))
    system = systems.builtin("bim7aa")
    priced = estimate(walls, classify(walls, system), read_rate_book(building.DEMO_RATES))
    print("\n| 40,000 walls as | Size | CPU time |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for path in (Path(folder, "walls.ttl"), Path(folder, "walls.jsonld")):
            started = time.process_time()
            write_estimate(priced, path)
            seconds = time.process_time() - started
            print(f"| {path.suffix} | {path.stat().st_size / 1e6:.0f} MB | {seconds:.1f} s |")


def main(first_seed: int = FIRST_SEED, scans: int = 2) -> None:
    models = {
        one: Model(read_ifc(DATA / "ifc" / f"{one}.ifc"), sample_model(one)) for one in MODELS
    }
    models["The demo's building"] = sandbox_model(50)
    print(f"| Scan | {' | '.join(COLUMNS)} | Refused | CPU time |\n" + "| --- " * 11 + "|")
    for title, cases in _changed_duplex(models["duplex"]):
        _report(title, cases)
    rough, seeds = PRESETS["rough"], range(first_seed, first_seed + 3 * scans)
    for name, model in models.items():
        _report(f"{name}, {scans} rough", [altered(model, rough, seed) for seed in seeds[:scans]])
    cases = [altered(generated_model(seed), rough, seed) for seed in seeds]
    _report(f"{len(seeds)} generated, rough", cases)
    _linked_data(models["The demo's building"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
