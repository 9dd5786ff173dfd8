"""Walls from a point cloud: cluster, segment, relate, and reduce to parameters."""

from collections.abc import Callable

import numpy as np

from models.progress import Progress, unreported
from models.scanning import doubts, joints, surfaces
from models.scanning.as_built import AsBuilt, Plan
from models.scanning.cloud import Cloud
from models.scanning.clutter import wall_part
from models.scanning.faces import PIXEL_M, Face, find_faces
from models.scanning.found import Wall
from models.scanning.glazing import span_glazing
from models.scanning.openings import find_openings
from models.scanning.pairing import pair_faces
from models.scanning.storey_points import StoreyPoints
from models.scanning.storeys import find_storeys
from models.scanning.surfaces import LEVEL, UPRIGHT
from models.scanning.thickness import Indoors, assume_walls

Sorter = Callable[[Face], Face | None]


def find_walls(
    cloud: Cloud, progress: Progress = unreported, *, sort: Sorter = wall_part
) -> AsBuilt:
    """`sort` gives the part of a face that is wall and not clutter."""
    progress("finding surfaces", 0)
    found = surfaces.find_surfaces(cloud.points)
    normals = found.normals
    doubts.check_upright(cloud, normals)
    tilt = np.abs(normals[:, 2])
    upright = (tilt < UPRIGHT) & normals.any(axis=1)
    storeys = find_storeys(cloud.points[tilt > LEVEL], cloud.points[upright])
    plans = []
    for done, storey in enumerate(storeys):
        progress("finding walls", 0.4 + 0.6 * done / len(storeys))
        plan = _plan(StoreyPoints(cloud, found, storey), sort)
        if plan:
            plans.append(plan)
    if not plans:
        raise doubts.no_walls(cloud)
    doubts.check_scale(cloud, plans)
    notes = [*cloud.notes, *doubts.notes(plans, found)]
    return AsBuilt(cloud.origin, cloud.unit, cloud.count, plans, notes)


def _plan(points: StoreyPoints, sort: Sorter) -> Plan | None:
    faces = [part for face in find_faces(points) if (part := sort(face))]
    if not faces:
        return None
    faces = span_glazing(faces, points)
    indoors = Indoors(points, np.concatenate([face.columns for face in faces]))
    measured, stretches = pair_faces(faces, points.tolerance)
    walls = joints.merge_pieces([*measured, *assume_walls(stretches, measured, points, indoors)])
    if not walls:
        return None
    for wall in walls:
        sides = (-wall.thickness / 2 - 0.8, wall.thickness / 2 + 0.8)
        wall.is_external = any(
            indoors.borders_outdoors(wall.axis, wall.start, wall.end, side) for side in sides
        )
        _set_height(wall)
    corners = joints.join_corners(walls)
    for wall in walls:
        wall.openings = find_openings(wall, points)
    return Plan(points.storey, walls, corners, joints.find_rooms(walls, points))


def _set_height(wall: Wall) -> None:
    """From the floor to the ceiling on the higher side, averaged where the ceiling slopes."""
    bases = [face.base_z for face in wall.faces]
    wall.base_z = max(bases) if wall.is_external else min(bases)  # not from the ground outside
    width = int(wall.length / PIXEL_M) + 1
    tops = np.full(width, np.nan)
    for face in wall.faces:
        # The ceiling is known to the millimetre, the face's top only to the pixel.
        top = np.where(
            np.abs(face.ceiling - face.tops) < 0.3, face.ceiling, face.tops - PIXEL_M / 2
        )
        top = np.where(face.tops < 1.9, np.nan, top + face.base_z - wall.base_z)
        column = np.floor((wall.axis.along(face.columns) - wall.start) / PIXEL_M).astype(int)
        inside = (column >= 0) & (column < width)
        np.fmax.at(tops, column[inside], top[inside])
    tops = tops[np.isfinite(tops)]
    if not len(tops):
        tops = np.array([max(face.tops.max() for face in wall.faces)])
    wall.height = float(np.clip(tops, *np.quantile(tops, [0.15, 0.85])).mean())
