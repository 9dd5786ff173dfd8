"""The one rounding rule, and how money is shared out and written."""

from bisect import bisect_right
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import pairwise

ZERO = Decimal("0.00")
CENT = Decimal("0.01")
ROUNDING_RULE = (
    "Wall quantities are added unrounded. Each bill line rounds its quantity to three decimals "
    "and its amount to two, halves up. Totals are sums of the printed amounts."
)

# Room for the largest quantity times the largest rate, which the default 28 digits lack.
_ROUNDING = Context(prec=60, rounding=ROUND_HALF_UP)

# Fixed, so that a wall keeps its colour from one version to the next.
_BAND_LIMITS = (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
_BANDS = (
    f"under {_BAND_LIMITS[0]}",
    *(f"{low:,} to {high:,}" for low, high in pairwise(_BAND_LIMITS)),
    f"{_BAND_LIMITS[-1]:,} and over",
)


def rounded(value: Decimal, step: Decimal = CENT) -> Decimal:
    return _ROUNDING.plus(_ROUNDING.quantize(value, step))  # plus turns -0.00 into 0.00


def as_money(rate: Decimal) -> Decimal:
    """The same value with two decimals, or with more where it needs them."""
    return rounded(rate) if rounded(rate) == rate else rate.normalize()


def share_out(amount: Decimal, weights: Sequence[Decimal]) -> list[Decimal]:
    """Split an amount in proportion to weights, into cents that add up to it exactly."""
    whole = sum(weights)
    if not whole:
        return [amount, *[ZERO] * (len(weights) - 1)]
    shares, running, given = [], ZERO, ZERO
    for weight in weights:
        running += weight
        share = rounded(amount * running / whole) - given
        shares.append(share)
        given += share
    return shares


def cost_band(cost: float) -> str:
    return _BANDS[bisect_right(_BAND_LIMITS, cost)]


def plain(value: Decimal | None) -> str | None:
    """A decimal as JSON carries it: text, and never with an exponent."""
    return None if value is None else f"{value:f}"
