"""Writes the few tables of a bundle that results change. No original row is altered."""

import math
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from connector.speckle.bundle import files
from connector.speckle.bundle.colours import coloured
from connector.speckle.bundle.files import Bundle, extended, numbers, readable
from connector.speckle.producers.reading import RESULT_KEY

PREFIX = f"properties.{RESULT_KEY}."

_ORDER = [("path_index", "ascending"), ("object_index", "ascending")]
_MODEL_SCHEMA = pa.schema(
    [
        pa.field("path", pa.string(), nullable=False),
        ("value_string", pa.string()),
        ("value_double", pa.float64()),
        ("value_boolean", pa.bool_()),
        ("unit", pa.string()),
    ]
)


def patch(
    bundle: Bundle,
    results: Mapping[int, Mapping[str, Any]],
    summary: Mapping[str, Any],
    folder: Path,
    tick: Callable[[], None] = lambda: None,
) -> dict[str, Path]:
    """Give objects their results, and return all the new bundle's files, changed or not."""
    paths = bundle.pairs(files.PATHS, "path_index", "path")
    # Earlier paths keep their numbers, since renumbering would alter other rows.
    ours = {path: index for index, path in paths.items() if path.startswith(PREFIX)}
    keys = dict.fromkeys(PREFIX + key for result in results.values() for key in result)
    unlisted = [path for path in keys if path not in ours]
    added = {path: index for index, path in enumerate(unlisted, max(paths, default=-1) + 1)}
    ours |= added
    with readable(files.EAV):
        rows = _result_rows(bundle, results, ours)
        enriched = _write_properties(bundle, rows, list(ours.values()), folder / files.EAV, tick)
    new_paths = [{"path_index": index, "path": path} for path, index in added.items()]
    codes = {index: result["Code"] for index, result in results.items() if result.get("Code")}
    with readable("envelope"):
        tables = {
            files.PATHS: extended(bundle.table(files.PATHS), new_paths),
            files.MODEL: _with_summary(bundle, summary),
            **coloured(bundle, codes, enriched),
        }
        if files.PATH_STATS in bundle.files:
            tables[files.PATH_STATS] = _statistics(bundle, rows, list(ours.values()))
    for name, table in tables.items():
        pq.write_table(table, folder / name, compression="zstd")
    return {**bundle.files, **{name: folder / name for name in (files.EAV, *tables)}}


def _column(value: Any) -> tuple[str, Any] | None:
    """Exactly one column is filled, so that a code such as 21.20 is never read as a number."""
    if isinstance(value, str):
        return "value_string", value
    if isinstance(value, bool):
        return "value_boolean", value
    if isinstance(value, int | float | Decimal):
        return ("value_double", float(value)) if math.isfinite(value) else None
    return None if value is None else ("value_string", str(value))


def _result_rows(
    bundle: Bundle, results: Mapping[int, Mapping[str, Any]], paths: Mapping[str, int]
) -> pa.Table:
    with bundle.open(files.EAV) as file:
        schema = file.schema_arrow
    columns: dict[tuple[str, str], tuple[list[int], list[Any]]] = {}
    for index, result in results.items():
        for key, value in result.items():
            if cell := _column(value):
                objects, values = columns.setdefault((key, cell[0]), ([], []))
                objects.append(index)
                values.append(cell[1])
    tables = [schema.empty_table()]
    for (key, column), (objects, values) in columns.items():
        cells = {field.name: pa.nulls(len(objects), field.type) for field in schema}
        path = np.full(len(objects), paths[PREFIX + key])
        cells |= {"object_index": objects, "path_index": path, column: values}
        tables.append(pa.Table.from_pydict(cells, schema))
    rows = pa.concat_tables(tables)
    # Without statistics, readers take the rows to be in the order of their objects.
    return rows.sort_by(_ORDER if files.PATH_STATS in bundle.files else _ORDER[::-1])


