"""The flat of the scanning tests as a model, and scans of what was built instead."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from connector.files.las import write_las
from connector.speckle.graph.creating import collection, data_object, mesh, stored_objects
from models.scanning.cloud import thin
from models.walls import wall_table
from tests.samples import add_graph
from tests.scanning.flat import flat, scan, wall

SOUTH, EAST, NORTH, WEST, PARTITION = (f"element-{at}" for at in range(5))
RATES = Path(__file__).with_name("rates.csv")
SCREEN, SHED = "element-7", "element-8"


def modelled():
    """With a screen wall that makes the flat lopsided, and a shed that nobody scans."""
    return flat(wall((6.5, 4), (6.5, 2.6), 0.1), wall((20, 0), (20, 3), 0.2))


def table(shapes, **columns):
    return wall_table({"element_id": one.element_id, **columns} for one in shapes if one.is_wall)


def changed(shapes, removed=(), moved=None):
    return [
        replace(one, vertices=one.vertices + (moved or {}).get(one.element_id, 0))
        for one in shapes
        if one.element_id not in removed
    ]


def as_built():
    return changed(modelled(), [SCREEN], {PARTITION: np.array([0.08, 0, 0])})


def cloud_of(shapes, **options):
    return thin(scan(shapes, **options).chunks())


@cache
def site_cloud():
    return cloud_of(as_built(), preset="survey")


def write_site_scan(path):
    scanner = scan(as_built())
    write_las(path, scanner.stations, scanner.sweeps())
    return path


def publish_flat(team, project=None):
    elements = [
        data_object("Block", one.element_id, {}, [mesh(one.vertices, one.triangles)])
        | {"ifcType": "IfcWall" if one.is_wall else "IfcSlab", "units": "m"}
        for one in modelled()
    ]
    objects = stored_objects(collection("Flat", elements))
    return add_graph(team.sandbox, project or team.project, objects)
