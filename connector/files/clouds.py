"""Point cloud files, read in chunks at full precision: LAS, LAZ, E57, PLY, PCD and XYZ."""

import json
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from connector.files import cloud_formats, cloud_text, las
from models.errors import BadInput, TooLarge
from models.progress import Progress, unreported
from models.scanning.cloud import Chunk, Cloud, Floats, thin

MAX_POINTS = 2_000_000_000

# Each yields chunks, with the share of the file that has been read.
_READERS: dict[str, Callable[[Path], Iterator[tuple[Chunk, float]]]] = {
    ".las": las.read_las,
    ".laz": las.read_las,
    ".e57": cloud_formats.read_e57,
    ".ply": cloud_formats.read_ply,
    ".pcd": cloud_formats.read_pcd,
    **dict.fromkeys([".xyz", ".pts", ".asc", ".txt", ".csv", ".tsv"], cloud_text.read_xyz),
}
SUFFIXES = tuple(_READERS)


def read_cloud(
    path: Path,
    *,
    unit: str | None = None,
    stations: Path | None = None,
    progress: Progress = unreported,
) -> Cloud:
    """Read and thin a file. `stations` lists the positions that LAS point source ids count."""
    with _explained(path):
        unit = unit or _stated_unit(path)
    return thin(read_chunks(path, stations=stations, progress=progress), unit)


def read_chunks(
    path: Path, *, stations: Path | None = None, progress: Progress = unreported
) -> Iterator[Chunk]:
    """Every point of a file, in the file's own coordinates and unit."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise BadInput(
            f"{path.name} is not a point cloud that Wythe reads. "
            "Export it as LAS, LAZ, E57, PLY, PCD or XYZ."
        )
    if stations and reader is not las.read_las:
        raise BadInput(
            "Scanner positions can be given for LAS and LAZ only, "
            f"as {path.name} does not say from which position each point was taken."
        )
    count = 0
    with _explained(path):
        chunks = las.read_las(path, read_stations(stations)) if stations else reader(path)
        for chunk, share in chunks:
            count += len(chunk.points)
            if count > MAX_POINTS or count > MAX_POINTS * share > 0:
                raise TooLarge(
                    f"{path.name} holds more than {MAX_POINTS:,} points. "
                    "Export it thinned to 1 or 2 cm."
                )
            progress("reading points", min(share, 1.0))
            yield chunk


def read_stations(path: Path) -> Floats:
    """Scanner positions: a JSON object with `stations`, or a text file of x, y and z."""
    if path.suffix.lower() != ".json":
        return np.concatenate([np.empty((0, 3)), *(chunk.points for chunk in read_chunks(path))])
    try:
        return las.stations_from(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(
            f'{path.name} holds no scanner positions. Expected {{"stations": [[x, y, z], ...]}}.'
        ) from error


def _stated_unit(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if suffix in (".las", ".laz"):
        return las.stated_unit(path)
    return "m" if suffix == ".e57" else None


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        if not path.stat().st_size:
            raise BadInput(f"{path.name} is empty: it holds no points.")
        yield
    except OSError as error:
        raise BadInput(f"{path.name} cannot be read: {error.strerror or error}.") from error
    except (ValueError, KeyError, IndexError, RuntimeError, struct.error) as error:
        raise cloud_formats.damaged(path) from error
