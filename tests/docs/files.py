"""The files that the docs' commands name. Each is invented, and written when it is first named."""

from fnmatch import fnmatch

import numpy as np
import pandas as pd

from connector.files.tables import read_table, write_table
from connector.sandbox.building import generate, revise
from tests import inputs, needs


def _building(path):
    """One for each name. `house-b` is a revision of `house`."""
    building = generate(walls=40, seed=sum(path.stem.removesuffix("-b").encode()))
    return revise(building) if path.stem.endswith("-b") else building


def _schedule(path):
    inputs.write_schedule(path, _building(path))


def _ifc(path):
    needs.extra("ifc")
    inputs.write_ifc(path, _building(path))


def _cloud(path):
    needs.extra("scan")
    from tests.checking.site import write_site_scan

    write_site_scan(path)


def _e57(path):
    needs.extra("scan")
    import pye57

    from tests.checking.site import site_cloud

    names = ("cartesianX", "cartesianY", "cartesianZ")
    points = site_cloud().points + site_cloud().origin
    with pye57.E57(str(path), "w") as file:
        file.write_scan_raw(dict(zip(names, points.T.copy(), strict=True)))


def _projects(path):
    inputs.write_projects(path, count=14)
    table = read_table(path)
    table["Air flow"] = [900 + 170 * (row * 5 % 14) for row in range(len(table))]
    table["System"] = np.resize(["VAV", "CAV"], len(table))
    write_table(table, path)


def _residential_buildings(path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"V-{number}": random.integers(50, 900, 30) for number in range(1, 10)})
    table["V-1"], table["START YEAR"] = table.index % 3, 72 + table.index // 2
    table["COMPLETION YEAR"] = table["START YEAR"] + 1
    table["V-10"] = (table["V-5"] * random.normal(1.2, 0.05, 30)).round()
    write_table(table, path)


def _table(**columns):
    return lambda path: write_table(pd.DataFrame(columns), path)


# The first pattern that fits decides.
WRITERS = {
    "*.ifc": _ifc,
    "*.laz": _cloud,
    "*.e57": _e57,
    "rates.*": inputs.write_rates,
    "prices.*": _table(Code=["21", "22"], Unit="m2", **{"Price 2026": [2600, 900]}),
    "SINAPI*": _table(Item=["97141"], Description="Masonry", Unit="m2", Rate=95, Currency="BRL"),
    "rules.*": _table(code=["21"], item="97141", factor=2),
    "*codes.*": inputs.write_code_list,
    "abbreviations.*": inputs.write_abbreviations,
    "projects.*": _projects,
    "new.*": _table(Estimate=[1_800_000, 950_000], Duration=[14, 9]),
    "Residential-Building*": _residential_buildings,
    "*.xlsx": _schedule,
    "*.csv": _schedule,
}


def provide(path):
    write = next((write for name, write in WRITERS.items() if fnmatch(path.name, name)), None)
    if write and not path.exists():
        write(path)


def fill_in_template(path):
    write_table(read_table(path).assign(rate=100, currency="EUR"), path)
