"""The virtual scanner: a labelled point cloud of any model, from ideal to rough."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from models.errors import BadInput
from models.measuring import Shape
from models.progress import Progress, unreported
from models.scanning.cloud import Chunk, Floats, Ints
from models.scanning.rays import Scene, is_built, stops_rays
from models.scanning.solids import extrude, left_of
from models.scanning.stations import TRIPOD_M, place_stations

CLUTTER = -1  # the label of points on nothing that the model holds
_NEAREST_M, _FARTHEST_M = 0.3, 30.0
_LOWEST_DEG = -60  # the tripod hides the rest

# The least and greatest width, depth and height, and whether it stands against a wall.
_FURNITURE = [
    ((0.6, 0.35, 1.7), (2.4, 0.65, 2.25), True),  # cupboard
    ((0.8, 0.4, 0.7), (2.4, 0.7, 1.1), True),  # counter
    ((0.6, 0.6, 0.4), (1.8, 1.2, 1.0), False),  # table or pallet
    ((0.8, 0.04, 1.3), (2.0, 0.4, 2.0), False),  # screen or shelf
]


@dataclass(frozen=True)
class Preset:
    step_deg: float = 0.3
    noise_m: float = 0  # standard deviation of each range
    dropouts: float = 0  # share of rays with no return
    strays: float = 0  # share of returns from dust or edges, short of the surface
    shift_m: float = 0  # standard deviation of each station's registration, per axis
    turn_deg: float = 0
    clutter: int = 0  # pieces of furniture per station


PRESETS = {
    "ideal": Preset(),
    "survey": Preset(0.3, 0.003, 0.02, 0.0002, 0.001, 0.005, 1),
    "site": Preset(0.4, 0.006, 0.08, 0.001, 0.003, 0.02, 2),
    "rough": Preset(0.5, 0.010, 0.15, 0.003, 0.006, 0.05, 4),
}


class Sweep(NamedTuple):
    """What one station saw."""

    points: Floats
    elements: Ints  # per point, a position in `VirtualScan.shapes`, or CLUTTER


class VirtualScan:
    """The same shapes, preset and seed give the same points, however often they are asked for."""

    def __init__(
        self,
        shapes: Iterable[Shape],
        preset: Preset,
        *,
        seed: int = 0,
        stations: Floats | None = None,
    ) -> None:
        built = [shape for shape in shapes if is_built(shape)]
        self.shapes = [shape for shape in built if stops_rays(shape)]
        self._preset, self._seed = preset, seed
        random = np.random.default_rng(seed)
        self.stations = place_stations(built, random) if stations is None else stations
        if not len(self.stations):
            raise BadInput("The list of scanner positions is empty.")
        clutter = _furnish(Scene(built), self.stations, preset.clutter, random)
        self._scene = Scene([*self.shapes, *clutter])

    def sweeps(self, progress: Progress = unreported) -> Iterator[Sweep]:
        directions = _directions(self._preset.step_deg)
        for index, station in enumerate(self.stations):
            progress("scanning", index / len(self.stations))
            yield self._sweep(station, directions, np.random.default_rng([self._seed, index]))

    def chunks(self) -> Iterator[Chunk]:
        """The points as a reader would give them."""
        for index, sweep in enumerate(self.sweeps()):
            yield Chunk(sweep.points, np.full(len(sweep.points), index), self.stations)

    def _sweep(self, station: Floats, directions: Floats, random: np.random.Generator) -> Sweep:
        preset = self._preset
        heading = Rotation.from_rotvec([0, 0, random.uniform(0, 2 * np.pi)])
        directions = directions[random.random(len(directions)) >= preset.dropouts]
        directions = directions @ heading.as_matrix().T
        hits = self._scene.cast(station, directions)
        returned = (hits.distance > _NEAREST_M) & (hits.distance < _FARTHEST_M)
        ranges = hits.distance[returned] + random.normal(0, preset.noise_m, returned.sum())
        elements = hits.shape[returned]
        stray = random.random(len(ranges)) < preset.strays
        ranges[stray] *= random.uniform(0.3, 1, stray.sum())
        elements[stray | (elements >= len(self.shapes))] = CLUTTER
        turn = Rotation.from_rotvec(random.normal(0, preset.turn_deg, 3), degrees=True)
        registered = station + random.normal(0, preset.shift_m, 3)
        offsets = (directions[returned] * ranges[:, None]) @ turn.as_matrix().T
        return Sweep(registered + offsets, elements)


def _directions(step_deg: float) -> Floats:
    bearing, elevation = np.meshgrid(
        np.radians(np.arange(0, 360, step_deg)), np.radians(np.arange(_LOWEST_DEG, 90, step_deg))
    )
    level = np.cos(elevation)
    axes = [level * np.cos(bearing), level * np.sin(bearing), np.sin(elevation)]
    return np.stack(axes, axis=-1).reshape(-1, 3)


def _furnish(
    scene: Scene, stations: Floats, pieces: int, random: np.random.Generator
) -> Iterator[Shape]:
    for station in np.repeat(stations, pieces, axis=0):
        piece = _furniture(scene, station, random)
        if piece is not None:
            footprint = shapely.multipoints(piece.vertices[:, :2]).convex_hull
            same_floor = stations[np.abs(stations[:, 2] - station[2]) < TRIPOD_M]
            if not shapely.dwithin(footprint, shapely.points(same_floor[:, :2]), 0.4).any():
                yield piece


def _furniture(scene: Scene, station: Floats, random: np.random.Generator) -> Shape | None:
    """A box in the station's room, square to the wall that a random ray meets."""
    least, greatest, against_wall = _FURNITURE[random.integers(len(_FURNITURE))]
    width, depth, height = random.uniform(least, greatest)
    angle = random.uniform(0, 2 * np.pi)
    bearing = np.array([np.cos(angle), np.sin(angle), 0])
    (distance,), _, (normal,) = scene.cast(station[None], bearing)
    if distance > _FARTHEST_M or abs(normal[2]) > 0.1:
        return None
    reach = distance * (1 if against_wall else random.uniform(0.4, 0.8))
    centre = station + bearing * reach + normal * (depth / 2 + 0.02)
    along = left_of(normal[:2] / np.hypot(*normal[:2]))
    sideways = np.array([[*along, 0], [*-along, 0]])
    to_left, to_right = np.minimum(scene.cast(centre, sideways).distance - 0.02, width / 2)
    floor = station[2] - TRIPOD_M
    if to_left + to_right < 0.3:
        return None
    elevation = shapely.box(-to_right, floor, to_left, floor + height)
    return Shape("clutter", False, "Furniture", *extrude(elevation, centre[:2], along, depth))
