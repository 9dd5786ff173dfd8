"""Unit labels, as authoring tools and people write them, and their size in SI.

Revit writes labels in its interface language, so a label is read as a length unit and a power,
each known by its stem in many languages. A label that is not understood has no size: it is never
guessed at.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LENGTH, AREA, VOLUME = 1, 2, 3
SIZE_POWERS = {
    "length_m": LENGTH,
    "height_m": LENGTH,
    "width_m": LENGTH,
    "area_m2": AREA,
    "gross_area_m2": AREA,
    "volume_m3": VOLUME,
}

FOOT = 0.3048
INCH = 0.0254
YARD = 0.9144
SURVEY_FOOT = 1200 / 3937


class Unit(NamedTuple):
    power: int  # LENGTH, AREA or VOLUME
    factor: float  # metres, square metres or cubic metres in one of it


def _folded(text: str) -> str:
    """Lower case without accents; ² becomes 2 and ㎡ becomes m2."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(_folded(words))


_METRE = r"(?:met(?:er|re|ro|ri|ru|ar)[a-z]{0,2}|metr(?:y|u|ow)?|метр\w{0,2}|メートル|미터)"
_LENGTHS = [
    (_pattern(rf"mm|мм|(?:mill?i|милли|ミリ|밀리){_METRE}|毫米|公釐|公厘"), 0.001),
    (_pattern(rf"cm|см|(?:[csz]ent[iy]|санти|センチ|센티){_METRE}|厘米|公分"), 0.01),
    (_pattern(rf"dm|дм|(?:de[csz][iy]|деци|デシ|데시){_METRE}|分米|公寸"), 0.1),
    (_pattern(rf"m|м|lm|lbm|lfm|m1|{_METRE}|米|公尺"), 1.0),
    (_pattern(rf"km|км|(?:kilo|chilo|quilo|кило|キロ|킬로){_METRE}|千米|公里"), 1000.0),
    (
        _pattern(
            r"ft|lf|'|feet|foot|fuss|fod|fot|voet|pieds?|pied[ei]|pies?|pes?|stop[ay]?|láb"
            r"|фут\w{0,2}|フィート|피트|英尺|英呎"
        ),
        FOOT,
    ),
    (
        _pattern(
            r'in|"|inch(?:es)?|zoll|tommer?|tum|duim|pouces?|pollic[ei]|pulgadas?|polegadas?'
            r"|cale?|palce|hüvelyk|дюйм\w{0,2}|インチ|인치|英寸|英吋"
        ),
        INCH,
    ),
    (_pattern(r"yd|yards?|yardas?|iard[ae]|jard(?:as?|y)?|ярд\w{0,2}|ヤード|야드|码|碼"), YARD),
    (_pattern(r"ussurveyf(?:ee|oo)t"), SURVEY_FOOT),
    (_pattern(r"mi|miles?"), 1609.344),
]
_POWERS = {
    AREA: _pattern(
        r"squared?|^sq|^(?:qu|kv)adrat|^vierkante|^neliö|^négyzet|carrées?|carrés?|[cq]uadrad[oa]s?"
        r"|quadr(?:at)?[oi]$|kwadratow[eya]|čtvereční|kare$|квадратн[а-я]{2}|^кв|平方|제곱|평방|\^?2$"
    ),
    VOLUME: _pattern(
        r"cúbic[oa]s?$|cub(?:ic)?[oi]$|cubic|^cu(?!b)|^kubi(?:k|eke)|^kuutio|^köb|cubes?$"
        r"|sześcienn[eya]|krychlov[éýá]|küp$|кубическ[а-я]{2}|^куб|立方|세제곱|입방|\^?3$"
    ),
}
_WHOLE_LABELS = [
    (_pattern(r"sf|sft"), Unit(AREA, FOOT**2)),
    (_pattern(r"sy"), Unit(AREA, YARD**2)),
    (_pattern(r"qm|kvm"), Unit(AREA, 1.0)),
    (_pattern(r"ha|he[ck]tare?s?"), Unit(AREA, 10_000.0)),
    (_pattern(r"acres?"), Unit(AREA, 43_560 * FOOT**2)),
    (_pattern(r"cf|cft"), Unit(VOLUME, FOOT**3)),
    (_pattern(r"cy"), Unit(VOLUME, YARD**3)),
    (_pattern(r"cbm|kbm"), Unit(VOLUME, 1.0)),
    (_pattern(r"l|lit(?:er|re|ro|ri|ry)s?|литр\w{0,2}|リットル|리터|公?升"), Unit(VOLUME, 0.001)),
    (_pattern(r"usgallons?"), Unit(VOLUME, 231 * INCH**3)),
]
_FORGE_ID = re.compile(r"autodesk\.unit\.unit:(\w+)(?:-[\d.]+)?")
# "Feet and fractional inches" is a way to show feet, and "Meters and centimeters" to show metres.
_SECOND_UNIT = _pattern(r"\s(?:and|und|og|och|en|et|e|y|i|a|és|и)\s.*|(?:と|和|및).*")
_DISPLAY_STYLE = _pattern(
    r"fra[ckz]+[tc]?ion\w*|decimal\w*|dezimal|bruchteile?|分数|分數|[\s._\-()\[\]]"
)
_FORGE_NAMES = {"feetFractionalInches": "ft", "metersCentimeters": "m", "fractionalInches": "in"}


@lru_cache(maxsize=1024)
def parse_unit(label: str) -> Unit | None:
    """Read `mm`, `m²`, `SF`, `Square Metre`, `Kvadratmeter` or a Forge unit id."""
    if len(label) > 100:
        return None
    if forge := _FORGE_ID.fullmatch(label):
        label = _FORGE_NAMES.get(forge[1], forge[1])
    text = _SECOND_UNIT.sub("", _folded(label).strip().strip("()[]"))
    text = _DISPLAY_STYLE.sub("", text)
    for pattern, unit in _WHOLE_LABELS:
        if pattern.fullmatch(text):
            return unit
    readings = [(LENGTH, text)]
    readings += [(power, word.sub("", text, count=1)) for power, word in _POWERS.items()]
    for power, rest in readings:
        for pattern, metres in _LENGTHS:
            if pattern.fullmatch(rest):
                return Unit(power, metres**power)
    return None


def si_factor(label: object, power: int) -> float | None:
    """What to multiply by to get SI, if the label is a known unit of that dimension."""
    unit = parse_unit(label) if isinstance(label, str) else None
    return unit.factor if unit and unit.power == power else None


def metres_per(label: object) -> float | None:
    return si_factor(label, LENGTH)
