"""The generated building as a bundle, written by specklepy's own builder."""

from pathlib import Path

from specklepy.bundle.builder import BundleBuilder, BundleObject
from specklepy.bundle.envelope_writer import Producer
from specklepy.bundle.spec import Level
from specklepy.logging import metrics
from specklepy.objects.geometry import Mesh

from connector.sandbox import revit
from connector.sandbox.building import Building


def write_bundle(building: Building, folder: Path, name: str) -> int:
    """Write the files `name.*.parquet`, and return the number of objects."""
    metrics.disable()
    builder = BundleBuilder(Producer("revit", "2025"), revit.UNITS, str(folder), name)
    for element in revit.elements(building):
        added = _add(builder, element)
        path = [element.level.name, element.category, element.type]
        added.collection = builder.get_or_add_container_path(path)
    return int(builder.build().object_count)


def _add(builder: BundleBuilder, element: revit.Element) -> BundleObject:
    added = builder.get_or_add_object(element.id).set_properties(
        element.properties,
        name=element.name,
        speckle_type=revit.SPECKLE_TYPE,
        source_type=element.type,
        type_key=f"{element.family}: {element.type}",
        root_scalars=[("category", element.category), ("family", element.family)],
    )
    level = element.level
    added.level = builder.get_or_add_level(level.name, Level(level.elevation, level.name))
    if element.mesh:
        added.add_geometry(Mesh(**element.mesh._asdict(), units=revit.UNITS))
    for part in element.parts:
        added.add_child(_add(builder, part))
    return added
