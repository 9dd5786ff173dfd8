"""A scan against a model: which of the modelled walls stand where they should."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from models.errors import BadInput
from models.extras import library
from models.measuring import Shape
from models.progress import Progress, unreported
from models.scanning.alignment import TOLERANCE_M, Alignment, Placement, align, nearest_faces
from models.scanning.checked import Check
from models.scanning.cloud import CELL_M, UNKNOWN_STATION, Cloud, Mask
from models.scanning.rays import Scene, is_built
from models.scanning.sightings import Crossings, Sighting, Upright, ends_of, find_crossings, sight
from models.scanning.surfaces import UPRIGHT, Surfaces, find_surfaces
from models.scanning.unmodelled import find_unmodelled
from models.scanning.verdicts import Finding, judge, on_shifted

NO_STATIONS = (
    "The scan does not say where the scanner stood, so a wall that is not in it may be missing or "
    "hidden. To tell them apart, use an E57 file with its separate scans, or give the positions "
    "with a LAS or LAZ file."
)
WRONG_STATIONS = (
    "The scanner's positions were not used: from there, many points lie behind standing walls."
)
_MOST_RAYS_THROUGH_WALLS = 0.15
_SAMPLED_RAYS = 5000
_GLASS = r"gla[sz]|vitr|verre|vidrio|cristal"


def check_scan(
    cloud: Cloud,
    walls: pd.DataFrame,
    shapes: Iterable[Shape],
    placement: Placement | None = None,
    progress: Progress = unreported,
) -> Check:
    """`walls` is the model's wall table, and `shapes` all its geometry."""
    library("embreex")  # or its absence would show only after the slowest step
    built = [shape for shape in shapes if is_built(shape)]
    if not any(shape.is_wall for shape in built):
        raise BadInput("The model's walls have no geometry to compare a scan with.")
    progress("finding surfaces", 0)
    surfaces = find_surfaces(cloud.points)
    alignment = align(cloud, surfaces, built, placement, progress)
    doubt = _doubt_about_stations(cloud, alignment, built)
    notes = [*cloud.notes, *filter(None, [doubt])]
    survey = _Survey(cloud, surfaces, alignment, built, use_stations=not doubt)
    findings = survey.findings(_glazed(walls), progress)
    others, remarks = find_unmodelled(cloud, alignment, survey.upright, survey.explained, progress)
    if shapeless := (~walls.element_id.isin(findings)).sum():
        notes.append(f"Walls that have no geometry in the model count as unseen: {shapeless:,}.")
    facts = {
        "points": cloud.count,
        "stations": len(cloud.stations) if survey.upright.face_scanner else 0,
        "alignment": alignment.summary(),
        "unmodelled": [wall | {"storey": _storey(walls, wall)} for wall in others],
        "notes": notes + remarks,
    }
    return Check(_table(walls, findings), facts)


