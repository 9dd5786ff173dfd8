"""The ways to colour an estimate's walls. Each gives the walls' keys, and the keys' colours."""

from itertools import cycle
from typing import Literal

import numpy as np
import pandas as pd

from api.pages.plan import FAINT

By = Literal["code", "confidence", "cost", "verdict"]
Colouring = tuple[pd.Series, dict[str, str]]

# Neighbours differ in lightness as well as in hue, for readers who see few colours.
DISTINCT = (
    *("#a8442a", "#e3a33b", "#24476b", "#5aa9c9", "#2f7a55", "#a9c25d"),
    *("#6b3f7d", "#d98aa5", "#6d5238", "#e9764a", "#1d8a8a", "#8d8fd6"),
)
CHEAP_TO_DEAR = ("#f0cf7a", "#e8ab4f", "#d9803a", "#bf562f", "#97352d", "#66223a", "#35173a")
CERTAINTY = {
    "Reviewed": "#2f7a55",
    "Authored": "#24476b",
    "Predicted, 90% and over": "#5aa9c9",
    "Predicted, 70 to 90%": "#e3a33b",
    "Predicted, under 70%": "#b3261e",
}
NOT_PRICED = "#5aa9c9"
NOT_MODELLED = "Not modelled"
VERDICTS = {
    "Present": "#2f7a55",
    "Moved": "#e3a33b",
    "Missing": "#d92d20",
    NOT_MODELLED: "#6b3f7d",
    "Unconfirmed": "#5aa9c9",
    "Unseen": FAINT,
}


def colouring(walls: pd.DataFrame, by: By) -> Colouring:
    """Give it the whole model, so that a colour means the same on every storey."""
    if by == "verdict":  # a scan judges also the walls that the estimate leaves out
        verdicts = walls.verdict if "verdict" in walls else pd.Series("unseen", walls.index)
        return verdicts.str.capitalize(), VERDICTS
    keys, colours = {"code": _by_code, "confidence": _by_confidence, "cost": _by_cost}[by](walls)
    keys = keys.fillna("Unclassified").mask(walls.status == "excluded", "Excluded")
    return keys, colours | {"Unclassified": "#26231f", "Excluded": FAINT}


def code_colours(labels: list[str]) -> dict[str, str]:
    return dict(zip(sorted(labels), cycle(DISTINCT)))


def _by_code(walls: pd.DataFrame) -> Colouring:
    counted = walls.label[walls.status != "excluded"]
    return walls.label, code_colours(list(counted.dropna().unique()))


def _by_confidence(walls: pd.DataFrame) -> Colouring:
    confidence = walls.confidence.round(2)
    cases = [
        walls.origin == "reviewed",
        walls.origin == "authored",
        confidence >= 0.9,
        confidence >= 0.7,
        walls.origin == "predicted",
    ]
    names = dict(enumerate(CERTAINTY))
    return pd.Series(np.select(cases, list(names), -1), walls.index).map(names), CERTAINTY


def _by_cost(walls: pd.DataFrame) -> Colouring:
    bands = walls.cost.groupby(walls.band).min().sort_values().index
    steps = np.linspace(0, len(CHEAP_TO_DEAR) - 1, len(bands)).round().astype(int)
    colours = {band: CHEAP_TO_DEAR[step] for band, step in zip(bands, steps, strict=True)}
    return walls.band.fillna("Not priced"), colours | {"Not priced": NOT_PRICED}
