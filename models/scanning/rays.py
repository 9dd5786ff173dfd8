"""Casting rays into a model's shapes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from models.errors import BadInput
from models.extras import library
from models.measuring import Shape
from models.scanning.cloud import Floats, Ints

NOTHING = -1
_NOT_BUILT = re.compile(r"space|room|area|opening|zone|annotation|grid|mass", re.IGNORECASE)
_SEE_THROUGH = re.compile(r"door|window|plate|curtain|glaz|glass", re.IGNORECASE)


def is_built(shape: Shape) -> bool:
    """Rooms and voids have geometry in a model, and none on site."""
    return len(shape.triangles) > 0 and (shape.is_wall or not _NOT_BUILT.search(shape.category))


def stops_rays(shape: Shape) -> bool:
    """A laser passes through glass, and doors are propped open for a survey."""
    return is_built(shape) and not _SEE_THROUGH.search(shape.category)


class Hits(NamedTuple):
    distance: Floats  # infinite where nothing was hit
    shape: Ints  # a position in `Scene.shapes`, or NOTHING
    normal: Floats  # unit length, facing the ray's start


class Scene:
    def __init__(self, shapes: Iterable[Shape]) -> None:
        self.shapes = list(shapes)
        if not self.shapes:
            raise BadInput("The model has no geometry to scan.")
        corners = np.concatenate([shape.vertices[shape.triangles] for shape in self.shapes])
        # Embree works in single precision, which at survey coordinates is centimetres.
        self._origin = np.median(corners[:, 0], axis=0)
        corners = corners - self._origin
        counts = [len(shape.triangles) for shape in self.shapes]
        self._shape = np.repeat(np.arange(len(counts)), counts)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        self._normals = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)
        self._scene = library("embreex.rtcore_scene").EmbreeScene()
        library("embreex.mesh_construction").TriangleMesh(self._scene, corners.astype(np.float32))

    def cast(self, starts: Floats, directions: Floats) -> Hits:
        """The first hit of each ray. Directions have unit length; either may be a single row."""
        starts, directions = np.broadcast_arrays(starts - self._origin, directions)
        found = self._scene.run(
            np.ascontiguousarray(starts, np.float32),
            np.ascontiguousarray(directions, np.float32),
            output=1,
        )
        triangle = found["primID"]
        hit = triangle >= 0
        normal = self._normals[triangle]
        normal *= -np.sign(np.einsum("ij,ij->i", normal, directions))[:, None]
        return Hits(
            np.where(hit, found["tfar"].astype(float), np.inf),
            np.where(hit, self._shape[triangle], NOTHING),
            normal,
        )
