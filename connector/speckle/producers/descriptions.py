"""Where each producer keeps a wall's fields. A new producer is one more entry here."""

from collections.abc import Mapping
from dataclasses import dataclass

Places = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Producer:
    """Every pattern is a regular expression that must match whole, in any letter case."""

    name: str
    # An element is a wall when all the markers of one entry match. A missing marker is "".
    walls: tuple[Mapping[str, str], ...]
    curtain_walls: tuple[Mapping[str, str], ...]  # which of the walls are curtain walls
    # Where a field may sit, the most trusted first: a dotted path, or # and an internal name.
    fields: Places
    # Paths with a group `layer`, for a layer's "material", "thickness" and "order".
    layers: Places
    members_are_walls: bool = False  # walls within a wall are stacked, and never its layers
    bare_numbers_are_si: bool = False


# Some offices keep their code in a parameter named after its system. That comes before Revit's
# assembly code, which the templates fill with Uniformat whether anyone uses it or not.
_CODE_WORD = r"([ _]?(Type)?[ _]?([CK]ode|Number|Nummer|Kostengruppe))?"
_OFFICE_CODE = rf".*\.(BIM7AA|NL[-/ _]?SfB|eBKP[- _]?H|DIN[ _]?276){_CODE_WORD}"
_OTHER_CODES = (
    rf".*\.Uniformat{_CODE_WORD}",
    r".*\.ClassificationCode",
    r".*\.Classification\.Uniformat\.II\.Number",
)
# An IFC file that Wythe gave back holds its predictions under this name.
_CLASSIFICATION = r"properties\.Classification (?!.*\(predicted by Wythe\))"
_CURTAIN_FAMILY = (
    r"curtain wall|fassade|vliesgevel|mur[- ]rideau|muro cortina|facciata continua"
    r"|parede cortina|ściana kurtynowa|obvodový plášť|витраж|カーテン ?ウォール|幕墙|帷幕牆|커튼월"
)
# A type or a collection can carry its walls' category.
_PLACED = r"(?!.*(ElementType|Collection)).*"
_MATERIAL = r"properties\.Material Quantities\..*"
_WALL_CATEGORY = r"OST_(Stacked)?Walls"

REVIT = Producer(
    name="Revit",
    walls=(
        {"properties.builtInCategory": _WALL_CATEGORY, "speckle_type": _PLACED},
        {"builtInCategory": _WALL_CATEGORY, "speckle_type": _PLACED},
        {"speckle_type": r".*Revit\.Revit(Face|Profile)?Wall", "builtInCategory": ""},
        {  # The earliest connectors name the category only in the interface language.
            "speckle_type": r".*Revit(Object|Element)",
            "builtInCategory": "",
            "properties.builtInCategory": "",
            "category": r"walls|wände|vægge|wanden|mur(s|os|i)|paredes|ściany|stěny|стены|壁|墙",
        },
    ),
    curtain_walls=({"family": _CURTAIN_FAMILY},),
    fields={
        "native_id": (r"(properties\.)?elementId",),
        "host_id": (r"properties\.parentApplicationId",),
        "is_linked": ("isRevitLinkedModel",),
        "file": ("revitLinkedModelPath",),
        "type_name": ("type", "#SYMBOL_NAME_PARAM"),
        "family": ("family", "#SYMBOL_FAMILY_NAME_PARAM"),
        "storey": (r"level(\.name)?", "#WALL_BASE_CONSTRAINT"),
        "materials": (rf"{_MATERIAL}\.materialName",),
        "material_paths": (rf"{_MATERIAL}\.volume",),
        "main_material": ("#STRUCTURAL_MATERIAL_PARAM",),
        "function": ("#FUNCTION_PARAM",),
        "load_bearing": ("#WALL_STRUCTURAL_SIGNIFICANT", "structural", "isStructural"),
        "authored_code": (_OFFICE_CODE, "#ASSEMBLY_CODE", "#UNIFORMAT_CODE", *_OTHER_CODES),
        "phase": ("#PHASE_CREATED", "phaseCreated"),
        "demolished": ("#PHASE_DEMOLISHED", "phaseDemolished"),
        "design_option": ("#DESIGN_OPTION_ID",),
        "option_in_set": ("#DESIGN_OPTION_PARAM",),
        "length_m": ("#CURVE_ELEM_LENGTH",),
        "height_m": ("#WALL_USER_HEIGHT_PARAM", "height"),
        "width_m": ("#WALL_ATTR_WIDTH_PARAM",),
        "area_m2": ("#HOST_AREA_COMPUTED",),
        "volume_m3": ("#HOST_VOLUME_COMPUTED",),
        "line_type": (r"(location|baseLine)\.speckle_type",),
        "start_x": (r"(location|baseLine)\.start\.x",),
        "start_y": (r"(location|baseLine)\.start\.y",),
        "end_x": (r"(location|baseLine)\.end\.x",),
        "end_y": (r"(location|baseLine)\.end\.y",),
        # The v2 connector draws the line at the wall's foot, and v3 at its level.
        "foot_z": (r"baseLine\.start\.z",),
        "level_z": (r"location\.start\.z",),
        "base_offset": ("#WALL_BASE_OFFSET",),
    },
    layers={
        "material": (r"properties\.(?P<layer>.*\(\d+\))\.material",),
        "thickness": (r"properties\.(?P<layer>.*\(\d+\))\.thickness",),
    },
    members_are_walls=True,
)

