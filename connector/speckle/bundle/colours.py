"""Colours walls by their code, through a bundle's nodes and relations."""

import colorsys
import zlib
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pyarrow as pa

from connector.speckle.bundle import files
from connector.speckle.bundle.files import Bundle, Kind, Relation, numbers


def _argb(hue: float, lightness: float) -> int:
    channels = [round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.63)]
    return int.from_bytes(bytes([255, *channels]), "big", signed=True)


PALETTE = [_argb(step * 5 % 12 / 12, light) for light in (0.42, 0.68) for step in range(12)]


def colours_of(codes: Iterable[str]) -> dict[str, int]:
    """A code keeps its colour from version to version, unless another has taken it."""
    colours: dict[str, int] = {}
    for code in sorted(set(codes)):
        start = zlib.crc32(code.encode()) % len(PALETTE)
        choices = PALETTE[start:] + PALETTE[:start]
        colours[code] = next((each for each in choices if each not in colours.values()), choices[0])
    return colours


def coloured(
    bundle: Bundle, codes: Mapping[int, str], enriched: Collection[int]
) -> dict[str, pa.Table]:
    """The tables that change. `enriched` are the objects that had an earlier result."""
    nodes, relations = _without_earlier(bundle, enriched)
    has_colour = numbers(relations["rel"]) == Relation.OBJECT_HAS_COLOR
    # An object has one colour, and one that its author gave it stays.
    painted = set(numbers(relations["src"])[has_colour].tolist())
    codes = {index: code for index, code in codes.items() if index not in painted}
    colours = colours_of(codes.values())
    first = int(numbers(nodes["id"]).max(initial=-1)) + 1
    node_of = {argb: first + n for n, argb in enumerate(dict.fromkeys(colours.values()))}
    new_nodes = [{"id": node, "kind": Kind.COLOR, "argb": argb} for argb, node in node_of.items()]
    edges = [
        {"rel": Relation.OBJECT_HAS_COLOR, "src": index, "dst": node_of[colours[code]], "ord": 0}
        for index, code in codes.items()
    ]
    return {
        files.NODES: files.extended(nodes, new_nodes),
        files.RELATIONS: files.extended(relations, edges),
        **_declared(bundle, files.NODE_KINDS, Kind.COLOR),
        **_declared(bundle, files.REL_TYPES, Relation.OBJECT_HAS_COLOR),
    }


def _without_earlier(bundle: Bundle, enriched: Collection[int]) -> tuple[pa.Table, pa.Table]:
    nodes, relations = bundle.table(files.NODES), bundle.table(files.RELATIONS)
    if not enriched:
        return nodes, relations
    ids, targets = numbers(nodes["id"]), numbers(relations["dst"])
    earlier = (
        (numbers(relations["rel"]) == Relation.OBJECT_HAS_COLOR)
        & np.isin(numbers(relations["src"]), list(enriched))
        & np.isin(targets, ids[np.isin(numbers(nodes["argb"]), PALETTE)])
    )
    # Node ids may have no gaps, so only the last ones can go.
    last_kept = ids[~np.isin(ids, targets[earlier])].max(initial=-1)
    return nodes.filter(ids <= last_kept), relations.filter(~earlier)


def _declared(bundle: Bundle, name: str, term: Kind | Relation) -> dict[str, pa.Table]:
    """The bundle's own vocabulary, if it is too old to have the term."""
    if name not in bundle.files:
        return {}
    table = bundle.table(name)
    key = table.column_names[0]
    if term in numbers(table[key]):
        return {}
    row = {key: term, "name": term.name, "src_ns": "object", "dst_ns": "node", "status": "live"}
    return {name: files.extended(table, [row])}
