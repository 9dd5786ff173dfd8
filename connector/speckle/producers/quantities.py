"""Settles a wall's quantities between what it states and what its mesh shows.

A stated quantity wins once its unit is known, or confirmed by the mesh. Anything else is measured.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from connector.speckle.producers.elements import Element, Quantity
from models.measuring import Measurement
from models.units import AREA, FOOT, INCH, LENGTH, SIZE_POWERS, VOLUME

_LENGTH_UNITS = (1.0, 0.001, 0.01, FOOT, INCH)
_UNITS = {power: [unit**power for unit in _LENGTH_UNITS] for power in (LENGTH, AREA, VOLUME)}
_UNITS[VOLUME].append(0.001)  # litres

# Ratios between two figures. Likely units lie at least 2.5 times apart, so only one can fit.
SAME = 1.001
AGREES = 1.02
CONFIRMS_UNIT = 1.25
CONFIRMS_LABEL = 1.05  # closer, since a label that is not known may name an unlikely unit
SAME_UNIT = 2.5
OUT_OF_PROPORTION = 50
# Wall ends are drawn in different ways, so a small difference is no disagreement.
DISAGREES, DISAGREES_M2 = 1.1, 0.5
VOLUME_DISAGREES, VOLUME_DISAGREES_M3 = 1.5, 0.1
LARGEST_SI = 1e7


@dataclass(slots=True)
class Wall:
    element: Element
    is_curtain: bool
    mesh: Measurement | None
    values: dict[str, float] = field(default_factory=dict)  # by column of the wall table
    area_source: str | None = None
    openings_m2: tuple[float, ...] | None = None
    notes: list[str] = field(default_factory=list)

    def stated(self, column: str) -> Sequence[Quantity]:
        return self.element.stated["quantities"].get(column, ())

    def measured(self, column: str) -> float | None:
        if self.mesh is None:
            return None
        if column == "area_m2" and self.is_curtain:
            return self.mesh.outline_m2
        value: float | None = getattr(self.mesh, column)
        return value


def needs_mesh(element: Element, is_curtain: bool) -> bool:
    stated = element.stated
    if "position" not in stated:
        return True
    columns = ["area_m2", "length_m", "height_m"] + ([] if is_curtain else ["width_m", "volume_m3"])
    for column in columns:
        quantities = stated["quantities"].get(column)
        if not quantities or "unknown_unit" in quantities[0]:
            return True
    first, *others = stated["quantities"]["area_m2"]
    length, height = (stated["quantities"][name][0]["value"] for name in ("length_m", "height_m"))
    if apart(first["value"], length * height) > OUT_OF_PROPORTION:
        return True
    return any(apart(first["value"], other["value"]) > AGREES for other in others)


def apart(one: float, other: float) -> float:
    return max(one / other, other / one) if one > 0 and other > 0 else math.inf


def settle(walls: Sequence[Wall]) -> None:
    # In this order, since an area is checked against lengths and a volume against the area.
    for column in ("length_m", "height_m", "width_m", "area_m2", "volume_m3"):
        usual = _usual_units(walls, column)
        for wall in walls:
            _settle(wall, column, usual)
    _share_repeated_areas(walls)
    for wall in walls:
        _settle_gross_area(wall)
        _cross_check(wall)
        _fill_volume(wall)


UsualUnits = dict[tuple[str | None, str, str], float]


def _usual_units(walls: Iterable[Wall], column: str) -> UsualUnits:
    """The unit of each unlabelled property, where most walls of a file confirm the same one."""
    votes: dict[tuple[str | None, str, str], Counter[float]] = defaultdict(Counter)
    for wall in walls:
        for quantity in wall.stated(column):
            if "unknown_unit" in quantity and (unit := _confirmed_unit(wall, column, quantity)):
                votes[_property_key(wall, quantity)][unit] += 1
    winners = {key: (*count.most_common(1)[0], count.total()) for key, count in votes.items()}
    return {key: unit for key, (unit, won, cast) in winners.items() if won > 0.8 * cast}


def _property_key(wall: Wall, quantity: Quantity) -> tuple[str | None, str, str]:
    return wall.element.source_model, quantity["source"], quantity["unknown_unit"]


def _expected(wall: Wall, column: str) -> float | None:
    """Roughly what the quantity should be, by the mesh or by the sizes already settled."""
    factors = {"area_m2": ("length_m", "height_m"), "volume_m3": ("area_m2", "width_m")}.get(column)
    if column != "volume_m3" and (measured := wall.measured(column)):
        return measured
    if factors and all(name in wall.values for name in factors):
        return wall.values[factors[0]] * wall.values[factors[1]]
    return None


def _confirmed_unit(wall: Wall, column: str, quantity: Quantity) -> float | None:
    expected = _expected(wall, column) or 0
    tolerance = CONFIRMS_LABEL if quantity["unknown_unit"] else CONFIRMS_UNIT
    for unit in _UNITS[SIZE_POWERS[column]]:
        if apart(quantity["value"] * unit, expected) <= tolerance:
            return unit
    return None


def _in_si(wall: Wall, column: str, quantity: Quantity, usual: UsualUnits) -> float | None:
    value = quantity["value"]
    if "unknown_unit" not in quantity:
        return None if column == "area_m2" and _is_mislabelled(wall, value) else value
    if unit := usual.get(_property_key(wall, quantity)):
        # A model joined from several files can mix units under one property name.
        strict = column == "area_m2" and wall.mesh is not None
        expected = _expected(wall, column) or value * unit
        if apart(value * unit, expected) <= (SAME_UNIT if strict else OUT_OF_PROPORTION):
            return value * unit
    unit = _confirmed_unit(wall, column, quantity)
    return value * unit if unit else None


def _is_mislabelled(wall: Wall, area: float) -> bool:
    """The mesh can be the one in the wrong unit, so the wall's sizes must be against it too."""
    if not (measured := wall.measured("area_m2")):
        return False
    rectangle = wall.values.get("length_m", 0) * wall.values.get("height_m", 0)
    return min(apart(area, measured), apart(area, rectangle)) > OUT_OF_PROPORTION


