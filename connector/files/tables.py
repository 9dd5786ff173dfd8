"""The one reader and writer of users' tables: CSV, TSV, TXT, XLSX, XLS and ODS."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from connector.files.grids import MAX_FILE_BYTES, Grid, text_grid
from connector.files.headers import SAMPLE_ROWS, Header, find_header, split_unit
from connector.files.numbers import are_numbers, decimal_marks
from connector.files.workbooks import is_workbook, workbook_grids
from models.errors import BadInput, NotFound, TooLarge

# What a spreadsheet would run. The storey `-1 Basement` and the offset `-0' - 6"` are left alone.
_FORMULA = r"\s*(?:[=@].|[-+].*(?:[+*^&=|!]|[A-Za-z]\()|[-+]\$?[A-Za-z]+\$?[0-9]+$)"
_SIGNED_NUMBER = r"[-+]?[0-9.,]+(?:[eE][-+]?[0-9]+)?"
_TOTAL = (
    r"(?:(?:grand|sub)[ -]?)?(?:totals?|totaal|totalt|totale?s?|sum|summe|summa|somme|som"
    r"|gesamt(?:summe)?|zwischensumme|eindtotaal|hovedtotal|i alt|total g[ée]n[ée]ral)"
)
_CODE = r"[0-9]{1,2}\.[0-9]{1,2}"  # 21.20 keeps its point in a file with decimal commas
_EXCEL_ROWS = 1_048_575


def read_table(
    path: Path | str,
    *,
    expect: Iterable[str] = (),
    trim: bool = True,
    header_optional: bool = False,
) -> pd.DataFrame:
    """The rows under the header, as text. An empty cell is "", and empty rows are left out.

    `expect` holds names that the header may have, which help to find it and the sheet. The index
    is the row number that the user sees. `attrs` carries what `parse_numbers` needs to know.
    With `header_optional`, a table that has none of those names is taken to have no header.
    """
    name, expect = Path(path).name, tuple(expect)
    best: tuple[Grid, Header] | None = None
    for grid in _grids(path):
        sample = [[cell.strip() for cell in row] for row in grid.cells[:SAMPLE_ROWS].tolist()]
        header = find_header(sample, expect)
        if header and (best is None or _promise(grid, header) > _promise(*best)):
            best = grid, header
    if best is None:
        raise BadInput(f"{name} is empty.")
    grid, header = best
    if header_optional and not header.matches:
        header = Header([""] * len(header.names), last_row=-1, matches=0)
    return _table(grid, header, name, trim)


def _grids(path: Path | str) -> Iterator[Grid]:
    """Every sheet. The content decides the format, since files get renamed."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > MAX_FILE_BYTES
            data = b"" if too_large else file.read()
    except FileNotFoundError:
        raise NotFound(f"There is no file {path}.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    if too_large:
        raise TooLarge(f"{path.name} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it.")
    if is_workbook(data):
        yield from workbook_grids(data, path.name)
    else:
        yield text_grid(data, path.name)


def trimmed(table: pd.DataFrame) -> pd.DataFrame:
    """Without spaces round the cells."""
    tidy = pd.DataFrame({name: _trimmed(cells) for name, cells in table.items()})
    tidy.attrs = table.attrs
    return tidy


def total_rows(table: pd.DataFrame) -> pd.Series:
    """Rows that say they are a total: `Total`, `Grand total: 333`, `Level 1 total`."""
    first = pd.Series("", index=table.index, dtype="str")
    for column in reversed(table.columns[:6]):
        first = table[column].where(table[column] != "", first)
    first = first[first.str.contains(_TOTAL, case=False)]  # the patterns below are slow
    plain = first.str.fullmatch(rf"{_TOTAL}[\s:.()0-9]*", case=False)
    worded = first.str.contains(rf"^{_TOTAL}\b|\s{_TOTAL}:?$", case=False)
    if worded.any():
        filled = (table != "").sum(axis=1)
        worded &= filled[first.index] < filled.median()
    return (plain | worded).reindex(table.index, fill_value=False)


def write_table(
    frame: pd.DataFrame, path: Path | str, *, separator: str = ",", numbers: Collection[str] = ()
) -> None:
    """Write XLSX or text, by the file's ending. Text stays text, and is never a formula.

    In a workbook, the text columns named in `numbers` are stored as numbers.
    """
    path = Path(path)
    check_writable(path)
    try:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(frame, path, numbers)
        else:
            _write_text(frame, path, separator if path.suffix.lower() == ".csv" else "\t")
    except OSError as error:
        hint = " If it is open elsewhere, close it." if isinstance(error, PermissionError) else ""
        raise BadInput(f"{path} cannot be written: {error.strerror}.{hint}") from None


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise BadInput(
            f"Wythe cannot write {path.name}. End the name in .csv, .tsv, .txt or .xlsx."
        )


def _promise(grid: Grid, header: Header) -> tuple[int, int]:
    size = (len(grid.cells) - header.last_row - 1) * sum(map(bool, header.names))
    return (header.matches if size else 0), size


def _table(grid: Grid, header: Header, name: str, trim: bool) -> pd.DataFrame:
    start = header.last_row + 1
    _repeat_merged_text(grid, start)
    index = pd.RangeIndex(start + 1, len(grid.cells) + 1)
    cells = pd.DataFrame(grid.cells[start:], index=index, dtype="str")
    tidy = trimmed(cells)
    filled = (tidy != "").to_numpy(dtype=bool)
    repeats = (tidy == [cell.strip() for cell in grid.cells[header.last_row]]).all(axis=1)
    repeats &= start > 0
    _check_shifted(grid, header, filled, name)
    rows = filled.any(axis=1) & ~repeats.to_numpy()
    columns = filled.any(axis=0) | np.array(list(map(bool, header.names)))
    table = (tidy if trim else cells).loc[rows, columns]
    positions = list(table.columns)
    table.columns = _unique([header.names[at] or f"Column {at + 1}" for at in positions])
    stored = _stored_numbers(table, grid, positions)
    mark = _decimal_mark(table.drop(columns=stored).head(1000), grid.separator)
    table.attrs = {
        "source": name,
        "title": _title(grid, header),
        "separator": grid.separator,
        "decimal_mark": mark,
        "stored_numbers": stored,
    }
    return table


def _title(grid: Grid, header: Header) -> str:
    """The text of the rows above the header."""
    rows = grid.cells[: max(header.last_row, 0)].tolist()
    lines = (" ".join(cell.strip() for cell in row if cell.strip()) for row in rows)
    return "\n".join(filter(None, lines))[:4000]


def _trimmed(cells: pd.Series) -> pd.Series:
    cells = cells.str.strip()
    guarded = cells.str.startswith("'")
    if guarded.any():  # as `write_table` leaves it
        cells = cells.mask(guarded & cells.str.match(f"'{_FORMULA}"), cells.str[1:])
    return cells


def _repeat_merged_text(grid: Grid, start: int) -> None:
    """A name merged down over several rows holds for each. A quantity would count twice."""
    for (top, left), (bottom, right) in grid.merged:
        inside = start <= top < len(grid.cells) and left == right < grid.cells.shape[1]
        if inside and grid.stored_numbers is not None and not grid.stored_numbers[top, left]:
            grid.cells[top : bottom + 1, left] = grid.cells[top, left]


def _unique(names: list[str]) -> list[str]:
    unique: dict[str, None] = {}
    for name in (" ".join(name.split()) for name in names):
        candidate, copy = name, 1
        while candidate in unique:
            copy += 1
            candidate = f"{name} ({copy})"
        unique[candidate] = None
    return list(unique)


def _check_shifted(grid: Grid, header: Header, filled: NDArray[np.bool_], name: str) -> None:
    """A separator inside an unquoted cell pushes the rest of its row under the wrong names."""
    if grid.widths is None or header.last_row < 0:
        return
    named = [position + 1 for position, name in enumerate(header.names) if name]
    width = max(grid.widths[header.last_row], *named, 0)
    shifted = np.flatnonzero(filled[:, width:].any(axis=1))
    if len(shifted):
        raise BadInput(
            f"{name}, row {header.last_row + 2 + shifted[0]} has more cells than the header. Put "
            f'quotes round a cell that holds "{grid.separator}", or give the last column a name.'
        )


def _stored_numbers(table: pd.DataFrame, grid: Grid, positions: list[int]) -> list[str]:
    """The columns whose numbers were all stored as such. The others get one spelling."""
    if grid.stored_numbers is None:
        return []
    names = []
    for name, position in zip(table.columns, positions, strict=True):
        stored = grid.stored_numbers[table.index - 1, position]
        if not stored.any():
            continue
        typed = table[name][~stored]
        if not (are_numbers(typed) & typed.str.contains("[.,]")).any():
            names.append(name)
        else:
            # A further zero shows that the stored 1.234 is a fraction, whatever was typed below it.
            unclear = stored & table[name].str.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
            table[name] = table[name].mask(unclear, table[name] + "0")
    return names


def _decimal_mark(sample: pd.DataFrame, separator: str | None) -> str | None:
    """The mark that the table as a whole uses, for columns that do not show their own."""
    marks: set[str] = set()
    has_commas = False
    for name, column in sample.items():
        cells = column[column.str.contains("[0-9][.,][0-9]")]
        bare = cells.str.replace(r"\s*[a-zA-Z]+[²³23]?$", "", regex=True)
        if len(cells) and are_numbers(bare).mean() > 0.9:
            has_commas |= bare.str.contains(",").any()
            if split_unit(name)[1] or not cells.str.fullmatch(_CODE).all():
                marks |= decimal_marks(bare)
    if not marks and separator == (";" if has_commas else ","):
        return "," if has_commas else "."  # semicolons are what decimal commas lead to
    return marks.pop() if len(marks) == 1 else None


def _guarded(cells: pd.Series) -> pd.Series:
    cells = cells.astype("str").fillna("")
    signed = cells.str.lstrip().str.startswith(("-", "+", "=", "@"))
    suspects = cells[signed & ~cells.str.fullmatch(_SIGNED_NUMBER)].unique()
    formulas = [text for text in suspects if re.match(_FORMULA, text, re.DOTALL)]
    return cells.mask(cells.isin(formulas), "'" + cells) if formulas else cells


def _write_text(frame: pd.DataFrame, path: Path, separator: str) -> None:
    columns = [_guarded(cells).tolist() for _, cells in frame.items()]
    # Excel takes a file for UTF-8 only if it starts with the byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(_guarded(pd.Series(frame.columns)))
        writer.writerows(zip(*columns, strict=True))


def _write_workbook(frame: pd.DataFrame, path: Path, numbers: Collection[str]) -> None:
    import xlsxwriter

    if len(frame) > _EXCEL_ROWS:
        raise TooLarge(f"A workbook holds {_EXCEL_ROWS:,} rows. Write a CSV file instead.")
    columns = [
        [_stored(cell) for cell in cells.tolist()] if name in numbers else cells.tolist()
        for name, cells in frame.astype(object).where(frame.notna(), "").items()
    ]
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(frame.columns):
            sheet.set_column(column, column, min(max(len(str(name)) + 2, 12), 40))
            sheet.write_string(0, column, str(name), bold)
        for row, cells in enumerate(zip(*columns, strict=True), start=1):
            for column, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write(row, column, cell)
                elif cell:
                    sheet.write_string(row, column, cell)


def _stored(cell: object) -> object:
    """A number, unless that would lose a zero."""
    if isinstance(cell, str) and re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?", cell):
        return float(cell)
    return cell
