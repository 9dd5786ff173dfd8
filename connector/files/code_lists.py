"""An office's own lists: codes, as Revit's assembly code file or a sheet, and abbreviations."""

import re
from pathlib import Path

import pandas as pd

from connector.files.headers import header_key
from connector.files.numbers import refuse_first
from connector.files.tables import read_table
from models.classification import systems
from models.classification.systems import CodeSystem
from models.errors import BadInput

_CODE = (
    *("code", "assembly code", "uniformat code", "key value", "kode", "typekode", "kod", "código"),
    *("baugruppenkennzeichen", "kostengruppe", "kg", "elementcode", "number", "nr", "no", "id"),
)
_TITLE = (
    *("title", "description", "assembly description", "name", "label", "text", "titel", "navn"),
    *("beskrivelse", "tekst", "bezeichnung", "beschreibung", "omschrijving", "naam", "titre"),
    *("libellé", "désignation", "nom", "descripción"),
)
_ABBREVIATION = ("abbreviation", "short", "forkortelse", "abkürzung", "afkorting", "abréviation")
_MEANING = ("meaning", "stands for", "term", "betydning", "bedeutung", "betekenis", "signification")
_REVIT_WALLS = "-2000011"  # the id of Revit's wall category


def read_code_list(path: Path | str, name: str | None = None) -> CodeSystem:
    rows = _pairs(path, _CODE, _TITLE)
    numbered = [bool(re.search("[0-9]|^.{1,2}$", code)) for code, _ in rows]
    if len(rows) > 1 and not numbered[0] and all(numbered[1:]):
        del rows[0]  # a header, in words that Wythe does not know
    return systems.from_list(name or Path(path).stem, rows)


def read_abbreviations(path: Path | str) -> dict[str, str]:
    """Two columns: an abbreviation, and the building terms that it stands for."""
    pairs = _pairs(path, _ABBREVIATION, _MEANING + _TITLE)
    return {short: meaning for short, meaning in pairs if meaning}


def revit_code_file(system: CodeSystem) -> bytes:
    """What Revit loads under Manage > Additional Settings > Assembly Code, parents first."""
    walls = {code for shares in system.rules.values() for code in shares}
    lines = []
    for lineage in sorted(map(system.lineage, system.codes)):
        code = lineage[-1]
        title = " ".join(system.codes[code].split()) or code
        category = _REVIT_WALLS if code in walls else ""
        lines.append(f"{' '.join(code.split())}\t{title}\t{len(lineage)}\t{category}\r\n")
    return "".join(lines).encode("utf-16")


def _pairs(
    path: Path | str, keys: tuple[str, ...], values: tuple[str, ...]
) -> list[tuple[str, str]]:
    """The two named columns. Revit's file has no header, and there they are the first two."""
    table = read_table(path, expect=keys + values, header_optional=True)
    key = _column(table, keys) or table.columns[0]
    others = table.drop(columns=key)
    if others.columns.empty:
        raise BadInput(f'{Path(path).name} needs two columns, "{keys[0]}" and "{values[0]}".')
    value = _column(others, values) or others.columns[0]
    # A title or a footnote fills the first cell alone.
    is_remark = (table[value] == "") & table[key].str.contains(r"^\W|[^0-9\s]{3}.* ")
    table = table[(table[key] != "") & ~is_remark]
    differs = table[key].duplicated() & ~table.duplicated([key, value]) & (table[value] != "")
    why = (
        "is there twice, with different meanings. If a spreadsheet made a number of it, as 21.1 of "
        "21.10, format the column as text and type it again."
    )
    refuse_first(table[key], differs, why)
    return list(zip(table[key], table[value], strict=True))


def _column(table: pd.DataFrame, names: tuple[str, ...]) -> str | None:
    by_key = {header_key(name): name for name in reversed(table.columns)}
    return next((by_key[key] for key in map(header_key, names) if key in by_key), None)