def _write_properties(
    bundle: Bundle, rows: pa.Table, ours: list[int], out: Path, tick: Callable[[], None]
) -> set[int]:
    """Copy `eav` a batch at a time, with `rows` for any earlier results. Returns who had those."""
    enriched: set[int] = set()

    def originals() -> Iterator[pa.Table]:
        for batch in bundle.property_batches(files.EAV):
            tick()
            earlier = np.isin(numbers(batch["path_index"]), ours)
            enriched.update(numbers(batch["object_index"])[earlier].tolist())
            yield pa.table(batch.filter(~earlier) if earlier.any() else batch)

    schema = bundle.property_schema(files.EAV)
    rows = rows.cast(schema)
    tables: Iterator[pa.Table] = chain(originals(), [rows])
    if files.PATH_STATS in bundle.files:
        tables = _merged(originals(), rows) if _is_sorted(bundle) else _sorted(tables)
    # The stored schema would make other readers take the text for dictionaries.
    with pq.ParquetWriter(out, schema, compression="zstd", store_schema=False) as writer:
        for table in filter(len, tables):
            writer.write_table(table, files.BATCH_ROWS)
    return enriched


def _is_sorted(bundle: Bundle) -> bool:
    last = np.empty(0, np.int64)
    with bundle.open(files.EAV) as file:
        for batch in file.iter_batches(files.BATCH_ROWS, columns=["path_index", "object_index"]):
            paths = numbers(batch["path_index"]).astype(np.int64)
            order = np.concatenate([last, paths * 2**32 + numbers(batch["object_index"])])
            if (np.diff(order) < 0).any():
                return False
            last = order[-1:]
    return True


def _merged(originals: Iterator[pa.Table], rows: pa.Table) -> Iterator[pa.Table]:
    """Both are sorted and share no path, so new rows go in whole paths at a time."""
    for table in filter(len, originals):
        due = np.searchsorted(numbers(rows["path_index"]), table["path_index"][-1].as_py())
        yield pa.concat_tables([table, rows[:due]]).sort_by(_ORDER) if due else table
        rows = rows[due:]
    yield rows


def _sorted(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    yield pa.concat_tables(tables).sort_by(_ORDER)


def _statistics(bundle: Bundle, rows: pa.Table, ours: list[int]) -> pa.Table:
    """Only Wythe's paths have changed, so the other paths' figures still hold."""
    figures = []
    for path in rows["path_index"].unique():
        held = rows.filter(pc.equal(rows["path_index"], path))
        extremes = pc.min_max(held["value_double"]).as_py()
        figures.append(
            {
                "path_index": path.as_py(),
                "object_count": len(held),
                "n_string": pc.count(held["value_string"]).as_py(),
                "n_double": pc.count(held["value_double"]).as_py(),
                "n_boolean": pc.count(held["value_boolean"]).as_py(),
                "distinct_strings": pc.count_distinct(held["value_string"]).as_py(),
                "min_double": extremes["min"],
                "max_double": extremes["max"],
            }
        )
    table = bundle.table(files.PATH_STATS)
    others = table.filter(~np.isin(numbers(table["path_index"]), ours))
    return extended(others, figures).sort_by("path_index")


def _with_summary(bundle: Bundle, summary: Mapping[str, Any]) -> pa.Table:
    """A bundle has no root object. Its model table holds what concerns the whole."""
    table = _MODEL_SCHEMA.empty_table()
    if files.MODEL in bundle.files:
        table = bundle.table(files.MODEL)
        table = table.filter(pc.invert(pc.starts_with(table["path"], f"{RESULT_KEY}.")))
    return extended(table, list(_flattened(RESULT_KEY, summary)))


def _flattened(path: str, value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list | tuple):
        value = dict(enumerate(value, start=1))
    if isinstance(value, Mapping):
        for key, member in value.items():
            yield from _flattened(f"{path}.{key}", member)
    elif cell := _column(value):
        yield {"path": path, cell[0]: cell[1]}
