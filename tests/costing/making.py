"""Small walls and rate books for the costing tests."""

from decimal import Decimal

import pandas as pd

from models.classification import systems
from models.costing.estimate import estimate
from models.costing.rates import Rate, RateBook
from models.costing.terms import Terms
from models.walls import wall_table

NL_SFB = systems.builtin("nl-sfb")


def wall(element_id="a", **given):
    return {"element_id": element_id, "code": "21.20", "area_m2": 10.0, **given}


def box(element_id, x=0.0, y=0.0, *, length=6.0, height=3.0, width=0.2, z=0.0, angle=0.0, **given):
    """A solid wall with a place."""
    sizes = {"length_m": length, "height_m": height, "width_m": width, "area_m2": length * height}
    place = {"x_m": x, "y_m": y, "base_z_m": z, "angle_deg": angle}
    return wall(element_id, **{**sizes, **place, **given})


def rate(code="21.20", price=100, unit="m2", **given):
    return Rate(code=code, rate=price, unit=unit, **given)


def book(*rates, currency="EUR", **facts):
    return RateBook(currency=currency, rates=rates or (rate(),), **facts)


def priced(walls, rates=None, system=NL_SFB, **terms):
    """`rates` is a book, or a list of its rows. Each wall brings its own code."""
    rows = pd.DataFrame(walls).reset_index(drop=True)
    codes = rows.reindex(columns=["code", "origin", "confidence", "excluded"]).astype(object)
    codes["origin"] = codes.origin.fillna("authored").where(codes.code.notna())
    codes["label"] = codes.code.map(system.label, na_action="ignore")
    rates = book(*rates) if isinstance(rates, list) else rates
    return estimate(wall_table(rows), codes, rates, Terms(**terms), system)


def total(result):
    text = result.summary()["total"]
    return None if text is None else Decimal(text)


def saved(folder, text, name="rates.csv"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path
