"""Where the marks of a chart go, in per cent of its width and height, so that it fits any page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor, log10

from service.estimates import Issued


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    value: float
    issued: Issued


@dataclass(frozen=True)
class Trend:
    unit: str
    points: list[Point]
    ticks: list[tuple[float, float]]  # y and value
    places: int  # the decimals that tell the ticks apart


@dataclass(frozen=True)
class Step:
    cause: str
    amount: Decimal
    x: float
    width: float
    end: float  # where the next step starts


def trend(history: Sequence[Issued], shown: Issued) -> Trend | None:
    """Totals in the shown estimate's currency; areas if it has no total. Oldest first."""
    currency = shown.summary["currency"] if shown.summary["total"] else None
    key = "total" if currency else "area_m2"
    known = [
        (float(issued.summary[key]), issued)
        for issued in history
        if issued.summary[key] is not None and currency in (None, issued.summary["currency"])
    ]
    if len(known) < 2:
        return None
    ticks = round_ticks(min(value for value, _ in known), max(value for value, _ in known))

    def y(value: float) -> float:
        return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)

    points = [
        Point(round(100 * position / (len(known) - 1), 2), y(value), value, issued)
        for position, (value, issued) in enumerate(known)
    ]
    places = max(0, -floor(log10(ticks[1] - ticks[0]) + 1e-9))
    return Trend(currency or "m²", points, [(y(tick), tick) for tick in ticks], places)


def round_ticks(low: float, high: float) -> list[float]:
    # A change of a hair must not fill the chart.
    span = max(high - low, abs(high) * 0.01, 1)
    power = 10.0 ** floor(log10(span / 4))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= span / 4)
    first = floor(low / step)
    return [step * count for count in range(first, max(ceil(high / step), first + 2) + 1)]


def waterfall(causes: Mapping[str, Decimal]) -> list[Step]:
    """One step for each cause that moved money, and last their sum, which starts at zero again."""
    spans, reached = [], Decimal(0)
    for cause, amount in causes.items():
        if amount:
            spans.append((cause, reached, reached + amount))
            reached += amount
    if not spans:
        return []
    spans.append(("difference", Decimal(0), reached))
    ends = [end for _, _, end in spans] + [Decimal(0)]
    low, high = min(ends), max(ends)

    def x(value: Decimal) -> float:
        return round(1 + float(98 * (value - low) / (high - low)), 2)

    return [
        Step(cause, end - start, x(min(start, end)), round(abs(x(end) - x(start)), 2), x(end))
        for cause, start, end in spans
    ]
