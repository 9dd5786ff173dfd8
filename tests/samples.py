"""Puts the real Speckle samples, which are kept beside the project, into a sandbox."""

import gzip
from datetime import datetime

import orjson

from connector.speckle.projects import Version
from tests.needs import shared

GRAPHS = {
    "duplex-speckleifc": "duplex-speckleifc-3.2.8.json.gz",
    "duplex-web-ifc": "duplex-web-ifc.json.gz",
    "gymzaal-speckleifc": "gymzaal-speckleifc-3.2.8.json.gz",
    "revit-v2-wall": "revit-v2-wall.json",
    "revit-v2-floor": "revit-v2-floor.json",
    "revit-v3-early-wall": "revit-v3-early-wall.json",
}
BUNDLES = ("duplex-bundle", "gymzaal-bundle")
BUILDINGS = ("duplex-speckleifc", "duplex-web-ifc", "gymzaal-speckleifc", *BUNDLES)


def graph_objects(name):
    """A graph sample's stored objects, root first."""
    path = shared(f"speckle/{GRAPHS[name]}")
    content = path.read_bytes()
    return orjson.loads(gzip.decompress(content) if path.suffix == ".gz" else content)


def bundle_files(name):
    """A bundle sample's files by suffix, such as `eav.paths.parquet`."""
    paths = shared(f"speckle/{name}").iterdir()
    return {path.name.partition(".")[2]: path.read_bytes() for path in paths}


def add_graph(sandbox, project_id, objects, model="architecture"):
    """Publish stored objects, root first, and return the version as Wythe's client reads it."""
    sandbox.add_objects(project_id, objects)
    return _publish(sandbox, project_id, model, objects[0]["id"])


def add_bundle(sandbox, project_id, files, model="architecture"):
    return _publish(sandbox, project_id, model, files)


def add_sample(sandbox, project_id, name, model=None):
    """Publish one of `GRAPHS` or `BUNDLES`, by default to a model of the sample's name."""
    if name in BUNDLES:
        return add_bundle(sandbox, project_id, bundle_files(name), model or name)
    return add_graph(sandbox, project_id, graph_objects(name), model or name)


def _publish(sandbox, project_id, model_name, content):
    model_id = sandbox.add_model(project_id, model_name)
    version_id = sandbox.add_version(project_id, model_id, content)
    made = sandbox.state.projects[project_id].versions[version_id]
    created_at = datetime.fromisoformat(made.created_at)
    return Version(
        project_id, model_id, made.model.name, version_id, made.referenced_object, created_at
    )
