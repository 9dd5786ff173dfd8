"""What the OpenAPI schema says beyond the routes themselves."""

from typing import Any

from fastapi import FastAPI

from api.examples import Json, example

DESCRIPTION = """\
**Authentication.** Send your own Speckle token as `Authorization: Bearer TOKEN`. In a project you
may do what your role in Speckle allows: reviewers read, contributors decide, import and train, and
owners manage watches and delete. To someone who is not a member, a project answers 404.

**Errors** all have one shape, `{"error": {"code": "not_found", "message": "..."}}`. The code is for
programs and the message for people. With 429 and 503, `Retry-After` says when to try again.

**Files** are uploaded once, to `/api/v1/projects/{project}/files`. Other calls take the `file_id`.

**Jobs.** A call that takes time answers 202 with a job. Ask `/api/v1/jobs/{job_id}` until its
`state` is neither `queued` nor `running`, and then read its `result` or its `message`.

**Long lists** take `limit` and `offset`, and answer with `items` and their `total`. Codes are
always text, and so are an estimate's amounts. What is unknown is `null`, never zero."""

TAGS = {
    "Watches": "A watched model is classified and priced on every new version.",
    "Jobs": "One version's enrichment, and everything else that takes time.",
    "Estimates": "What a job found: quantities, codes and costs, and why they changed.",
    "Review": "Decisions on wall types, and the way back to the authoring tool.",
    "Files": "Uploads, and the files that jobs write.",
    "Rate books": "A project's prices, in numbered versions of which one is in use.",
    "Classifiers": "Inspecting coded walls, training on them, and predicting.",
    "Data sets": "Walls that are kept to train on.",
    "Code lists": "An office's own codes and abbreviations.",
    "Forecasts": "Histories of finished projects, and the forecasters that learn from them.",
    "Scans": "Walls in point clouds, and models checked against them.",
    "Webhooks": "For Speckle to call. Wythe registers the hook when a watch starts.",
    "Operations": "For load balancers and monitors. They need no token.",
}
PARAMETERS = {
    "name": "The name that it was stored under.",
    "number": "The version's number.",
    "job_id": "The job's id.",
    "watch_id": "The watch's id.",
    "file_id": "The id of an upload, or of a file that a job wrote.",
    "estimate_id": "The id of the job that made the estimate.",
    "model_id": "A Speckle model's id.",
    "system": "A built-in code system, or one of the project's code lists.",
    "limit": "The size of a page.",
    "offset": "How many items to pass over.",
}
_BYTES = {"schema": {"type": "string", "format": "binary"}}


def document(app: FastAPI) -> None:
    """The schema is still made only when it is first asked for."""
    plain = app.openapi

    def openapi() -> dict[str, Any]:
        schema = plain()
        if "tags" not in schema:
            _complete(schema)
        return schema

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(schema: Json) -> None:
    shapes = schema["components"]["schemas"]
    for operations in schema["paths"].values():
        for operation in operations.values():
            operation["summary"] = operation["summary"].capitalize().replace("ifc", "IFC")
            for parameter in operation.get("parameters", ()):
                _complete_parameter(parameter, shapes)
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                body["example"] = example(body["schema"], shapes)
            for status, response in operation["responses"].items():
                _complete_response(status, response, shapes)
    schema["info"]["description"] = DESCRIPTION
    schema["tags"] = [{"name": name, "description": words} for name, words in TAGS.items()]


def _complete_parameter(parameter: Json, shapes: Json) -> None:
    name = parameter["name"]
    if name in PARAMETERS:
        parameter.setdefault("description", PARAMETERS[name])
    if parameter.get("required"):
        parameter["example"] = example(parameter["schema"], shapes, name)


def _complete_response(status: str, response: Json, shapes: Json) -> None:
    content = response.get("content", {})
    answer = content.get("application/json", {})
    if answer.get("schema"):
        answer["example"] = example(answer["schema"], shapes, is_answer=True)
    elif status == "200":  # a route without a model for its answer sends a file
        kinds = [kind for kind in content if kind != "application/json"]
        response["content"] = dict.fromkeys(kinds or ["application/octet-stream"], _BYTES)
