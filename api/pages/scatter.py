"""Where the points of a forecaster's plots go, in per cent of the plot's width and height."""

from collections.abc import Sequence
from dataclasses import dataclass

from api.pages.charts import round_ticks
from models.forecasting.scores import Points

MOST_POINTS = 2000


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]

    def at(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    @property
    def labels(self) -> list[tuple[float, str]]:
        size = max(map(abs, self.ticks))
        factor, suffix = next(
            (pair for pair in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if size >= 10 * pair[0]),
            (1, ""),
        )
        return [
            (self.at(tick), f"{tick / factor:,g}{suffix if tick else ''}") for tick in self.ticks
        ]


@dataclass(frozen=True)
class Scatter:
    title: str
    x: Axis
    y: Axis
    points: Sequence[tuple[float, float]]
    ideal: tuple[float, float]  # where the line of no error meets the left and the right edge


def plots(points: Points) -> list[Scatter]:
    """Predicted against actual cost, and the residuals."""
    if not points.actual:
        return []
    pairs = list(zip(points.actual, points.predicted, strict=True))
    pairs = pairs[:: -(-len(pairs) // MOST_POINTS)]
    costs = [*points.actual, *points.predicted]
    ticks = round_ticks(min(costs), max(costs))
    residuals = [(predicted, actual - predicted) for actual, predicted in pairs]
    worst = max(abs(residual) for _, residual in residuals)
    actual, predicted = Axis("Actual", ticks), Axis("Predicted", ticks)
    errors = Axis("Actual minus predicted", round_ticks(-worst, worst))
    return [
        Scatter("Predicted against actual", actual, predicted, pairs, (ticks[0], ticks[-1])),
        Scatter("Residuals", predicted, errors, residuals, (0, 0)),
    ]
