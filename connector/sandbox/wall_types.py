"""The invented wall types of the generated building, named as a Danish office would name them."""

from dataclasses import dataclass
from typing import NamedTuple


class Layer(NamedTuple):
    material: str
    thickness: int  # mm
    function: str = "Structure"


@dataclass(frozen=True)
class WallType:
    name: str
    code: str  # the right BIM7AA code, where the wall stands as the type was meant to
    layers: tuple[Layer, ...]  # from the outside in; a curtain wall has none
    authored_code: str | None = None  # what the architect typed, if anything
    function: str = "Interior"
    load_bearing: bool = False

    @property
    def is_curtain(self) -> bool:
        return not self.layers

    @property
    def width(self) -> int:
        return sum(layer.thickness for layer in self.layers)


def _stud_wall(boards: int, studs: int) -> tuple[Layer, ...]:
    core = Layer("Stålskelet med mineraluld", studs)
    return Layer("Gipsplade", boards, "Finish1"), core, Layer("Gipsplade", boards, "Finish2")


BASEMENT = WallType(
    "Kælderydervæg - insitu beton 300 + isolering",
    "212",
    (Layer("Trykfast isolering", 150, "Insulation"), Layer("Beton, pladsstøbt", 300)),
    authored_code="212",
    function="Exterior",
    load_bearing=True,
)
FACADE = WallType(
    "Ydervæg - betonsandwichelement 480",
    "211",
    (
        Layer("Betonelement, forplade", 80, "Finish1"),
        Layer("Mineraluld", 250, "Insulation"),
        Layer("Betonelement, bagplade", 150),
    ),
    authored_code="211",
    function="Exterior",
    load_bearing=True,
)
TOP_FACADE = WallType(
    "Let ydervæg - træskelet 360",
    "214",
    (
        Layer("Fibercementplade", 10, "Finish1"),
        Layer("Træskelet med mineraluld", 325),
        Layer("Gipsplade", 25, "Finish2"),
    ),
    function="Exterior",
)
GABLE = WallType(
    "Gavl - hulmur tegl 408",
    "213",
    (Layer("Tegl", 108, "Finish1"), Layer("Mineraluld", 192, "Insulation"), Layer("Tegl", 108)),
    function="Exterior",
    load_bearing=True,
)
ENTRANCE = WallType("Glasfacade - alu/glas", "216", (), function="Exterior")
CORE = WallType(
    "Kernevæg - insitu beton 250",
    "222",
    (Layer("Beton, pladsstøbt", 250),),
    authored_code="222",
    function="Core-shaft",
    load_bearing=True,
)
CROSS_WALL = WallType(
    "Indervæg - betonelement 180",
    "221",
    (Layer("Betonelement", 180),),
    authored_code="221",
    load_bearing=True,
)
STAIR_WALL = WallType(
    "Indervæg - betonelement 200", "221", (Layer("Betonelement", 200),), load_bearing=True
)
PARTITION = WallType("Gipsvæg 95", "224", _stud_wall(13, 69), authored_code="224")
QUIET_PARTITION = WallType("Gipsvæg 120 - lyd 44 dB", "224", _stud_wall(25, 70))
CORRIDOR = WallType("Gangvæg - gips 145 EI60", "224", _stud_wall(25, 95))
GLAZED = WallType("Glasvæg - systemvæg 100", "226", (Layer("Glas", 100),), authored_code="226")
BULKHEAD = WallType("Skørt over glasvæg - gips 95", "225", _stud_wall(13, 69), authored_code="225")
# The doubtful one: blockwork, which the architect has coded as a framed wall.
WET_ROOM = WallType("Vådrumsvæg - porebeton 100", "223", (Layer("Porebeton", 100),), "224")
# It stands inside in the basement, and outside round the yard.
BLOCKWORK = WallType("Letklinkerblokke 190", "223", (Layer("Letklinkerblok", 190),))
OLD_BRICK = WallType("Teglmur 350", "213", (Layer("Tegl", 350),), function="Exterior")
