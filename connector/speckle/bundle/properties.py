"""Reads the few rows of a bundle's property tables that say something about walls."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connector.speckle.bundle import files
from connector.speckle.bundle.files import Bundle, numbers, readable
from connector.speckle.producers.elements import Property
from connector.speckle.producers.reading import MARKERS, is_wanted

UNITS = "units"


class Properties:
    """Each object's own rows and its type's."""

    def __init__(self, bundle: Bundle, tick: Callable[[], None]) -> None:
        self._bundle, self._tick = bundle, tick
        self._paths: dict[int, str] = bundle.pairs(files.PATHS, "path_index", "path")
        self._wanted = self._indices(lambda path: path == UNITS or is_wanted(path))
        self._own = self._read(files.EAV, "object_index")
        self._of_types = self._read(files.TYPE_EAV, "type_index")
        self._types: dict[int, int] = {}
        if files.OBJECT_TYPE in bundle.files:
            self._types = bundle.pairs(files.OBJECT_TYPE, "object_index", "type_index")

    def markers(self) -> dict[int, dict[str, Any]]:
        """What kind of thing each object is."""
        paths = self._indices(MARKERS.__contains__)
        own, of_types = (self._texts(rows, paths) for rows in (self._own, self._of_types))
        for index, type_index in self._types.items():
            if type_index in of_types:
                own[index] = of_types[type_index] | own[index]
        return own

    def units(self) -> str | None:
        """The unit of the geometry, if all objects agree on one."""
        paths = self._indices(UNITS.__eq__)
        stated = {
            unit
            for rows in self._own
            for unit in _having(rows, "path_index", paths)["value_string"].unique().to_pylist()
        }
        return stated.pop() if len(stated) == 1 else None

    def of(self, objects: Collection[int]) -> dict[int, list[Property]]:
        found = self._properties(self._own, objects)
        types = {index: self._types[index] for index in objects if index in self._types}
        of_types = self._properties(self._of_types, set(types.values()))
        for index, type_index in types.items():
            found[index] += of_types[type_index]
        return found

    def _indices(self, wanted: Callable[[str], bool]) -> list[int]:
        return [index for index, path in self._paths.items() if wanted(path)]

    def _read(self, name: str, owner: str) -> list[pa.RecordBatch]:
        if name not in self._bundle.files:
            return []
        kept = []
        with readable(name):
            for batch in self._bundle.property_batches(name):
                self._tick()
                paths, internal = numbers(batch["path_index"]), batch["internal_definition_name"]
                # Revit's paths change with its language, and its internal names do not.
                known = [is_wanted("", each) for each in internal.dictionary.to_pylist()]
                by_name = np.array([*known, False])[numbers(internal.indices)]
                rows = batch.filter(by_name | np.isin(paths, self._wanted))
                # Left as it is, the text would hold on to that of every row which was dropped.
                text = rows["value_string"].dictionary_decode().dictionary_encode()
                rows = rows.drop_columns("value_string").append_column("value_string", text)
                kept.append(rows.rename_columns({owner: "owner"}))
        return kept

    def _texts(self, batches: list[pa.RecordBatch], paths: list[int]) -> dict[int, dict[str, Any]]:
        found: dict[int, dict[str, Any]] = defaultdict(dict)
        for batch in batches:
            rows = _having(batch, "path_index", paths)
            columns = (_listed(rows[name]) for name in ("owner", "path_index", "value_string"))
            for owner, path, text in zip(*columns, strict=True):
                found[owner][self._paths[path]] = text
        return found

    def _properties(
        self, batches: list[pa.RecordBatch], owners: Collection[int]
    ) -> dict[int, list[Property]]:
        found: dict[int, list[Property]] = defaultdict(list)
        wanted = np.fromiter(owners, np.int64)
        for batch in batches:
            self._tick()
            _collect(_having(batch, "owner", wanted), self._paths, found)
        return found


def _collect(
    rows: pa.RecordBatch, paths: Mapping[int, str], found: dict[int, list[Property]]
) -> None:
    names = ("owner", "path_index", "value_string", "value_double", "value_boolean", "unit")
    columns = (_listed(rows[name]) for name in (*names, "internal_definition_name"))
    for owner, path, text, number, truth, unit, internal in zip(*columns, strict=True):
        # Text that looks like a number fills both columns, and 21.20 is not 21.2.
        value = text if text is not None else number if number is not None else truth
        if value is not None:
            found[owner].append(Property(paths.get(path, ""), value, unit, internal))


def _having(rows: pa.RecordBatch, column: str, values: Any) -> pa.RecordBatch:
    return rows.filter(np.isin(numbers(rows[column]), values))


def _listed(column: pa.Array) -> list[Any]:
    """Like `to_pylist`, but each distinct text is made once."""
    if not pa.types.is_dictionary(column.type):
        return list(column.to_pylist())
    used = pc.dictionary_encode(column.indices, null_encoding="encode")
    texts = column.dictionary.take(used.dictionary).to_pylist()
    return [texts[code] for code in used.indices.to_numpy().tolist()]
