"""Walls as each producer writes them, and a project to publish them in."""

import numpy as np

from connector.speckle.client import Speckle
from connector.speckle.graph.creating import collection, mesh, stored_objects
from connector.speckle.projects import get_version
from connector.speckle.source import pull
from tests.samples import add_graph

REVIT_OBJECT = "Objects.Data.DataObject:Objects.Data.RevitObject"
ENGLISH = ("Millimeters", "Square meters", "Cubic meters")
_QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def box(length=5.0, height=3.0, width=0.2, *, x=0.0, y=0.0, z=0.0, turn_deg=0.0):
    corners = [(i, j, k) for k in (0, height) for j in (-width / 2, width / 2) for i in (0, length)]
    cos, sin = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
    vertices = np.array(corners) @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]] + (x, y, z)
    return mesh(vertices, np.array([t for a, b, c, d in _QUADS for t in ((a, b, c), (a, c, d))]))


def moved(x=0.0, y=0.0):
    return [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, 0, 0, 0, 0, 1]


def revit_wall(
    number, length=5.0, height=3.0, *, y=0.0, z=0.0, units=ENGLISH, sizes=(1e-3, 1, 1), **parameters
):
    """A v3 wall. Its parameters have meaningless display names, as in an unknown language."""
    values = {
        "CURVE_ELEM_LENGTH": (length / sizes[0], units[0]),
        "WALL_USER_HEIGHT_PARAM": (height / sizes[0], units[0]),
        "WALL_ATTR_WIDTH_PARAM": (0.2 / sizes[0], units[0]),
        "HOST_AREA_COMPUTED": (length * height / sizes[1], units[1]),
        "HOST_VOLUME_COMPUTED": (length * height * 0.2 / sizes[2], units[2]),
    } | {name: (value, None) for name, value in parameters.items()}
    group = {
        f"P. {index}": {"value": value, "units": unit, "internalDefinitionName": internal}
        for index, (internal, (value, unit)) in enumerate(values.items())
    }
    start, end = ({"x": x * 1000, "y": y * 1000, "z": z * 1000, "units": "mm"} for x in (0, length))
    return {
        "speckle_type": REVIT_OBJECT,
        "applicationId": f"wall-{number}",
        "type": "Block 200",
        "family": "Basic Wall",
        "level": "Ground",
        "units": "mm",
        "location": {"speckle_type": "Objects.Geometry.Line", "start": start, "end": end},
        "displayValue": [box(length, height, y=y, z=z)],
        "properties": {
            "elementId": str(number),
            "builtInCategory": "OST_Walls",
            "Parameters": {"Instance Parameters": {"Gruppe": group}},
        },
    }


def revit_part(category, shape, key=None):
    return {
        "speckle_type": REVIT_OBJECT,
        "applicationId": key,
        "displayValue": [shape],
        "properties": {"builtInCategory": category},
    }


def ifc_element(key, meshes=(), kind="IfcWall", *, quantities=None, sets=None, elements=()):
    """As speckleifc writes it. Quantities are (value, unit) by name."""
    stated = {name: {"value": v, "units": unit} for name, (v, unit) in (quantities or {}).items()}
    return {
        "speckle_type": "Objects.Data.DataObject",
        "applicationId": key,
        "ifcType": kind,
        "name": "Block 200",
        "displayValue": list(meshes),
        "@elements": list(elements),
        "properties": {"Quantities": {"BaseQuantities": stated}, "Property Sets": sets or {}},
    }


def results_for(walls, code="211"):
    return [{"Code": code, "Quantity": round(area, 3)} for area in walls.area_m2.fillna(0)]


class Project:
    def __init__(self, sandbox, cache):
        user = sandbox.add_user("Architect")
        self.sandbox, self.cache = sandbox, cache
        self.id = sandbox.add_project(user, "House")
        self.speckle = Speckle(sandbox.url, user.token)
        self.target = sandbox.add_model(self.id, "enriched/architecture")
        self._sources = []

    def publish(self, *elements, **root_members):
        return self.store(stored_objects(collection("House", elements, **root_members)))

    def store(self, objects):
        return add_graph(self.sandbox, self.id, objects)

    def pull(self, version, cache=None, **options):
        self._sources.append(pull(self.speckle, version, cache or self.cache, **options))
        return self._sources[-1]

    def walls(self, *elements, **root_members):
        return self.pull(self.publish(*elements, **root_members)).walls

    def enrich(self, version, code="211", cache=None):
        source = self.pull(version, cache)
        results = results_for(source.walls, code)
        staged = source.stage(results, {"walls": len(results)}, model_id=self.target, message="Hi")
        enriched = get_version(self.speckle, self.id, staged.publish())
        assert enriched.reference == staged.reference
        return enriched

    def objects(self, version):
        """What a viewer would get: the root and whatever its closure lists."""
        reply = self.speckle.request("GET", f"/objects/{self.id}/{version.reference}")
        return {body["id"]: body for body in reply.json()}

    def close(self):
        for source in self._sources:
            source.close()
        self.speckle.close()
