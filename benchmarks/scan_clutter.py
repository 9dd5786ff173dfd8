"""A wall-or-clutter classifier, trained on ever rougher virtual scans, against the plain rules.

    python -m benchmarks.scan_clutter

It trains on generated buildings alone. Each is scored on rough scans of buildings that it has not
seen, with everything else in the search for walls the same.
"""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import shapely
from sklearn.ensemble import RandomForestClassifier

from benchmarks.scan_buildings import generate
from benchmarks.scan_scores import (
    DATA,
    MODELS,
    Walls,
    sample_model,
    scanned,
    score,
    without_stations,
)
from connector.files.clouds import read_cloud
from models.scanning.cloud import Cloud
from models.scanning.clutter import up_to_ceiling, wall_part
from models.scanning.faces import PIXEL_M, Face
from models.scanning.scanner import PRESETS
from models.scanning.survey import Sorter, find_walls

BUILDINGS_PER_PRESET = 6


def features(face: Face) -> list[float]:
    covered, feet = face.seen.sum(axis=1) * PIXEL_M, face.seen.argmax(axis=1) * PIXEL_M
    gap = np.nan_to_num(face.ceiling - face.tops, nan=-1)
    within_reach = face.seen[:, :17].sum(axis=1) * PIXEL_M
    profiles = np.quantile([covered, feet, face.tops, gap, within_reach], [0.1, 0.5, 0.9], axis=1)
    reaching = (np.abs(gap) < 0.25).mean()
    return [face.length, face.side_known, face.at_edge.mean(), reaching, *profiles.ravel()]


def labelled_faces(cloud: Cloud, walls: Walls) -> list[tuple[list[float], bool]]:
    """Each face that the search meets, and whether it lies on the side of a wall."""
    faces: list[Face] = []

    def collect(face: Face) -> Face | None:
        faces.append(face)
        return wall_part(face)

    find_walls(cloud, sort=collect)
    return [(features(face), _on_wall(face, cloud, walls)) for face in faces]


def _on_wall(face: Face, cloud: Cloud, walls: Walls) -> bool:
    places = shapely.points(face.columns + cloud.origin[:2])
    on_side = np.zeros(len(places), bool)
    for wall in walls:
        if abs(wall["floor_z"] - cloud.origin[2] - face.base_z) < 1:
            distance = shapely.distance(places, shapely.LineString([wall["start"], wall["end"]]))
            on_side |= np.abs(distance - wall["thickness"] / 2) < 0.03
    return bool(on_side.mean() > 0.5)


def classified(classifier: RandomForestClassifier, face: Face) -> Face | None:
    return (up_to_ceiling(face) or face) if classifier.predict([features(face)])[0] else None


def main() -> None:
    rough = PRESETS["rough"]
    unseen = {name: [scanned(sample_model(name), rough, 7)] for name in MODELS}
    unseen["4 generated"] = [scanned(generate(seed), rough, seed) for seed in range(900, 904)]

    def report(title: str, sort: Sorter) -> None:
        means = [
            np.mean([_f1(cloud, walls, sort) for cloud, walls in scans])
            for scans in unseen.values()
        ]
        print(f"| {title} | " + " | ".join(f"{f1:.3f}" for f1 in means) + " |", flush=True)

    print("| F1 at 10 cm | " + " | ".join(unseen) + " |\n" + "| --- " * (len(unseen) + 1) + "|")
    report("Rules", wall_part)
    examples = []
    for stage, (name, preset) in enumerate(PRESETS.items()):
        for seed in range(100 * stage + 100, 100 * stage + 100 + BUILDINGS_PER_PRESET):
            cloud, walls = scanned(generate(seed), replace(preset, step_deg=0.5), seed)
            examples += labelled_faces(without_stations(cloud), walls)
        classifier = RandomForestClassifier(60, min_samples_leaf=2, random_state=0)
        classifier.fit(*zip(*examples, strict=True))
        report(
            f"Classifier, up to {name} ({len(examples):,} faces)", partial(classified, classifier)
        )
    compare_on_files(partial(classified, classifier))


def compare_on_files(sort: Sorter) -> None:
    """Clouds that the virtual scanner did not make."""
    print("\n| Cloud | Rules | Classifier |\n| --- | --- | --- |")
    folder = DATA / "scans"
    walls = json.loads((folder / "virtual/duplex_scan.json").read_bytes())["reference_walls"]
    cloud = read_cloud(folder / "virtual/duplex_scan.laz")
    ruled, learned = (_f1(cloud, walls, one) for one in (wall_part, sort))
    print(f"| duplex_scan.laz, F1 | {ruled:.3f} | {learned:.3f} |")
    for path in sorted(folder.glob("real/room_*.pcd")):
        cloud = read_cloud(path)
        ruled, learned = (
            find_walls(cloud, sort=one).summary()["length_m"] for one in (wall_part, sort)
        )
        print(f"| {path.name}, length of wall found | {ruled:.0f} m | {learned:.0f} m |")


def _f1(cloud: Cloud, walls: Walls, sort: Sorter) -> float:
    return score(walls, find_walls(without_stations(cloud), sort=sort).to_json()["walls"]).f1


if __name__ == "__main__":
    main()
