"""Laying a scan on a model, and refusing when it does not fit or fits in several places."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh
from scipy.spatial.transform import Rotation

from models.errors import BadInput
from models.measuring import Shape
from models.progress import Progress
from models.scanning.cloud import CELL_M, Cloud, Floats, Mask
from models.scanning.placing import NEAR_DEG, Placer, Pose, turned
from models.scanning.rays import Scene
from models.scanning.surfaces import UPRIGHT, Surfaces

TOLERANCE_M = 0.03
PARALLEL = 0.9  # the cosine between two surfaces that may be the same
_LEAST_FIT = 0.4
_LEAST_FIT_ELSEWHERE = 0.55  # one room fits fairly well somewhere in most buildings
_CLEAR_FIT = 0.75  # where the scan says it is: no need to look elsewhere
_AS_GOOD = 0.95  # of the best score
_LEAST_UPRIGHT_M2 = 2.0
_QUICK, _THOROUGH = 1500, 20_000  # points
_GATES_M = (0.25, 0.15, 0.1, 0.06, 0.04, 0.03)
_COLUMN_M, _TALL_M = 0.25, 2.75
_ON_A_GRID_M = 10_000
_REFINED = 12  # of the rough poses


class Placement(NamedTuple):
    """Where the model's origin lies in the scan's coordinates, and its anticlockwise turn there."""

    x_m: float = 0
    y_m: float = 0
    z_m: float = 0
    turn_deg: float = 0


@dataclass(frozen=True)
class Alignment:
    middle: Floats  # of the scan, from the cloud's origin
    pose: Pose
    stated: Pose
    fit: float  # the share of upright surface that lies on the model, in the worst direction
    residual_m: float

    def place(self, points: Floats) -> Floats:
        """From the cloud's points to the model's coordinates."""
        return self.pose.apply(points - self.middle)

    def summary(self) -> dict[str, float]:
        shift, turn = _apart(self.pose, self.stated)
        return {
            "fit": round(self.fit, 3),
            "residual_mm": round(self.residual_m * 1000, 1),
            "shift_m": round(shift, 3),
            "turn_deg": round(turn, 2),
        }


class _Trial(NamedTuple):
    score: float
    pose: Pose


def align(
    cloud: Cloud,
    surfaces: Surfaces,
    shapes: Sequence[Shape],
    placement: Placement | None,
    progress: Progress,
) -> Alignment:
    """Near where its coordinates or the placement put it; failing that, anywhere in the model."""
    usable = surfaces.flat & surfaces.normals.any(axis=1)
    points, normals = cloud.points[usable], surfaces.normals[usable].astype(float)
    if not _has_two_directions(normals[np.abs(normals[:, 2]) < UPRIGHT]):
        raise BadInput(
            "The scan shows too little wall to be aligned: it needs walls in two directions. "
            "Check its unit, and that Z points up."
        )
    middle = np.median(points, axis=0)
    points = points - middle
    *origin, turn_deg = placement or Placement()
    back = turned(-turn_deg)
    stated = Pose(back, back @ (cloud.origin + middle - origin))
    placer, fitter = Placer(points, normals, shapes), _Fitter(points, normals, Scene(shapes))

    near = fitter.rank(placer.near(stated), progress)[0]
    best, rivals, needed = near, list[_Trial](), _LEAST_FIT
    if placement is None and fitter.fit(near.pose)[0] < _CLEAR_FIT:
        found = fitter.rank(placer.anywhere(), progress)
        if found and near.score < _AS_GOOD * found[0].score:
            (best, *rivals), needed = _contenders(found, stated, cloud), _LEAST_FIT_ELSEWHERE
    fit, residual_m = fitter.fit(best.pose)
    if fit < needed:
        raise BadInput(
            f"The scan does not fit this model: of its walls in one direction, {fit:.0%} lie on "
            f"the model's, and {needed:.0%} must. Check that it shows this building, in the right "
            "unit, and crop away the surroundings."
        )
    if rivals:
        raise BadInput(
            "The scan is not in the model's coordinates, and fits it in more than one place. Give "
            "the placement: where the model's origin lies in the scan, and the model's turn."
        )
    return Alignment(middle, best.pose, stated, fit, residual_m)


def _contenders(found: Sequence[_Trial], stated: Pose, cloud: Cloud) -> list[_Trial]:
    """Those as good as the best. A scan on a national grid knows north, which can settle a tie."""
    tied = [trial for trial in found if trial.score >= _AS_GOOD * found[0].score]
    unturned = [trial for trial in tied if _apart(trial.pose, stated)[1] < NEAR_DEG]
    return unturned if unturned and np.hypot(*cloud.origin[:2]) > _ON_A_GRID_M else tied


def nearest_faces(scene: Scene, points: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """How far each point is in front of the nearest parallel face, and that face's normal."""
    gaps, facing = np.full(len(points), np.inf), np.zeros_like(points)
    for direction in (normals, -normals):
        # From just behind, or a point that lies exactly on a face would miss it both ways.
        hits = scene.cast(points - 0.002 * direction, direction)
        cosine = -np.einsum("ij,ij->i", hits.normal, direction)
        gap = np.where(cosine > PARALLEL, hits.distance - 0.002, np.inf) * np.maximum(cosine, 0.1)
        nearer = gap < gaps
        gaps[nearer], facing[nearer] = gap[nearer], hits.normal[nearer]
    return gaps, facing


