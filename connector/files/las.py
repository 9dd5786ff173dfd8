"""LAS and LAZ. The format has no place for scanner positions, so Wythe adds a record of its own."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from connector.files.cloud_formats import CHUNK_POINTS, Chunks, damaged
from models.errors import BadInput
from models.extras import library
from models.scanning.cloud import UNITS, Chunk, Floats, Ints

_OWNER, _STATIONS_RECORD = "wythe", 1
_UNIT_KEY = 3076  # GeoTIFF's ProjLinearUnitsGeoKey
_EPSG_UNITS = {9001: "m", 9002: "ft", 9003: "us-ft"}
_WKT_UNIT = re.compile(r'UNIT\["[^"]*",\s*([\d.]+)')


def read_las(path: Path, stations: Floats | None = None) -> Chunks:
    with _opened(path) as file:
        if stations is None:
            stations = _own_stations(file.header)
        done = 0
        for records in file.chunk_iterator(CHUNK_POINTS):
            done += len(records)
            points = np.column_stack([records.x, records.y, records.z])
            station = None if stations is None else _station(records, len(stations))
            yield Chunk(points, station, stations), done / file.header.point_count
        if done < file.header.point_count:
            raise damaged(path)


def stated_unit(path: Path) -> str | None:
    """The unit of the file's coordinate system, if it names one."""
    with _opened(path) as file:
        records = _records(file.header)
    for record in records:
        if record.user_id == _OWNER:
            return "m"
        for key in getattr(record, "geo_keys", ()):
            if key.id == _UNIT_KEY and key.value_offset in _EPSG_UNITS:
                return _EPSG_UNITS[key.value_offset]
        for size in _WKT_UNIT.findall(getattr(record, "string", "")):
            for unit in _EPSG_UNITS.values():
                if abs(float(size) - UNITS[unit]) < 1e-7:
                    return unit
    return None


def stations_from(document: Any) -> Floats:
    stations = np.array(document["stations"], float)
    if stations.shape[1:] != (3,) or not np.isfinite(stations).all():
        raise ValueError("a position is three numbers")
    return stations


def write_las(path: Path, stations: Floats, sweeps: Iterable[tuple[Floats, Ints]]) -> int:
    """Write each station's points and the element that each hit. Returns how many there were."""
    laspy = library("laspy")
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.scales, header.offsets = np.full(3, 0.001), stations.mean(axis=0).round()
    header.add_extra_dim(laspy.ExtraBytesParams("element", "int32"))
    positions = json.dumps({"stations": stations.round(4).tolist()}).encode()
    own = laspy.VLR(_OWNER, _STATIONS_RECORD, "scanner positions", positions)
    count = 0
    with laspy.open(path, "w", header=header) as file:
        for station, (points, elements) in enumerate(sweeps):
            records = laspy.ScaleAwarePointRecord.zeros(len(points), header=header)
            records.x, records.y, records.z = points.T
            records.point_source_id[:] = station
            records.element = elements
            file.write_points(records)
            count += len(points)
        file.write_evlrs(library("laspy.vlrs.vlrlist").VLRList([own]))
    return count


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    laspy = library("laspy")
    try:
        with laspy.open(path) as file:
            yield file
    except (laspy.LaspyException, MemoryError, OverflowError) as error:
        raise damaged(path) from error


def _records(header: Any) -> list[Any]:
    return [*header.vlrs, *(header.evlrs or ())]


def _own_stations(header: Any) -> Floats | None:
    for record in _records(header):
        if (record.user_id, record.record_id) == (_OWNER, _STATIONS_RECORD):
            return stations_from(json.loads(record.record_data))
    return None


def _station(records: Any, known: int) -> Ints:
    station = np.asarray(records.point_source_id, np.int32)
    if station.max() >= known:
        raise BadInput(
            f"A point has source id {station.max()}, but only {known} scanner positions are "
            "given. List one position for each id, starting at 0."
        )
    return station
