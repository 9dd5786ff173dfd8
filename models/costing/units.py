"""The units that price lists use, and what each of them measures."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from models import units

FOOT = Decimal("0.3048")
YARD = 3 * FOOT
ONE = Decimal(1)

# Name: what it measures, its size in SI units, and the spellings that only price lists use.
_UNITS = {
    "m2": ("area", ONE, "sm"),
    "ft2": ("area", FOOT**2, ""),
    "yd2": ("area", YARD**2, ""),
    "m3": ("volume", ONE, ""),
    "ft3": ("volume", FOOT**3, ""),
    "yd3": ("volume", YARD**3, ""),
    "m": ("length", ONE, "lfdm linm ml rm"),
    "ft": ("length", FOOT, "lft linft"),
    "yd": ("length", YARD, "ly"),
    "nr": ("count", ONE, "no ea each pc pcs piece st stk stck stück stuk un und ud u unit count"),
    "sum": ("sum", ONE, "ls lumpsum lump psch pauschal post vb"),
}
_SPELLINGS = {
    spelling: name
    for name, (_, _, spellings) in _UNITS.items()
    for spelling in (name, *spellings.split())
}
_MEASURES = {units.parse_unit(name): name for name in _UNITS if units.parse_unit(name)}
_TRADE_MULTIPLES = {"csf": "100sf", "msf": "1000sf", "clf": "100lf", "mlf": "1000lf"}


@dataclass(frozen=True)
class Unit:
    name: str
    dimension: str | None  # None for what no wall is measured in, such as kg or hours
    size: Decimal  # in m, m², m³ or pieces
    per: int  # 100 for a rate per 100 m²

    @property
    def step(self) -> Decimal:
        """The last digit of a printed quantity: a thousandth of one unit, also per 100."""
        return Decimal("0.001") / self.per


@lru_cache(maxsize=1024)
def parse_unit(text: str) -> Unit:
    word = unicodedata.normalize("NFKC", text).casefold().rpartition("/")[2]
    word = re.sub(r"^\s*(per|pr)\b|[\s.,^]", "", word)
    word = _TRADE_MULTIPLES.get(word, word)
    multiple = re.match(r"10{1,3}(?!\d)", word)
    per = int(multiple[0]) if multiple else 1
    word = word[multiple.end() :] if multiple else word
    name = _SPELLINGS.get(word) or _MEASURES.get(units.parse_unit(word))
    if name is None:
        return Unit(text, None, ONE, per)
    dimension, size, _ = _UNITS[name]
    return Unit(name if per == 1 else f"{per} {name}", dimension, size, per)
