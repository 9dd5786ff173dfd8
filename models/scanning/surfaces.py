"""Which way the surface faces at each point."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from models.scanning.cloud import Floats, Mask

# How far a normal points up: at least on level and sloping surfaces, at most on upright ones.
LEVEL, SLOPING, UPRIGHT = 0.8, 0.5, 0.3
NEIGHBOURS = 10
_BATCH = 100_000
_STRAY_M = 0.8
_FLAT = 0.05  # the share of the neighbours' spread that may lie off their plane


class Surfaces(NamedTuple):
    normals: Floats  # unit length and of either sign; zero for a stray point
    flat: Mask  # false along edges and on rough things
    roughness_m: float  # how far the typical point lies from its surface


def find_surfaces(points: Floats) -> Surfaces:
    normals = np.zeros((len(points), 3), np.float32)
    if len(points) < NEIGHBOURS:
        return Surfaces(normals, np.zeros(len(points), bool), 0)
    off_plane, spread, reach = np.zeros((3, len(points)), np.float32)
    tree = cKDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
    for start in range(0, len(points), _BATCH):
        batch = slice(start, start + _BATCH)
        distances, nearest = tree.query(points[batch], NEIGHBOURS, workers=-1)
        around = (points[nearest] - points[batch, None]).astype(np.float32)
        around -= around.mean(axis=1, keepdims=True)
        scatter = around.transpose(0, 2, 1) @ around / NEIGHBOURS
        normals[batch] = _least_spread(scatter)
        off_plane[batch] = np.einsum("ni,nij,nj->n", normals[batch], scatter, normals[batch])
        spread[batch] = np.trace(scatter, axis1=1, axis2=2)
        reach[batch] = distances[:, -1]
    # A far wall is sparse but flat, and an edge is dense. Dust is neither.
    dust = (off_plane > _FLAT / 3 * spread) & (reach > 1.6 * np.median(reach))
    normals[dust | (reach > _STRAY_M)] = 0
    return Surfaces(normals, off_plane < _FLAT * spread, float(np.median(np.abs(off_plane)) ** 0.5))


def _least_spread(scatter: Floats) -> Floats:
    """The smallest eigenvector of each matrix, several times faster than `numpy.linalg.eigh`.

    It is the largest eigenvector of the adjugate, which two steps of power iteration find.
    """
    scatter = scatter / (np.trace(scatter, axis1=1, axis2=2)[:, None, None] + 1e-12)
    adjugate = np.cross(scatter[:, [1, 2, 0]], scatter[:, [2, 0, 1]])
    strongest = adjugate.diagonal(axis1=1, axis2=2).argmax(axis=1)
    vectors = adjugate[np.arange(len(adjugate)), strongest]
    for _ in range(2):
        vectors = np.einsum("nij,nj->ni", adjugate, vectors)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30
    return np.asarray(vectors)
