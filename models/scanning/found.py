"""What is found in a scan, in metres from the cloud's origin."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import shapely

from models.scanning.faces import Face
from models.scanning.lines import Line

# Only the first is a measurement.
Basis = Literal["both faces", "same wall", "reveals", "similar walls", "default"]


class Opening(NamedTuple):
    start: float  # along the wall's axis
    end: float
    sill: float  # above the wall's base
    head: float

    @property
    def area(self) -> float:
        return (self.end - self.start) * (self.head - self.sill)

    @property
    def kind(self) -> str:
        return "door" if self.sill == 0 else "window"


@dataclass
class Wall:
    axis: Line
    start: float
    end: float
    thickness: float
    basis: Basis
    faces: list[Face]
    base_z: float = 0
    height: float = 0
    is_external: bool = False
    openings: list[Opening] = field(default_factory=list)

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def is_measured(self) -> bool:
        return self.basis == "both faces"

    def footprint(self, margin: float = 0) -> shapely.Polygon:
        start, end, half = self.start - margin, self.end + margin, self.thickness / 2 + margin
        corners = [(start, -half), (end, -half), (end, half), (start, half)]
        return shapely.Polygon([self.axis.at(*corner) for corner in corners])


class Stretch(NamedTuple):
    """Part of a face with no face opposite."""

    face: Face
    start: float
    end: float
