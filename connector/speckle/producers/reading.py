"""Reads one element's properties by its producer's description."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Any, TypeVar, cast

from connector.speckle.producers import words
from connector.speckle.producers.descriptions import IFC, PRODUCERS, Producer
from connector.speckle.producers.elements import Property, Quantity, Stated
from models.units import SIZE_POWERS, metres_per, si_factor

T = TypeVar("T")
Found = dict[str, list[Property]]

RESULT_KEY = "Wythe"
MARKERS = (
    "speckle_type",
    "ifcType",
    "type",
    "family",
    "category",
    "builtInCategory",
    "properties.builtInCategory",
)
LONGEST_PATH = 500
EXTERNAL_FUNCTIONS = {"interior": False, "exterior": True, "foundation": True, "retaining": True}

_CATEGORY_MARKERS = ("properties.builtInCategory", "builtInCategory", "ifcType", "category", "type")
_REVIT_FAMILIES = ("Basic Wall", "Curtain Wall", "Stacked Wall")
_REVIT_ID = re.compile(r":\d{4,}(:\d+)?$")
_PATH_DOT = re.compile(r"(?<!\d)\.(?!\s)|\.(?![\d\s])")  # not those of "Gips 12.5" or "Min. wool"
_LAYER_NUMBER = re.compile(r"\((\d{1,4})\)$|^(\d{1,4}) - ")


def is_wall(markers: Mapping[str, Any]) -> bool:
    return _recognise(_marks(markers))[0] is not None


def category_of(markers: Mapping[str, Any]) -> str:
    for marker in _CATEGORY_MARKERS:
        if isinstance(value := markers.get(marker), str) and value:
            return value
    return str(markers.get("speckle_type") or "").rpartition(".")[2]


@lru_cache(maxsize=50_000)
def is_wanted(path: str, internal: str | None = None) -> bool:
    return path in MARKERS or any(_places(each, path, internal) for each in PRODUCERS.values())


def read_stated(properties: Iterable[Property]) -> Stated:
    properties = list(properties)
    markers = {each.path: each.value for each in properties if each.path in MARKERS}
    producer, is_curtain = _recognise(_marks(markers))
    if producer is None:
        return {"category": category_of(markers)}
    found, layers = _sort_out(producer, properties)
    stated = {
        "category": category_of(markers),
        "producer": producer.name,
        "is_curtain": is_curtain,
        "quantities": _quantities(producer, found),
        "position": _position(found),
        **_build_up(producer, found, layers),
        **_identity(producer, found),
        **_use(found),
    }
    if "Archicad" in producer.name and not stated["type_name"]:
        # Archicad has no wall types: what a wall is made of comes nearest.
        stated["type_name"] = " + ".join(stated["materials"]) or _first(found, "name", words.name)
    return cast(Stated, {key: value for key, value in stated.items() if value not in (None, [])})


def _marks(markers: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple([value if type(value := markers.get(key)) is str else "" for key in MARKERS])


@lru_cache(maxsize=10_000)
def _recognise(marks: tuple[str, ...]) -> tuple[Producer | None, bool]:
    """The producer, if the element is a wall, and whether it is a curtain wall."""
    markers = dict(zip(MARKERS, marks, strict=True))

    def matches(rule: Mapping[str, str]) -> bool:
        return all(_match(pattern, markers[key]) for key, pattern in rule.items())

    for producer in PRODUCERS.values():
        if any(map(matches, producer.walls)):
            return producer, any(map(matches, producer.curtain_walls))
    return None, False


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text[:LONGEST_PATH], re.IGNORECASE)


@lru_cache(maxsize=50_000)
def _places(
    producer: Producer, path: str, internal: str | None
) -> tuple[tuple[str, int, str | None], ...]:
    """The fields that a property fills, each with its rank and, for a layer, the layer's name."""
    if path.removeprefix("properties.").startswith(f"{RESULT_KEY}."):
        return ()
    # The v2 connector's keys are the internal names.
    internal_name = f"#{internal or path.rpartition('.')[2]}"
    places: list[tuple[str, int, str | None]] = []
    for field, patterns in producer.fields.items():
        for rank, pattern in enumerate(patterns):
            if pattern == internal_name or (pattern[0] != "#" and _match(pattern, path)):
                places.append((field, rank, None))
                break
    for field, patterns in producer.layers.items():
        places += [(field, 0, m["layer"]) for pattern in patterns if (m := _match(pattern, path))]
    return tuple(places)


def _sort_out(producer: Producer, properties: list[Property]) -> tuple[Found, dict[str, Found]]:
    """Properties by field, the most trusted first; and the same for each layer."""
    ranked = [
        (rank, each.path, field, layer, each)
        for each in properties
        for field, rank, layer in _places(producer, each.path, each.internal)
    ]
    # The server reorders keys, so the order in which they arrive must decide nothing.
    ranked.sort(key=lambda entry: entry[:2])
    found: Found = {}
    layers: dict[str, Found] = defaultdict(dict)
    for _, _, field, layer, each in ranked:
        (found if layer is None else layers[layer]).setdefault(field, []).append(each)
    return found, layers


def _first(found: Found, field: str, read: Callable[[Any], T | None]) -> T | None:
    for each in found.get(field, ()):
        if (value := read(each.value)) is not None:
            return value
    return None


