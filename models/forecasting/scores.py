"""How near forecasts came, and how wide an interval that calls for."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from models.forecasting.inputs import Floats

LEVELS = (80, 90)


class Scores(BaseModel):
    projects: int
    mae: float
    rmse: float
    r2: float | None = Field(description="Null where all actual costs are the same.")
    mape: float = Field(description="The mean error, in per cent of the actual cost.")
    coverage: dict[int, float] = Field(
        default={}, description="By level, the per cent of projects inside their interval."
    )


class Points(BaseModel):
    """Forecasts of projects that were held out, to be plotted."""

    title: str
    actual: list[float]
    predicted: list[float]


def score(actual: Floats, predicted: Floats) -> Scores:
    errors = actual - predicted
    spread = np.var(actual) if np.ptp(actual) else 0
    return Scores(
        projects=len(actual),
        mae=float(np.mean(np.abs(errors))),
        rmse=np.sqrt(np.mean(errors**2)),
        r2=float(1 - np.mean(errors**2) / spread) if spread else None,
        mape=100 * np.mean(np.abs(errors) / actual),
    )


def log_errors(actual: Floats, predicted: Floats) -> Floats:
    return np.abs(np.log(actual / predicted))


def conformal_margins(errors: Floats) -> dict[int, float]:
    """By level, the log error that a further project stays within. Too few projects give none."""
    ordered = np.sort(errors)
    ranks = {level: -(-(len(errors) + 1) * level // 100) for level in LEVELS}
    return {level: float(ordered[rank - 1]) for level, rank in ranks.items() if rank <= len(errors)}


def hold_out(count: int, seed: int) -> list[NDArray[np.intp]]:
    """The positions of the training rows, and of the fifth that is kept for the test.

    The same as scikit-learn's `train_test_split`, which takes longer to import than all the rest.
    """
    shuffled, kept = np.random.RandomState(seed).permutation(count), -(-count // 5)
    return [shuffled[kept:], shuffled[:kept]]
