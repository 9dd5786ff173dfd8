"""Reads a skops file that holds only plain data.

Importing skops imports all of scikit-learn, which takes longer than enriching a model. A
classifier of the `auto` recipe needs neither.
"""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


class NotPlain(Exception):
    """The file holds something that only skops can build."""


def load(content: bytes, dataclasses: Iterable[type]) -> Any:
    """Builds JSON's types, tuples, arrays and the given dataclasses. It imports nothing."""
    kinds = {(kind.__module__, kind.__name__): kind for kind in dataclasses}
    archive = zipfile.ZipFile(io.BytesIO(content))

    def build(node: Mapping[str, Any]) -> Any:
        match node:
            case {"__loader__": "JsonNode"}:
                return json.loads(node["content"])
            case {"__loader__": "ListNode", "__class__": "list"}:
                return [build(item) for item in node["content"]]
            case {"__loader__": "TupleNode", "__class__": "tuple"}:
                return tuple(build(item) for item in node["content"])
            case {"__loader__": "DictNode", "__class__": "dict"} if _has_text_keys(node):
                return {key: build(value) for key, value in node["content"].items()}
            case {"__loader__": "NdArrayNode", "type": "numpy"}:
                return np.load(io.BytesIO(archive.read(node["file"])), allow_pickle=False)[()]
            case {"__loader__": "ObjectNode"} if (node["__module__"], node["__class__"]) in kinds:
                return kinds[node["__module__"], node["__class__"]](**build(node["content"]))
        raise NotPlain

    with archive:
        return build(json.loads(archive.read("schema.json")))


def _has_text_keys(node: Mapping[str, Any]) -> bool:
    return all(kind["__class__"] in ("str", "str_") for kind in node["key_types"]["content"])
