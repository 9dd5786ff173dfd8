"""Which column of a schedule holds which field of the wall table."""

import pandas as pd

from connector.files.headers import header_key, split_unit

# For each field, its headers in English, Danish, German, Dutch, French, Spanish, Norwegian and
# Swedish. Where a schedule has several, the first wins. Case, accents and units do not count.
_HEADERS = {
    "project": "project, projekt, projet, proyecto, prosjekt",
    "element_id": "element id, ifcguid, globalid, guid, unique id, wall id, id, mark, kennzeichen",
    "type_name": "type name, type, wall type, typenavn, vægtype, typ, typname, wandtyp, typenaam, "
    "wandtype, type de mur, nom du type, tipo, tipo de muro, veggtype, väggtyp, typnamn",
    "family_and_type": "family and type, family & type, familie og type, familie und typ, "
    "familie en type, famille et type, familia y tipo, familj och typ",
    "name": "name, navn, bezeichnung, naam, nom, nombre, namn, wall, væg, wand, mur, composite, "
    "description, beskrivelse, beschreibung, omschrijving",
    "family": "family, family name, familie, familienname, famille, familia, familj",
    "storey": "storey, story, base constraint, level, base level, building storey, home story, "
    "floor, etage, niveau, plan, basisbegrænsning, geschoss, ebene, stockwerk, basisabhängigkeit, "
    "abhängigkeit unten, verdieping, bouwlaag, contrainte inférieure, restricción de base, nivel, "
    "planta, etasje, våning",
    "materials": "materials, material, structural material, material name, building material, "
    "materiale, materialer, konstruktionsmateriale, materialien, tragendes material, baustoff, "
    "materiaal, materialen, matériau, matériaux, matériau structurel, material estructural",
    "layer_thicknesses_m": "layer thicknesses",
    "function": "function, funktion, functie, fonction, función, funksjon",
    "is_external": "is external, external, exterior, udvendig, aussenbauteil, aussen, uitwendig, "
    "extérieur",
    "load_bearing": "load bearing, structural, structural usage, bærende, tragend, tragwerk, "
    "tragwerksverwendung, dragend, constructief, porteur, structure, estructura, bärande",
    "is_curtain": "is curtain",
    "authored_code": "authored code, assembly code, code, kode, kod, código, bim7aa type code, "
    "bim type code, bim7aa, bim7aa kode, type code, typekode, bygningsdelskode, montagekode, "
    "samlingskode, baugruppenkennzeichen, baugruppencode, kostengruppe, din 276, kg, ebkp-h, ebkp, "
    "nl-sfb, nl-sfb code, elementcode, assemblagecode, code d'assemblage, code de l'assemblage, "
    "código de montaje, uniformat, uniformat code, classification code, classification, "
    "klassifikation, klassifikationskode, classificatie",
    "origin": "origin",
    "out_of_scope": "out of scope",
    "demolished": "phase demolished, phase abgebrochen, phase de démolition",
    "phase": "phase created, phase erstellt, phase de création, renovation status",
    "count": "count, number of walls, antal, anzahl, aantal, compte, recuento, antall",
    "length_m": "length, længde, laenge, länge, lengte, longueur, longitud, lengde, längd",
    "height_m": "height, unconnected height, højde, hoejde, fri højde, ubunden højde, höhe, hoehe, "
    "nicht verknüpfte höhe, hoogte, hauteur, hauteur non contrainte, altura, "
    "altura desconectada, høyde, höjd",
    "width_m": "width, thickness, bredde, tykkelse, breite, dicke, stärke, wandstärke, breedte, "
    "dikte, largeur, épaisseur, anchura, espesor, bredd, tjocklek",
    "area_m2": "net side area, net area, area net, area, wall area, nettoareal, areal netto, "
    "areal, nettofläche, fläche netto, fläche, flaeche, wandfläche, netto oppervlakte, "
    "oppervlakte, oppervlak, surface nette, surface, superficie, yta",
    "gross_area_m2": "gross side area, gross area, area gross, bruttoareal, areal brutto, "
    "bruttofläche, fläche brutto, bruto oppervlakte, surface brute",
    "volume_m3": "net volume, volume, volumen, rumfang, inhoud, volum, volym",
    "x_m": "x",
    "y_m": "y",
    "base_z_m": "base z",
    "angle_deg": "angle deg",
}
QUANTITIES = ("length_m", "area_m2", "gross_area_m2", "volume_m3")  # those that add up
_KEYS = {field: [header_key(n) for n in names.split(",")] for field, names in _HEADERS.items()}
_TOTAL_WORDS = ("total", "sum", "samlet", "gesamt", "totale")
_EACH_WORDS = ("each", "perwall", "prstk", "jestuck", "prostuck", "perstuk", "unitaire")

EXPECTED = tuple(key for keys in _KEYS.values() for key in keys if len(key) > 1)

# A header in these languages means that the numbers under it are metric.
METRIC_KEYS = frozenset(
    key
    for field, first in (
        ("length_m", "laengde"),
        ("height_m", "hojde"),
        ("width_m", "bredde"),
        ("area_m2", "nettoareal"),
    )
    for key in _KEYS[field][_KEYS[field].index(first) :]
) - {"surface"}


def find_columns(table: pd.DataFrame) -> dict[str, str]:
    """For each field that the schedule has, the name of its column."""
    by_key: dict[str, str] = {}
    for name in reversed(table.columns):
        by_key[_plain_key(name)] = name
    columns = {}
    for field, keys in _KEYS.items():
        names = [by_key[key] for key in keys if key in by_key]
        if field in ("x_m", "y_m"):  # a bare X may be anything
            names = [name for name in names if split_unit(name)[1]]
        if names:
            columns[field] = next((name for name in names if (table[name] != "").any()), names[0])
    return columns


def says_each(name: str) -> bool:
    return header_key(name).endswith(_EACH_WORDS)


def says_total(name: str) -> bool:
    return _plain_key(name) != header_key(name) and not says_each(name)


def _plain_key(name: str) -> str:
    """`Total Area` and `Area each` are the area."""
    key = header_key(name)
    for word in _TOTAL_WORDS + _EACH_WORDS:
        for rest in (key.removeprefix(word), key.removesuffix(word)):
            if rest != key and any(rest in _KEYS[field] for field in QUANTITIES):
                return rest
    return key
