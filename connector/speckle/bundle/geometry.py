"""Reads chosen meshes and point clouds from a bundle's geometry files, a few at a time.

specklepy's decoder makes a Python object of every number, so the arrays are viewed in place here.
"""

import struct
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from connector.speckle.bundle.files import Bundle, numbers
from connector.speckle.bundle.placing import Piece
from models.errors import BadInput
from models.measuring import Points, Triangles, join, place, triangulate
from models.units import metres_per

Mesh = tuple[Points, Triangles]

MESH, POINTS = 0, 7
BLOBS_AT_ONCE = 128

# Magic, version, primitive, flags, unit, (reserved, checksum), points, face numbers.
_HEADER = struct.Struct("<4sBBHH6xII")
_QUANTIZED = 1
_UNITS = dict(enumerate(("mm", "cm", "m", "km", "in", "ft", "yd", "mi"), start=1))
_NOTHING: Mesh = np.empty((0, 3)), np.empty((0, 3), dtype=np.int64)


class Geometry:
    def __init__(self, bundle: Bundle, units: str | None, tick: Callable[[], None]) -> None:
        self._bundle, self._tick = bundle, tick
        self._metres = {code: metres_per(unit) for code, unit in {0: units, **_UNITS}.items()}

    def meshes(self, groups: Sequence[Sequence[Piece]]) -> Iterator[Mesh | None]:
        """Each group as one mesh. A part of a wall would pass for the wall, so all or none."""
        wanted = {piece.geometry for pieces in groups for piece in pieces}
        decoded = {index: self._mesh(blob) for index, blob in self._blobs(wanted)}
        for pieces in groups:
            self._tick()
            yield _assembled(pieces, decoded)

    def point_indices(self) -> set[int]:
        found = set()
        for shard in self._bundle.shards:
            types = self._bundle.pairs(shard, "geometryIndex", "type")
            found |= {index for index, kind in types.items() if kind.lower().startswith("point")}
        return found

    def clouds(self, indices: Collection[int]) -> Iterator[tuple[int, Points]]:
        for index, blob in self._blobs(indices):
            try:
                points, _ = self._arrays(blob, POINTS)
            except (ValueError, struct.error):
                raise BadInput(
                    "A point cloud of this version is damaged or has no unit. Publish it again."
                ) from None
            if len(points) > 1:  # a single point is stored in the same way
                yield index, points

    def _blobs(self, indices: Collection[int]) -> Iterator[tuple[int, bytes]]:
        wanted = np.fromiter(indices, np.int64)
        for shard in self._bundle.shards:
            with self._bundle.open(shard) as file:
                for group in range(file.num_row_groups):
                    listed = file.read_row_group(group, ["geometryIndex"], use_threads=False)
                    held = numbers(listed["geometryIndex"])
                    rows = np.flatnonzero(np.isin(held, wanted)).tolist()[::-1]
                    batches = file.iter_batches(BLOBS_AT_ONCE, [group], ["content"], False)
                    start = end = 0
                    while rows:
                        if (row := rows[-1]) >= end:
                            self._tick()
                            contents = next(batches)["content"]
                            start, end = end, end + len(contents)
                        else:
                            yield int(held[rows.pop()]), contents[row - start].as_py() or b""

    def _mesh(self, blob: bytes) -> Mesh | None:
        try:
            vertices, faces = self._arrays(blob, MESH)
            triangles = triangulate(faces, vertices)
        except (ValueError, struct.error, BadInput):
            return None
        if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(vertices):
            return None
        return vertices, triangles

    def _arrays(self, blob: bytes, primitive: int) -> tuple[Points, Triangles]:
        """The points in metres, and the faces. Lines, text and so on have neither."""
        magic, version, kind, flags, unit, count, face_count = _HEADER.unpack_from(blob)
        if (magic, version) != (b"SGEO", 1) or flags & _QUANTIZED:
            raise ValueError("Not a layout that is known")
        if kind != primitive:
            return _NOTHING[0], _NOTHING[1].ravel()
        if not (metres := self._metres.get(unit)):
            raise ValueError("No unit")
        points = np.frombuffer(blob, "<f8", 3 * count, _HEADER.size)
        faces = np.frombuffer(blob, "<i4", face_count, _HEADER.size + points.nbytes)
        return points.reshape(-1, 3) * metres, faces.astype(np.int64)


def _assembled(pieces: Sequence[Piece], decoded: Mapping[int, Mesh | None]) -> Mesh | None:
    placed = []
    for geometry, matrix in pieces:
        mesh = decoded.get(geometry)
        if mesh is None or (matrix is not None and not np.isfinite(matrix).all()):
            return None
        placed.append(mesh if matrix is None else place(*mesh, matrix))
    mesh = placed[0] if len(placed) == 1 else join(placed)
    return mesh if len(mesh[1]) else None
