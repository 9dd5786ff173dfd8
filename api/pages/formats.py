"""How pages write numbers and times. What is unknown is a dash, never a zero."""

from collections.abc import Callable
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from markupsafe import Markup

from models.costing.money import as_money

UNKNOWN = "–"

Number = Decimal | float | str | None


def number(value: Number, places: int = 0, sign: str = "") -> str:
    exact = Decimal("NaN" if value is None else str(value))
    if not exact.is_finite():
        return UNKNOWN
    rounded = exact.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    return f"{rounded:{sign if rounded else ''}z,.{places}f}".replace("-", "−")


def money(value: Number) -> str:
    return number(value, 2)


def rate(value: Decimal | None) -> str:
    """With all the decimals that it has, so that quantity times rate can be checked."""
    return UNKNOWN if value is None else f"{as_money(value):,f}"


def unit(name: str) -> str:
    return name.replace("m2", "m²").replace("m3", "m³")


def signed(value: Number, places: int = 2) -> str:
    return number(value, places, "+")


def percent(share: float | None, places: int = 0) -> str:
    """Rounds to 0 % or 100 % only what is exactly that."""
    if share is None or share != share:
        return UNKNOWN
    step = 10.0**-places
    if 0 < share < 1 and not step <= share * 100 <= 100 - step:
        return f"<{step:g}%" if share < 0.5 else f">{100 - step:g}%"
    return f"{number(share * 100, places)}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def when(time: datetime | None) -> str:
    """In UTC, until static/wythe.js has put it into the reader's own time zone."""
    if time is None:
        return UNKNOWN
    element = Markup('<time datetime="{}">{} {} UTC</time>')
    return element.format(time.isoformat(timespec="seconds"), time.day, f"{time:%b %Y, %H:%M}")


FILTERS: dict[str, Callable[..., Any]] = {
    format.__name__: format
    for format in (number, money, rate, unit, signed, percent, counted, when)
}
