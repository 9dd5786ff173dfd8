"""A wall schedule, as Revit, Archicad or a person makes it, read into the wall table."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from connector.files.grids import MAX_ROWS
from connector.files.headers import fold
from connector.files.numbers import are_empty, parse_numbers, refuse_first
from connector.files.schedule_columns import (
    EXPECTED,
    QUANTITIES,
    find_columns,
    says_each,
    says_total,
)
from connector.files.schedule_rows import rough_numbers, wall_rows
from connector.files.schedule_sizes import Sizes, read_sizes
from connector.files.tables import read_table, total_rows, trimmed
from models.errors import BadInput, TooLarge
from models.walls import SEPARATOR, wall_table


def _meanings(**words: str) -> dict[str, str]:
    return {fold(word): meaning for meaning, text in words.items() for word in text.split(",")}


_FLAGS = _meanings(
    yes="1, 1.0, true, yes, y, x, ja, sand, wahr, waar, oui, vrai, sí, bearing, load bearing, "
    "shear, structural combined, bærende, tragend, dragend, porteur, external, exterior",
    no="0, 0.0, false, no, n, nej, nein, nee, nei, falsk, falsch, onwaar, non, faux, non-bearing, "
    "non load bearing, ikke bærende, nicht tragend, niet dragend, non porteur, internal, interior",
)
_FUNCTIONS = _meanings(
    exterior="exterior, external, udvendig, aussen, buiten, exterieur, utvendig, utvändig",
    interior="interior, internal, indvendig, innen, binnen, interieur, innvendig, invändig",
    foundation="foundation, fundament, fundering, fondation, cimentación",
    retaining="retaining, stützmauer, stützwand, keerwand, soutènement, støttemur, contención",
    soffit="soffit, laibung, sous-face",
    core_shaft="core shaft, kernschacht, gaine",
)
_PHASES = _meanings(
    existing="existing, eksisterende, bestand, bestaand, existant, existente",
    demolished="to be demolished, demolished",
)
_CURTAIN = r"curtain wall|storefront|^fassade(?::|$)|vliesgevel|mur[- ]rideau|muro cortina"


@dataclass
class Schedule:
    table: pd.DataFrame  # every row as the file has it
    columns: dict[str, str]  # field -> the name of its column
    walls: pd.DataFrame
    rows: pd.Index  # for each wall, its row in `table`; a row with a count gives several
    unitless: list[str]  # the fields whose numbers were left out for want of a unit
    remarks: list[str]  # on units

    def cells(self) -> pd.DataFrame:
        """The row of each wall, without spaces round its cells."""
        return trimmed(self.table).loc[self.rows]


def read_schedule(path: Path | str, *, expect: tuple[str, ...] = ()) -> Schedule:
    """`expect` names further columns, for a table that has few of the usual ones."""
    as_saved = read_table(path, expect=EXPECTED + expect, trim=False)
    whole = trimmed(as_saved)
    columns = find_columns(whole)
    table = whole[wall_rows(whole, columns)]
    if table.empty:
        raise BadInput(f"{Path(path).name} has no rows under its header.")
    sizes = read_sizes(table, columns)
    fields = _described(table, columns).join(sizes.values)
    if "area_m2" in fields:
        fields["area_source"] = pd.Series(columns["area_m2"], table.index)[fields.area_m2.notna()]
    remarks = _remarks(sizes, columns)
    fields["notes"] = SEPARATOR.join(remarks) or None
    if "count" in columns:
        fields = _one_per_wall(fields, whole, columns)
    return Schedule(as_saved, columns, wall_table(fields), fields.index, sizes.unknown, remarks)


def _described(table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """All but the sizes."""

    def text(field: str) -> pd.Series:
        if field not in columns:
            return pd.Series(index=table.index, dtype="str")
        cells = table[columns[field]]
        if not cells.str.isascii().all():
            cells = cells.map({cell: _one_spelling(cell) for cell in cells.unique()})
        return cells.mask(are_empty(cells))

    def meaning(field: str, words: dict[str, str]) -> pd.Series:
        cells = text(field)
        return cells.map({cell: words.get(fold(cell)) for cell in cells.dropna().unique()})

    both = text("family_and_type")
    in_both = both.str.replace(r"^[^:]*: *", "", regex=True)
    plain = ("storey", "materials", "layer_thicknesses_m", "authored_code")
    fields = pd.DataFrame({field: text(field) for field in plain})
    # The walls of an exported estimate have one column for codes of every origin.
    is_predicted = text("origin").str.lower() == "predicted"
    fields["authored_code"] = fields.authored_code.mask(is_predicted)
    fields["element_id"] = text("element_id").fillna("row " + table.index.to_series().astype("str"))
    # Exports from IFC viewers call the entity its type.
    types = text("type_name").mask(text("type_name").str.match("(?i)ifc(?:curtain)?wall"))
    fields["type_name"] = types.fillna(in_both).fillna(text("name"))
    family = both.where(in_both != both).str.replace(r" *:.*", "", regex=True)
    fields["family"] = text("family").fillna(family)
    fields["function"] = meaning("function", _FUNCTIONS).replace("core_shaft", "core shaft")
    for flag in ("is_external", "load_bearing", "is_curtain"):
        fields[flag] = meaning(flag, _FLAGS).map({"yes": True, "no": False}).astype("boolean")
    named = fields.family.fillna(fields.type_name).str.contains(_CURTAIN, case=False)
    fields["is_curtain"] = fields.is_curtain.fillna(named)
    demolished = text("demolished").notna() & ~text("demolished").str.lower().isin(
        ["keine", "aucun"]
    )
    scope = text("out_of_scope").fillna(meaning("phase", _PHASES).astype("str"))
    fields["out_of_scope"] = scope.mask(demolished, "demolished")
    if "angle_deg" in columns:
        fields["angle_deg"] = parse_numbers(table[columns["angle_deg"]])
    return fields


def _one_spelling(text: str) -> str:
    """A Mac writes å as two characters, and pasted text brings no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _remarks(sizes: Sizes, columns: dict[str, str]) -> list[str]:
    notes = [
        f'"{name}" states no unit, and was read as {unit}' for name, unit in sizes.assumed.items()
    ]
    notes += [f'"{columns[field]}" states no unit, and was left out' for field in sizes.unknown]
    return notes