def _metres(found: Found, field: str, bare_unit: str | None = None) -> float | None:
    for each in found.get(field, ()):
        value, factor = words.number(each.value), metres_per(each.unit or bare_unit)
        if value is not None and factor:
            return value * factor
    return None


def _identity(producer: Producer, found: Found) -> dict[str, Any]:
    type_name, family = _first(found, "type_name", words.name), _first(found, "family", words.name)
    if producer is IFC and type_name:
        family, type_name = _split_exported_name(type_name, _first(found, "name", words.text) or "")
    file = _first(found, "file", words.name) if _first(found, "is_linked", words.truth) else None
    return {
        "type_name": type_name,
        "family": family,
        "native_id": _first(found, "native_id", words.name),
        "host_id": _first(found, "host_id", words.name),
        "storey": _first(found, "storey", lambda value: words.text(value) or None),
        "source_model": file and PureWindowsPath(file).name,
        "authored_code": _first(found, "authored_code", words.code),
    }


def _split_exported_name(type_name: str, element_name: str) -> tuple[str | None, str]:
    """Revit exports `family:type:id`. Other tools' names may hold a colon of their own."""
    family, colon, rest = _REVIT_ID.sub("", type_name).partition(":")
    from_revit = element_name.startswith(f"{family}:") and _REVIT_ID.search(element_name)
    if colon and (from_revit or family in _REVIT_FAMILIES):
        return family, rest
    return None, type_name


def _use(found: Found) -> dict[str, Any]:
    function = _first(found, "function", words.function)
    is_external = _first(found, "is_external", words.truth)
    demolished = _first(found, "demolished", words.name)
    renovation = _first(found, "renovation", words.name)
    # Archicad copies its renovation status, with the default that means nothing, to IFC's own.
    phase = None if renovation else _first(found, "phase", words.scope)
    return {
        "function": function,
        "is_external": EXTERNAL_FUNCTIONS.get(function or "")
        if is_external is None
        else is_external,
        "load_bearing": _first(found, "load_bearing", words.truth),
        "out_of_scope": "demolished" if demolished else phase,
        "renovation": renovation and (words.scope(renovation) or "new"),
        "design_option": _first(found, "design_option", words.option)
        or _first(found, "option_in_set", words.option_in_set),
    }


def _quantities(producer: Producer, found: Found) -> dict[str, list[Quantity]]:
    quantities: dict[str, list[Quantity]] = {}
    for column, power in SIZE_POWERS.items():
        for each in found.get(column, ()):
            value = words.number(each.value)
            # Exporters write zero for what they could not work out.
            if value is None or value <= 0:
                continue
            quantity: Quantity = {"value": value, "source": _source_name(each)}
            if factor := si_factor(each.unit, power):
                quantity["value"] = value * factor
            elif each.unit or not producer.bare_numbers_are_si:
                quantity["unknown_unit"] = each.unit or ""
            quantities.setdefault(column, []).append(quantity)
    return quantities


def _source_name(each: Property) -> str:
    return each.internal or ".".join(each.path.split(".")[-2:])


def _position(found: Found) -> list[float] | None:
    if _first(found, "line_type", words.text) != "Objects.Geometry.Line":
        return None
    x0, y0 = _metres(found, "start_x"), _metres(found, "start_y")
    x1, y1 = _metres(found, "end_x"), _metres(found, "end_y")
    z = _metres(found, "foot_z")
    if z is None and (level_z := _metres(found, "level_z")) is not None:
        offset = _metres(found, "base_offset")
        stated_offset = _first(found, "base_offset", words.number)
        if stated_offset and offset is None:
            return None  # an offset in an unknown unit
        z = level_z + (offset or 0)
    if x0 is None or y0 is None or x1 is None or y1 is None or z is None:
        return None
    angle = round(math.degrees(math.atan2(y1 - y0, x1 - x0)), 6) % 180
    return [(x0 + x1) / 2, (y0 + y1) / 2, angle, z]


def _build_up(producer: Producer, found: Found, layers: Mapping[str, Found]) -> dict[str, Any]:
    materials = _materials(found)
    ordered = sorted(layers, key=lambda name: (_layer_number(name, layers[name]), name))
    ordered = [name for name in ordered if "thickness" in layers[name]]
    if not ordered or (producer is IFC and len(materials) > len(ordered)):
        return {"materials": materials}
    bare_unit = "m" if producer.bare_numbers_are_si else None
    thicknesses = [_metres(layers[name], "thickness", bare_unit) for name in ordered]
    return {
        "materials": [
            _first(layers[name], "material", words.name) or _LAYER_NUMBER.sub("", name).strip()
            for name in ordered
        ],
        "layer_thicknesses_m": None if None in thicknesses else thicknesses,
    }


def _materials(found: Found) -> list[str]:
    for names in (
        [part for each in found.get("materials", ()) for part in str(each.value).split("; ")],
        [_PATH_DOT.split(each.path)[-2] for each in found.get("material_paths", ())],
        [each.value for each in found.get("main_material", ())],
    ):
        if materials := [material for name in names if (material := words.name(name))]:
            return materials
    return []


def _layer_number(name: str, layer: Found) -> float:
    if (order := _first(layer, "order", words.number)) is not None:
        return order
    numbered = _LAYER_NUMBER.search(name)
    return int(numbered[1] or numbered[2]) if numbered else 0
