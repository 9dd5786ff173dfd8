"""Whole examples of requests and answers, put together from the examples of their fields."""

from typing import Any

Json = dict[str, Any]

_JOB, _MODEL, _FILE = "5c1f0e7a93b2", "4d8643094b", "9d04b7c2e61a"
# For the names that mean the same wherever they stand.
BY_NAME: Json = {
    **dict.fromkeys(("id", "job_id", "estimate", "estimate_id"), _JOB),
    **dict.fromkeys(("project", "project_id"), "1e54c0b8fd"),
    **dict.fromkeys(("created_by", "requested_by", "decided_by"), "BIM manager"),
    **dict.fromkeys(("code", "runner_up"), "213"),
    "model_id": _MODEL,
    "model_name": "architecture",
    "file_id": _FILE,
    "watch_id": "a81c44f0d27e",
    "source_version_id": "f3b0c59a17",
    "version_id": "07e2d4b6c8",
    "url": f"https://speckle.example/projects/1e54c0b8fd/models/{_MODEL}",
    "name": "office",
    "system": "bim7aa",
    "currency": "EUR",
    "unit": "m2",
    "type_name": "Ydervæg tegl 408",
}
_BY_FORMAT = {"date-time": "2026-03-02T09:15:00Z", "date": "2026-03-02"}
_BY_TYPE = {"integer": 1, "number": 1.0, "boolean": False}


def resolved(about: Json, shapes: Json) -> Json:
    """Without the reference or the `or null` round it."""
    if "$ref" in about:
        return resolved(shapes[about["$ref"].rpartition("/")[2]], shapes)
    return resolved(about["anyOf"][0], shapes) if "anyOf" in about else about


def example(about: Json, shapes: Json, name: str = "", *, is_answer: bool = False) -> Any:
    """A request has the fields that are required or have an example. An answer has them all."""
    shape = resolved(about, shapes)
    for given in (about.get("examples"), shape.get("examples"), shape.get("enum")):
        if given:
            return given[0]
    if "properties" in shape:
        return {
            field: example(inner, shapes, field, is_answer=is_answer)
            for field, inner in shape["properties"].items()
            if is_answer or "examples" in inner or field in shape.get("required", ())
        }
    if shape.get("type") == "string" and (known := BY_NAME.get(name)):
        return known
    if "default" in about:
        return about["default"]
    if "items" in shape:
        return [example(shape["items"], shapes, is_answer=is_answer)]
    if shape.get("type") == "string":
        if is_answer and {"type": "null"} in about.get("anyOf", ()) and "format" not in shape:
            return None
        return _BY_FORMAT.get(shape.get("format", ""), "12.5" if "pattern" in shape else "…")
    return _BY_TYPE.get(shape.get("type", ""), {})