def _settle(wall: Wall, column: str, usual: UsualUnits) -> None:
    known = []
    for quantity in wall.stated(column):
        value = _in_si(wall, column, quantity, usual)
        if value and value < LARGEST_SI:
            known.append((value, quantity["source"]))
    if column == "area_m2":
        _settle_area(wall, known)
    elif value := known[0][0] if known else wall.measured(column):
        wall.values[column] = value


def _settle_area(wall: Wall, known: list[tuple[float, str]]) -> None:
    measured = wall.measured("area_m2")
    if len(known) > 1 and any(apart(known[0][0], value) > AGREES for value, _ in known):
        listed = " and ".join(f"{source} {value:.2f} m²" for value, source in known)
        if expected := measured or _area_by_volume(wall):
            known = sorted(known, key=lambda each: apart(each[0], expected))
        wall.notes.append(f"It states different areas: {listed}. {known[0][1]} was used.")
    if known:
        wall.values["area_m2"], wall.area_source = known[0]
        return
    if measured:
        wall.values["area_m2"], wall.area_source = measured, "mesh"
    if doubt := _why_not_stated(wall):
        ending = "the mesh was measured" if measured else "it has no mesh that can be measured"
        wall.notes.append(f"{doubt}, and {ending}.")
    elif not measured:
        wall.notes.append("It states no area, and it has no mesh that can be measured.")


def _area_by_volume(wall: Wall) -> float | None:
    volumes = [each for each in wall.stated("volume_m3") if "unknown_unit" not in each]
    width = wall.values.get("width_m")
    return volumes[0]["value"] / width if volumes and width else None


def _why_not_stated(wall: Wall) -> str | None:
    for quantity in wall.stated("area_m2"):
        label = quantity.get("unknown_unit")
        if label is None:
            return "Its stated area is out of all proportion to it"
        if label:
            return f'Its area is in the unknown unit "{label}"'
        return "Its area has no unit that could be confirmed"
    return None


def _share_repeated_areas(walls: Iterable[Wall]) -> None:
    """Some exporters give each piece of a split wall the quantities of the whole."""
    alike = defaultdict(list)
    for wall in walls:
        stated = wall.element.stated
        if wall.mesh and wall.area_source not in (None, "mesh"):
            whole = stated.get("native_id"), stated.get("type_name")
            alike[whole, round(wall.values["area_m2"], 4)].append(wall)
    for (_, area), pieces in alike.items():
        measured = [piece.measured("area_m2") or 0 for piece in pieces]
        if len(pieces) < 2 or apart(sum(measured), area) > DISAGREES:
            continue
        for piece in pieces:
            piece.values = {
                column: value for column in SIZE_POWERS if (value := piece.measured(column))
            }
            piece.area_source = "mesh"
            piece.notes.append(
                f"It is one of {len(pieces)} pieces that each state the area of the whole wall "
                f"({area:.2f} m²), so the mesh was measured."
            )


def _settle_gross_area(wall: Wall) -> None:
    """Exporters often write the net area as gross, so it is known only where it can be shown."""
    values, mesh = wall.values, wall.mesh
    values.pop("gross_area_m2", None)
    if not (area := values.get("area_m2")):
        return
    stated = [each["value"] for each in wall.stated("gross_area_m2") if "unknown_unit" not in each]
    rectangle = values.get("length_m", 0) * values.get("height_m", 0)
    if wall.is_curtain:
        wall.openings_m2 = ()
    elif mesh and mesh.openings_m2 is not None and not _disagree(area, mesh.area_m2):
        wall.openings_m2 = tuple(mesh.openings_m2)
    elif stated and stated[0] > area * SAME and wall.area_source != "mesh":
        values["gross_area_m2"] = stated[0]
    elif apart(area, rectangle) <= SAME and not (mesh and mesh.openings_m2):
        wall.openings_m2 = ()
    if wall.openings_m2 is not None:
        values["gross_area_m2"] = area + sum(wall.openings_m2)


def _fill_volume(wall: Wall) -> None:
    if "volume_m3" in wall.values or wall.is_curtain:
        return
    if solid := _expected(wall, "volume_m3"):
        wall.values["volume_m3"] = solid
        wall.notes.append("Its volume is area times width, as it has no closed mesh to measure.")


def _disagree(area: float, other: float) -> bool:
    return apart(area, other) > DISAGREES and abs(area - other) > DISAGREES_M2


def _cross_check(wall: Wall) -> None:
    values = wall.values
    if not (area := values.get("area_m2")):
        return
    if (measured := wall.measured("area_m2")) and _disagree(area, measured):
        wall.notes.append(f"It states {area:.2f} m², but its mesh measures {measured:.2f} m².")
    width, volume = values.get("width_m"), values.get("volume_m3")
    if wall.is_curtain or not (width and volume and wall.stated("volume_m3")):
        return
    solid = area * width
    if apart(volume, solid) > VOLUME_DISAGREES and abs(volume - solid) > VOLUME_DISAGREES_M3:
        wall.notes.append(f"Its volume is {volume:.2f} m³, but area times width is {solid:.2f} m³.")
