"""The OpenAPI schema, arranged for reading."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup, escape

from api.examples import Json, resolved


@dataclass(frozen=True)
class Field:
    name: str
    type: Markup
    required: bool
    meaning: Markup


@dataclass(frozen=True)
class Call:
    id: str
    method: str
    path: str
    summary: str
    meaning: Markup
    parameters: list[Field]
    body: list[Field]
    command: str
    status: str
    answer: Markup
    example: str | None


@dataclass(frozen=True)
class Section:
    title: str
    meaning: Markup
    calls: list[Call]

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")


@dataclass(frozen=True)
class Reference:
    version: str
    introduction: list[Markup]
    sections: list[Section]
    shapes: dict[str, list[Field]]


def arrange(schema: Json) -> Reference:
    shapes = schema["components"]["schemas"]
    sections = [
        Section(tag["name"], _prose(tag["description"]), list(_calls(schema, tag["name"])))
        for tag in schema["tags"]
    ]
    return Reference(
        schema["info"]["version"],
        [_prose(paragraph) for paragraph in schema["info"]["description"].split("\n\n")],
        sections,
        {
            name: _fields(shape, shapes)
            for name, shape in shapes.items()
            if "properties" in shape and not name.startswith("Body_")
        },
    )


def _calls(schema: Json, tag: str) -> Iterator[Call]:
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            if tag in operation["tags"]:
                yield _call(method.upper(), path, operation, schema["components"]["schemas"])


def _call(method: str, path: str, operation: Json, shapes: Json) -> Call:
    _, body = _content(operation.get("requestBody", {}))
    status = min(operation["responses"])
    media_type, answer = _content(operation["responses"][status])
    is_json = media_type == "application/json"
    parameters = [
        _field(one["name"], one["schema"] | one, one.get("required", False), shapes)
        for one in operation.get("parameters", ())
    ]
    return Call(
        id=operation["operationId"],
        method=method,
        path=path,
        summary=operation["summary"],
        meaning=_prose(operation.get("description", "")),
        parameters=parameters,
        body=_fields(resolved(body["schema"], shapes), shapes) if body else [],
        command=_command(method, path, operation),
        status=status,
        answer=_type(answer["schema"], shapes) if is_json else escape(media_type or "no content"),
        example=json.dumps(answer["example"], indent=2, ensure_ascii=False) if is_json else None,
    )


def _command(method: str, path: str, operation: Json) -> str:
    needed = [one for one in operation.get("parameters", ()) if one.get("required")]
    address = path.format_map({one["name"]: one["example"] for one in needed})
    query = "&".join(f"{one['name']}={one['example']}" for one in needed if one["in"] == "query")
    verb = "" if method == "GET" else f"-X {method} "
    lines = [f'curl {verb}"$WYTHE{address}{"?" if query else ""}{query}"']
    if "security" in operation:
        lines.append('-H "Authorization: Bearer $TOKEN"')
    media_type, body = _content(operation.get("requestBody", {}))
    if media_type == "application/json":
        lines.append(f"--json '{json.dumps(body['example'], ensure_ascii=False)}'")
    elif media_type:
        lines.append("-F file=@walls.xlsx")
    return " \\\n  ".join(lines)


def _content(message: Json) -> tuple[str, Json]:
    return next(iter(message.get("content", {}).items()), ("", {}))


def _fields(shape: Json, shapes: Json) -> list[Field]:
    fields = [
        _field(name, about, name in shape.get("required", ()), shapes)
        for name, about in shape.get("properties", {}).items()
    ]
    return sorted(fields, key=lambda field: not field.required)


def _field(name: str, about: Json, required: bool, shapes: Json) -> Field:
    meaning = about.get("description", "")
    default = about.get("default")
    if isinstance(default, str | int | float) and default != "":
        meaning += f" Default: `{json.dumps(default)}`."
    return Field(name, _type(about, shapes), required, _prose(meaning))


def _type(about: Json, shapes: Json) -> Markup:
    if "$ref" in about:
        name = about["$ref"].rpartition("/")[2]
        if "properties" not in shapes[name]:
            return _type(shapes[name], shapes)
        return Markup('<a href="#shape-{0}">{0}</a>').format(name)
    if "anyOf" in about:
        return Markup(" or ").join(_type(option, shapes) for option in about["anyOf"])
    if "enum" in about:
        return Markup(", ").join(Markup("<code>{}</code>").format(one) for one in about["enum"])
    if isinstance(about.get("items"), dict):
        return "list of " + _type(about["items"], shapes)
    if isinstance(about.get("additionalProperties"), dict):
        return "map of " + _type(about["additionalProperties"], shapes)
    return escape(about.get("format") or about.get("type", "anything"))


def _prose(text: str) -> Markup:
    """The descriptions use no Markdown but backticks and bold."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", html))
