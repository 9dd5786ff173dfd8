"""The units that price lists use, and what each of them measures."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

FOOT = Decimal("0.3048")
YARD = 3 * FOOT
ONE = Decimal(1)

# Name: what it measures, its size in SI units, and its other spellings.
_UNITS = {
    "m2": ("area", ONE, "sqm qm kvm sm squaremetre squaremeter squaremetres squaremeters"),
    "ft2": ("area", FOOT**2, "sf sqft sft squarefoot squarefeet"),
    "yd2": ("area", YARD**2, "sy sqyd squareyard squareyards"),
    "m3": ("volume", ONE, "cum cbm kbm cubicmetre cubicmeter cubicmetres cubicmeters"),
    "ft3": ("volume", FOOT**3, "cf cuft cft cubicfoot cubicfeet"),
    "yd3": ("volume", YARD**3, "cy cuyd cubicyard cubicyards"),
    "m": ("length", ONE, "m1 lm lbm lfm lfdm linm ml rm metre meter metres meters"),
    "ft": ("length", FOOT, "lf lft linft foot feet"),
    "yd": ("length", YARD, "ly yard yards"),
    "nr": ("count", ONE, "no ea each pc pcs piece st stk stck stück stuk un und ud u unit count"),
    "sum": ("sum", ONE, "ls lumpsum lump psch pauschal post vb"),
}
_SPELLINGS = {
    spelling: name
    for name, (_, _, spellings) in _UNITS.items()
    for spelling in (name, *spellings.split())
}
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
    name = _SPELLINGS.get(word[multiple.end() :] if multiple else word)
    if name is None:
        return Unit(text, None, ONE, per)
    dimension, size, _ = _UNITS[name]
    return Unit(name if per == 1 else f"{per} {name}", dimension, size, per)
