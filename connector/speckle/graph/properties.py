"""Flattens an object's nested JSON to the properties that a producer's description asks for."""

from connector.speckle.graph.limits import MAX_DEPTH, too_deep
from connector.speckle.graph.objects import Json
from connector.speckle.producers.elements import Property
from connector.speckle.producers.reading import is_wanted

DISPLAY_KEYS = ("displayValue", "@displayValue", "displayMesh", "@displayMesh")
_NOT_ITS_OWN = {*DISPLAY_KEYS, "__closure", "elements", "@elements", "topLevel"}
_SCALARS = (str, float, int, bool)


def properties_of(body: Json) -> list[Property]:
    own = {key: value for key, value in body.items() if key not in _NOT_ITS_OWN}
    if isinstance(level := own.get("level"), dict):
        own["level"] = {"name": level.get("name")}
    found: list[Property] = []
    _flatten(own, "", 0, found)
    return found


def _flatten(group: Json, prefix: str, depth: int, found: list[Property]) -> None:
    if depth > MAX_DEPTH:
        raise too_deep()
    for key, value in group.items():
        if type(value) is dict:
            if "value" not in value:
                _flatten(value, f"{prefix}{key}.", depth + 1, found)
                continue
            internal = value.get("internalDefinitionName") or value.get("applicationInternalName")
            if type(internal) is not str:
                internal = None
            # The v2 connector files a shared parameter under its GUID.
            is_shared = key == internal and "-" in key
            path = f"{prefix}{value.get('name')}" if is_shared else prefix + key
            if is_wanted(path, internal) and type(value["value"]) in _SCALARS:
                # A Forge id is the same in every language, and a label is not.
                unit = _text(value.get("applicationUnit")) or _text(value.get("units"))
                found.append(Property(path, value["value"], unit, internal))
        elif type(value) is list:
            items = {str(index): item for index, item in enumerate(value) if type(item) is dict}
            _flatten(items, f"{prefix}{key}.", depth + 1, found)
        elif value is not None and is_wanted(prefix + key, None):
            found.append(Property(prefix + key, value, _text(group.get("units"))))


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
