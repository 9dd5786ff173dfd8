"""Which column of a price list holds what. Columns are matched by name, never by position."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence

from connector.files.headers import fold, header_key
from models.errors import BadInput

# Per field: its own name and then other names, in order of preference and divided by "|". Two
# columns that are equally good are never chosen between.
_NAMES = {
    "code": "code | assembly code, wall code, classification code, type code, wythe code, kode, "
    "codigo, codigo da composicao, typekode, kostengruppe, nl-sfb, sfb, uniformat, bim7aa",
    "type_name": "type name | type, wall type, typenavn, vaegtype, wandtype, wandtyp",
    "material": "material | wall material, materiale, materiaal, materiau",
    "min_thickness_mm": "min thickness | minimum thickness, thickness min, thickness from",
    "max_thickness_mm": "max thickness | maximum thickness, thickness max, thickness to",
    "thickness": "thickness | thickness range, tykkelse, dikte, dicke, epaisseur, espesor",
    "per_layer": "per layer",
    "item": "item | item code, item number, item no, price item",
    "description": "description | descricao da composicao, descricao, descripcion, beskrivelse, "
    "omschrijving, beschreibung, bezeichnung, kurztext, designation | name, title, label, text",
    "unit": "unit | units, uom, unit of measure, unidade, unidad, enhed, eenheid, einheit, unite",
    "rate": "rate | unit rate, unit price, unit cost, price per unit, cost per unit, enhedspris, "
    "eenheidsprijs, einheitspreis, prix unitaire, precio unitario, preco unitario, custo unitario "
    "| price, cost, rates, pris, prijs, preis, prix, precio, preco, tarief | custo total",
    "labour_rate": "labour rate | labor rate, labour, labor, labour cost, labor cost",
    "material_rate": "material rate | material cost, material price, materials rate",
    "plant_rate": "plant rate | plant, plant cost, equipment, equipment rate, equipment cost",
    "subcontract_rate": "subcontract rate | subcontract, subcontractor, subcontract cost",
    "waste_percent": "waste percent | waste, wastage",
    "basis": "basis | measure, measured by, quantity basis",
    "factor": "factor | multiplier, coefficient, faktor",
    "factor_per": "factor per",
    "openings_threshold": "openings threshold | opening threshold",
    "currency": "currency | currency code, ccy, valuta, wahrung, waehrung, devise, moeda, moneda",
    "price_date": "price date | base date | date",
    "source": "source",
    "region": "region",
    "exchange": "exchange",
    "includes_tax": "includes tax | includes vat",
    "includes_markups": "includes markups",
    "sample": "sample | sample rates",
    "notes": "notes | note, comment, comments, remarks",
}
_LONGEST_NAME = 200
FIELDS = tuple(_NAMES)
_TIERS = {
    field: [{fold(name) for name in tier.split(",")} for tier in names.split("|")]
    for field, names in _NAMES.items()
}
HEADER_WORDS = tuple(name for names in _NAMES.values() for name in re.split(r" \| |, ", names))

# What may follow a name, as in "Rate (EUR)", "Price €/m2" and "Cost per m2".
_SUFFIX = re.compile(r"\s*[(\[].*|[\s_]+(in )?[A-Z]{3}\b.*|\s*[€£$].*|(\s*/|[\s_]+per[\s_]).*")


def match_columns(headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The header of each field. `chosen` overrules the names; an empty header means none."""
    columns = {_field(name): _header(header, headers) for name, header in chosen.items()}
    for field in FIELDS:
        free = [header for header in headers if header not in columns.values()]
        if field not in columns and (found := _find(field, free)):
            columns[field] = found
    return {field: columns[field] for field in FIELDS if columns.get(field)}


def list_columns(headers: Iterable[str]) -> str:
    return "The columns are " + textwrap.shorten(", ".join(name[:60] for name in headers), 600)


def _field(name: str) -> str:
    for field, tiers in _TIERS.items():
        if fold(name) == fold(field) or any(fold(name) in tier for tier in tiers):
            return field
    raise BadInput(f"A rate book has no field '{name}'. Choose from {', '.join(FIELDS)}.")


def _header(name: str, headers: Sequence[str]) -> str:
    if not name or name in headers:
        return name
    for header in headers:
        if fold(header) == fold(name):
            return header
    raise BadInput(f"There is no column '{name}'. {list_columns(headers)}.")


def _find(field: str, headers: Sequence[str]) -> str | None:
    for tier in _TIERS[field]:
        found = [header for header in headers if _keys(header, field) & tier]
        if len(found) > 1:
            raise BadInput(
                f"The columns '{found[0]}' and '{found[1]}' could both be the {field}. Rename one, "
                f"or choose it when importing: {field}={found[0]}."
            )
        if found:
            return found[0]
    return None


def _keys(header: str, field: str) -> set[str]:
    header = header[:_LONGEST_NAME]
    keys = {fold(header), header_key(header), fold(re.sub(r" \(\d+\)$", "", header))}
    if field.endswith("rate"):
        keys.add(fold(_SUFFIX.sub("", header)))
    return keys
