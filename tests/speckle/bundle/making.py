"""Bundles written by specklepy's builder, and ways to look into and change their tables."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from specklepy.bundle import BundleBuilder, Producer
from specklepy.objects.geometry import Mesh

from tests.samples import add_bundle

EAV, PATHS = "eav.eav.parquet", "eav.paths.parquet"
NODES, RELATIONS = "envelope.nodes.parquet", "envelope.relations.parquet"
_QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def box(length=5000.0, height=3000.0, y=0.0, units="mm"):
    corners = [(i, j, k) for k in (0.0, height) for j in (y, y + 200.0) for i in (0.0, length)]
    faces = [number for quad in _QUADS for number in (4, *quad)]
    return Mesh(vertices=[n for corner in corners for n in corner], faces=faces, units=units)


def moved(x=0.0, y=0.0):
    return [1.0, 0, 0, x, 0, 1, 0, y, 0, 0, 1, 0, 0, 0, 0, 1]


def element(builder, name, kind="IfcWall"):
    added = builder.get_or_add_object(name)
    return added.set_properties({}, name="Block", root_scalars=[("ifcType", kind)])


def built(fill):
    """The files, by suffix, of the bundle that `fill` puts into a builder."""
    with tempfile.TemporaryDirectory() as folder:
        builder = BundleBuilder(Producer("test", "1"), "mm", folder, "test")
        fill(builder)
        paths = map(Path, builder.build().files)
        return {path.name.partition(".")[2]: path.read_bytes() for path in paths}


def two_walls(builder):
    element(builder, "north").add_geometry(box())
    element(builder, "south").add_geometry(box(4000.0, y=6000.0))
    element(builder, "door", "IfcDoor").add_geometry(box(900.0, 2100.0))


def table(files, name):
    return pq.read_table(pa.BufferReader(files[name]))


def saved(content, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(content, sink, **options)
    return sink.getvalue().to_pybytes()


def publish(project, files):
    return add_bundle(project.sandbox, project.id, files)


def pulled(project, fill):
    return project.pull(publish(project, built(fill)))


def stored(project, version):
    files = project.sandbox.state.projects[project.id].versions[version.id].files
    return {name.partition(".")[2]: files[name] for name in files if ".viewer." not in name}
