"""The walls of a file: a schedule or an IFC model."""

from pathlib import Path

import pandas as pd

from connector.files.schedules import Schedule, read_schedule
from models.errors import BadInput

_TELLING = (
    "type_name",
    "family_and_type",
    "name",
    "materials",
    "authored_code",
    "area_m2",
    "width_m",
)


def is_ifc(path: Path | str) -> bool:
    return Path(path).suffix.lower() in (".ifc", ".ifczip")


def read_walls(path: Path | str) -> pd.DataFrame:
    """The wall table, to be measured and priced: an area must have a unit."""
    if is_ifc(path):
        from connector.files.ifc import read_ifc

        return read_ifc(Path(path))
    schedule = read_schedule(path)
    check_describes_walls(schedule)
    if "area_m2" in schedule.unitless:
        name = schedule.columns["area_m2"]
        raise BadInput(
            f'{Path(path).name}: nothing shows the unit of the column "{name}". '
            f'Name it "{name} (m²)" or "{name} (SF)".'
        )
    return schedule.walls


def check_describes_walls(schedule: Schedule) -> None:
    if not any(field in schedule.columns for field in _TELLING):
        names = ", ".join(name[:40] for name in schedule.table.columns[:12])
        raise BadInput(
            f"{schedule.table.attrs['source']} does not look like a wall schedule. It needs a "
            f'column such as "Type" or "Area", and has: {names}.'
        )
