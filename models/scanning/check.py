"""A scan against a model: which of the modelled walls stand where they should."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from models.errors import BadInput
from models.measuring import Shape
from models.progress import Progress, unreported
from models.scanning.alignment import TOLERANCE_M, Alignment, Placement, align, nearest_faces
from models.scanning.checked import Check
from models.scanning.cloud import UNKNOWN_STATION, Cloud, Mask
from models.scanning.rays import Scene, is_built
from models.scanning.sightings import Crossings, Sighting, Upright, find_crossings, sight
from models.scanning.surfaces import UPRIGHT, Surfaces, find_surfaces
from models.scanning.unmodelled import find_unmodelled
from models.scanning.verdicts import Finding, judge, on_shifted

NO_STATIONS = (
    "The scan does not say where the scanner stood, so a wall that is not in it may be missing or "
    "hidden. An E57 file with its separate scans tells them apart."
)
WRONG_STATIONS = (
    "The scanner's positions were not used: from there, many points lie behind standing walls."
)
_MOST_RAYS_THROUGH_WALLS = 0.15
_GLASS = r"gla[sz]|vitr|verre|vidrio|cristal"


def check_scan(
    cloud: Cloud,
    walls: pd.DataFrame,
    shapes: Iterable[Shape],
    placement: Placement | None = None,
    progress: Progress = unreported,
) -> Check:
    """`walls` is the model's wall table, and `shapes` all its geometry."""
    built = [shape for shape in shapes if is_built(shape)]
    if not any(shape.is_wall for shape in built):
        raise BadInput("The model's walls have no geometry to compare a scan with.")
    progress("finding surfaces", 0)
    surfaces = find_surfaces(cloud.points)
    alignment = align(cloud, surfaces, built, placement, progress)
    glazed = _glazed(walls)
    notes = list(cloud.notes)
    has_stations = len(cloud.stations) > 0 and np.mean(cloud.station != UNKNOWN_STATION) > 0.5
    survey = _Survey(cloud, surfaces, alignment, built, bool(has_stations))
    findings = survey.findings(glazed, progress)
    if not has_stations:
        notes.append(NO_STATIONS)
    elif survey.share_through_walls(findings, glazed) > _MOST_RAYS_THROUGH_WALLS:
        notes.append(WRONG_STATIONS)
        survey = _Survey(cloud, surfaces, alignment, built, False)
        findings = survey.findings(glazed, progress)
    others, remarks = find_unmodelled(cloud, alignment, survey.upright, survey.explained, progress)
    if shapeless := (~walls.element_id.isin(findings)).sum():
        notes.append(f"Walls that have no geometry in the model count as unseen: {shapeless:,}.")
    facts = {
        "points": cloud.count,
        "stations": len(cloud.stations) if survey.upright.face_scanner else 0,
        "alignment": alignment.summary(),
        "unmodelled": [wall | {"storey": _storey(walls, wall["base_z_m"])} for wall in others],
        "notes": notes + remarks,
    }
    return Check(_table(walls, findings), facts)


class _Survey:
    """An aligned scan, held against each wall in turn."""

    def __init__(
        self,
        cloud: Cloud,
        surfaces: Surfaces,
        alignment: Alignment,
        shapes: Sequence[Shape],
        use_stations: bool,
    ) -> None:
        self._walls = [shape for shape in shapes if shape.is_wall]
        # Dust in the air would count as a ray that ended, and says nothing.
        usable = surfaces.normals.any(axis=1)
        if use_stations:
            usable &= cloud.station != UNKNOWN_STATION
        points = alignment.place(cloud.points[usable])
        normals = surfaces.normals[usable] @ alignment.pose.rotation.T
        self._rays = len(points)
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
        claims, thick_claims = np.zeros((2, len(self.upright.points)), np.int16)
        for sighting in sightings.values():
            claims[sighting.point[sighting.in_place]] += 1
        # Two walls back to back share a plane, and unsigned normals do not say whose face it is.
        facings = np.zeros((len(claims), 3), np.float32)
        for sighting in sightings.values():
            if sighting.width_m > 2 * TOLERANCE_M and not self.upright.face_scanner:
                rows = sighting.in_place
                thick_claims[sighting.point[rows]] += 1
                facings[sighting.point[rows]] += np.outer(
                    2 * sighting.front[rows] - 1, sighting.across
                )
        disputed = np.linalg.norm(facings, axis=1) < thick_claims - 1

        findings = {wall.element_id: Finding("unseen") for wall in self._walls}
        for element_id, sighting in sightings.items():
            points, in_place = sighting.point, sighting.in_place
            is_own = np.isin(points, points[in_place])
            free = (claims[points] <= is_own) & (is_own | ~self._on_others[points])
            can_miss = self.upright.face_scanner and element_id not in glazed
            finding = judge(sighting, in_place & ~disputed[points], free, can_miss=can_miss)
            if finding.verdict == "moved":
                self.explained[points[on_shifted(sighting, finding.shift_m or 0)]] = True
            findings[element_id] = finding
        return findings

    def share_through_walls(self, findings: Mapping[str, Finding], glazed: set[str]) -> float:
        """Of all rays, those that would have passed through a wall that is plainly there."""
        if self._crossings is None:
            return 0
        ids = [wall.element_id for wall in self._walls]
        stands = np.array([findings[one].verdict == "present" and one not in glazed for one in ids])
        return len(np.unique(self._crossings.ray[stands[self._crossings.wall]])) / self._rays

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


def _storey(walls: pd.DataFrame, floor_z: float) -> str | None:
    heights = walls.base_z_m.groupby(walls.storey).median().dropna()
    return str((heights - floor_z).abs().idxmin()) if len(heights) else None
