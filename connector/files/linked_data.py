"""An estimate as Turtle or JSON-LD, in the terms of the W3C Building Topology Ontology.

Both are written from one list of nodes. A graph library would take a minute over 40,000 walls.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from models.costing.estimate import Estimate
from models.costing.listing import records

Node = dict[str, Any]

PREFIXES = {
    "bot": "https://w3id.org/bot#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "wythe": "urn:wythe:term:",
}
_LINKS = (
    *("bot:hasStorey", "bot:containsElement", "prov:wasDerivedFrom", "skos:inScheme"),
    *("wythe:classifiedAs", "wythe:estimateOf"),
)
# By column of an estimate's walls.
_TEXTS = {
    "type_name": "rdfs:label",
    "element_id": "wythe:elementId",
    "object_id": "wythe:speckleObjectId",
    "code": "wythe:code",
    "origin": "wythe:origin",
    "status": "wythe:status",
    "unit": "wythe:unit",
    "verdict": "wythe:verdict",
}
_NUMBERS = {  # and their decimals
    "confidence": ("wythe:confidence", 2),
    "length_m": ("wythe:lengthM", 3),
    "height_m": ("wythe:heightM", 3),
    "width_m": ("wythe:thicknessM", 3),
    "area_m2": ("wythe:netAreaM2", 3),
    "gross_area_m2": ("wythe:grossAreaM2", 3),
    "volume_m3": ("wythe:volumeM3", 4),
    "quantity": ("wythe:quantity", 3),
    "cost": ("wythe:cost", 2),
    "offset_mm": ("wythe:offsetMm", 1),
}
# By key of the summary.
_TOTALS = {"total": "wythe:total", "walls_total": "wythe:wallsTotal", "rounding": "wythe:rounding"}
_DECIMALS = {*(term for term, _ in _NUMBERS.values()), *_TOTALS.values(), "wythe:workInPlace"}
_CONTEXT = (
    PREFIXES
    | {term: {"@type": "@id"} for term in _LINKS}
    | {term: {"@type": "xsd:decimal"} for term in sorted(_DECIMALS)}
)


@dataclass(frozen=True)
class InSpeckle:
    model_url: str
    version_id: str | None


def write_json_ld(estimate: Estimate, path: Path, source: InSpeckle | None = None) -> None:
    with path.open("wb") as file:
        file.write(b'{"@context":' + orjson.dumps(_CONTEXT) + b',\n"@graph":[')
        for number, node in enumerate(_nodes(estimate, source)):
            file.write((b",\n" if number else b"\n") + orjson.dumps(node))
        file.write(b"\n]}\n")


def write_turtle(estimate: Estimate, path: Path, source: InSpeckle | None = None) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
        for node in _nodes(estimate, source):
            iri, types = node.pop("@id"), ", ".join(node.pop("@type"))
            said = "".join(f" ;\n  {term} {_turtle(term, value)}" for term, value in node.items())
            file.write(f"\n<{iri}> a {types}{said} .\n")


def _turtle(term: str, value: Any) -> str:
    if term in _DECIMALS:
        return str(value)
    if term not in _LINKS:
        return orjson.dumps(value).decode()  # JSON's text, with its escapes, is Turtle's too
    return f"<{value}>" if isinstance(value, str) else ",\n    ".join(f"<{iri}>" for iri in value)


def _nodes(estimate: Estimate, source: InSpeckle | None) -> Iterator[Node]:
    facts, table = estimate.summary(), estimate.walls
    made_from = facts["made_from"]
    name = made_from.get("model") or made_from.get("file") or "model"
    # Without the version, so that a wall keeps its IRI from one to the next.
    base = quote(source.model_url, "/:[]%") if source else f"urn:wythe:file:{_part(name)}"
    scheme = f"urn:wythe:code:{_part(made_from['system'] or 'none')}"
    iris = table.element_id.map(lambda element_id: f"{base}#wall/{_part(element_id)}")
    storeys = {str(storey): walls.tolist() for storey, walls in iris.groupby(table.storey)}
    storey_iris = [f"{base}#storey/{_part(storey)}" for storey in storeys]

    yield _estimate_node(facts, base, source)
    building = {
        "bot:hasStorey": storey_iris,
        "bot:containsElement": list(iris[table.storey.isna()]),
    }
    yield _node(f"{base}#building", ["bot:Building"], {"rdfs:label": name, **building})
    for iri, (storey, walls) in zip(storey_iris, storeys.items(), strict=True):
        yield _node(iri, ["bot:Storey"], {"rdfs:label": storey, "bot:containsElement": walls})
    codes = {}
    for code, label in table.label.groupby(table.code).first().dropna().items():
        codes[code] = f"{scheme}:{_part(str(code))}"
        concept = {"skos:notation": code, "skos:prefLabel": label, "skos:inScheme": scheme}
        yield _node(codes[code], ["skos:Concept"], concept)
    columns = [column for column in (*_TEXTS, *_NUMBERS) if column in table]
    for iri, wall in zip(iris, records(table[columns]), strict=True):
        said = _measures(wall) | {"wythe:classifiedAs": codes.get(wall["code"])}
        if "wythe:cost" in said:
            said["wythe:currency"] = facts["currency"]
        yield _node(iri, ["bot:Element", "wythe:Wall"], said)


def _estimate_node(facts: Mapping[str, Any], base: str, source: InSpeckle | None) -> Node:
    made_from = facts["made_from"]
    amounts = {term: facts[key] for key, term in _TOTALS.items()}
    amounts["wythe:workInPlace"] = facts.get("scan", {}).get("in_place")
    version = source and source.version_id and f"{base}@{_part(source.version_id)}"
    said = {
        "wythe:estimateOf": f"{base}#building",
        "prov:wasDerivedFrom": version,
        "wythe:walls": facts["walls"],
        "wythe:currency": facts["currency"],
        "wythe:complete": facts["complete"],
        "wythe:inventedRates": facts["sample_rates"],
        "wythe:rateBook": made_from.get("rate_book"),
        **{term: f"{Decimal(amount):.2f}" for term, amount in amounts.items() if amount},
    }
    job = f"/{made_from['job']}" if "job" in made_from else ""
    return _node(f"{base}#estimate{job}", ["wythe:Estimate", "prov:Entity"], said)


def _measures(wall: Mapping[str, Any]) -> Node:
    said = {term: wall.get(column) for column, term in _TEXTS.items()}
    for column, (term, decimals) in _NUMBERS.items():
        if (number := wall.get(column)) is not None:
            said[term] = f"{float(number):.{decimals}f}"
    return said


def _node(iri: str, types: list[str], said: Mapping[str, Any]) -> Node:
    """What is unknown is left unsaid."""
    known = {term: value for term, value in said.items() if value not in (None, "", [])}
    return {"@id": iri, "@type": types, **known}


def _part(text: str) -> str:
    return quote(text, safe="$")  # an IFC id reads better with its dollar signs