class _Fitter:
    def __init__(self, points: Floats, normals: Floats, scene: Scene) -> None:
        chosen = np.random.default_rng(0).choice(len(points), min(len(points), _THOROUGH), False)
        self._points, self._normals, self._scene = points[chosen], normals[chosen], scene
        self._upright = np.abs(self._normals[:, 2]) < UPRIGHT
        tall = _is_tall(points, np.abs(normals[:, 2]) < UPRIGHT)[chosen]
        # Furniture is in no model, and should not count against the fit.
        if tall.sum() > self._upright.sum() / 4 and _has_two_directions(self._normals[tall]):
            self._upright = tall

    def rank(self, poses: Iterable[Pose], progress: Progress) -> list[_Trial]:
        """The most promising poses, refined, the best first and each only once."""
        rough = []
        for pose in poses:
            progress("aligning", 0.3)
            rough.append(self._trial(pose, _QUICK, 0.1))
        rough.sort(key=lambda trial: -trial.score)
        refined = [self._refine(trial.pose, _QUICK, _GATES_M) for trial in rough[:_REFINED]]
        distinct: list[_Trial] = []
        for trial in sorted(refined, key=lambda trial: -trial.score):
            distances = [_apart(trial.pose, other.pose) for other in distinct]
            if len(distinct) < 3 and all(shift > 0.5 or turn > 5 for shift, turn in distances):
                distinct.append(self._refine(trial.pose, _THOROUGH, _GATES_M[-2:]))
        return sorted(distinct, key=lambda trial: -trial.score)

    def fit(self, pose: Pose) -> tuple[float, float]:
        """A scan that has slid along a corridor fits in one direction only, so the worst counts."""
        gaps, _ = self._gaps(pose, _THOROUGH)
        on_model, upright = gaps < TOLERANCE_M, self._upright
        matched, whole = self._normals[upright & on_model, :2], self._normals[upright, :2]
        share = eigvalsh(matched.T @ matched, whole.T @ whole + 1e-6 * np.eye(2))[0]
        residual_m = np.sqrt(np.mean(gaps[on_model] ** 2)) if on_model.any() else TOLERANCE_M
        return max(float(share), 0), float(residual_m)

    def _gaps(self, pose: Pose, count: int) -> tuple[Floats, Floats]:
        normals = self._normals[:count] @ pose.rotation.T
        return nearest_faces(self._scene, pose.apply(self._points[:count]), normals)

    def _trial(self, pose: Pose, count: int, within_m: float) -> _Trial:
        gaps, _ = self._gaps(pose, count)
        return _Trial(float(np.mean(gaps < within_m)), pose)

    def _refine(self, pose: Pose, count: int, gates_m: Sequence[float]) -> _Trial:
        """Point-to-plane ICP. The narrowing gate shuts out furniture and walls that have moved."""
        for gate in np.repeat(gates_m, 2):
            gaps, facing = self._gaps(pose, count)
            gaps = np.minimum(gaps, gate)
            weights = (1 - (gaps / gate) ** 2) ** 2
            slopes = np.hstack([np.cross(self._points[:count] @ pose.rotation.T, facing), facing])
            weighted = slopes.T * weights
            # The damping leaves alone what nothing fixes, such as height in a model with no floors.
            step = np.linalg.solve(weighted @ slopes + 2 * np.eye(6), -weighted @ gaps)
            turn = Rotation.from_rotvec(step[:3]).as_matrix()
            pose = Pose(turn @ pose.rotation, pose.middle + step[3:])
        return self._trial(pose, count, TOLERANCE_M)


def _has_two_directions(normals: Floats) -> bool:
    least = np.linalg.eigvalsh(normals[:, :2].T @ normals[:, :2])[0]
    return bool(least * CELL_M**2 > _LEAST_UPRIGHT_M2)


def _is_tall(points: Floats, upright: Mask) -> Mask:
    """Whether a point is of an upright surface that rises, unbroken, above furniture."""
    x, y, z = np.floor(points[upright] / _COLUMN_M).astype(np.int64).T
    cubes, cube = np.unique((x << 42) + (y << 21) + z, return_inverse=True)
    stack = np.cumsum(np.diff(cubes, prepend=cubes[0]) != 1)
    tall = upright.copy()
    tall[upright] = (np.bincount(stack) * _COLUMN_M >= _TALL_M)[stack[cube]]
    return tall


def _apart(one: Pose, other: Pose) -> tuple[float, float]:
    turn = Rotation.from_matrix(one.rotation @ other.rotation.T).magnitude()
    return float(np.linalg.norm(one.middle - other.middle)), float(np.degrees(turn))
