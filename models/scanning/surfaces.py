"""Which way the surface faces at each point."""

import numpy as np
from scipy.spatial import cKDTree

from models.scanning.cloud import Floats

NEIGHBOURS = 10
_BATCH = 100_000
_STRAY_M = 0.6


def normals(points: Floats) -> Floats:
    """Unit normals of either sign, from each point's neighbours. Zero for a stray point."""
    found = np.zeros((len(points), 3), np.float32)
    if len(points) < NEIGHBOURS:
        return found
    tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
    for start in range(0, len(points), _BATCH):
        batch = points[start : start + _BATCH]
        distances, nearest = tree.query(batch, NEIGHBOURS, workers=-1)
        around = (points[nearest] - batch[:, None]).astype(np.float32)
        around -= around.mean(axis=1, keepdims=True)
        flattest = _least_spread(around.transpose(0, 2, 1) @ around)
        found[start : start + _BATCH] = flattest * (distances[:, -1:] < _STRAY_M)
    return found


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
