"""Rough places where a scan could lie in a model, from the plan and the heights of both."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal
from scipy.spatial.transform import Rotation

from models.errors import BadInput
from models.measuring import Shape
from models.scanning.cloud import CELL_M, Floats, Ints
from models.scanning.surfaces import LEVEL, UPRIGHT

NEAR_M, NEAR_DEG = 1.5, 6.0
_STEPS_PER_DEG = 10
_MOST_PIXELS = 1200  # along one side of a plan
_MOST_LAYERS = 20_000


class Pose(NamedTuple):
    """Takes points of the scan, measured from its middle, to the model's coordinates."""

    rotation: Floats
    middle: Floats

    def apply(self, points: Floats) -> Floats:
        return np.asarray(points @ self.rotation.T + self.middle)


class Facets(NamedTuple):
    corners: Floats
    normals: Floats
    areas: Floats


def facets_of(shapes: Sequence[Shape]) -> Facets:
    corners = np.concatenate([shape.vertices[shape.triangles] for shape in shapes])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    doubled = np.linalg.norm(normals, axis=1)
    return Facets(corners, normals / (doubled[:, None] + 1e-30), doubled / 2)


def turned(degrees: float) -> Floats:
    return np.asarray(Rotation.from_euler("z", degrees, degrees=True).as_matrix())


class Placer:
    """`points` are measured from the scan's middle, and each stands for one cube of surface."""

    def __init__(self, points: Floats, normals: Floats, shapes: Sequence[Shape]) -> None:
        tilt = np.abs(normals[:, 2])
        self._upright, self._level_z = points[tilt < UPRIGHT], points[tilt > LEVEL, 2]
        walls, everything = facets_of([one for one in shapes if one.is_wall]), facets_of(shapes)
        sides = np.abs(walls.normals[:, 2]) < UPRIGHT
        if not sides.any():
            raise BadInput("None of the model's walls stands upright. Check that its Z points up.")
        self._sides = walls.corners[sides]
        level = np.abs(everything.normals[:, 2]) > 0.999
        self._slab_z, self._slab_m2 = everything.corners[level, 0, 2], everything.areas[level]
        modelled = _bearings(walls.normals[sides], walls.areas[sides])
        scanned = _bearings(normals[tilt < UPRIGHT], None)
        self._agreement = np.fft.irfft(np.fft.rfft(modelled) * np.fft.rfft(scanned).conj())

    def near(self, stated: Pose) -> Iterator[Pose]:
        """Around where the scan's own coordinates put it."""
        yield stated
        given = np.degrees(np.arctan2(stated.rotation[1, 0], stated.rotation[0, 0]))
        angles = given + np.arange(-NEAR_DEG, NEAR_DEG, 1 / _STEPS_PER_DEG)
        steps = np.round(angles * _STEPS_PER_DEG).astype(int) % len(self._agreement)
        rotation = turned(angles[self._agreement[steps].argmax()])
        heights = [stated.middle[2], *self._heights(2, stated.middle[2])]
        for place in self._places(rotation, 4, stated.middle):
            yield from (Pose(rotation, np.array([*place, z])) for z in heights)

    def anywhere(self) -> Iterator[Pose]:
        heights = self._heights(6, None)
        crests = ndimage.maximum_filter1d(self._agreement, 10 * _STEPS_PER_DEG, mode="wrap")
        steps = np.flatnonzero(self._agreement == crests)
        for step in steps[np.argsort(-self._agreement[steps])[:3]]:
            for half_turn in (0, 180):
                rotation = turned(step / _STEPS_PER_DEG + half_turn)
                for place in self._places(rotation, 4, None):
                    yield from (Pose(rotation, np.array([*place, z])) for z in heights)

    def _places(self, rotation: Floats, most: int, around: Floats | None) -> list[Floats]:
        """Where in plan the scan's middle lays most of its upright surface on the model's walls."""
        points, sides = self._upright @ rotation.T, self._sides
        low, high = np.quantile(points, [0.002, 0.998], axis=0) + np.array([[-0.2], [0.2]])
        points = points[((points >= low) & (points <= high)).all(axis=1), :2]
        if around is None:
            first, last = np.quantile(sides[..., :2], [0.001, 0.999], axis=(0, 1))
        else:
            first, last = around + low - NEAR_M, around + high + NEAR_M
            sides = sides[((sides.max(axis=1) > first) & (sides.min(axis=1) < last)).all(axis=1)]
        first, last, low, high = first[:2] - 0.5, last[:2] + 0.5, low[:2], high[:2]
        pixel = max(CELL_M, *(last - first) / _MOST_PIXELS, *(high - low) / _MOST_PIXELS)
        walls = _raster(_traces(sides, pixel), first, last, pixel) > 0
        plan = ndimage.gaussian_filter(walls.astype(np.float32), 0.7)
        scores = signal.correlate(plan, _raster(points, low, high, pixel), method="fft")
        corner = first - low - (np.array(scores.shape) - plan.shape) * pixel
        peaks = _peaks(scores)
        places = corner + peaks * pixel
        if around is not None:
            places = places[np.hypot(*(places - around[:2]).T) < NEAR_M]
        return list(places[:most])

    def _heights(self, most: int, around: float | None) -> list[float]:
        """Heights of the scan's middle at which its floors and ceilings meet the model's."""
        if not len(self._level_z) or not len(self._slab_z):
            return [float(np.median(self._sides[..., 2])) if around is None else around]
        low, first = self._level_z.min(), self._slab_z.min()
        spans = float(np.ptp(self._level_z)), float(np.ptp(self._slab_z))
        layer = max(CELL_M, max(spans) / _MOST_LAYERS)
        scanned = np.bincount(((self._level_z - low) / layer).astype(int)).astype(float)
        modelled = np.bincount(((self._slab_z - first) / layer).astype(int), self._slab_m2)
        # By roots, so that two surfaces that meet outweigh one very large one.
        scores = ndimage.gaussian_filter1d(signal.correlate(modelled**0.5, scanned**0.5), 0.7)
        heights = first - low + (_peaks(scores)[:, 0] - len(scanned) + 1) * layer
        if around is not None:
            heights = heights[np.abs(heights - around) < NEAR_M]
        return list(heights[:most])