def _doubt_about_stations(
    cloud: Cloud, alignment: Alignment, shapes: Sequence[Shape]
) -> str | None:
    """A merged cloud can carry one position, from which most of it could never be seen."""
    known = np.flatnonzero(cloud.station != UNKNOWN_STATION)
    if not len(cloud.stations) or len(known) < len(cloud.points) / 2:
        return NO_STATIONS
    sample, points = known[:: len(known) // _SAMPLED_RAYS + 1], alignment.place(cloud.points)
    stations = alignment.place(cloud.stations)[cloud.station[sample]]
    crossings = find_crossings([one for one in shapes if one.is_wall], stations, points[sample])
    tree = cKDTree(points, leafsize=64, balanced_tree=False, compact_nodes=False)
    gaps, _ = tree.query(crossings.place, distance_upper_bound=CELL_M)
    blocked = np.unique(crossings.ray[np.isfinite(gaps)])
    return WRONG_STATIONS if len(blocked) > _MOST_RAYS_THROUGH_WALLS * len(sample) else None


class _Survey:
    """An aligned scan, held against each wall in turn."""

    def __init__(
        self,
        cloud: Cloud,
        surfaces: Surfaces,
        alignment: Alignment,
        shapes: Sequence[Shape],
        *,
        use_stations: bool,
    ) -> None:
        self._walls = [shape for shape in shapes if shape.is_wall]
        # Dust in the air would count as a ray that ended, and says nothing.
        usable = surfaces.normals.any(axis=1)
        if use_stations:
            usable &= cloud.station != UNKNOWN_STATION
        points = alignment.place(cloud.points[usable])
        normals = surfaces.normals[usable] @ alignment.pose.rotation.T
        self._crossings: Crossings | None = None
        if use_stations:
            stations = alignment.place(cloud.stations)[cloud.station[usable]]
            normals[np.einsum("ij,ij->i", normals, stations - points) < 0] *= -1
            self._crossings = find_crossings(self._walls, stations, points)
        rows = np.flatnonzero(np.abs(normals[:, 2]) < UPRIGHT)
        rows = rows[np.argsort(points[rows, 0], kind="stable")]
        self.upright = Upright(points[rows], normals[rows], use_stations)
        self._on_others = self._lies_on([shape for shape in shapes if not shape.is_wall])
        self.explained = self._on_others | self._lies_on(self._walls)

    def findings(self, glazed: set[str], progress: Progress) -> dict[str, Finding]:
        sightings = self._sightings(progress)
        claims = np.zeros(len(self.upright.points), np.int16)
        for sighting in sightings.values():
            claims[sighting.point[sighting.in_place]] += 1
        disputed = self._disputed(sightings.values())
        taken = np.zeros(len(claims), bool)

        def finding_of(element_id: str) -> Finding:
            sighting = sightings[element_id]
            points, in_place = sighting.point, sighting.in_place
            is_own = np.isin(points, points[in_place])
            free = (claims[points] <= is_own) & (is_own | ~self._on_others[points]) & ~taken[points]
            own, has_rays = in_place & ~disputed[points], self.upright.face_scanner
            return judge(sighting, own, free, has_rays=has_rays, is_glazed=element_id in glazed)

        findings = {element_id: finding_of(element_id) for element_id in sightings}
        moved = [element_id for element_id, one in findings.items() if one.verdict == "moved"]
        # A surface is of one wall only: the one that accounts for most of it.
        for element_id in sorted(moved, key=lambda one: -findings[one].seen_m2):
            finding = findings[element_id] = finding_of(element_id)
            if finding.verdict == "moved":
                sighting = sightings[element_id]
                taken[sighting.point[on_shifted(sighting, finding.shift_m or 0)]] = True
        self.explained |= taken
        return {wall.element_id: Finding("unseen") for wall in self._walls} | findings

    def _disputed(self, sightings: Iterable[Sighting]) -> Mask:
        """Where two things touch, a normal without a sign does not say whose face was seen."""
        count = len(self.upright.points)
        if self.upright.face_scanner:
            return np.zeros(count, bool)
        faces, facings = np.zeros(count), np.zeros((count, 3), np.float32)
        for sighting in sightings:
            if sighting.width_m > 2 * TOLERANCE_M:
                points, front = sighting.point[sighting.in_place], sighting.front[sighting.in_place]
                faces[points] += 1
                facings[points] += np.outer(2 * front - 1, sighting.across)
        back_to_back = np.linalg.norm(facings, axis=1) < faces - 1
        ends = [end for wall in self._walls if len((end := ends_of(wall)).triangles)]
        return np.asarray(back_to_back | self._on_others | self._lies_on(ends))

    def _sightings(self, progress: Progress) -> dict[str, Sighting]:
        sightings = {}
        for number, wall in enumerate(self._walls):
            progress("comparing walls", 0.4 + 0.3 * number / len(self._walls))
            crossings = self._crossings.of(number) if self._crossings else None
            if sighting := sight(wall, self.upright, crossings):
                sightings[wall.element_id] = sighting
        return sightings

    def _lies_on(self, shapes: Sequence[Shape]) -> Mask:
        if not shapes:
            return np.zeros(len(self.upright.points), bool)
        gaps, _ = nearest_faces(Scene(shapes), self.upright.points, self.upright.normals)
        return gaps < TOLERANCE_M


def _glazed(walls: pd.DataFrame) -> set[str]:
    """A laser passes through these whether they are built or not."""
    only_material = walls.materials.where(~walls.materials.str.contains("|", regex=False))
    words = (walls.type_name + " " + only_material.fillna("")).str.lower()
    words = words.str.replace(
        r"glas+[ -]?(wool|uld|wol|ull|fib|fas)|laine de verre", "", regex=True
    )
    return set(walls.element_id[walls.is_curtain | words.str.contains(_GLASS)])


def _table(walls: pd.DataFrame, findings: Mapping[str, Finding]) -> pd.DataFrame:
    rows = [findings.get(element_id, Finding("unseen")) for element_id in walls.element_id]
    found = pd.DataFrame(rows, index=walls.element_id)
    return pd.DataFrame(
        {
            "verdict": found.verdict.astype("str"),
            "offset_mm": (found.shift_m.astype(float).abs() * 1000).round(),
            "seen_m2": found.seen_m2.astype(float).round(2),
            "open_m2": found.open_m2.astype(float).round(2),
        }
    )


def _storey(walls: pd.DataFrame, other: Mapping[str, float]) -> str | None:
    """That of the nearest modelled wall which stands at about the same height."""
    apart = np.hypot(walls.x_m - other["x_m"], walls.y_m - other["y_m"])
    apart = (apart + 20 * (walls.base_z_m - other["base_z_m"]).abs())[walls.storey.notna()].dropna()
    return str(walls.storey[apart.idxmin()]) if len(apart) else None
