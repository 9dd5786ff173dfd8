"""E57, PLY and PCD. Their libraries load a whole scan at once, so records are streamed here."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
import pandas as pd

from models.errors import BadInput, TooLarge
from models.extras import library
from models.scanning.cloud import Chunk, Floats

CHUNK_POINTS = 500_000
MAX_PACKED_PCD_BYTES = 1_000_000_000  # it is one block, which cannot be unpacked in parts
_CHUNK_BYTES = 64_000_000
_MAX_HEADER_BYTES = 1_000_000
_PLY_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2",
    "int": "i4", "uint": "u4", "float": "f4", "double": "f8",
}  # fmt: skip
_CARTESIAN = ["cartesianX", "cartesianY", "cartesianZ"]
_SPHERICAL = ["sphericalRange", "sphericalAzimuth", "sphericalElevation"]

Chunks = Iterator[tuple[Chunk, float]]


def damaged(path: Path) -> BadInput:
    kind = path.suffix.lstrip(".").upper()
    return BadInput(f"{path.name} is cut short, damaged or not {kind}. Export or copy it again.")


def read_e57(path: Path) -> Chunks:
    pye57 = library("pye57")
    try:
        with pye57.E57(str(path)) as file:
            scans = [file.get_header(index) for index in range(file.scan_count)]
            stations = _e57_stations(scans)
            total, done = sum(scan.point_count for scan in scans), 0
            for index, scan in enumerate(scans):
                for points, taken in _e57_points(file, scan):
                    done += taken
                    station = None if stations is None else np.full(len(points), index)
                    yield Chunk(points, station, stations), done / total
    except pye57.libe57.E57Exception as error:
        raise damaged(path) from error


def _e57_stations(scans: list[Any]) -> Floats | None:
    """A merged cloud has a pose too, but it is only an offset: no scanner stood there."""
    positions = np.array([scan.translation for scan in scans], float).reshape(-1, 3)
    places = len(np.unique(positions, axis=0))
    gridded = all({"rowIndex", "sphericalRange"} & set(scan.point_fields) for scan in scans)
    return positions if places > 1 or (gridded and len(scans) == 1) else None


def _e57_points(file: Any, scan: Any) -> Iterator[tuple[Floats, int]]:
    if not scan.point_count:
        return
    spherical = _CARTESIAN[0] not in scan.point_fields
    axes = _SPHERICAL if spherical else _CARTESIAN
    invalid = "sphericalInvalidState" if spherical else "cartesianInvalidState"
    fields = [*axes, invalid] if invalid in scan.point_fields else axes
    columns, buffers = file.make_buffers(fields, CHUNK_POINTS)
    reader = scan.points.reader(buffers)
    try:
        while taken := reader.read():
            points = np.column_stack([columns[axis][:taken] for axis in axes])
            if invalid in columns:
                points = points[columns[invalid][:taken] == 0]
            if spherical:
                points = library("pye57.utils").convert_spherical_to_cartesian(points)
            yield points @ scan.rotation_matrix.T + scan.translation, taken
    finally:
        reader.close()


@dataclass
class _Element:
    name: str
    count: int
    properties: list[list[str]] = field(default_factory=list)

    def record(self, byte_order: Literal["<", ">"]) -> np.dtype[np.void]:
        if any(words[0] == "list" for words in self.properties):
            raise BadInput("This PLY file has lists before its points end. Export points only.")
        return np.dtype(
            [
                (name.lower(), np.dtype(_PLY_TYPES.get(kind, kind)).newbyteorder(byte_order))
                for kind, name in self.properties
            ]
        )


def read_ply(path: Path) -> Chunks:
    with path.open("rb") as file:
        encoding, elements = _ply_header(_header(file, "end_header"))
        byte_order: Literal["<", ">"] = ">" if encoding == "binary_big_endian" else "<"
        for element in elements:
            try:
                record = element.record(byte_order)
            except TypeError as error:
                raise damaged(path) from error
            read = _text_records if encoding == "ascii" else _binary_records
            if element.name == "vertex":
                yield from read(file, record, element.count)
                return
            if encoding == "ascii":
                _skip_lines(file, element.count)
            else:
                file.seek(element.count * record.itemsize, 1)


def _skip_lines(file: BinaryIO, count: int) -> None:
    for _ in range(count):
        if not file.readline():
            raise ValueError("the file ends early")


def _ply_header(lines: list[str]) -> tuple[str, list[_Element]]:
    encoding, elements = "ascii", []
    for keyword, *words in (line.split() for line in lines):
        if keyword == "format":
            encoding = words[0]
        elif keyword == "element":
            elements.append(_Element(words[0], int(words[1])))
        elif keyword == "property":
            elements[-1].properties.append(words)
    return encoding, elements


def read_pcd(path: Path) -> Chunks:
    pypcd4 = library("pypcd4")
    with path.open("rb") as file:
        header = pypcd4.MetaData.parse_header(_header(file, "DATA"))
        record = header.build_dtype()
        if header.data == pypcd4.Encoding.ASCII:
            yield from _text_records(file, record, header.points)
        elif header.data == pypcd4.Encoding.BINARY:
            yield from _binary_records(file, record, header.points)
        elif header.points:
            unpacked_bytes = int.from_bytes(file.read(8)[4:], "little")
            if max(unpacked_bytes, header.points * record.itemsize) > MAX_PACKED_PCD_BYTES:
                raise TooLarge(
                    f"{path.name} is a compressed PCD file of more than 1 GB of points, which "
                    "cannot be read in parts. Export it as LAZ or as binary PCD."
                )
            file.seek(0)
            records = pypcd4.PointCloud.from_fileobj(file).pc_data
            for start in range(0, len(records), CHUNK_POINTS):
                end = min(start + CHUNK_POINTS, len(records))
                yield _coordinates(records[start:end]), end / len(records)


def _header(file: BinaryIO, last: str) -> list[str]:
    lines = []
    while file.tell() < _MAX_HEADER_BYTES and (raw := file.readline(_MAX_HEADER_BYTES)):
        if line := raw.decode("latin-1").strip():
            lines.append(line)
            if line.startswith(last):
                return lines
    raise ValueError("the header has no end")


def _binary_records(file: BinaryIO, record: np.dtype[np.void], count: int) -> Chunks:
    step = min(CHUNK_POINTS, _CHUNK_BYTES // max(record.itemsize, 1))
    for start in range(0, count, step):
        size = min(step, count - start)
        records = np.frombuffer(file.read(size * record.itemsize), record, size)
        yield _coordinates(records), (start + size) / count


def _text_records(file: BinaryIO, record: np.dtype[np.void], count: int) -> Chunks:
    if not count:
        return
    done = 0
    # Text keeps all its digits, also where the header calls it single precision.
    with pd.read_csv(
        file, sep=r"\s+", names=list(record.names or ()), usecols=list("xyz"), index_col=False,
        dtype=float, nrows=count, chunksize=CHUNK_POINTS,
    ) as frames:  # fmt: skip
        for frame in frames:
            done += len(frame)
            yield _coordinates(frame), done / count
    if done < count:
        raise ValueError("the file ends early")


def _coordinates(records: Any) -> Chunk:
    return Chunk(np.column_stack([records[axis] for axis in "xyz"]).astype(float))