def _one_per_wall(
    fields: pd.DataFrame, whole: pd.DataFrame, columns: dict[str, str]
) -> pd.DataFrame:
    """A row with a count stands for that many walls, which share its totals equally."""
    cells = whole.loc[fields.index, columns["count"]]
    counts = parse_numbers(cells).fillna(1)
    refuse_first(cells, (counts < 1) | (counts % 1 != 0), "is not a count of walls.")
    if counts.sum() > MAX_ROWS:
        raise TooLarge(f"{whole.attrs['source']} counts more than {MAX_ROWS:,} walls.")
    several = counts > 1
    if not several.any():
        return fields
    present = [field for field in QUANTITIES if field in fields]
    totals = [f for f in present if _is_total(f, fields, counts, whole, columns)]
    fields[totals] = fields[totals].div(counts, axis=0)
    note = "One of " + counts.astype(int).astype("str") + " walls on a row, whose quantities were "
    note += "read as their total" if "area_m2" in totals else "read as those of each"
    earlier = (fields.notes.astype("str") + SEPARATOR).fillna("")
    fields["notes"] = fields.notes.astype("str").mask(several, earlier + note)
    return fields.loc[fields.index.repeat(counts.astype(int))]


def _is_total(
    field: str,
    fields: pd.DataFrame,
    counts: pd.Series,
    whole: pd.DataFrame,
    columns: dict[str, str],
) -> bool:
    """Revit gives totals, or else a value only where all walls of the row agree on it."""
    name, several = columns[field], counts > 1
    if says_each(name) or says_total(name):
        return says_total(name)
    stated = rough_numbers(whole[name])
    grand_total = stated[total_rows(whole)].max()
    if not np.isnan(grand_total):
        return not np.isclose((stated * counts).sum(), grand_total, rtol=0.005)
    if {"length_m", "height_m", "area_m2"} <= set(fields) and field in ("length_m", "area_m2"):
        faces = (fields.area_m2 / fields.length_m / fields.height_m)[several].median()
        if faces > 1.3:  # more area than one wall of that length and height has
            return field == "area_m2"
    return not whole.loc[fields.index[several], name].str.startswith("<").any()
