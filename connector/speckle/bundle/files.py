"""A bundle's files on disk, and the numbers by which its tables name things."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from connector.speckle.graph import limits
from models.errors import BadInput, TooLarge

OBJECTS = "eav.objects.parquet"
PATHS = "eav.paths.parquet"
EAV = "eav.eav.parquet"
TYPE_EAV = "eav.type_eav.parquet"
OBJECT_TYPE = "eav.object_type.parquet"
PATH_STATS = "eav.path_stats.parquet"
MODEL = "eav.model.parquet"
NODES = "envelope.nodes.parquet"
RELATIONS = "envelope.relations.parquet"
REL_TYPES = "envelope.rel_types.parquet"
NODE_KINDS = "envelope.node_kinds.parquet"

MAX_PROPERTIES = 500_000_000  # rows of a property table, which is read a batch at a time
MAX_PATHS = 500_000
MAX_ROWS = 30_000_000  # of any other table
MAX_UNPACKED_BYTES = 4 * 2**30  # of what is held in memory at once
BATCH_ROWS = 200_000

_MOST_ROWS = {EAV: MAX_PROPERTIES, TYPE_EAV: MAX_PROPERTIES, PATHS: MAX_PATHS}
_REPEATED_TEXT = ("value_string", "unit", "internal_definition_name")


# specklepy declares these too, but importing it takes longer than a small job does.
class Relation(IntEnum):
    DISPLAY = 1
    SUBELEMENT = 3
    DEFINES = 4
    ON_LEVEL = 7
    DISPLAY_INSTANCE = 8
    DEFINES_INSTANCE = 9
    IN_MODEL = 11
    DEFINES_MEMBER = 25
    OBJECT_HAS_COLOR = 27


class Kind(IntEnum):
    INSTANCE = 2
    COLOR = 4


class Bundle:
    """Files by what follows the version id in their names, such as `eav.paths.parquet`."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self.files = files
        self.shards = [
            name for name in files if name.startswith("geometries") and name.endswith(".parquet")
        ]
        for name in (OBJECTS, PATHS, EAV, NODES, RELATIONS):
            if name not in files:
                raise BadInput(f"This version lacks its file {name}. Publish the model again.")
        with self.open(OBJECTS) as objects:
            self.object_count = int(objects.metadata.num_rows)
        if self.object_count > limits.MAX_OBJECTS:
            raise limits.too_many()

    @contextmanager
    def open(self, name: str, dictionaries: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
        options = {"read_dictionary": dictionaries, "pre_buffer": False, "buffer_size": 2**20}
        with readable(name), pq.ParquetFile(self.files[name], **options) as file:
            if file.metadata.num_rows > (most := _MOST_ROWS.get(name, MAX_ROWS)):
                raise _too_large(name, f"{most:,} rows")
            yield file

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        with self.open(name) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
                raise _too_large(name, f"{MAX_UNPACKED_BYTES // 2**30} GB unpacked")
            table = file.read(columns, use_threads=False)
            return table.select(columns) if columns else table

    def pairs(self, name: str, key: str, value: str) -> dict[int, Any]:
        table = self.table(name, [key, value]).drop_null()
        return dict(zip(table[key].to_pylist(), table[value].to_pylist(), strict=True))

    def property_schema(self, name: str) -> pa.Schema:
        """Text comes as dictionaries, since a few values make up millions of rows."""
        text = pa.dictionary(pa.int32(), pa.string())
        with self.open(name) as file:
            fields = list(file.schema_arrow)
        return pa.schema(
            field.with_type(text) if field.name in _REPEATED_TEXT else field for field in fields
        )

    def property_batches(self, name: str) -> Iterator[pa.RecordBatch]:
        schema = self.property_schema(name)
        with self.open(name) as file:
            groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
        # pyarrow cannot make dictionaries while it reads delta encodings, only afterwards.
        chunks = [group.column(column) for group in groups for column in range(group.num_columns)]
        delta = {each.path_in_schema for each in chunks if "DELTA" in " ".join(each.encodings)}
        with self.open(name, [column for column in _REPEATED_TEXT if column not in delta]) as file:
            # A batch that spanned row groups would need one dictionary for them all.
            for group in range(len(groups)):
                for batch in file.iter_batches(BATCH_ROWS, [group], use_threads=False):
                    yield batch.cast(schema)


def numbers(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """An index column, with -1 where a row has none."""
    array: NDArray[Any] = column.fill_null(-1).to_numpy(zero_copy_only=False)
    return array


def extended(table: pa.Table, rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Rows added in the table's own schema, whatever columns its producer gave it."""
    return pa.concat_tables([table, pa.Table.from_pylist(rows, table.schema)])


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Speckle never looks into a bundle's files, so they can hold anything."""
    try:
        yield
    except (pa.ArrowException, OSError, KeyError, IndexError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
            raise
        raise BadInput(f"This version's file {name} is damaged. Publish the model again.") from None


def _too_large(name: str, limit: str) -> TooLarge:
    return TooLarge(
        f"This version's file {name} holds more than {limit}. "
        "Publish the building as several models."
    )
