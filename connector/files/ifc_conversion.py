"""Makes a bundle of an IFC file with speckleifc's converters, so it reads as an upload would.

speckleifc's own job meshes every element and prints as it goes. This one takes only what is asked
for, and also keeps walls that are in no storey or that share a GlobalId.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import ifcopenshell.geom
from speckleifc.converter.geometry import transposed
from speckleifc.converter.node import DefinitionManager, MaterialManager
from speckleifc.converter.object import DATA_OBJECT_SPECKLE_TYPE
from speckleifc.ifc_geometry_processing import contexts_for_3d_representations
from speckleifc.ifc_openshell_helpers import get_aggregate_children
from speckleifc.property_extraction import extract_properties
from specklepy.bundle import BundleBuilder, Producer
from specklepy.logging import metrics

from connector.files.ifc_opening import element_ids, walls_of
from connector.speckle.bundle.files import Bundle
from models.errors import BadInput

MOST_THREADS = 8

_MESHING = {
    "weld-vertices": False,
    "permissive-shape-reuse": True,
    "no-wire-intersection-check": True,
    "mesher-linear-deflection": 0.02,  # metres; coarser chords would shorten curved walls
}
# What speckleifc and IfcOpenShell raise where an entity lacks what the schema promises.
_MALFORMED = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)


def convert(ifc: Any, folder: Path, *, only_walls: bool) -> Bundle:
    metrics.disable()
    builder = BundleBuilder(Producer("ifc", ifcopenshell.version), "m", str(folder), "ifc")
    try:
        with builder, redirect_stdout(sys.stderr):
            _add_elements(builder, ifc, only_walls)
            written = [Path(path) for path in builder.build().files]
    except _MALFORMED:
        raise BadInput("The IFC file does not follow its schema. Export it again.") from None
    return Bundle({path.name.partition(".")[2]: path for path in written})


def _add_elements(builder: BundleBuilder, ifc: Any, only_walls: bool) -> None:
    walls = walls_of(ifc)
    elements, parents = _with_parts(walls)
    if not only_walls:
        for element in ifc.by_type("IfcElement"):
            if not (element.is_a("IfcFeatureElement") or element.is_a("IfcVirtualElement")):
                elements.setdefault(element.id(), element)
    ids = element_ids(elements.values())
    objects = {number: builder.get_or_add_object(name) for number, name in ids.items()}
    wall_numbers = {wall.id() for wall in walls}
    for number, element in elements.items():
        objects[number].set_properties(
            _properties(element) if number in wall_numbers else {},
            name=element.Name or ids[number],
            speckle_type=DATA_OBJECT_SPECKLE_TYPE,
            root_scalars=[("ifcType", element.is_a())],
        )
    for part, whole in parents.items():
        objects[whole].add_child(objects[part])
    definitions = DefinitionManager(builder, MaterialManager(builder))
    for shape in _shapes(ifc, list(elements.values())):
        for definition in definitions.definitions_for(shape.geometry):
            objects[shape.id].place(definition, transposed(shape.transformation.matrix), "m")


def _with_parts(walls: Sequence[Any]) -> tuple[dict[int, Any], dict[int, int]]:
    """The walls and what they are made of, and the whole of each part, by entity number."""
    elements = {wall.id(): wall for wall in walls}
    parents: dict[int, int] = {}
    waiting = list(walls)
    while waiting:
        whole = waiting.pop()
        for part in get_aggregate_children(whole):
            parents.setdefault(part.id(), whole.id())
            if part.id() not in elements:
                elements[part.id()] = part
                waiting.append(part)
    return elements, parents


def _properties(wall: Any) -> dict[str, Any]:
    try:
        properties = dict(extract_properties(wall))
    except _MALFORMED:
        # One odd property set costs this wall its properties, and its mesh is still measured.
        properties = {"Attributes": {"ObjectType": wall.ObjectType, "Tag": wall.Tag}}
    return properties | {"Building Storey": _storey(wall)}


def _storey(element: Any) -> str | None:
    seen = set()
    while element is not None and element.id() not in seen:
        if element.is_a("IfcBuildingStorey"):
            return str(element.Name or element.GlobalId)
        seen.add(element.id())
        above = [each.RelatingStructure for each in getattr(element, "ContainedInStructure", ())]
        above += [each.RelatingObject for each in element.Decomposes]
        element = above[0] if above else None
    return None


def _shapes(ifc: Any, elements: list[Any]) -> Iterator[Any]:
    left = {element.id(): element for element in elements if element.Representation}
    # Some exporters put bodies in a plan context, where IfcOpenShell does not look by itself.
    for widened in (False, True):
        if not left:
            return
        settings = ifcopenshell.geom.settings()
        for name, value in _MESHING.items():
            settings.set(name, value)
        if widened and (contexts := contexts_for_3d_representations(ifc)):
            settings.set("context-ids", contexts)
        threads = min(os.cpu_count() or 1, MOST_THREADS)
        shapes = ifcopenshell.geom.iterator(
            settings,
            ifc,
            threads,
            include=list(left.values()),
            geometry_library="hybrid-opencascade-cgal",
        )
        for shape in shapes:
            if left.pop(shape.id, None) is not None:
                yield shape