# web-ifc puts property sets on the object, the .NET importer under `properties`, and speckleifc
# under `properties.Property Sets`. An occurrence's own value comes before its type's.
_OWN_SET = r"(properties\.(Property Sets\.)?)?"
_TYPE_SET = r"properties\.Element Type Property Sets\."
_QUANTITIES = r"(properties\.(Quantities\.)?)?(Qto_\w*)?BaseQuantities\."
_DIMENSIONS = rf"{_OWN_SET}(PSet_Revit_)?Dimensions\."
_LAYER = rf"{_QUANTITIES}(?P<layer>.+)"


def _in_set(name: str, field: str) -> tuple[str, str]:
    return rf"{_OWN_SET}{name}\.{field}", rf"{_TYPE_SET}{name}\.{field}"


_COMMON = r"Pset_(Curtain)?WallCommon"
_PHASING = r"(PSet_Revit_)?(Phasing|Phasen)"
_IFC_WALL = r"Ifc(Curtain)?Wall(StandardCase|ElementedCase)?"

IFC = Producer(
    name="IFC",
    walls=({"ifcType": _IFC_WALL}, {"speckle_type": _IFC_WALL}),
    curtain_walls=({"ifcType": "IfcCurtainWall"}, {"speckle_type": "IfcCurtainWall"}),
    fields={
        "native_id": (r"(properties\.Attributes\.)?Tag",),
        "name": ("name",),
        "type_name": (
            r"properties\.Element Type Attributes\.Name",
            r"(properties\.Attributes\.)?ObjectType",
            *_in_set(_COMMON, "Reference"),
            "name",
        ),
        "storey": (r"properties\.Building Storey",),
        "materials": (r"properties\.IFC Material\.Name",),
        "function": _in_set(r"[^.]*Construction", "Function"),
        "is_external": _in_set(_COMMON, "IsExternal"),
        "load_bearing": _in_set(_COMMON, "LoadBearing"),
        "authored_code": (
            _OFFICE_CODE,
            *_in_set(r"[^.]*(Identity Data|ID-Daten)", "(Assembly Code|Baugruppenkennzeichen)"),
            _CLASSIFICATION + r".*(BIM7AA|SfB|Uniformat|276|eBKP).*\.Reference",
            *_OTHER_CODES,
            _CLASSIFICATION + r".*\.Reference",
        ),
        "phase": (
            *_in_set(_COMMON, "Status"),
            *_in_set(_PHASING, "Phase (Created|erstellt)"),
        ),
        "demolished": _in_set(_PHASING, "Phase (Demolished|abgebrochen)"),
        "renovation": _in_set("AC_Pset_RenovationAndPhasing", "Renovation Status"),
        "length_m": (rf"{_QUANTITIES}Length", rf"{_DIMENSIONS}Length"),
        "height_m": (rf"{_QUANTITIES}Height",),
        "width_m": (rf"{_QUANTITIES}Width", *_in_set(r"[^.]*Construction", "Width")),
        "area_m2": (rf"{_QUANTITIES}NetSideArea", rf"{_DIMENSIONS}Area"),
        "gross_area_m2": (rf"{_QUANTITIES}GrossSideArea",),
        "volume_m3": (rf"{_QUANTITIES}NetVolume", rf"{_DIMENSIONS}Volume"),
    },
    layers={"thickness": (rf"{_LAYER}\.properties\.Width",), "order": (rf"{_LAYER}\.id",)},
)

