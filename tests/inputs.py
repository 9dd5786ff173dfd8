"""Invented files of any size, as a user would bring them. For the docs' commands and benchmarks."""

from datetime import date, timedelta
from itertools import cycle, islice
from math import atan2, cos, sin
from random import Random
from uuid import UUID

import numpy as np
import pandas as pd

from connector.files.tables import write_table
from connector.sandbox.building import DEMO_RATES
from connector.sandbox.floor_plans import DEPTH, SLAB


def write_schedule(path, building):
    rows = [
        {
            "UniqueId": building.element_id(wall),
            "Type": wall.type.name,
            "Level": wall.level.name,
            "Function": wall.type.function,
            "Structural": "Yes" if wall.type.load_bearing else "No",
            "Width (mm)": wall.type.width,
            "Height (mm)": wall.height,
            "Length (mm)": wall.length,
            "Area (m²)": round(wall.area_m2, 3),
            "Assembly Code": wall.type.authored_code,
        }
        for wall in building.walls
    ]
    write_table(pd.DataFrame(rows), path)


def write_rates(path, items=11, uplift=0):
    """The demo's rates by code, then items for single types.

    They do not say that they are invented, or no outturn could be recorded against them.
    """
    by_code = pd.read_csv(DEMO_RATES, dtype={"code": str}).drop(columns="source").to_dict("records")
    by_code.append(by_code[0] | {"code": "225"})  # which the demo leaves unpriced
    rows = [
        row | {"rate": row["rate"] + uplift, "type": f"Type {at}" if at >= len(by_code) else ""}
        for at, row in enumerate(islice(cycle(by_code), items))
    ]
    write_table(pd.DataFrame(rows), path)


def write_code_list(path, codes=10):
    rows = [
        {"Code": f"W{number:04}", "Title": f"Walls of kind {number}"} for number in range(codes)
    ]
    write_table(pd.DataFrame(rows), path)


def write_abbreviations(path, meaning="precast concrete"):
    write_table(pd.DataFrame([{"Abbreviation": "VBE", "Meaning": meaning}]), path)


def write_projects(path, count=30, seed=0):
    """Finished projects, of which the long ones overran most."""
    random, rows = Random(seed), []
    for number in range(count):
        start = date(2012, 1, 1) + timedelta(days=random.randrange(4000))
        months, estimate = random.randint(6, 24), random.randrange(500, 9000) * 1000
        rows.append(
            {
                "Project": f"Project {number}",
                "Start": str(start),
                "Finish": str(start + timedelta(days=30 * months)),
                "Floor area": round(estimate / random.uniform(1200, 2400)),
                "Estimate": estimate,
                "Actual": round(estimate * 1.005**months * random.gauss(1, 0.04)),
                "Currency": "DKK",
            }
        )
    write_table(pd.DataFrame(rows), path)


def write_ifc(path, building):
    """Walls and slabs as plain boxes. Needs the ifc extra."""
    from ifcopenshell import api, guid

    ifc = api.run("project.create_file")
    api.run("root.create_entity", ifc, ifc_class="IfcProject", name="Invented")
    api.run("unit.assign_unit", ifc)
    context = api.run("context.add_context", ifc, context_type="Model")
    for number, (kind, name, matrix, sizes) in enumerate(_boxes(building)):
        element = ifc.create_entity(kind, GlobalId=guid.compress(UUID(int=number).hex), Name=name)
        element.ObjectType = name
        api.run("geometry.edit_object_placement", ifc, product=element, matrix=matrix)
        sizes = dict(
            zip(("length", "thickness", "height"), np.divide(sizes, 1000).tolist(), strict=True)
        )
        body = api.run("geometry.add_wall_representation", ifc, context=context, **sizes)
        element.Representation = ifc.createIfcProductDefinitionShape(Representations=[body])
    ifc.write(path)


def _boxes(building):
    for wall in building.walls:
        (x0, y0), (x1, y1), width = wall.start, wall.end, wall.type.width or 50
        angle = atan2(y1 - y0, x1 - x0)
        x, y = x0 + sin(angle) * width / 2, y0 - cos(angle) * width / 2
        matrix = _placement(x, y, wall.level.elevation + wall.base_offset, angle)
        yield "IfcWall", wall.type.name, matrix, (wall.length, width, wall.height)
    for slab in building.slabs:
        matrix = _placement(*slab.corner, slab.level.elevation - SLAB, 0)
        yield "IfcSlab", "Slab", matrix, (slab.length, DEPTH, SLAB)


def _placement(x, y, z, angle):
    matrix = np.eye(4)
    matrix[:2, :2] = [[cos(angle), -sin(angle)], [sin(angle), cos(angle)]]
    matrix[:3, 3] = np.divide((x, y, z), 1000)
    return matrix
