"""Writing the walls found in a cloud, and the cloud that the virtual scanner makes."""

import json
from pathlib import Path
from typing import Any

from connector.files.las import write_las
from connector.files.tables import write_table
from models.errors import BadInput
from models.progress import Progress, unreported
from models.scanning.as_built import AsBuilt
from models.scanning.reference import Reference
from models.scanning.scanner import VirtualScan


def check_walls_name(path: Path, *inputs: Path | None) -> None:
    """Before the work, which may take minutes."""
    _check_name(path, (".json", ".csv", ".xlsx"), inputs)
    if path.suffix.lower() == ".json" and _holds(path, "stations"):
        raise BadInput(f"{path.name} holds a scan's positions. Choose another name for the walls.")


def check_scan_name(path: Path, *inputs: Path | None) -> None:
    _check_name(path, (".laz", ".las"), inputs)
    answer = path.with_suffix(".json")
    _check_name(answer, (".json",), inputs)
    if answer.exists() and not _holds(answer, "reference_walls"):
        raise BadInput(f"The scan's walls would replace {answer.name}. Choose another name.")


def write_walls(found: AsBuilt, path: Path) -> None:
    if path.suffix.lower() == ".json":
        _write_json(found.to_json(), path)
    else:
        write_table(found.table().dropna(axis=1, how="all"), path)


def write_scan(scan: VirtualScan, path: Path, progress: Progress = unreported) -> dict[str, int]:
    """Write the points, and beside them as JSON the stations, elements and walls seen."""
    reference = Reference(scan)
    points = write_las(path, scan.stations, reference.watch(scan.sweeps(progress)))
    answer = reference.to_json()
    _write_json(answer, path.with_suffix(".json"))
    return {
        "points": points,
        "stations": len(scan.stations),
        "walls": len({shape.element_id for shape in scan.shapes if shape.is_wall}),
        "walls_seen": len({wall["global_id"] for wall in answer["reference_walls"]}),
    }


def _check_name(path: Path, endings: tuple[str, ...], inputs: tuple[Path | None, ...]) -> None:
    if path.suffix.lower() not in endings:
        raise BadInput(f"Wythe cannot write {path.name}. End the name in {' or '.join(endings)}.")
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    if path.exists() and any(one and one.exists() and path.samefile(one) for one in inputs):
        raise BadInput(f"{path.name} is one of the files to read. Choose another name for --out.")


def _holds(path: Path, key: str) -> bool:
    return path.is_file() and f'"{key}":'.encode() in path.read_bytes()


def _write_json(document: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
