"""Every route of the application, found from the application, with a request that it would take."""

import inspect
import re
from dataclasses import dataclass
from functools import cache

from fastapi.routing import APIRoute, iter_route_contexts

from api.app import create_app
from api.examples import BY_NAME
from tests.api.projects import NAME, schedule

# What a route can be asked to look at. Each is tried in the address's query and in the body.
REFERENCES = {
    "url": ("url", "cloud_url", "urls"),
    "project": ("project", "to_project", "projects"),
    "model_id": ("model", "model_id"),
    "watch_id": ("watch",),
    "estimate_id": ("estimate", "estimate_id", "since", "baseline"),
    "file_id": (
        "file_id",
        "file_ids",
        "rules",
        "rules_file_id",
        "ifc_file_id",
        "stations_file_id",
        "file",
        "stations",
    ),
}
# A request with both of these would be refused before either was looked at.
INSTEAD_OF = {"cloud_url": "file_id", "ifc_file_id": "url", "file_id": "values"}
FORM = {
    **dict.fromkeys(("name", "classifier", "forecaster", "history", "rates"), NAME),
    **{"number": 1, "first": 1, "second": 2, "actual": "120000", "recipe": "auto"},
    **{"short": "VBE", "meaning": "precast concrete", "system": "bim7aa", "preset": "rough"},
}


@dataclass(frozen=True, repr=False)
class Route:
    method: str
    path: str
    operation: dict | None  # from the schema, which has no pages
    shape: dict  # of the JSON body
    takes: set  # the names of its parameters and fields

    def __repr__(self):
        return f"{self.method} {self.path}"

    @property
    def is_api(self):
        return self.path.startswith("/api/v1")

    @property
    def removes(self):
        return self.method == "DELETE" or self.path.endswith(("/delete", "/stop", "/sign-out"))

    def address(self, ids):
        known = ids | {"estimate": ids["estimate_id"], "name": NAME, "action": "accept"}
        return re.sub(r"\{(\w+)\}", lambda part: known.get(part[1], "1"), self.path)

    def request(self, ids, proof, **extra):
        """Keywords for httpx. `extra` goes wherever the route could read it."""
        query = {"system": "bim7aa"} if self.path.endswith("/decisions") else {}
        query |= {"file": ids["file_id"]} if "file" in self.takes else {}
        options = {"params": query | extra}
        content = (self.operation or {}).get("requestBody", {}).get("content", {})
        upload = ("walls.csv", schedule("Uploaded").encode())
        if "application/json" in content:
            body = _with_ids(content["application/json"]["example"], ids)
            for name, value in extra.items():
                if about := self.shape.get("properties", {}).get(name):
                    body.pop(INSTEAD_OF.get(name), None)
                    body[name] = [value] if about.get("type") == "array" else value
            options["json"] = body
        elif content:
            options["files"] = {"file": upload}
        elif self.method == "POST" and not self.is_api:
            named = ids | {"to_project": ids["project"], "model": ids["model_id"]}
            options["data"] = FORM | named | extra | {"proof": proof}
            options["files"] = {"file": upload, "files": upload}
        return options


def all_routes(service):
    """Those that remove something come last."""
    app = create_app(service)
    schema, routes = app.openapi(), []
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, APIRoute):
            assert (route.path or route.original_route.path) in ("/openapi.json", "/static")
            continue
        for method in route.methods:
            operation = schema["paths"].get(route.path, {}).get(method.lower())
            shape = _body_shape(schema, operation)
            takes = {*shape.get("properties", ()), *_names(route.dependant)}
            routes.append(Route(method, route.path, operation, shape, takes))
    return sorted(routes, key=lambda route: (route.removes, route.method != "GET"))


def _names(dependant):
    """A page may read its form by hand, so any word that its module quotes counts too."""
    yield from (field.alias for field in dependant.query_params + dependant.body_params)
    yield from _quoted(inspect.getmodule(dependant.call))
    for inner in dependant.dependencies:
        yield from _names(inner)


@cache
def _quoted(module):
    is_page = module and module.__name__.startswith("api.pages")
    return re.findall(r'"(\w+)"', inspect.getsource(module)) if is_page else []


def _body_shape(schema, operation):
    content = (operation or {}).get("requestBody", {}).get("content", {})
    name = re.search(r"schemas/([\w-]+)", str(content.get("application/json", {}).get("schema")))
    return schema["components"]["schemas"][name[1]] if name else {}


def _with_ids(example, ids):
    """The schema's own example, about this project."""
    if isinstance(example, list):
        return [_with_ids(item, ids) for item in example]
    if isinstance(example, dict):
        own = ids | {"to_project": ids["project"], "name": NAME}
        return {name: own.get(name) or _with_ids(value, ids) for name, value in example.items()}
    return ids["file_id"] if example == BY_NAME["file_id"] else example