def _bearings(normals: Floats, weights: Floats | None) -> Floats:
    steps = 180 * _STEPS_PER_DEG
    step = np.round(np.degrees(np.arctan2(normals[:, 1], normals[:, 0])) * _STEPS_PER_DEG)
    counts = np.bincount(step.astype(int) % steps, weights, steps).astype(float)
    return np.asarray(ndimage.gaussian_filter1d(counts, _STEPS_PER_DEG, mode="wrap"))


def _traces(sides: Floats, pixel: float) -> Floats:
    """Points along the line that each upright triangle makes in plan."""
    edges = np.roll(sides, 1, axis=1)[..., :2] - sides[..., :2]
    lengths = np.linalg.norm(edges, axis=2)
    rows, longest = np.arange(len(sides)), lengths.argmax(axis=1)
    counts = np.minimum(lengths[rows, longest] / pixel * 1.5 + 2, 10 * _MOST_PIXELS).astype(int)
    row = np.repeat(rows, counts)
    share = (np.arange(len(row)) - (counts.cumsum() - counts)[row]) / (counts[row] - 1)
    return np.asarray(sides[row, longest[row], :2] + edges[row, longest[row]] * share[:, None])


def _raster(points: Floats, low: Floats, high: Floats, pixel: float) -> Floats:
    shape = ((high - low) / pixel).astype(int) + 1
    cells = np.floor((points - low) / pixel).astype(int)
    cells = cells[((cells >= 0) & (cells < shape)).all(axis=1)]
    counts = np.bincount(cells[:, 0] * shape[1] + cells[:, 1], minlength=shape.prod())
    return counts.reshape(shape).astype(np.float32)


def _peaks(scores: Floats) -> Ints:
    """The positions of the local maxima, highest first."""
    is_peak = (scores == ndimage.maximum_filter(scores, 3)) & (scores > 0.05 * scores.max())
    return np.argwhere(is_peak)[np.argsort(-scores[is_peak], kind="stable")]