# Archicad has no internal names. In other languages than these, the mesh is measured instead.
_DIMENSIONAL = r"properties\.Element Properties\.Dimensional Properties\..*\."
_ARCHICAD_CODES = r"properties\.Element Properties\.Classifications\."
_SKIN = r"properties\.Composite Structure\.(?P<layer>.+)"

ARCHICAD = Producer(
    name="Archicad",
    walls=({"speckle_type": ".*ArchicadObject", "type": "(Curtain)?Wall"},),
    curtain_walls=({"type": "CurtainWall"},),
    fields={
        "type_name": (
            r"properties\..*\.(Composite|Mehrschichtiger Aufbau)( Name)?",
            r"properties\..*\.(Building Material|Baustoff)( / .*)?",
        ),
        "name": ("name",),
        "storey": ("level",),
        "materials": (rf"{_MATERIAL}\.materialName",),
        "material_paths": (rf"{_MATERIAL}\.volume",),
        "is_external": (r"properties\.IFC Properties\..*IsExternal", r".*\.(Position|Lage)"),
        "load_bearing": (
            r"properties\.IFC Properties\..*LoadBearing",
            r".*\.(Structural Function|Tragende Funktion)",
        ),
        "authored_code": (
            rf"{_ARCHICAD_CODES}.*(BIM7AA|SfB|Uniformat|276|eBKP).*",
            _OFFICE_CODE,
            *_OTHER_CODES,
            rf"{_ARCHICAD_CODES}.*",
        ),
        "renovation": (r".*\.(Renovation Status|Umbau-Status)",),
        "length_m": (rf"{_DIMENSIONAL}(Length|Länge|Length of Reference Line)",),
        "height_m": (rf"{_DIMENSIONAL}(Height|Höhe)",),
        "width_m": (rf"{_DIMENSIONAL}(Width|Thickness|Breite|Dicke|Stärke)",),
        "area_m2": (rf"{_DIMENSIONAL}(?=[^.]*\bNet\b)(?=[^.]*Outside)[^.]*Area[^.]*",),
        "gross_area_m2": (rf"{_DIMENSIONAL}(?=[^.]*\bGross\b)(?=[^.]*Outside)[^.]*Area[^.]*",),
        "volume_m3": (rf"{_DIMENSIONAL}(Net Volume|Volume \(Net\)|Nettovolumen)",),
    },
    layers={"material": (rf"{_SKIN}\.material",), "thickness": (rf"{_SKIN}\.thickness",)},
    bare_numbers_are_si=True,
)

ARCHICAD_V2 = Producer(
    name="Archicad v2",
    # Other v2 connectors send the plain wall that Archicad's extends.
    walls=({"speckle_type": r".*ArchicadWall|Objects\.BuiltElements\.Wall"},),
    curtain_walls=(),
    fields={
        "type_name": ("compositeName", "profileName", "buildingMaterialName"),
        "name": ("name",),
        "storey": (r"level(\.name)?",),
        "materials": ("buildingMaterialName",),
        "authored_code": (r"classifications\.\d+\.code",),
        "height_m": ("height",),
        "width_m": ("thickness",),
    },
    layers={},
)

# What Wythe itself publishes of the walls that it finds in a point cloud.
SCANNED_WALLS = "Scanned Walls"
_SCANNED = r"properties\.Scan\."

SCAN = Producer(
    name="Scan",
    walls=({"category": SCANNED_WALLS},),
    curtain_walls=(),
    fields={
        "type_name": ("name",),
        "storey": (rf"{_SCANNED}Storey",),
        "function": (rf"{_SCANNED}Function",),
        "length_m": (rf"{_SCANNED}Length m",),
        "height_m": (rf"{_SCANNED}Height m",),
        "width_m": (rf"{_SCANNED}Thickness m",),
        "area_m2": (rf"{_SCANNED}Net Area m2",),
        "gross_area_m2": (rf"{_SCANNED}Gross Area m2",),
        "volume_m3": (rf"{_SCANNED}Volume m3",),
    },
    layers={},
    bare_numbers_are_si=True,
)

PRODUCERS = {producer.name: producer for producer in (REVIT, IFC, ARCHICAD, ARCHICAD_V2, SCAN)}
