"""What a reviewer has decided about a wall type."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from models.classification import position
from models.classification.systems import CodeSystem
from models.classification.texts import lookup
from models.errors import BadInput

Action = Literal["accept", "correct", "split", "exclude"]

# What a type can be split by, and the parts that this gives. Storeys go by their own names.
SPLITS: dict[str, tuple[str, ...]] = {
    "side": ("outside", "inside"),
    "load_bearing": ("bearing", "nonbearing"),
    "ground": ("below", "above"),
    "thickness": ("up to", "over"),
    "height": ("up to", "over"),
    "storey": (),
}
OTHERWISE = "otherwise"
_SIZES = {"thickness": "width_m", "height": "height_m"}


@dataclass(frozen=True)
class Split:
    """A rule, so that it covers walls drawn later. A wall that it cannot place is predicted."""

    by: str
    codes: Mapping[str, str]  # part -> code; the part "otherwise" takes all remaining walls
    limit_m: float | None = None  # for thickness and height

    def __post_init__(self) -> None:
        if self.by not in SPLITS:
            raise BadInput(f"A type can be split by {', '.join(SPLITS)}, not by '{self.by}'.")
        parts = SPLITS[self.by]
        if parts and not set(self.codes) <= {*parts, OTHERWISE}:
            raise BadInput(f"A split by {self.by} has the parts '{parts[0]}' and '{parts[1]}'.")
        if len(self.codes) < 2 or not all(self.codes.values()):
            raise BadInput("A split needs a code for at least two parts.")
        if self.by in _SIZES and not (self.limit_m and 0 < self.limit_m < np.inf):
            raise BadInput(f"A split by {self.by} needs a limit in metres, above zero.")

    def describe(self) -> str:
        limit = f" {self.limit_m:g} m" if self.by in _SIZES else ""
        return ", ".join(
            f"{part}{'' if part == OTHERWISE else limit}: {code}"
            for part, code in sorted(self.codes.items())
        )


@dataclass(frozen=True)
class Decision:
    type_name: str
    action: Action
    code: str | None = None  # for accept and correct
    split: Split | None = None
    reason: str = ""
    make_up: str = ""  # of the type when it was decided; left empty, the decision never reopens

    def __post_init__(self) -> None:
        if self.action not in get_args(Action):
            raise BadInput(f"A decision is one of {', '.join(get_args(Action))}.")
        if self.action in ("accept", "correct") and not self.code:
            raise BadInput(f"To {self.action} a type, give its code.")
        if (self.action == "split") != (self.split is not None):
            raise BadInput("A split needs a rule, and no other decision takes one.")
        if self.action == "exclude" and not self.reason.strip():
            raise BadInput("To exclude a type, give the reason.")

    @property
    def codes(self) -> list[str]:
        if self.split:
            return sorted(set(self.split.codes.values()))
        return [self.code] if self.code and self.action != "exclude" else []

    def check(self, system: CodeSystem) -> None:
        """Refuse a code that the system does not have."""
        for code in self.codes:
            if not system.owns(code):
                raise BadInput(f"'{code}' is not a code of {system.title}.")

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Decision":
        return cls(**{**data, "split": Split(**data["split"]) if data.get("split") else None})


def make_ups(walls: pd.DataFrame) -> pd.Series:
    """Each wall's materials, layers and thickness, in words."""
    # The small offset keeps 12.5 mm from rounding now up and now down with a mesh's noise.
    millimetres = (walls.width_m * 1000 + 0.1).round().astype("Int64").astype("str") + " mm"
    parts = [walls.materials, walls.layer_thicknesses_m, millimetres]
    materials, layers, thickness = (part.fillna("-") for part in parts)
    return materials + "; " + layers + "; " + thickness


def make_up(walls: pd.DataFrame) -> str:
    """The usual make-up among the walls of one type."""
    return str(make_ups(walls).mode().iloc[0]) if len(walls) else ""


def standing(
    walls: pd.DataFrame, decisions: Iterable[Decision]
) -> tuple[dict[str, Decision], dict[str, Decision]]:
    """The last decision on each of the model's types: those that hold, and those reopened.

    A decision holds while some wall of the type is still made as it was then, so that drawing
    or deleting walls does not reopen it.
    """
    latest = {decision.type_name: decision for decision in decisions}
    if not latest:
        return {}, {}
    decided = walls[walls.type_name.isin(list(latest))]
    present = set(zip(decided.type_name.tolist(), make_ups(decided).tolist(), strict=True))
    holding, reopened = {}, {}
    for name in sorted({name for name, _ in present}):
        decision = latest[name]
        if not decision.make_up or (name, decision.make_up) in present:
            holding[name] = decision
        else:
            reopened[name] = decision
    return holding, reopened


def decided_codes(
    walls: pd.DataFrame, decisions: Mapping[str, Decision], places: pd.DataFrame | None = None
) -> pd.Series:
    """The code that the decisions give each wall, if any."""
    whole = {name: d.codes[0] for name, d in decisions.items() if d.codes and not d.split}
    codes = lookup(walls.type_name, whole)
    for name, decision in decisions.items():
        if split := decision.split:
            places = position.locate(walls) if places is None else places
            rows = (walls.type_name == name).to_numpy()
            part = parts(walls[rows], places[rows], split.by, split.limit_m)
            codes[rows] = [split.codes.get(p, split.codes.get(OTHERWISE)) for p in part]
    return codes


def parts(
    walls: pd.DataFrame, places: pd.DataFrame, by: str, limit_m: float | None = None
) -> pd.Series:
    """The part of a split that each wall of one type falls in; missing where that is unknown."""
    if by == "storey":
        return walls.storey
    if by in _SIZES:
        is_first = walls[_SIZES[by]].astype("Float64").round(4) <= limit_m
    elif by == "side":
        is_first = _is_outside(walls, places)
    elif by == "ground":
        is_first = places.below_ground
    else:
        is_first = walls.load_bearing
    return is_first.map(dict(zip((True, False), SPLITS[by], strict=True)))


def _is_outside(walls: pd.DataFrame, places: pd.DataFrame) -> pd.Series:
    """Revit sets the flag by type. Where it tells the walls apart, someone has seen to it."""
    seen = (places.exposure >= position.PARTLY_OPEN).astype("boolean")
    seen = seen.mask(places.exposure == position.UNKNOWN)
    if walls.is_external.nunique() > 1:
        return walls.is_external.fillna(seen)
    return seen.fillna(walls.is_external)
