"""Columns of text that repeat a few values."""

from collections.abc import Mapping, Sequence

import pandas as pd

from models.classification.answers import Ints


def spread(texts: Sequence[str | None], which: Ints, index: pd.Index) -> pd.Series:
    """The text that each row points at; -1 points at none."""
    return pd.Series(pd.array([*texts, None], dtype="str").take(which), index)


def lookup(keys: pd.Series, values: Mapping[str, str | None]) -> pd.Series:
    """As `Series.map`, but always text, and several times as quick."""
    which, distinct = keys.array.factorize()
    return spread([values.get(key) for key in distinct.tolist()], which, keys.index)
