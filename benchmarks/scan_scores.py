"""Found walls against reference walls, by length, since modellers split walls as they please."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.scan_buildings import surveyed
from models.measuring import Shape
from models.scanning.cloud import UNKNOWN_STATION, Chunk, Cloud, Floats, thin
from models.scanning.reference import Reference
from models.scanning.scanner import Preset, VirtualScan

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODELS = ("duplex", "gymzaal", "aalseth-lane-feet")
_STEP_M = 0.05

Walls = list[dict[str, Any]]


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    length_error: float
    thickness_error_mm: float  # where both faces were seen


def score(reference: Walls, found: Walls) -> Score:
    """A piece of axis matches one on the same storey within 10 degrees and 10 cm."""
    recalled, confirmed = list(_pieces(reference, found)), list(_pieces(found, reference))
    lengths = [sum(piece.length for piece in pieces) for pieces in (recalled, confirmed)]
    recall, precision = (
        sum(piece.length for piece in pieces if piece.distance <= 0.1) / max(total, 1e-9)
        for pieces, total in zip((recalled, confirmed), lengths, strict=True)
    )
    errors = [
        abs(piece.wall["thickness"] - piece.nearest["thickness"])
        for piece in recalled
        if piece.wall["both_faces_seen"] and piece.distance <= 0.2
    ]
    f1 = 2 * precision * recall / max(precision + recall, 1e-9)
    error = 1000 * float(np.mean(errors)) if errors else np.nan
    return Score(precision, recall, f1, lengths[1] / lengths[0] - 1, error)


class _Piece(NamedTuple):
    wall: dict[str, Any]
    length: float
    nearest: dict[str, Any]
    distance: float


def _pieces(walls: Walls, others: Walls) -> Iterator[_Piece]:
    for wall in walls:
        axis = np.subtract(wall["end"], wall["start"])
        count = max(1, int(np.hypot(*axis) / _STEP_M))
        places = wall["start"] + np.outer((np.arange(count) + 0.5) / count, axis)
        distances = np.array([_distances(places, axis, wall, other) for other in others])
        for nearest, distance in zip(distances.argmin(axis=0), distances.min(axis=0), strict=True):
            yield _Piece(wall, np.hypot(*axis) / count, others[nearest], distance)


def _distances(places: Floats, axis: Floats, wall: dict[str, Any], other: dict[str, Any]) -> Floats:
    span = np.subtract(other["end"], other["start"])
    aligned = abs(axis @ span) > np.hypot(*axis) * np.hypot(*span) * np.cos(np.radians(10))
    if not aligned or abs(other["floor_z"] - wall["floor_z"]) > 1:
        return np.full(len(places), np.inf)
    offsets = places - other["start"]
    along = np.clip(offsets @ span / (span @ span), 0, 1)
    return np.asarray(np.hypot(*(offsets - np.outer(along, span)).T))


def sample_model(name: str) -> list[Shape]:
    from connector.files.ifc import read_shapes

    return list(read_shapes(DATA / "ifc" / f"{name}.ifc"))


def scanned(shapes: list[Shape], preset: Preset, seed: int) -> tuple[Cloud, Walls]:
    """A scan of the building, turned at random and at survey coordinates, with its walls."""
    scan = VirtualScan(
        surveyed(shapes, np.random.default_rng(seed).uniform(0, 360)), preset, seed=seed
    )
    reference = Reference(scan)
    sweeps = enumerate(reference.watch(scan.sweeps()))
    cloud = thin(Chunk(s.points, np.full(len(s.points), at), scan.stations) for at, s in sweeps)
    return cloud, reference.to_json()["reference_walls"]


def without_stations(cloud: Cloud) -> Cloud:
    """As most files come."""
    return replace(cloud, station=np.full_like(cloud.station, UNKNOWN_STATION))
