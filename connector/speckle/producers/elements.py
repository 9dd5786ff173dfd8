"""The records that the graph and the bundle reader both make, whatever the producer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from models.measuring import Measurement


class Property(NamedTuple):
    path: str  # dotted, as in a bundle; only ever matched, so dots in names do no harm
    value: str | float | bool
    unit: str | None = None
    internal: str | None = None  # Revit's name for it, the same in every language


class Quantity(TypedDict, total=False):
    value: float  # in SI, unless there is an `unknown_unit`
    source: str  # the property's name
    unknown_unit: str  # the label that was not understood; empty where there was none


class Stated(TypedDict, total=False):
    """What one element says about itself. It is cached as JSON."""

    category: str
    producer: str  # only walls have one
    is_curtain: bool
    native_id: str  # the id within one file of the authoring tool
    host_id: str
    source_model: str
    type_name: str
    family: str
    storey: str
    materials: list[str]
    layer_thicknesses_m: list[float]
    function: str
    is_external: bool
    load_bearing: bool
    authored_code: str
    out_of_scope: str
    renovation: str  # Archicad's status, which means nothing until someone has set it
    design_option: str
    quantities: dict[str, list[Quantity]]  # by column of the wall table, the most trusted first
    position: list[float]  # x_m, y_m, angle_deg and base_z_m of a straight base line


@dataclass(slots=True, eq=False)
class Element:
    """A placed wall, or a part of one."""

    key: int  # the reader's own handle
    object_id: str
    element_id: str | None
    stated: Stated
    has_geometry: bool
    parent: int | None = None
    storey: str | None = None
    source_model: str | None = None


class Body(NamedTuple):
    """Elements whose meshes are measured as one wall."""

    keys: tuple[int, ...]
    width_m: float | None  # as stated; it tells a wall that is thicker than long


Measure = Callable[[list[Body]], Iterable[Measurement | None]]
