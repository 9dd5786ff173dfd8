"""The sheets of an XLSX, XLS or ODS workbook, with each cell as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from connector.files.grids import MAX_UNPACKED_BYTES, Grid, check_size
from models.errors import BadInput, TooLarge

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    KeyError,
    ValueError,
    RuntimeError,  # an encrypted zip file
    EOFError,
)
_ZEROS = re.compile(r"(0+)(?:\.(0+))?")
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,})\d+"[^>]*(?<!/)>')
_ERROR_CELL = re.compile(
    rb'c r="([A-Z]+)(\d+)"[^<>]* t="e"[^<>]*>(?:<f[^<]*(?:</f>)?)?<v>(#[A-Z0-9/_!?]+)</v>'
)
_ODS_NUMBER = re.compile(rb'office:value="([\d.]+)"[^>]*>\s*<text:p>([\d.,]+)</text:p>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def workbook_grids(data: bytes, name: str) -> Iterator[Grid]:
    """The visible sheets, each read only when asked for."""
    try:
        package = _package(data, name)
        shown = {}
        if package and "xl/workbook.xml" not in package.namelist():
            content, package = package.read("content.xml"), None
            _check_ods_extent(content, name)
            shown = _shown_in_ods(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                yield _grid(workbook, package, sheet.name, name, shown)
    except PasswordError:
        raise BadInput(f"{name} is locked with a password. Save a copy without one.") from None
    except _DAMAGED:
        raise BadInput(
            f"{name} is damaged, or is no workbook. Open it and save it again."
        ) from None


def _package(data: bytes, name: str) -> zipfile.ZipFile | None:
    """The parts of an XLSX or ODS file."""
    if not data.startswith(_ZIP):
        return None
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB. Split it.")
    return package


def _grid(
    workbook: Any, package: zipfile.ZipFile | None, title: str, name: str, shown: dict[float, str]
) -> Grid:
    xml = package.read(_sheet_part(package, title)) if package else b""
    _check_extent(xml, name)
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=package is not None)
    last_row, last_column = sheet.end or (-1, -1)
    check_size(name, last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False)
    values = np.array(rows, dtype=object).reshape(last_row + 1, last_column + 1)
    stored = np.frompyfunc(_is_number, 1, 1)(values).astype(bool)
    cells = np.frompyfunc(_text, 1, 1)(values)
    if shown:
        cells[stored] = [shown.get(value) or _text(value) for value in values[stored]]
    if package:
        _restore_zeros(cells, stored, xml, _zero_formats(package))
        _restore_errors(cells, xml)
    return Grid(cells, stored_numbers=stored, merged=sheet.merged_cell_ranges if package else [])


def _sheet_part(package: zipfile.ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[title]
    link = "".join(value for key, value in attributes.items() if key.endswith("}id"))
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    target = {item.get("Id"): item.get("Target", "") for item in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _check_extent(xml: bytes, name: str) -> None:
    """Calamine lays a sheet out in full, so one stray cell far away would take all memory."""
    columns = max((_column_index(far) + 1 for far in set(_FAR_COLUMN.findall(xml))), default=1)
    digits = 7 if columns == 1 else 4  # with fewer, the sheet is small whatever it holds
    rows = re.findall(rb' r="[A-Z]+(\d{%d,12})"[^>]*(?<!/)>' % digits, xml)
    check_size(name, max(map(int, set(rows)), default=1), columns)


def _check_ods_extent(content: bytes, name: str) -> None:
    """Rows and cells can be repeated, which costs nothing only after the last value."""

    def extent(xml: bytes, what: bytes) -> int:
        repeats = rb'number-%b-repeated="(\d{1,12})"' % what
        return sum(map(int, re.findall(repeats, xml[: max(xml.rfind(b"value-type"), 0)])))

    for sheet in content.split(b"</table:table>"):
        rows = sheet.split(b"</table:table-row>")
        rows[0] = rows[0].rpartition(b"<table:table-row")[2]  # columns' styles repeat too
        columns = max(extent(row, b"columns") for row in rows)
        check_size(name, len(rows) + extent(sheet, b"rows"), columns + 1)


def _shown_in_ods(content: bytes) -> dict[float, str]:
    """The numbers that are always shown with the same further zeros, as the code 21.20 is."""
    shown: dict[float, set[str]] = {}
    for value, text in set(_ODS_NUMBER.findall(content)):
        shown.setdefault(float(value), set()).add(text.decode().replace(",", "."))
    spelled = {value: texts.pop() for value, texts in shown.items() if len(texts) == 1}
    return {v: text for v, text in spelled.items() if text.count(".") < 2 and float(text) == v}


def _column_index(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def _is_number(value: object) -> bool:
    return type(value) in (float, int)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel itself shows
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _zero_formats(package: zipfile.ZipFile) -> dict[bytes, tuple[int, int]]:
    """For each style such as `000` or `0.00`, its digits before and after the point."""
    if "xl/styles.xml" not in package.namelist():
        return {}
    styles = ElementTree.fromstring(package.read("xl/styles.xml"))
    formats = {"2": "0.00", "4": "0.00"}
    for item in styles.iterfind("{*}numFmts/{*}numFmt"):
        formats[item.get("numFmtId", "")] = item.get("formatCode", "")
    found = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if zeros := _ZEROS.fullmatch(formats.get(style.get("numFmtId", ""), "")):
            found[str(number).encode()] = (len(zeros[1]), len(zeros[2] or ""))
    return found


def _restore_errors(cells: NDArray[np.object_], xml: bytes) -> None:
    """Calamine gives #DIV/0! as an empty cell, and a broken formula would pass for no value."""
    if b' t="e"' not in xml:
        return
    for letters, number, error in _ERROR_CELL.findall(xml):
        row, column = int(number) - 1, _column_index(letters)
        if row < cells.shape[0] and column < cells.shape[1]:
            cells[row, column] = error.decode("ascii")


def _restore_zeros(
    cells: NDArray[np.object_],
    stored: NDArray[np.bool_],
    xml: bytes,
    formats: dict[bytes, tuple[int, int]],
) -> None:
    """Excel stores the codes 21.20 and 021 as 21.2 and 21, and only the format shows the rest."""
    if not formats:
        return
    for letters, number, style in re.findall(
        rb'c r="([A-Z]+)(\d+)"(?: t="n")? s="(%b)"' % b"|".join(formats), xml
    ):
        row, column = int(number) - 1, _column_index(letters)
        if row < cells.shape[0] and column < cells.shape[1] and stored[row, column]:
            whole, _, decimals = cells[row, column].partition(".")
            if "e" not in whole + decimals:
                before, after = formats[style]
                cells[row, column] = f"{whole.zfill(before)}.{decimals.ljust(after, '0')}".rstrip(
                    "."
                )
