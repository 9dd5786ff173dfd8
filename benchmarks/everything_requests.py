"""The API calls and pages that benchmarks.everything times.

Every GET is found from the application. Only what it needs beyond the usual ids stands here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fastapi.routing import APIRoute, iter_route_contexts

from api.app import create_app
from benchmarks.everything_scene import Scene
from service.registry import Kind

API, PAGE = "/api/v1/projects/{project}", "/projects/{project}"
MODEL, REVIEW = PAGE + "/models/{model_id}", API + "/estimates/{estimate_id}/review"
WALLS, PROJECTS = {"file_ids": ["{walls}"]}, {"file_id": "{projects}"}
NEW, CLOUD = {"name": "{name}"}, {"file_id": "{cloud}"}
SEEN = {"type_name": "{type_name}", "step": "{step}"}
TICKED = {"only": '["{type_name}", {step}, "213"]'}


@dataclass
class Request:
    """`body` is JSON for the API, and a form for a page. `uploads` gives files by field."""

    method: str
    route: str
    body: dict | None = None
    before: Callable[[Scene], dict] | None = None
    query: str = ""
    uploads: dict = field(default_factory=dict)
    ids: dict = field(default_factory=dict)
    remark: str = ""

    @property
    def name(self):
        path = self.route.replace(PAGE, "/…") + (self.query and f"?{self.query}")
        return f"{self.method} {path} {self.remark}".strip()

    def build(self, http, values):
        values = values | _filled(self.ids, values) | {"estimate_id": values["estimate"]}
        is_of_estimate = self.method == "GET" and self.route.startswith(MODEL)
        query = [self.query, "estimate={estimate}" if is_of_estimate else ""]
        url = _filled(f"{self.route}?{'&'.join(filter(None, query))}", values)
        options = {"files": {key: (to, Path(to).read_bytes()) for key, to in self.uploads.items()}}
        if self.route.startswith("/api/v1"):
            options["json"] = _filled(self.body, values)
        elif self.method == "POST":
            options["data"] = _filled(self.body or {}, values) | {"proof": values["proof"]}
        return http.build_request(self.method, url, **options)


def _filled(template, values):
    if isinstance(template, dict):
        return {key: _filled(inner, values) for key, inner in template.items()}
    if isinstance(template, list):
        return [_filled(inner, values) for inner in template]
    return template.format_map(values) if isinstance(template, str) else template


get, post = partial(Request, "GET"), partial(Request, "POST")
SPECIAL_READS = [
    get(API + "/decisions", query="system=bim7aa"),
    *(get(API + "/estimates/{estimate}/export", query=f"format={to}") for to in ("xlsx", "ttl")),
    get(MODEL + "/export", query="format=csv"),
    *(get(MODEL + "/plan", query=query) for query in ("", "by=cost")),
    *(get(MODEL + "/walls", query=query) for query in ("", "page=5", "search=gips")),
    get(MODEL + "/review/type", query="name={type_name}"),
    get(PAGE + "/forecasts/jobs/{job_id}", ids={"job_id": "{forecaster_job}"}),
    get(PAGE + "/forecasts/uploads/{file_id}", ids=PROJECTS),
    get(PAGE + "/forecasts/forecasters/{name}/tables/{file_id}", ids=PROJECTS),
    get(PAGE + "/forecasts/forecasters/{name}/tables/{file_id}/export", ids=PROJECTS),
    get(PAGE + "/rate-books/uploads/{file_id}", ids={"file_id": "{rates}"}),
    get(PAGE + "/scans/new", query="file={cloud}"),
    get(PAGE + "/scans/jobs/{job_id}", ids={"job_id": "{scan_job}"}),
    get(PAGE + "/scans/jobs/{job_id}/export", ids={"job_id": "{scan_job}"}),
    get(PAGE + "/training/jobs/{job_id}", ids={"job_id": "{training_job}"}),
]
AFTER_A_DECISION = [
    get(route, before=Scene.decision, query=query, remark="after a decision")
    for route, query in (
        (REVIEW, ""),
        (MODEL, ""),
        (MODEL + "/review", ""),
        (MODEL + "/review/type", "name={type_name}"),
        (MODEL + "/handback", ""),
    )
]
API_WRITES = [
    post(REVIEW, {"decisions": [SEEN | {"action": "accept"}]}, Scene.last_step),
    post(REVIEW + "/undo", {"types": [SEEN]}, Scene.decision),
    post(API + "/estimates/{estimate_id}/coded-ifc", {"file_id": "{building}"}),
    post(API + "/files", uploads={"file": "walls.csv"}),
    Request("DELETE", API + "/files/{file_id}", before=Scene.spare_file),
    Request("PUT", API + "/abbreviations", {"VBE": "precast concrete"}),
    post(API + "/rate-books/preview", {"file_id": "{rates}"}),
    post(API + "/rate-books", NEW | {"file_id": "{rates}"}, Scene.new_name),
    post(API + "/code-lists", NEW | {"file_id": "{codes}"}, Scene.new_name),
    post(API + "/data-sets", NEW | WALLS, Scene.new_name),
    post(API + "/inspect", WALLS),
    post(API + "/inspect/heat-map", WALLS),
    post(API + "/predictions", {"file_id": "{walls}"}),
    post(API + "/classifiers", NEW | WALLS, Scene.new_name),
    post(API + "/classifiers/retrain", NEW | WALLS, partial(Scene.spare, kind=Kind.CLASSIFIER)),
    post(API + "/classifiers/{name}/compare", {"first": 1, "second": 2}),
    post(API + "/classifiers/{name}/versions/{number}/preview", WALLS),
    post(API + "/histories", NEW | PROJECTS, Scene.new_name),
    *(
        post(f"{API}/histories/{to}", PROJECTS)
        for to in ("preview", "regression", "regression/plot")
    ),
    post(
        API + "/histories/{name}/projects",
        {"estimate_id": "{estimate}", "actual": 1e6},
        Scene.new_name,
    ),
    post(API + "/forecasters", NEW | PROJECTS, Scene.new_name),
    post(API + "/forecasters/{name}/forecasts", PROJECTS),
    post(API + "/forecasters/{name}/forecasts/workbook", PROJECTS),
    post(API + "/scans/walls", CLOUD),
    post(API + "/scans/checks", CLOUD | {"url": "{scanned_url}", "dry_run": True}),
    post(API + "/scans/simulations", {"url": "{scanned_url}"}),
    post("/api/v1/jobs", {"url": "{url}"}, Scene.new_model),
    post("/api/v1/jobs/{job_id}/retry", before=Scene.cancelled_job),
    post("/api/v1/jobs/{job_id}/cancel", before=Scene.waiting_job),
    post("/api/v1/watches", {"url": "{url}"}, Scene.new_model),
    Request("PATCH", "/api/v1/watches/{watch_id}", {"rates": "office"}, Scene.new_watch),
    Request("DELETE", "/api/v1/watches/{watch_id}", before=Scene.new_watch),
]
KEPT = {"data_sets": "office"}
PAGE_WRITES = [
    post(MODEL + "/review/{action}", TICKED, Scene.last_step, ids={"action": "accept"}),
    post(MODEL + "/review/undo", TICKED, Scene.decision),
    post(MODEL + "/coded-ifc", uploads={"file": "building.ifc"}),
    post(MODEL + "/trial"),
    post(MODEL + "/watch", before=Scene.new_model),
    *(post(f"{MODEL}/{to}", before=Scene.new_watch) for to in ("settings", "baseline", "stop")),
    post(MODEL + "/webhook"),
    post(PAGE + "/jobs/{job_id}/retry", before=Scene.cancelled_job),
    post(PAGE + "/jobs/{job_id}/cancel", before=Scene.waiting_job),
    post(PAGE + "/rate-books", uploads={"file": "rates.csv"}),
    post(PAGE + "/rate-books/uploads/{file_id}/check", ids={"file_id": "{rates}"}),
    post(
        PAGE + "/rate-books/uploads/{file_id}/import",
        NEW,
        Scene.new_name,
        ids={"file_id": "{rates}"},
    ),
    post(PAGE + "/code-lists", NEW, Scene.new_name, uploads={"file": "codes.csv"}),
    post(PAGE + "/code-lists/abbreviations", {"short": "LV", "meaning": "plasterboard"}),
    post(PAGE + "/training/walls", uploads={"files": "walls.csv"}),
    post(PAGE + "/training/walls/{name}/train", {"classifier": "another"}),
    post(PAGE + "/training/predict", uploads={"file": "walls.csv"}),
    post(PAGE + "/classifiers/{name}/retrain", KEPT, partial(Scene.spare, kind=Kind.CLASSIFIER)),
    post(PAGE + "/classifiers/{name}/compare", {"first": 1, "second": 2}),
    post(PAGE + "/classifiers/{name}/preview", KEPT | {"number": 2}),
    post(PAGE + "/forecasts/uploads", uploads={"file": "projects.csv"}),
    post(PAGE + "/forecasts/uploads/{file_id}/check", ids=PROJECTS),
    post(PAGE + "/forecasts/uploads/{file_id}/import", NEW, Scene.new_name, ids=PROJECTS),
    post(PAGE + "/forecasts/histories/{name}/train", {"forecaster": "another"}),
    post(PAGE + "/forecasts/forecasters/{name}/tables", uploads={"file": "projects.csv"}),
    post(
        PAGE + "/forecasts/outturns",
        {"history": "{name}", "estimate_id": "{estimate}", "actual": "1000000"},
        Scene.new_name,
    ),
    post(PAGE + "/scans/upload", uploads={"cloud": "cloud.laz"}),
    post(PAGE + "/scans/walls", CLOUD),
    post(PAGE + "/scans/checks", CLOUD | {"model": "{scanned_model}"}),
    post(PAGE + "/scans/simulations", {"model": "{scanned_model}", "preset": "rough"}),
]
SIGNING_IN = [post("/sign-in", {"token": "{token}"}), post("/sign-out")]
# Where the API and the pages keep the versions of each kind.
SHELVES = {
    Kind.CLASSIFIER: ("classifiers", "classifiers"),
    Kind.CODE_LIST: ("code-lists", "code-lists"),
    Kind.ABBREVIATIONS: (None, "code-lists/abbreviations"),
    Kind.DATA_SET: ("data-sets", "training/walls"),
    Kind.FORECASTER: ("forecasters", "forecasts/forecasters"),
    Kind.HISTORY: ("histories", "forecasts/histories"),
    Kind.RATE_BOOK: ("rate-books", "rate-books"),
}
# These two exist only where Wythe is registered as an app.
NEED_AN_APP = ("/sign-in/speckle", "/auth/callback")


def all_routes(service):
    return [
        (method, route.path)
        for route in iter_route_contexts(create_app(service).routes)
        if isinstance(route.original_route, APIRoute)
        for method in route.methods
    ]


def all_requests(routes):
    """Reads come first, while no decision has been made."""
    left_out = {*NEED_AN_APP, *(one.route for one in SPECIAL_READS)}
    reads = [get(path) for method, path in routes if method == "GET" and path not in left_out]
    writes = [*API_WRITES, *PAGE_WRITES, *_on_versions(), *SIGNING_IN]
    return [get("/openapi.json"), *reads, *SPECIAL_READS, *AFTER_A_DECISION, *writes]


def _on_versions():
    lent = {"to_project": "{other_project}"}
    for kind, (api, pages) in SHELVES.items():
        spare = partial(Scene.spare, kind=kind)
        forms = {"promote": {"number": 1}, "rollback": {"number": 2}, "lend": lent, "delete": {}}
        for action, form in forms.items():
            yield post(f"{PAGE}/{pages}/{{name}}/{action}", form, spare)
        if api:
            route = f"{API}/{api}/{{name}}"
            yield post(route + "/versions/{number}/promote", before=spare, ids={"number": 1})
            yield post(route + "/rollback", before=spare)
            yield post(route + "/lend", lent, spare)
            yield Request("DELETE", route, before=spare)
