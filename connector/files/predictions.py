"""A user's file with Wythe's codes beside its own columns."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from connector.files.data_sets import as_data_set
from connector.files.schedule_sizes import POWERS
from connector.files.schedules import Schedule, read_schedule
from connector.files.tables import check_writable, write_table
from connector.files.walls import is_ifc, read_walls
from models.classification.data_sets import DataSet
from models.classification.systems import CodeSystem
from models.errors import BadInput

CODE, CONFIDENCE, ORIGIN = "Wythe Code", "Wythe Confidence", "Wythe Origin"


@dataclass(frozen=True)
class Original:
    path: Path
    data: DataSet
    schedule: Schedule | None  # None for an IFC file


def read_original(path: Path, out: Path, *, expect: tuple[str, ...] = ()) -> Original:
    """Refuses an `out` that cannot be written, before any work is done."""
    if not (is_ifc(path) and is_ifc(out)):
        check_writable(out)
    if out.exists() and path.exists() and out.samefile(path):
        raise BadInput(f"{out.name} is the file to read. Choose another name for the result.")
    if is_ifc(path):
        return Original(path, DataSet.of_walls(read_walls(path), path.stem), None)
    schedule = read_schedule(path, expect=expect)
    return Original(path, as_data_set(schedule, path.stem), schedule)


def write_predictions(
    original: Original, codes: pd.DataFrame, system: CodeSystem, out: Path
) -> None:
    """Headings and totals keep their rows, with the three new cells empty."""
    walls, schedule = original.data.walls, original.schedule
    if is_ifc(out):
        from connector.files.ifc import add_classification

        by_element = codes.code.set_axis(walls.element_id).dropna().to_dict()
        predicted = set(walls.element_id[codes.origin == "predicted"])
        add_classification(original.path, out, by_element, system, predicted)
        return
    confidence = codes.confidence.where(codes.origin == "predicted").round(2)
    added = pd.DataFrame(
        {CODE: codes.code, CONFIDENCE: confidence, ORIGIN: codes.origin.fillna("unclassified")}
    )
    if schedule is None:
        table = walls.drop(columns="object_id").dropna(axis="columns", how="all")
        write_table(table.round(dict.fromkeys(POWERS, 4)).join(added), out)
        return
    added = added.set_axis(schedule.rows)[~schedule.rows.duplicated()]
    saved = schedule.table.attrs
    table = schedule.table.drop(columns=list(added), errors="ignore").join(added)
    if saved["separator"] == ";" and saved["decimal_mark"] == "," and out.suffix.lower() == ".csv":
        table[CONFIDENCE] = table[CONFIDENCE].astype("str").str.replace(".", ",")
    separator = ";" if saved["separator"] == ";" else ","
    write_table(table, out, separator=separator, numbers=saved["stored_numbers"])
